//! A folder that appears whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};

#[cfg(any(target_os = "linux", target_os = "macos"))]
use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::TempDir;
use vulkiln_app::{Error, Result};

use super::attempt;

/// It is filled under a hidden name on its destination's file system, and removed if it is dropped.
pub struct Staging {
    hidden: TempDir,
    destination: PathBuf,
}

impl Staging {
    pub fn new(destination: &Path) -> Result<Self> {
        let destination = attempt("create", destination, std::path::absolute(destination))?;
        let nearest = destination.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&destination);
        let made = tempfile::Builder::new().prefix(".vulkiln-").tempdir_in(nearest);
        // The error's own text would name the hidden folder.
        let hidden = attempt("create", &destination, made.map_err(|error| error.kind().into()))?;
        Ok(Self { hidden, destination })
    }

    /// The folder to fill. It is inside the hidden one, so that it gets the usual permissions.
    pub fn folder(&self) -> PathBuf {
        self.hidden.path().join("new")
    }

    /// Where to put a file, whose folders are made.
    pub fn place(&self, file: impl AsRef<Path>) -> Result<PathBuf> {
        let path = self.folder().join(&file);
        attempt("write", &self.destination.join(file), path.parent().map_or(Ok(()), fs::create_dir_all))?;
        Ok(path)
    }

    pub fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result {
        attempt("write", &self.destination.join(&file), fs::write(self.place(&file)?, content))
    }

    /// Gives the folder its name. It fails if that is taken by anything but an empty folder.
    pub fn publish(&self) -> Result {
        attempt("create", &self.destination, self.destination.parent().map_or(Ok(()), fs::create_dir_all))?;
        attempt("create", &self.destination, fs::rename(self.folder(), &self.destination))
    }

    /// Takes the place of the folder that has its name, which is put back if that fails.
    pub fn replace(self) -> Result {
        // Where the system can swap the two, not even a kill leaves the name without a folder.
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        if renameat_with(CWD, self.folder(), CWD, &self.destination, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
        let old = self.hidden.path().join("old");
        attempt("replace", &self.destination, fs::rename(&self.destination, &old))?;
        self.publish().map_err(|error| match fs::rename(&old, &self.destination) {
            Ok(()) => error,
            Err(_) => Error::new(format!("{error}; the earlier folder is in {}", self.hidden.keep().display())),
        })
    }
}
