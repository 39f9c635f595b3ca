//! The device, and the life of its frames.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use crate::bindings::BindingsSlot;
use crate::buffer::BufferSlot;
use crate::driver::{Command, Driver, HostBuffer, Object, RawSampler, RawSemaphore, Submission};
use crate::frame::Frame;
use crate::handle::Pool;
use crate::pass::{Binder, TargetCopy};
use crate::pipeline::{Optimizer, SetLayout};
use crate::probe::Prober;
use crate::readback::ReadbackSlot;
use crate::texture::TextureSlot;
use crate::timing::Timing;
use crate::tracking::Scope;
use crate::{Capabilities, Error, PipelineBuilder, Result, Sampler, SamplerDescription};

/// How many frames the GPU may be behind the one being recorded.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// A GPU, its resources, and the frame being recorded.
///
/// Uploads, copies and passes take effect in the order of the calls, once [`submit`](Self::submit) is called.
/// Dropping the device waits for the GPU and frees every resource.
pub struct Device {
    pub(crate) shared: Arc<Shared>,
    pub(crate) buffers: Pool<BufferSlot>,
    pub(crate) textures: Pool<TextureSlot>,
    pub(crate) samplers: Pool<(RawSampler, SamplerDescription)>,
    pub(crate) known_samplers: HashMap<SamplerDescription, Sampler>,
    pub(crate) bindings: Pool<BindingsSlot>,
    pub(crate) readbacks: Pool<ReadbackSlot>,
    pub(crate) spare_downloads: Vec<Box<dyn HostBuffer>>,
    pub(crate) frame: Frame,
    pub(crate) scope: Scope,
    pub(crate) binder: Binder,
    pub(crate) target_copies: Vec<TargetCopy>,
    pub(crate) prober: Prober,
    pub(crate) timing: Timing,
    in_flight: VecDeque<Frame>,
    spare: Vec<Frame>,
    draws: u64,
    /// After a failed submission the tracked states no longer match the GPU's, so nothing more can run.
    failure: Option<Error>,
}

/// Tells a device from every other of the process, such as the one that takes its place after it is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeviceId(u64);

/// What the device shares with pipeline builders and swapchains.
pub(crate) struct Shared {
    id: DeviceId,
    pub driver: Arc<dyn Driver>,
    pub capabilities: Capabilities,
    pub layouts: Mutex<Vec<Weak<SetLayout>>>,
    pub pipelines_built: AtomicU64,
    pub optimizer: Optimizer,
    /// Set while a swapchain's thread is in a call that can block.
    presenting: Mutex<Option<Presenting>>,
    /// Swapchains that were dropped while the device held one of their images.
    pub orphans: Mutex<Vec<Box<dyn Send>>>,
}

struct Presenting {
    /// The last submission that the thread was given.
    number: u64,
    /// What a dropped device has left for the thread to free, if the call ever returns.
    left_over: Option<Box<dyn FnOnce() + Send>>,
}

impl Shared {
    /// Makes a call to the window system that can block, after the submission with this number.
    pub fn while_presenting<T>(&self, number: u64, call: impl FnOnce() -> T) -> T {
        *lock(&self.presenting) = Some(Presenting { number, left_over: None });
        let result = call();
        let left_over = lock(&self.presenting).take().and_then(|presenting| presenting.left_over);
        left_over.into_iter().for_each(|release| release());
        result
    }

    /// Waits until the GPU has no more use for what a submission holds. A lost device has none, but a wait that is short
    /// of memory says nothing of the GPU. One that keeps failing is for a submission that was never made.
    pub fn drain(&self, number: u64) {
        for _ in 0..100 {
            match self.driver.wait(number, Duration::MAX) {
                Ok(true) | Err(Error::DeviceLost) => return,
                _ => std::thread::sleep(Duration::from_millis(5)),
            }
        }
    }

