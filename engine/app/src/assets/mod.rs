//! Files that are loaded on worker threads, and again whenever they or the files that they name change.

mod entry;
mod kinds;
mod watch;
mod workers;

use std::any::TypeId;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use vulkiln_scene::{Handle, Loader};

use self::entry::Entry;
pub(crate) use self::entry::{Load, Loaded};
pub use self::kinds::Asset;
use self::watch::Watch;
use self::workers::Workers;
use crate::notices::{Notices, Subject};
use crate::{Error, Result, pack};

/// A game's files. Each is loaded once, in the background, and freed when its last [`Handle`] is dropped. With hot
/// reload, a save replaces it for all its users, and one that does not load changes nothing.
pub struct Assets {
    folder: PathBuf,
    entries: HashMap<(TypeId, PathBuf), Entry>,
    workers: Workers,
    watch: Watch,
    /// How many first loads have ended since none was under way.
    finished: usize,
    /// Whether nothing is freed, so that [`Assets::paths`] is all that was ever loaded.
    pub(crate) keeps_all: bool,
}

impl Assets {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            entries: HashMap::new(),
            workers: Workers::default(),
            watch: Watch::default(),
            finished: 0,
            keeps_all: false,
        }
    }

    /// Starts loading a file, and returns at once. A relative path starts from the [folder](Assets::folder).
    ///
    /// What a game asks for as it starts is there before its first update. Asking in every update is enough
    /// to keep a file loaded.
    pub fn load<T: Asset>(&mut self, path: impl AsRef<Path>) -> Handle<T> {
        self.load_with(path.as_ref(), None, |path, _, before: Option<&T>| {
            let value = before.map_or_else(|| T::load(path), |before| before.reload(path))?;
            Ok(Loaded { files: value.files(), warnings: value.warnings(), value })
        })
    }

    pub(crate) fn load_with<T: Send + Sync + 'static>(
        &mut self,
        path: &Path,
        subject: Option<Subject>,
        load: Load<T>,
    ) -> Handle<T> {
        let path: PathBuf = self.folder.join(path).components().filter(|part| *part != Component::CurDir).collect();
        let key = (TypeId::of::<T>(), path);
        if let Some(entry) = self.entries.get_mut(&key)
            && let Some(handle) = entry.handle()
        {
            entry.pin(&handle);
            return handle;
        }
        let handle = Handle::loading(&key.1);
        let mut entry = Entry::new(&handle, subject, load);
        entry.pin(&handle);
        entry.start(&mut self.workers, Loader::new());
        self.entries.insert(key, entry).into_iter().for_each(|old| old.end(&mut self.watch));
        handle
    }

    /// Where relative paths start, for shaders too: `assets` beside the program, or else in the package that cargo is
    /// running. Without either it is empty, which means the working directory.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether any file is being loaded for the first time.
    pub fn is_loading(&self) -> bool {
        self.entries.values().any(Entry::is_loading)
    }

    /// From 0 to 1, how far the first loads have come since none was under way. It is for loading screens.
    pub fn progress(&self) -> f32 {
        let loading = self.entries.values().filter(|entry| entry.is_loading());
        let (count, shares) =
            loading.fold((0, 0.0), |(count, sum), it| (count + 1, sum + it.progress().unwrap_or(0.0)));
        if count == 0 { 1.0 } else { (self.finished as f32 + shares) / (self.finished + count) as f32 }
    }

    /// How far a first load or a reload has come, if there is one.
    #[cfg(feature = "tools")]
    pub(crate) fn progress_of_any(&self) -> Option<f32> {
        self.entries.values().find_map(Entry::progress)
    }

    /// The files that are in use.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.keys().map(|(_, path)| path.as_path())
    }

    /// Lets go of the files that no call of `load` has asked for since the last update.
    pub(crate) fn end_update(&mut self) {
        if !self.keeps_all {
            self.entries.values_mut().for_each(Entry::loosen);
        }
    }

    /// Blocks until no first load is under way. The next poll reports them.
    pub(crate) fn wait(&mut self) {
        self.entries.values_mut().for_each(Entry::wait);
    }

    /// Takes in finished loads and saves, and tells of them.
    ///
    /// # Errors
    /// With `strict`, the failure of a first load, which is otherwise only shown.
    pub(crate) fn poll(&mut self, notices: &mut Notices, reloads: bool, strict: bool) -> Result {
        self.entries.extract_if(|_, entry| !entry.is_alive()).for_each(|(_, entry)| entry.end(&mut self.watch));
        self.watch.abandoned.drain(..).for_each(|subject| notices.clear(subject));
        for (file, at) in self.watch.changes() {
            self.entries.values_mut().for_each(|entry| entry.hear(&file, at));
        }
        let mut failures: Vec<Error> = Vec::new();
        for entry in self.entries.values_mut() {
            let was_loading = entry.is_loading();
            failures.extend(entry.poll(notices, reloads.then_some(&mut self.watch), &mut self.workers, strict).err());
            if was_loading && !entry.is_loading() {
                self.finished += 1;
            }
        }
        if self.finished > 0 && !self.is_loading() {
            self.finished = 0;
        }
        failures.into_iter().min_by_key(ToString::to_string).map_or(Ok(()), Err)
    }
}

/// See [`Assets::folder`].
pub(crate) fn default_folder() -> PathBuf {
    let places = pack::program_folder().into_iter().chain(std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from));
    places.map(|place| place.join(pack::ASSETS)).find(|folder| folder.is_dir()).unwrap_or_default()
}
