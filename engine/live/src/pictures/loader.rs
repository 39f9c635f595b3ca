//! Decodes pictures on a thread of its own, and again when their files change.

use std::collections::HashMap;
use std::panic::catch_unwind;
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use super::pixels::Texels;
use crate::builds::Waker;
use crate::{PictureDecoder, PictureFile, Watcher};

pub(super) struct Loader {
    shared: Arc<Shared>,
    watcher: Option<Watcher>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    table: Mutex<Table>,
    changed: Condvar,
}

#[derive(Default)]
struct Table {
    loads: HashMap<PictureFile, Load>,
    stopping: bool,
}

enum Load {
    Queued,
    Loading,
    Finished(Result<Texels, String>, Instant),
    Taken,
}

impl Table {
    fn is_loading(&self) -> bool {
        self.loads.values().any(|load| matches!(load, Load::Queued | Load::Loading))
    }
}

impl Loader {
    pub fn new(decoder: PictureDecoder, longest_side: u32, watch: bool, waker: Arc<Waker>) -> Self {
        let shared = Arc::<Shared>::default();
        let (for_watcher, for_thread) = (Arc::clone(&shared), Arc::clone(&shared));
        let watcher = watch.then(|| Watcher::new(move |path, _| for_watcher.file_changed(path)));
        let thread = crate::spawn("pictures", move || for_thread.work(decoder, longest_side, &waker));
        Self { shared, watcher, thread: Some(thread) }
    }

    pub fn add(&self, file: &PictureFile) {
        self.watcher.iter().for_each(|watcher| file.paths().iter().for_each(|path| watcher.watch(path)));
        self.shared.table.lock().loads.insert(file.clone(), Load::Queued);
        self.shared.changed.notify_all();
    }

    pub fn remove(&self, file: &PictureFile) {
        let mut table = self.shared.table.lock();
        table.loads.remove(file);
        let needed: Vec<_> = table.loads.keys().flat_map(PictureFile::paths).collect();
        drop(table);
        for path in file.paths().iter().filter(|path| !needed.contains(path)) {
            self.watcher.iter().for_each(|watcher| watcher.unwatch(path));
        }
    }

    /// A finished load; or its error, if that was known by `errors_before`.
    pub fn take(&self, file: &PictureFile, errors_before: Option<Instant>) -> Option<Result<Texels, String>> {
        let mut table = self.shared.table.lock();
        let load = table.loads.get_mut(file)?;
        match std::mem::replace(load, Load::Taken) {
            Load::Finished(result, at) if result.is_ok() || errors_before.is_none_or(|before| at <= before) => {
                Some(result)
            }
            other => {
                *load = other;
                None
            }
        }
    }

    pub fn is_idle(&self) -> bool {
        self.shared.table.lock().loads.values().all(|load| matches!(load, Load::Taken))
    }

    pub fn wait(&self) {
        self.shared.changed.wait_while(&mut self.shared.table.lock(), |table| table.is_loading());
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.shared.table.lock().stopping = true;
        self.shared.changed.notify_all();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Shared {
    fn file_changed(&self, path: &Path) {
        for (file, load) in &mut self.table.lock().loads {
            if file.paths().iter().any(|other| other == path) {
                *load = Load::Queued;
            }
        }
        self.changed.notify_all();
    }

    fn work(&self, decoder: PictureDecoder, longest_side: u32, waker: &Waker) {
        while let Some(file) = self.next() {
            let crashed = |_| Err(format!("{}: its decoder crashed", file.path.display()));
            let result = catch_unwind(|| file.load(decoder, longest_side)).unwrap_or_else(crashed);
            if let Some(load @ Load::Loading) = self.table.lock().loads.get_mut(&file) {
                *load = Load::Finished(result, Instant::now());
            }
            self.changed.notify_all();
            waker.wake();
        }
    }

    fn next(&self) -> Option<PictureFile> {
        let mut table = self.table.lock();
        while !table.stopping {
            if let Some((file, load)) = table.loads.iter_mut().find(|(_, load)| matches!(load, Load::Queued)) {
                *load = Load::Loading;
                return Some(file.clone());
            }
            self.changed.wait(&mut table);
        }
        None
    }
}