    /// Calls `finished`, which waits a little, until it holds. Gives up if a present does not return although its
    /// frame is long drawn, as on a hidden window.
    pub fn wait_unless_present_hangs(&self, mut finished: impl FnMut(Duration) -> bool) -> bool {
        let mut stuck = 0;
        while !finished(Duration::from_millis(50)) {
            let presenting = lock(&self.presenting).as_ref().map(|presenting| presenting.number);
            let idle = presenting.is_some_and(|number| self.driver.wait(number, Duration::ZERO).unwrap_or(true));
            stuck = if idle { stuck + 1 } else { 0 };
            if stuck == 20 {
                return false;
            }
        }
        true
    }
}

/// No invariant of this crate spans a call that can panic, so a poisoned lock is still good.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The objects that a driver holds, for finding leaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectCounts {
    /// Buffers, the device's own included.
    pub buffers: u64,
    /// Textures.
    pub textures: u64,
    /// Views of textures.
    pub views: u64,
    /// Samplers.
    pub samplers: u64,
    /// Descriptor set layouts.
    pub set_layouts: u64,
    /// Descriptor sets, in use or kept for reuse.
    pub sets: u64,
    /// Pipelines.
    pub pipelines: u64,
    /// The parts that pipelines were linked from.
    pub pipeline_libraries: u64,
    /// Bytes of memory in buffers and textures.
    pub bytes: u64,
    /// All objects ever made. It stands still in a steady frame.
    pub created: u64,
}

