//! The models, pictures, meshes and materials of a scene file. What a reload leaves as it was keeps its handle, so it
//! is neither loaded nor uploaded again, and comparing handles tells what has changed.

use std::any::{Any, TypeId};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use vulkiln_scene::Handle;

use super::Result;
use super::table::Table;
use crate::Asset;

/// A file's time and length, if it exists.
type Stamp = Option<(SystemTime, u64)>;

struct Kept {
    handle: Box<dyn Any + Send + Sync>,
    files: Vec<(PathBuf, Stamp)>,
    /// Whether a file was written while it was read, so that its stamp proves nothing.
    is_doubtful: bool,
}

/// By type, and by a path or a description.
#[derive(Default)]
pub(super) struct Shelves(HashMap<(TypeId, PathBuf), Arc<Kept>>);

impl Shelves {
    pub fn files(&self) -> Vec<PathBuf> {
        let all = self.0.values().flat_map(|kept| &kept.files).map(|(file, _)| file.clone());
        BTreeSet::from_iter(all).into_iter().collect()
    }
}

pub(super) struct Library<'a> {
    before: &'a Shelves,
    /// Whether files are taken to be as they were.
    trusts: bool,
    now: Shelves,
    counts: HashMap<TypeId, usize>,
    warnings: Vec<String>,
}

impl<'a> Library<'a> {
    pub fn new(before: &'a Shelves) -> Self {
        Self { before, trusts: false, now: Shelves::default(), counts: HashMap::new(), warnings: Vec::new() }
    }

    /// For edits, which must not wait for a model that has changed, nor fail with it.
    #[cfg(feature = "tools")]
    pub fn trusting(before: &'a Shelves) -> Self {
        Self { trusts: true, ..Self::new(before) }
    }

    /// The asset in the file that a key names.
    pub fn load<'t, T: Asset>(&mut self, table: &mut Table<'t>, key: &'t str) -> Result<Option<Handle<T>>> {
        let Some(path) = table.file(key)? else { return Ok(None) };
        if let Some(known) = self.find(&path) {
            return Ok(Some(known));
        }
        let (began, handle) = (SystemTime::now(), Handle::loading(&path));
        let value = T::load(&path).map_err(|cause| table.fault(key, cause))?;
        let files = value.files().into_iter().chain([path.clone()]).map(|file| (file.clone(), stamp(&file)));
        let (files, during) = (Vec::from_iter(files), began..=SystemTime::now());
        let is_doubtful = files.iter().filter_map(|(_, stamp)| *stamp).any(|(time, _)| during.contains(&time));
        self.warnings.extend(value.warnings());
        handle.set(value);
        self.shelve::<T>(path, Kept { handle: Box::new(handle.clone()), files, is_doubtful }.into());
        Ok(Some(handle))
    }

    /// What `make` gives. Equal descriptions share one.
    pub fn make<T: Send + Sync + 'static>(&mut self, description: String, make: impl FnOnce() -> T) -> Handle<T> {
        self.find(description.as_ref()).unwrap_or_else(|| {
            let handle = Handle::from(make());
            let kept = Kept { handle: Box::new(handle.clone()), files: Vec::new(), is_doubtful: false };
            self.shelve::<T>(description.into(), kept.into());
            handle
        })
    }

    /// How many different ones have been asked for.
    pub fn count<T: 'static>(&self) -> usize {
        self.counts.get(&TypeId::of::<T>()).copied().unwrap_or(0)
    }

    /// What is in use, and the warnings of what was loaded anew.
    pub fn close(self) -> (Shelves, Vec<String>) {
        (self.now, self.warnings)
    }

    fn find<T: 'static>(&mut self, name: &Path) -> Option<Handle<T>> {
        let key = (TypeId::of::<T>(), name.to_owned());
        if !self.now.0.contains_key(&key) {
            let is_current = |kept: &Kept| !kept.is_doubtful && kept.files.iter().all(|(file, it)| stamp(file) == *it);
            let kept = self.before.0.get(&key).filter(|kept| self.trusts || is_current(kept))?;
            self.shelve::<T>(name.to_owned(), Arc::clone(kept));
        }
        self.now.0[&key].handle.downcast_ref().cloned()
    }

    fn shelve<T: 'static>(&mut self, name: PathBuf, kept: Arc<Kept>) {
        *self.counts.entry(TypeId::of::<T>()).or_default() += 1;
        self.now.0.insert((TypeId::of::<T>(), name), kept);
    }
}

fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
