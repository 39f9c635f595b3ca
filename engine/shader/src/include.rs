//! How `#include` finds its files.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::preprocess::limits::MOST_SOURCE_BYTES;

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

    /// Reads a shader's own file, and lists it among [`Self::files_read`]. Errors name the file.
    pub fn read(&mut self, path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        let path = path.as_ref();
        let named =
            |error: io::Error| io::Error::new(error.kind(), format!("cannot read `{}`: {error}", path.display()));
        self.read_and_list(path).map_err(named)
    }

    /// For a build script: the lines that make Cargo run it again when one of [`Self::files_read`] changes.
    pub fn cargo_rerun_hints(&self) -> String {
        let hint = |path: &PathBuf| format!("cargo::rerun-if-changed={}\n", path.to_string_lossy().replace('\n', "?"));
        self.read.iter().map(hint).collect()
    }

    fn read_and_list(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        // One byte past the limit is enough for the compiler to refuse it.
        let most = MOST_SOURCE_BYTES as u64 + 1;
        let mut text = Vec::with_capacity(file.metadata()?.len().min(most) as usize + 1);
        file.take(most).read_to_end(&mut text)?;
        if !self.read.iter().any(|known| known == path) {
            self.read.push(path.to_owned());
        }
        Ok(text)
    }
}

impl Includer for FileIncluder {
    fn include(&mut self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let beside = request.from.parent().filter(|_| request.relative);
        let absolute = Path::new(request.name).is_absolute().then_some(Path::new(""));
        let directories = absolute.or(beside).into_iter().chain(self.directories.iter().map(PathBuf::as_path));
        let directories: Vec<_> = directories.collect();
        if let Some(path) = directories.iter().map(|directory| directory.join(request.name)).find(|path| path.is_file())
        {
            let text = self.read_and_list(&path)?;
            return Ok(IncludedFile::new(path, text));
        }
        let shown = |directory: &&Path| match directory.as_os_str().is_empty() {
            true => "`.`".to_owned(),
            false => format!("`{}`", directory.display()),
        };
        let cause = match directories.iter().map(shown).collect::<Vec<_>>().join(" or ") {
            _ if absolute.is_some() => "no such file".to_owned(),
            list if list.is_empty() => "angle brackets search only include directories, and none is given".to_owned(),
            list => format!("no such file in {list}"),
        };
        Err(io::Error::new(io::ErrorKind::NotFound, cause))
    }
}