impl Device {
    /// A device over a driver.
    #[doc(hidden)]
    pub fn new(driver: Arc<dyn Driver>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let shared = Shared {
            id: DeviceId(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            optimizer: Optimizer::new(driver.capabilities().linking),
            capabilities: driver.capabilities().clone(),
            driver,
            layouts: Mutex::default(),
            pipelines_built: AtomicU64::new(0),
            presenting: Mutex::default(),
            orphans: Mutex::default(),
        };
        Self {
            shared: Arc::new(shared),
            buffers: Pool::default(),
            textures: Pool::default(),
            samplers: Pool::default(),
            known_samplers: HashMap::new(),
            bindings: Pool::default(),
            readbacks: Pool::default(),
            spare_downloads: Vec::new(),
            frame: Frame::new(1),
            scope: Scope::default(),
            binder: Binder::default(),
            target_copies: Vec::new(),
            prober: Prober::default(),
            timing: Timing::default(),
            in_flight: VecDeque::with_capacity(FRAMES_IN_FLIGHT + 1),
            spare: Vec::with_capacity(FRAMES_IN_FLIGHT + 1),
            draws: 0,
            failure: None,
        }
    }

    /// Which device this is.
    pub fn id(&self) -> DeviceId {
        self.shared.id
    }

    /// What the GPU can do.
    #[inline]
    pub fn capabilities(&self) -> &Capabilities {
        &self.shared.capabilities
    }

    /// Builds pipelines for this device, on any thread.
    pub fn pipeline_builder(&self) -> PipelineBuilder {
        PipelineBuilder { shared: self.shared.clone() }
    }

    /// Ends the frame and sends it to the GPU. Waits only if the GPU is [`FRAMES_IN_FLIGHT`] frames behind already.
    pub fn submit(&mut self) -> Result<()> {
        self.submit_signalling(None)?;
        self.throttle()
    }

    /// Whether [`submit`](Self::submit) would return without waiting.
    ///
    /// On a GPU with one queue, work stands still while a hidden window blocks a present. A thread that must never
    /// wait asks this before it submits anything apart from [`Swapchain::present`](crate::Swapchain::present).
    pub fn can_submit(&mut self) -> Result<bool> {
        self.wait_for(self.gate(), Duration::ZERO)
    }

    /// Sends the frame without waiting, and returns its number. `throttle` must follow.
    pub(crate) fn submit_signalling(&mut self, signal: Option<RawSemaphore>) -> Result<u64> {
        let (_span, start) = (tracing::info_span!("submit").entered(), Instant::now());
        self.drop_idle_target_copies();
        let (number, slot) = (self.frame.number, self.frame.slot());
        let submission = Submission { number, slot, list: &self.frame.list, signal };
        if let Err(error) = self.check_alive().and_then(|()| self.shared.driver.submit(&submission)) {
            self.frame.list.clear();
            return Err(self.failure.insert(error).clone());
        }
        self.draws = self.frame.draws;
        self.add_cpu_time("submit", start.elapsed());
        self.timing.end_frame();
        let mut next = if self.spare.is_empty() { Frame::new(0) } else { self.spare.remove(0) };
        next.reopen(number + 1);
        self.in_flight.push_back(std::mem::replace(&mut self.frame, next));
        Ok(number)
    }

    pub(crate) fn throttle(&mut self) -> Result<()> {
        self.wait_for(self.frame.number.saturating_sub(FRAMES_IN_FLIGHT as u64 + 1), Duration::MAX).map(drop)
    }

    /// The submission that must have finished for the open frame to be submitted without waiting.
    pub(crate) fn gate(&self) -> u64 {
        self.frame.number.saturating_sub(FRAMES_IN_FLIGHT as u64)
    }

    /// Submits the frame and waits until the GPU has finished everything. For tools and tests, not for frames.
    pub fn finish(&mut self) -> Result<()> {
        self.submit()?;
        self.wait_for(self.frame.number - 1, Duration::MAX).map(drop)
    }

    /// Waits for a submission, and frees what it and those before it held.
    pub(crate) fn wait_for(&mut self, number: u64, timeout: Duration) -> Result<bool> {
        self.check_alive()?;
        self.retire(number, timeout).inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn retire(&mut self, number: u64, timeout: Duration) -> Result<bool> {
        let driver = &*self.shared.driver;
        if self.in_flight.front().is_some_and(|frame| frame.number <= number) && !driver.wait(number, timeout)? {
            return Ok(false);
        }
        while let Some(mut frame) = self.in_flight.pop_front_if(|frame| frame.number <= number) {
            let read = frame.read_timings(driver, &mut self.timing.gpu);
            frame.release(driver);
            self.spare.push(frame);
            read?;
        }
        Ok(true)
    }

    fn check_alive(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// The draws in the frame submitted last.
    pub fn draw_count(&self) -> u64 {
        self.draws
    }

    /// The objects that the driver holds.
    pub fn object_counts(&self) -> ObjectCounts {
        self.shared.driver.object_counts()
    }

    #[inline]
    pub(crate) fn record(&mut self, command: Command) {
        self.frame.list.commands.push(command);
    }

    /// Frees every resource now, as dropping does, and leaves the device as if it were lost. Drop its swapchain first,
    /// and the window is free for another device.
    pub fn close(&mut self) {
        self.failure = Some(Error::DeviceLost);
        self.shared.optimizer.stop();
        self.known_samplers.clear();
        let mut last = std::mem::replace(&mut self.frame, Frame::new(0));
        last.garbage.extend(self.buffers.drain().map(|slot| Object::Buffer(slot.raw)));
        last.garbage.extend(self.samplers.drain().map(|(raw, _)| Object::Sampler(raw)));
        self.textures.drain().for_each(|slot| slot.release(&mut last.garbage));
        self.bindings.drain().for_each(|slot| slot.release(&mut last.retired_sets));
        last.retired_downloads.extend(self.readbacks.drain().map(|slot| slot.buffer));

        let (submitted, shared) = (last.number.saturating_sub(1), self.shared.clone());
        let mut frames = std::mem::take(&mut self.in_flight);
        frames.push_back(last);
        let finished = shared.wait_unless_present_hangs(|timeout| shared.driver.wait(submitted, timeout) != Ok(false));
        let mut orphans = std::mem::take(&mut *lock(&self.shared.orphans));
        let mut release = move || {
            shared.drain(submitted);
            frames.iter_mut().for_each(|frame| frame.release(&*shared.driver));
            orphans.clear();
        };
        // A thread of its own would be calling the driver while the process exits and tears that down.
        if !finished && let Some(presenting) = &mut *lock(&self.shared.presenting) {
            presenting.left_over = Some(Box::new(release));
            return;
        }
        release();
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.close();
    }
}
