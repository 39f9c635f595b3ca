//! The queues, shared between the thread that submits and the thread that presents.
//!
//! Vulkan lets one thread at a time use a queue, a present can block without limit, and many GPUs have a single queue.
//! So a submission that finds a present inside the queue is left for the presenting thread to make afterwards.

use std::collections::VecDeque;
use std::sync::Mutex;

use ash::vk;
use vulkiln_device::driver::SLOTS;
use vulkiln_device::{Error, Result};

use crate::context::QueuePlaces;
use crate::convert::Check;
use crate::lock;
use crate::recording::Recorded;

pub(crate) struct Queues {
    pub families: [u32; 2],
    work: vk::Queue,
    present: vk::Queue,
    gate: Gate<Batch>,
}

#[derive(Clone, Copy)]
pub(crate) struct Batch {
    pub commands: Recorded,
    pub timeline: vk::Semaphore,
    pub number: u64,
    pub signal: Option<vk::Semaphore>,
}

impl Queues {
    pub fn new(device: &ash::Device, places: QueuePlaces) -> Self {
        // SAFETY: the device was made with these queues.
        let [work, present] = places.map(|(family, index)| unsafe { device.get_device_queue(family, index) });
        Self { families: places.map(|place| place.0), work, present, gate: Gate::new() }
    }

    pub fn submit(&self, device: &ash::Device, batch: Batch) -> Result<()> {
        self.gate.run_or_defer(batch, |batch| self.submit_now(device, batch))
    }

    /// Lends the queue for presenting. Only one thread at a time may call this.
    pub fn with_present_queue<T>(&self, device: &ash::Device, call: impl FnOnce(vk::Queue) -> T) -> T {
        if self.present != self.work {
            return call(self.present);
        }
        self.gate.hold(|| call(self.present), |batch| self.submit_now(device, batch))
    }

    /// The error of a submission that was made late.
    pub fn check(&self) -> Result<()> {
        lock(&self.gate.0).failure.clone().map_or(Ok(()), Err)
    }

    fn submit_now(&self, device: &ash::Device, batch: Batch) -> Result<()> {
        let signal = |semaphore, value| {
            vk::SemaphoreSubmitInfo::default()
                .semaphore(semaphore)
                .value(value)
                .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        };
        let signals = [signal(batch.timeline, batch.number), signal(batch.signal.unwrap_or_default(), 0)];
        let commands =
            batch.commands.buffers.map(|buffer| vk::CommandBufferSubmitInfo::default().command_buffer(buffer));
        let info = vk::SubmitInfo2::default()
            .command_buffer_infos(&commands[..batch.commands.count])
            .signal_semaphore_infos(&signals[..1 + usize::from(batch.signal.is_some())]);
        // SAFETY: the gate keeps other threads off the queue, and the commands are recorded. After an error the
        // device frees what earlier work uses, so that work must have ended.
        unsafe {
            device
                .queue_submit2(self.work, &[info], vk::Fence::null())
                .inspect_err(|_| _ = device.queue_wait_idle(self.work))
        }
        .check()
    }
}

/// Mutual exclusion in which one side never waits: it leaves its item for the other.
struct Gate<T>(Mutex<GateState<T>>);

struct GateState<T> {
    held: bool,
    deferred: VecDeque<T>,
    failure: Option<Error>,
}

impl<T> Gate<T> {
    fn new() -> Self {
        Self(Mutex::new(GateState { held: false, deferred: VecDeque::with_capacity(SLOTS), failure: None }))
    }

    fn run_or_defer(&self, item: T, run: impl FnOnce(T) -> Result<()>) -> Result<()> {
        let mut state = lock(&self.0);
        if let Some(error) = &state.failure {
            return Err(error.clone());
        }
        if state.held {
            state.deferred.push_back(item);
            return Ok(());
        }
        run(item)
    }

    fn hold<R>(&self, call: impl FnOnce() -> R, run: impl FnMut(T) -> Result<()>) -> R {
        lock(&self.0).held = true;
        let result = call();
        let state = &mut *lock(&self.0);
        if let Err(error) = state.deferred.drain(..).try_for_each(run) {
            state.failure = Some(error);
        }
        state.held = false;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submissions_during_a_present_return_at_once_and_follow_it_in_order() {
        let (gate, made) = (Gate::new(), Mutex::new(Vec::new()));
        let submit = |number: u32| {
            lock(&made).push(number);
            Ok(())
        };
        gate.run_or_defer(1, submit).unwrap();
        let present = || {
            std::thread::scope(|scope| {
                drop(scope.spawn(|| [2, 3].map(|number| gate.run_or_defer(number, submit).unwrap())))
            });
            assert_eq!(*lock(&made), [1]);
        };
        gate.hold(present, submit);
        gate.run_or_defer(4, submit).unwrap();
        assert_eq!(*lock(&made), [1, 2, 3, 4]);
    }

    #[test]
    fn a_late_submission_that_fails_is_reported_by_the_next() {
        let gate = Gate::new();
        gate.hold(|| gate.run_or_defer(1, |_| Ok(())).unwrap(), |_| Err(Error::DeviceLost));
        assert_eq!(gate.run_or_defer(2, |_| Ok(())), Err(Error::DeviceLost));
    }
}
