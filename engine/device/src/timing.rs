//! Where a frame's time goes, on the GPU and on the CPU.

use std::time::{Duration, Instant};

use crate::{Device, Features};

/// The most steps of a frame whose time on the CPU is kept.
const MOST_STEPS: usize = 512;

/// The time that a pass, or another step of a frame, took.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassTiming {
    /// Its name.
    pub name: String,
    /// On the GPU, from the end of the work before it to its own end.
    pub duration: Duration,
}

/// A list whose strings are reused.
#[derive(Default)]
pub(crate) struct Timings {
    entries: Vec<PassTiming>,
    length: usize,
}

impl Timings {
    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn push(&mut self, name: &str, duration: Duration) {
        if self.length == self.entries.len() {
            self.entries.push(PassTiming { name: String::with_capacity(32), duration });
        }
        let entry = &mut self.entries[self.length];
        name.clone_into(&mut entry.name);
        (entry.duration, self.length) = (duration, self.length + 1);
    }
}

#[derive(Default)]
pub(crate) struct Timing {
    enabled: bool,
    /// Whether passes get timestamps.
    pub on_gpu: bool,
    pub gpu: Timings,
    /// Of the open frame, and of the one submitted last.
    cpu: [Timings; 2],
    has_passes: bool,
}

impl Timing {
    /// A submission that only copies or waits, as a read-back does, must not blank the figures.
    pub fn end_frame(&mut self) {
        if std::mem::take(&mut self.has_passes) {
            self.cpu.swap(0, 1);
        }
        self.cpu[0].clear();
    }
}

impl Device {
    /// Turns the timing of passes on or off. The GPU's side stays off without [`Features::TIMESTAMPS`].
    pub fn set_timing(&mut self, enabled: bool) {
        self.timing.enabled = enabled;
        self.timing.on_gpu = enabled && self.capabilities().features.contains(Features::TIMESTAMPS);
    }

    /// The GPU's time in the first 256 passes of the latest timed frame that is known to have finished, in order.
    pub fn timings(&self) -> &[PassTiming] {
        &self.timing.gpu.entries[..self.timing.gpu.length]
    }

    /// The CPU's time in the latest frame that had passes, in order: recording each pass, what was
    /// [added](Self::add_cpu_time), and `submit`, in which the commands go to the driver.
    pub fn cpu_timings(&self) -> &[PassTiming] {
        &self.timing.cpu[1].entries[..self.timing.cpu[1].length]
    }

    /// Adds work that lies outside any pass to this frame's [`cpu_timings`](Self::cpu_timings), while timing is on.
    #[doc(hidden)]
    pub fn add_cpu_time(&mut self, name: &str, duration: Duration) {
        if self.timing.enabled && self.timing.cpu[0].length < MOST_STEPS {
            self.timing.cpu[0].push(name, duration);
        }
    }

    /// Runs the recording of a pass, in a span and under the clock.
    pub(crate) fn timed<T>(&mut self, name: &str, record: impl FnOnce(&mut Self) -> T) -> T {
        let (_span, start) = (tracing::info_span!("pass", name).entered(), self.timing.enabled.then(Instant::now));
        let result = record(self);
        self.timing.has_passes = true;
        start.into_iter().for_each(|start| self.add_cpu_time(name, start.elapsed()));
        result
    }
}
