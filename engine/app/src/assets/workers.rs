//! The threads that load files.

use std::num::NonZero;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

type Work = Box<dyn FnOnce() + Send>;

/// A thread is started with each piece of work, up to one for each core. They end when this is dropped.
pub(super) struct Workers {
    sender: Sender<Work>,
    queue: Arc<Mutex<Receiver<Work>>>,
    started: usize,
}

impl Default for Workers {
    fn default() -> Self {
        let (sender, queue) = mpsc::channel();
        Self { sender, queue: Arc::new(queue.into()), started: 0 }
    }
}

impl Workers {
    pub fn run(&mut self, work: Work) {
        if self.started < thread::available_parallelism().map_or(2, NonZero::get).max(2) {
            let queue = Arc::clone(&self.queue);
            let next = move || queue.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
            let thread = thread::Builder::new().name("vulkiln assets".to_owned());
            if thread.spawn(move || std::iter::from_fn(next).for_each(|work| work())).is_ok() {
                self.started += 1;
            }
        }
        if self.started == 0 { work() } else { drop(self.sender.send(work)) }
    }
}
