//! Finds the text that a compile asks for, and records each file that it reads or looks for.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};
use vulkiln_shader::{IncludeRequest, IncludedFile, Includer};

use crate::files::{Content, Files};
use crate::folder::AssetFolder;
use crate::source::Origin;
use crate::{BuildError, Library, Watcher};

/// Where compiles find their text.
#[derive(Default)]
pub(crate) struct Sources {
    pub files: Arc<Files>,
    pub folder: RwLock<AssetFolder>,
    pub libraries: RwLock<Vec<&'static Library>>,
    pub directories: RwLock<Vec<PathBuf>>,
    /// Set while hot reload is on.
    pub watcher: OnceLock<Watcher>,
}

/// Files as they were when they were first asked for. Missing ones are listed too, since creating one is a change.
#[derive(Default)]
pub(crate) struct Snapshot(Mutex<HashMap<PathBuf, Arc<OnceLock<Content>>>>);

impl Snapshot {
    pub fn has(&self, path: &Path) -> bool {
        self.0.lock().contains_key(path)
    }
}

/// A file's name in messages, and its content.
pub(crate) type Text = (PathBuf, Arc<[u8]>);

/// What an [`IncludeRequest`] says, which the cache asks again without a compiler.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub name: &'a str,
    pub from: &'a Path,
    pub relative: bool,
}

impl<'a> From<IncludeRequest<'a>> for Wanted<'a> {
    fn from(request: IncludeRequest<'a>) -> Self {
        Self { name: request.name, from: request.from, relative: request.relative }
    }
}

pub(crate) struct Reader<'a> {
    snapshot: &'a Snapshot,
    sources: &'a Sources,
    from_checkout: bool,
    /// Whether it read a library's file that has been edited since the program was built.
    pub read_edited_library: bool,
    /// The library files read so far, by the names that the compiler knows them by.
    library_files: HashMap<PathBuf, (&'static Library, PathBuf)>,
}

impl<'a> Reader<'a> {
    /// With `from_checkout`, libraries are read from their folders, where those exist.
    pub fn new(sources: &'a Sources, snapshot: &'a Snapshot, from_checkout: bool) -> Self {
        Self { snapshot, sources, from_checkout, read_edited_library: false, library_files: HashMap::new() }
    }

    pub fn open(&mut self, origin: &Origin) -> Result<Text, BuildError> {
        match self.read(origin) {
            (name, Ok(text)) => Ok((name, text)),
            (path, Err(cause)) => Err(BuildError::Read { path, cause }),
        }
    }

    fn read(&mut self, origin: &Origin) -> (PathBuf, Content) {
        match origin {
            Origin::File(path) => {
                let path = self.sources.folder.read().resolve(path);
                let content = self.read_file(&path);
                (path, content)
            }
            Origin::Text { name, text } => (name.clone(), Ok(Arc::clone(text))),
            Origin::Library(library, file) => self.read_library(library, without_dots(file)),
        }
    }

    fn read_file(&self, path: &Path) -> Content {
        // In this order, a change at any moment either is read here or finds the file in the snapshot.
        let content = Arc::clone(self.snapshot.0.lock().entry(path.to_owned()).or_default());
        let read = || {
            self.sources.watcher.get().inspect(|watcher| watcher.watch(path));
            self.sources.files.get(path)
        };
        content.get_or_init(read).clone()
    }

    fn read_library(&mut self, library: &'static Library, file: PathBuf) -> (PathBuf, Content) {
        let embedded = library.embedded(&file);
        let (name, content) = if self.from_checkout && Path::new(library.folder).is_dir() {
            let path = Path::new(library.folder).join(&file);
            let content = self.read_file(&path);
            self.read_edited_library |= content.as_deref().ok() != embedded;
            (path, content)
        } else {
            let content = embedded.map(Arc::from).ok_or_else(|| Arc::new(no_such_file()));
            (Path::new(library.name).join(&file), content)
        };
        self.library_files.insert(name.clone(), (library, file));
        (name, content)
    }

    pub fn find(&mut self, request: Wanted<'_>) -> io::Result<Text> {
        for place in self.places(request) {
            match self.read(&place) {
                (name, Ok(text)) => return Ok((name, text)),
                (_, Err(error)) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                (_, Err(error)) => return Err(io::Error::new(error.kind(), error)),
            }
        }
        Err(no_such_file())
    }

    /// The places to look for an include, in order.
    fn places(&self, request: Wanted<'_>) -> Vec<Origin> {
        let beside = |file: &Path| file.parent().filter(|_| request.relative).map(|folder| folder.join(request.name));
        let mut places = Vec::new();
        let own_library = self.library_files.get(request.from);
        if let Some((library, file)) = own_library {
            let files = beside(file).into_iter().chain([request.name.into()]);
            places.extend(files.map(|file| Origin::Library(library, file)));
        } else {
            places.extend(beside(request.from).map(Origin::File));
            places.extend(self.sources.directories.read().iter().map(|folder| Origin::File(folder.join(request.name))));
        }
        for library in self.sources.libraries.read().iter().chain(own_library.map(|(library, _)| library)) {
            if let Ok(file) = Path::new(request.name).strip_prefix(library.name) {
                places.push(Origin::Library(library, file.to_owned()));
            }
        }
        places
    }
}

impl Includer for Reader<'_> {
    fn include(&mut self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        self.find(request.into()).map(|(name, text)| IncludedFile::new(name, &*text))
    }
}

fn no_such_file() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "no such file")
}

/// Resolves `.` and `..` by their spelling, which is all that embedded files have.
fn without_dots(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => drop(result.pop()),
            _ => result.push(component),
        }
    }
    result
}
