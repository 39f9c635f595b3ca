//! The text of every shader file in use, as of its last finished save.
//!
//! Builds read files from here, never from the disk, so none of them sees a file that an editor has just emptied.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Change;

/// No shader is this large; a path that names a video by mistake should not be read to its end.
const MOST_MEBIBYTES: u64 = 64;

pub(crate) type Content = Result<Arc<[u8]>, Arc<io::Error>>;

#[derive(Default)]
pub(crate) struct Files {
    contents: Mutex<HashMap<PathBuf, Content>>,
}

impl Files {
    pub fn get(&self, path: &Path) -> Content {
        if let Some(content) = self.contents.lock().get(path) {
            return content.clone();
        }
        let content = read(path).map_err(Arc::new);
        self.contents.lock().entry(path.to_owned()).or_insert(content).clone()
    }

    /// Reads a file again, and says whether its content is new.
    pub fn refresh(&self, path: &Path, change: Change) -> bool {
        let new = read(path).map_err(Arc::new);
        let unfinished = match &new {
            Ok(text) => text.is_empty(),
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        };
        if unfinished && change == Change::Saved {
            return false;
        }
        match (self.contents.lock().insert(path.to_owned(), new.clone()), new) {
            (Some(Ok(old)), Ok(new)) => old != new,
            (Some(Err(old)), Err(new)) => old.kind() != new.kind(),
            _ => true,
        }
    }

    /// Forgets the files that `keep` refuses.
    pub fn retain(&self, mut keep: impl FnMut(&Path) -> bool) {
        self.contents.lock().retain(|path, _| keep(path));
    }
}

pub(crate) fn read(path: &Path) -> io::Result<Arc<[u8]>> {
    vulkiln_files::read(path, MOST_MEBIBYTES).map(Arc::from)
}
