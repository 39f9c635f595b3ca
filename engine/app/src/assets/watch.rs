//! One watcher for all assets, several of which may be made from one file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use vulkiln_live::Watcher;

use crate::notices::Subject;

#[derive(Default)]
pub(super) struct Watch {
    /// Started with the first file.
    watcher: Option<(Watcher, Receiver<(PathBuf, Instant)>)>,
    users: HashMap<PathBuf, usize>,
    /// What errors may still be shown about assets that have been freed.
    pub abandoned: Vec<Subject>,
}

impl Watch {
    pub fn add(&mut self, file: &Path) {
        let (watcher, _) = self.watcher.get_or_insert_with(|| {
            let (sender, changes) = mpsc::channel();
            (Watcher::new(move |path, _| drop(sender.send((path.to_owned(), Instant::now())))), changes)
        });
        watcher.watch(file);
        *self.users.entry(file.to_owned()).or_default() += 1;
    }

    pub fn remove(&mut self, file: &Path) {
        let (Some(users), Some((watcher, _))) = (self.users.get_mut(file), &self.watcher) else { return };
        *users -= 1;
        if *users == 0 {
            self.users.remove(file);
            watcher.unwatch(file);
        }
    }

    pub fn changes(&self) -> impl Iterator<Item = (PathBuf, Instant)> {
        self.watcher.iter().flat_map(|(_, changes)| changes.try_iter())
    }
}
