//! What can be loaded.

use std::path::{Path, PathBuf};

use vulkiln_scene::{Environment, Font, Image, LoadError, Model};
use vulkiln_vm::Functions;

/// Something that [`Assets`](crate::Assets) can load. Implement it for a game's own files, and they reload too.
pub trait Asset: Send + Sync + Sized + 'static {
    /// Reads a file, on a worker thread.
    fn load(path: &Path) -> Result<Self, LoadError>;

    /// Reads a file that has changed. Implement it to keep what has not.
    fn reload(&self, path: &Path) -> Result<Self, LoadError> {
        Self::load(path)
    }

    /// The other files that it was made from. A change to any of them loads it again.
    fn files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Faults that did not stop the load.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Asset for Model {
    fn load(path: &Path) -> Result<Self, LoadError> {
        Self::load(path)
    }

    fn files(&self) -> Vec<PathBuf> {
        self.files.clone()
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.iter().map(ToString::to_string).collect()
    }
}

impl Asset for Functions {
    fn load(path: &Path) -> Result<Self, LoadError> {
        Self::load(path).map_err(|error| LoadError::new(path, "", error))
    }

    fn files(&self) -> Vec<PathBuf> {
        self.files().to_vec()
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings().iter().map(|warning| format!("{}: {}", warning.location(), warning.message())).collect()
    }
}

macro_rules! of_one_file {
    ($($type:ty),*) => {$(
        impl Asset for $type {
            fn load(path: &Path) -> Result<Self, LoadError> {
                Self::load(path)
            }
        }
    )*};
}

of_one_file!(Environment, Font, Image, vulkiln_render::ColorTable);
#[cfg(feature = "audio")]
of_one_file!(vulkiln_audio::Music, vulkiln_audio::Sound);
