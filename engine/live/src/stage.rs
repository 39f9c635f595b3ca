//! Compiles one stage, and records each file that it reads or looks for.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};
use vulkiln_shader::{Compiler, IncludeRequest, IncludedFile, Includer, Options, Shader, Source, Stage};

use crate::files::{Content, Files};
use crate::source::Origin;
use crate::{BuildError, Library, ShaderSource, Watcher};

/// All that a compile depends on, apart from the content of files.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct StageKey {
    pub stage: Stage,
    pub source: ShaderSource,
    pub options: Options,
}

/// One compile, shared by all pipelines that have the stage. A change to one of its files ends its life.
pub(crate) struct StageBuild {
    pub key: StageKey,
    /// Its part of the include graph. Files that were missing are listed too, since creating one changes the result.
    files: Mutex<Vec<PathBuf>>,
    result: OnceLock<Result<Arc<Shader>, BuildError>>,
    /// Whether it read a library's file that has been edited since the program was built.
    read_edited_library: AtomicBool,
    pub warnings_reported: AtomicBool,
}

/// Where compiles find their text.
#[derive(Default)]
pub(crate) struct Sources {
    pub files: Files,
    pub libraries: RwLock<Vec<&'static Library>>,
    pub directories: RwLock<Vec<PathBuf>>,
}

/// What one worker compiles with.
pub(crate) struct Tools {
    pub compiler: Compiler,
    pub sources: Arc<Sources>,
    /// `None` while hot reload is off.
    pub watcher: Option<Arc<Watcher>>,
}

impl StageBuild {
    pub fn new(key: StageKey) -> Self {
        Self {
            key,
            files: Mutex::default(),
            result: OnceLock::new(),
            read_edited_library: AtomicBool::new(false),
            warnings_reported: AtomicBool::new(false),
        }
    }

    pub fn depends_on(&self, path: &Path) -> bool {
        self.files.lock().iter().any(|file| file == path)
    }

    /// The shader, if it has been compiled and is good.
    pub fn shader(&self) -> Option<&Arc<Shader>> {
        self.result.get()?.as_ref().ok()
    }

    /// Compiles the stage, unless another thread has or is.
    pub fn compile(&self, tools: &mut Tools) -> Result<Arc<Shader>, BuildError> {
        self.result.get_or_init(|| self.run(tools, tools.watcher.is_some())).clone()
    }

    pub fn read_edited_library(&self) -> bool {
        self.read_edited_library.load(Ordering::Relaxed)
    }

    /// Compiles the stage with libraries as they were embedded.
    pub fn compile_unedited(&self, tools: &mut Tools) -> Result<Arc<Shader>, BuildError> {
        if self.read_edited_library() { self.run(tools, false) } else { self.compile(tools) }
    }

    fn run(&self, tools: &mut Tools, from_checkout: bool) -> Result<Arc<Shader>, BuildError> {
        let StageKey { stage, source, options } = &self.key;
        let (sources, watcher) = (&*tools.sources, tools.watcher.as_deref());
        let mut reader = Reader { build: self, sources, watcher, from_checkout, library_files: HashMap::new() };
        let (name, text) = reader.open(&source.main)?;
        let main = Source::new(&name, &*text).stage(*stage);
        let shader = match &source.guest {
            None => tools.compiler.compile(main, options, &mut reader),
            Some(guest) => {
                let (name, text) = reader.open(guest)?;
                tools.compiler.compile_hosted(main, Source::new(&name, &*text).stage(*stage), options, &mut reader)
            }
        };
        shader.map(Arc::new).map_err(|diagnostics| BuildError::Compile(Arc::new(diagnostics)))
    }
}

struct Reader<'a> {
    build: &'a StageBuild,
    sources: &'a Sources,
    watcher: Option<&'a Watcher>,
    from_checkout: bool,
    /// The library files read so far, by the names that the compiler knows them by.
    library_files: HashMap<PathBuf, (&'static Library, PathBuf)>,
}

impl Reader<'_> {
    fn open(&mut self, origin: &Origin) -> Result<(PathBuf, Arc<[u8]>), BuildError> {
        match self.read(origin) {
            (name, Ok(text)) => Ok((name, text)),
            (path, Err(cause)) => Err(BuildError::Read { path, cause }),
        }
    }

    fn read(&mut self, origin: &Origin) -> (PathBuf, Content) {
        match origin {
            Origin::File(path) => (path.clone(), self.read_file(path)),
            Origin::Text { name, text } => (name.clone(), Ok(Arc::clone(text))),
            Origin::Library(library, file) => self.read_library(library, without_dots(file)),
        }
    }

    fn read_file(&self, path: &Path) -> Content {
        // In this order, a change at any moment either is read here or finds this build among the file's readers.
        if !self.build.depends_on(path) {
            self.build.files.lock().push(path.to_owned());
        }
        if let Some(watcher) = self.watcher {
            watcher.watch(path);
        }
        self.sources.files.get(path)
    }

    fn read_library(&mut self, library: &'static Library, file: PathBuf) -> (PathBuf, Content) {
        let embedded = library.embedded(&file);
        let (name, content) = if self.from_checkout && Path::new(library.folder).is_dir() {
            let path = Path::new(library.folder).join(&file);
            let content = self.read_file(&path);
            if content.as_deref().ok() != embedded {
                self.build.read_edited_library.store(true, Ordering::Relaxed);
            }
            (path, content)
        } else {
            let content = embedded.map(Arc::from).ok_or_else(|| Arc::new(no_such_file()));
            (Path::new(library.name).join(&file), content)
        };
        self.library_files.insert(name.clone(), (library, file));
        (name, content)
    }

    /// The places to look for an include, in order.
    fn places(&self, request: IncludeRequest<'_>) -> Vec<Origin> {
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
        for place in self.places(request) {
            match self.read(&place) {
                (name, Ok(text)) => return Ok(IncludedFile::new(name, &*text)),
                (_, Err(error)) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                (_, Err(error)) => return Err(io::Error::new(error.kind(), error)),
            }
        }
        Err(no_such_file())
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
