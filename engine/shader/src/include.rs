//! How `#include` finds its files.

use std::io;
use std::path::{Path, PathBuf};

/// Finds the files that `#include` names.
pub trait Includer {
    /// The file for one directive. An error's text is shown as the cause.
    fn include(&mut self, request: IncludeRequest<'_>) -> io::Result<IncludedFile>;
}

impl<F: FnMut(IncludeRequest<'_>) -> io::Result<IncludedFile>> Includer for F {
    fn include(&mut self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        self(request)
    }
}

/// One `#include` directive.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct IncludeRequest<'a> {
    /// The text between the quotes or angle brackets.
    pub name: &'a str,
    /// The name of the file that holds the directive.
    pub from: &'a Path,
    /// Whether it was written with quotes, which look beside `from` first.
    pub relative: bool,
}

/// A file found by an [`Includer`].
#[derive(Clone, Debug)]
pub struct IncludedFile {
    pub(crate) name: PathBuf,
    pub(crate) text: Vec<u8>,
}

impl IncludedFile {
    /// `name` appears in messages, and is the `from` of the file's own includes.
    pub fn new(name: impl Into<PathBuf>, text: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

/// Refuses every `#include`.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoIncludes;

impl Includer for NoIncludes {
    fn include(&mut self, _: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        Err(io::Error::new(io::ErrorKind::NotFound, "this compile has no include files"))
    }
}

/// Reads includes from the file system: beside the including file for quotes, then in each directory in turn.
#[derive(Clone, Debug, Default)]
pub struct FileIncluder {
    directories: Vec<PathBuf>,
    read: Vec<PathBuf>,
}

impl FileIncluder {
    /// An includer with no search directories.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a directory to search, after those added before.
    #[must_use]
    pub fn directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directories.push(directory.into());
        self
    }

    /// The files read so far, each once, in order.
    pub fn files_read(&self) -> &[PathBuf] {
        &self.read
    }
}

impl Includer for FileIncluder {
    fn include(&mut self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let beside = request.from.parent().filter(|_| request.relative);
        for directory in beside.into_iter().chain(self.directories.iter().map(PathBuf::as_path)) {
            let path = directory.join(request.name);
            match std::fs::read(&path) {
                Ok(text) => {
                    if !self.read.contains(&path) {
                        self.read.push(path.clone());
                    }
                    return Ok(IncludedFile::new(path, text));
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Err(io::Error::new(io::ErrorKind::NotFound, "no such file"))
    }
}
