//! Replaces pipelines that were linked quickly by optimised ones, while nothing else is being built.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::PipelineData;
use crate::device::lock;
use crate::{Linking, Pipeline};

/// Loading and reloading come first, and what the next save replaces is never optimised.
const QUIET: Duration = Duration::from_millis(500);

pub(crate) struct Optimizer(Mutex<Option<Worker>>);

struct Worker {
    linked: Sender<Weak<PipelineData>>,
    thread: JoinHandle<()>,
}

impl Optimizer {
    /// Where no thread can be started the quick pipelines stay, which draw the same.
    pub fn new(linking: Linking) -> Self {
        let start = || {
            let (linked, receiver) = mpsc::channel();
            let thread = thread::Builder::new().name("optimise pipelines".into()).spawn(move || work(&receiver));
            Some(Worker { linked, thread: thread.ok()? })
        };
        Self(Mutex::new((linking == Linking::QuickThenOptimized).then(start).flatten()))
    }

    pub fn add(&self, pipeline: &Pipeline) {
        if let Some(worker) = &*lock(&self.0) {
            let _ = worker.linked.send(Arc::downgrade(&pipeline.0));
        }
    }

    /// Waits for the link in progress, since a process must not end while a thread is in the driver.
    pub fn stop(&self) {
        let Some(Worker { linked, thread }) = lock(&self.0).take() else { return };
        drop(linked);
        let _ = thread.join();
    }
}

fn work(linked: &Receiver<Weak<PipelineData>>) {
    let (mut waiting, mut pause) = (VecDeque::new(), Duration::MAX);
    loop {
        match linked.recv_timeout(pause) {
            Ok(pipeline) => {
                waiting.push_back(pipeline);
                pause = QUIET;
            }
            Err(RecvTimeoutError::Timeout) => {
                if let Some(pipeline) = waiting.pop_front().as_ref().and_then(Weak::upgrade)
                    && let Ok(raw) = pipeline.shared.driver.optimize_pipeline(pipeline.raw)
                {
                    pipeline.optimized.get_or_init(|| raw);
                }
                pause = if waiting.is_empty() { Duration::MAX } else { Duration::ZERO };
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
