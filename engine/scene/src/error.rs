//! What went wrong with a file, and where.

use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// A fault in a file. It reads `file: place: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct LoadError {
    file: PathBuf,
    fault: Fault,
}

impl LoadError {
    /// A fault in a file, for loaders of other kinds of file. `place` may be empty.
    pub fn new(file: impl Into<PathBuf>, place: impl Display, cause: impl Display) -> Self {
        Self { file: file.into(), fault: Fault::new(place, cause) }
    }

    /// The file that was asked for.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Where in the file, as a path such as `meshes[2].primitives[0].indices`. Empty for the file as a whole.
    pub fn place(&self) -> &str {
        &self.fault.place
    }

    /// What is wrong there.
    pub fn cause(&self) -> &str {
        &self.fault.cause
    }
}

impl Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: ", self.file.display())?;
        if !self.place().is_empty() {
            write!(formatter, "{}: ", self.place())?;
        }
        formatter.write_str(self.cause())
    }
}

/// An error that does not know its file yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    place: String,
    cause: String,
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub(crate) fn new(place: impl Display, cause: impl Display) -> Self {
        Self { place: place.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn whole_file(cause: impl Display) -> Self {
        Self::new("", cause)
    }

    pub(crate) fn in_file(self, file: &Path) -> LoadError {
        LoadError { file: file.to_owned(), fault: self }
    }
}

/// Reads a model, a buffer, a picture or a font. GLB cannot be larger.
pub(crate) fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    vulkiln_files::read(path, 4096)
}

/// Calls another crate's decoder. Some panic on damaged data, which is then a fault of the file like any other.
pub(crate) fn guarded<T>(decode: impl FnOnce() -> std::result::Result<T, String>) -> std::result::Result<T, String> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("the data is damaged: its decoder failed".into()))
}
