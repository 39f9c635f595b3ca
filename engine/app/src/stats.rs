//! The figures of `--stats`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::json;
use vulkiln_device::{Device, PassTiming};

use crate::output::write_file;
use crate::{Context, Result};

const FORMAT_VERSION: u32 = 1;

/// The first frames pay for drivers' late compiles and cold caches. A short run gives up a quarter of its frames.
const WARM_UP: usize = 10;

/// A long run is described by its last frames.
const MOST_FRAMES: usize = 1 << 15;

pub(crate) struct Stats {
    path: PathBuf,
    frames: VecDeque<Frame>,
    work: Duration,
    last_end: Instant,
    pipelines_at_start: Option<u64>,
}

struct Frame {
    interval: Duration,
    work: Duration,
    draws: u64,
    gpu_passes: Passes,
    cpu_passes: Passes,
}

/// Milliseconds by name.
type Passes = BTreeMap<String, f64>;

impl Stats {
    pub fn new(path: PathBuf) -> Self {
        Self { path, frames: VecDeque::new(), work: Duration::ZERO, last_end: Instant::now(), pipelines_at_start: None }
    }

    /// Counts time spent in updating and recording towards the frame under way.
    pub fn add_work(&mut self, time: Duration) {
        self.work += time;
    }

    /// `number` is 0 while the game is starting.
    pub fn end_frame(&mut self, device: &Device, number: u64) {
        let (work, interval) = self.take_times();
        if number == 0 {
            return;
        }
        self.pipelines_at_start.get_or_insert_with(|| device.pipeline_builder().pipelines_built());
        let [gpu_passes, cpu_passes] = [device.timings(), device.cpu_timings()].map(by_name);
        self.add(Frame { interval, work, draws: device.draw_count(), gpu_passes, cpu_passes });
    }

    /// Ends a frame that the VM has drawn, with the time of each pass.
    #[cfg(feature = "tools")]
    pub fn end_cpu_frame(&mut self, passes: &[(String, Duration)]) {
        let (work, interval) = self.take_times();
        let cpu_passes = passes.iter().map(|(name, time)| (name.clone(), milliseconds(*time))).collect();
        self.add(Frame { interval, work, draws: passes.len() as u64, gpu_passes: Passes::new(), cpu_passes });
    }

    /// The work in the frame that ends now, and its whole length.
    fn take_times(&mut self) -> (Duration, Duration) {
        (mem::take(&mut self.work), mem::replace(&mut self.last_end, Instant::now()).elapsed())
    }

    fn add(&mut self, frame: Frame) {
        if self.frames.len() == MOST_FRAMES {
            self.frames.pop_front();
        }
        self.frames.push_back(frame);
    }

    pub fn write(&self, context: &Context) -> Result {
        let built = context.device.pipeline_builder().pipelines_built();
        let builds = [context.pipelines.shaders_compiled(), built - self.pipelines_at_start.unwrap_or(built)];
        self.write_with(Some(&context.device.capabilities().gpu.name), context.size, builds)
    }

    /// The VM compiles one shader for each pass.
    #[cfg(feature = "tools")]
    pub fn write_for_cpu(&self, size: [u32; 2]) -> Result {
        self.write_with(None, size, [self.frames.back().map_or(0, |frame| frame.draws), 0])
    }

    fn write_with(&self, gpu: Option<&str>, size: [u32; 2], [compiled, built_during_play]: [u64; 2]) -> Result {
        let frames =
            self.frames.range(WARM_UP.min(self.frames.len().div_ceil(4)).min(self.frames.len().saturating_sub(1))..);
        let figures = json!({
            "version": FORMAT_VERSION,
            "gpu": gpu,
            "size": size,
            "frames_measured": frames.len(),
            "frame_ms": median(frames.clone().map(|frame| milliseconds(frame.interval))),
            "cpu_ms": median(frames.clone().map(|frame| milliseconds(frame.work))),
            "cpu_pass_ms": medians(frames.clone().map(|frame| &frame.cpu_passes)),
            "gpu_ms": medians(frames.clone().map(|frame| &frame.gpu_passes)),
            "draws": median(frames.map(|frame| frame.draws)),
            "shaders_compiled": compiled,
            "pipelines_built_during_play": built_during_play,
        });
        write_file(&self.path, format!("{figures:#}\n").as_bytes())
    }
}

fn by_name(timings: &[PassTiming]) -> Passes {
    let mut passes = Passes::new();
    for pass in timings {
        *passes.entry(pass.name.clone()).or_default() += milliseconds(pass.duration);
    }
    passes
}

/// A pass counts as zero in the frames that do not have it.
fn medians<'a>(frames: impl Iterator<Item = &'a Passes> + Clone) -> BTreeMap<&'a str, Option<f64>> {
    let names: BTreeSet<&str> = frames.clone().flat_map(Passes::keys).map(String::as_str).collect();
    let median_of = |name| median(frames.clone().map(|frame| frame.get(name).copied().unwrap_or(0.0)));
    names.into_iter().map(|name| (name, median_of(name))).collect()
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

/// Of an even number of values, the upper of the middle two.
fn median<T: Copy + PartialOrd>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut values: Vec<T> = values.into_iter().collect();
    values.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    values.get(values.len() / 2).copied()
}
