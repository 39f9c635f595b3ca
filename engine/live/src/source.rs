//! Where shaders come from, and how they make up a program.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vulkiln_shader::{Options, Stage, Warnings};

/// The stages of one pipeline, and the settings that they are compiled with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Program {
    pub(crate) stages: Vec<(Stage, ShaderSource)>,
    pub(crate) options: Options,
}

impl Program {
    /// A vertex and a fragment shader.
    pub fn graphics(vertex: impl Into<ShaderSource>, fragment: impl Into<ShaderSource>) -> Self {
        Self::vertex(vertex).stage(Stage::Fragment, fragment)
    }

    /// A vertex shader alone, for passes that write only depth.
    pub fn vertex(vertex: impl Into<ShaderSource>) -> Self {
        Self::of(Stage::Vertex, vertex.into())
    }

    /// A compute shader.
    pub fn compute(compute: impl Into<ShaderSource>) -> Self {
        Self::of(Stage::Compute, compute.into())
    }

    fn of(stage: Stage, source: ShaderSource) -> Self {
        Self { stages: vec![(stage, source)], options: Options::new().warnings(Warnings::All) }
    }

    /// Adds a stage, or replaces it.
    pub fn stage(mut self, stage: Stage, source: impl Into<ShaderSource>) -> Self {
        self.stages.retain(|(other, _)| *other != stage);
        self.stages.push((stage, source.into()));
        self.stages.sort_by_key(|(stage, _)| *stage);
        self
    }

    /// Defines a macro in every stage.
    pub fn define(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.options(|options| options.define(name, value))
    }

    /// Changes the compiler's settings, which start as the defaults with all warnings on. The device has the last word
    /// on capabilities and on how destinations are read, and [`crate::Pipelines`] on the loop guard. Messages that are
    /// turned off here stay off.
    pub fn options(mut self, change: impl FnOnce(Options) -> Options) -> Self {
        self.options = change(self.options);
        self
    }

    /// A feedback layout is for the last stage before rasterisation alone.
    pub(crate) fn options_of(&self, stage: Stage) -> Options {
        let last = self.stages.iter().map(|(stage, _)| *stage).rfind(|&stage| stage != Stage::Fragment);
        if last == Some(stage) { self.options.clone() } else { self.options.clone().feedback([]) }
    }

    /// The file that best stands for the program in messages and debuggers.
    pub(crate) fn name(&self) -> PathBuf {
        self.stages.last().map(|(_, source)| source.innermost().name()).unwrap_or_default()
    }
}

/// The source of one stage: a file (any path converts to one), a file of a [`Library`], or text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct ShaderSource {
    pub(crate) main: Origin,
    pub(crate) guest: Option<Origin>,
}

impl ShaderSource {
    /// Text held in memory. `name` appears in messages, and includes are looked for beside it.
    pub fn text(name: impl Into<PathBuf>, text: impl Into<Vec<u8>>) -> Self {
        Self { main: Origin::Text { name: name.into(), text: text.into().into() }, guest: None }
    }

    /// Makes this stage the host of a user's program, as [`vulkiln_shader::Compiler::compile_hosted`] describes.
    pub fn hosting(mut self, guest: impl Into<ShaderSource>) -> Self {
        self.guest = Some(guest.into().main);
        self
    }

    /// Whether both name one file, however the way to its folder is spelled.
    pub(crate) fn is_same_file(&self, other: &Self) -> bool {
        let (Origin::File(own), Origin::File(other)) = (&self.main, &other.main) else { return false };
        let folder = |file: &Path| Path::new(".").join(file.parent()?).canonicalize().ok();
        own.file_name() == other.file_name() && folder(own).is_some_and(|own| Some(own) == folder(other))
    }

    /// The guest, or else the stage itself.
    pub(crate) fn innermost(&self) -> &Origin {
        self.guest.as_ref().unwrap_or(&self.main)
    }
}

impl<P: AsRef<Path>> From<P> for ShaderSource {
    fn from(path: P) -> Self {
        Self { main: Origin::File(path.as_ref().to_owned()), guest: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    File(PathBuf),
    Library(&'static Library, PathBuf),
    Text { name: PathBuf, text: Arc<[u8]> },
}

impl Origin {
    pub fn name(&self) -> PathBuf {
        match self {
            Origin::File(name) | Origin::Text { name, .. } => name.clone(),
            Origin::Library(library, file) => Path::new(library.name).join(file),
        }
    }
}

/// A folder of shaders embedded in the build.
///
/// While hot reload is on and the folder is still where it was built from, its files are read and watched in place
/// of the embedded ones. An `#include` in one of its files looks beside that file, then at the top of the folder.
pub struct Library {
    pub(crate) name: &'static str,
    pub(crate) folder: &'static str,
    files: &'static [(&'static str, &'static [u8])],
    pub(crate) trusted: bool,
}

impl Library {
    /// `files` holds each file's path below `folder`, and its content. After [`crate::Pipelines::add_library`], any
    /// shader can include them as `<name/path>`.
    pub const fn new(
        name: &'static str,
        folder: &'static str,
        files: &'static [(&'static str, &'static [u8])],
    ) -> Self {
        Self { name, folder, files, trusted: false }
    }

    /// Leaves the loop guard, `printf` and `assert` out of its stages, as befits an engine's own. Guests keep them.
    #[doc(hidden)]
    pub const fn trusted(self) -> Self {
        Self { trusted: true, ..self }
    }

    /// One of its files.
    pub fn file(&'static self, path: impl Into<PathBuf>) -> ShaderSource {
        ShaderSource { main: Origin::Library(self, path.into()), guest: None }
    }

    pub(crate) fn embedded(&self, path: &Path) -> Option<&'static [u8]> {
        self.files.iter().find(|(name, _)| Path::new(name) == path).map(|(_, text)| *text)
    }
}

impl PartialEq for Library {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Library {}

impl Hash for Library {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Library").field(&self.name).finish()
    }
}
