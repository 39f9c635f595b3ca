//! Hot reload from the file system to the pipeline, on a driver that needs no GPU.
//!
//! A test shader carries a number as its workgroup size, which can be read from the pipeline.

mod caches;
mod errors;
mod hosting;
mod includes;
mod libraries;
mod programs;
mod saves;
mod shipping;
mod values;
mod variants;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use vulkiln_device::testing::RecordingDriver;
use vulkiln_device::{ComputeState, Device};
use vulkiln_live::{Event, HotReload, LivePipeline, Pipelines, Program};

/// A compute shader whose number is `value`, after the lines of `before`.
fn shader(before: &str, value: impl std::fmt::Display) -> String {
    format!("#version 460\n{before}\nlayout(local_size_x = {value}) in;\nvoid main() {{}}\n")
}

struct Bench {
    pipelines: Pipelines,
    device: Device,
    folder: TempDir,
    events: Vec<Event>,
}

impl Bench {
    fn new() -> Self {
        Self::with(HotReload::On)
    }

    fn with(hot_reload: HotReload) -> Self {
        let device = RecordingDriver::new(RecordingDriver::least_capabilities()).device();
        let folder = tempfile::Builder::new().prefix("shadérs and spaces").tempdir().unwrap();
        Self { pipelines: Pipelines::new(&device, hot_reload), device, folder, events: Vec::new() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn request(&mut self, program: Program) -> LivePipeline {
        self.pipelines.compute(program, ComputeState::new())
    }

    /// Writes `main.comp` and waits for its pipeline.
    fn start(&mut self, text: &str) -> LivePipeline {
        self.write("main.comp", text);
        let pipeline = self.request(Program::compute(self.path("main.comp")));
        self.pipelines.wait().unwrap();
        pipeline
    }

    fn value(&self, pipeline: &LivePipeline) -> Option<u32> {
        Some(self.pipelines.get(pipeline)?.workgroup_size()?[0])
    }

    fn built(&self) -> u64 {
        self.device.pipeline_builder().pipelines_built()
    }

    fn errors(&self) -> Vec<String> {
        self.pipelines.errors().iter().map(ToString::to_string).collect()
    }

    fn frame(&mut self) {
        self.pipelines.update();
        self.pipelines.prepare(&mut self.device).unwrap();
        self.events.extend(self.pipelines.take_events());
        self.device.submit().unwrap();
    }

    #[track_caller]
    fn run_until(&mut self, mut done: impl FnMut(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !done(self) {
            assert!(Instant::now() < deadline, "it never happened; the errors are {:?}", self.errors());
            std::thread::sleep(Duration::from_millis(1));
            self.frame();
        }
    }

    #[track_caller]
    fn expect_value(&mut self, pipeline: &LivePipeline, value: u32) {
        self.run_until(|bench| bench.value(pipeline) == Some(value) && bench.errors().is_empty());
    }

    #[track_caller]
    fn expect_error(&mut self, part: &str) {
        self.run_until(|bench| bench.errors().iter().any(|error| error.contains(part)));
    }

    fn reloads(&self) -> usize {
        self.events.iter().filter(|event| matches!(event, Event::Reloaded { .. })).count()
    }

    fn failures(&self) -> usize {
        self.events.iter().filter(|event| matches!(event, Event::Failed(_))).count()
    }
}
