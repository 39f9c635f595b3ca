//! The kinds of asset that can be checked without knowing what the game does with them.

use std::path::{Path, PathBuf};

use vulkiln_scene::{Environment, Font, Image, LoadError, Model};

use crate::Asset;

/// What a file's extension says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum FileKind {
    Model,
    Picture,
    Environment,
    Font,
    Sound,
}

impl FileKind {
    /// In any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_ascii_lowercase().to_str()? {
            "gltf" | "glb" => Self::Model,
            "png" | "jpg" | "jpeg" | "webp" | "ktx2" => Self::Picture,
            "hdr" => Self::Environment,
            "ttf" | "otf" => Self::Font,
            "wav" | "ogg" | "flac" | "mp3" => Self::Sound,
            _ => return None,
        })
    }

    /// Loads a file, and returns the others that it needs.
    pub(super) fn check(self, path: &Path) -> Result<Vec<PathBuf>, LoadError> {
        match self {
            Self::Model => needs::<Model>(path),
            Self::Picture => needs::<Image>(path),
            Self::Environment => needs::<Environment>(path),
            Self::Font => needs::<Font>(path),
            // Unlike a sound, it may be of any length.
            #[cfg(feature = "audio")]
            Self::Sound => needs::<vulkiln_audio::Music>(path),
            #[cfg(not(feature = "audio"))]
            Self::Sound => Ok(Vec::new()),
        }
    }
}

fn needs<T: Asset>(path: &Path) -> Result<Vec<PathBuf>, LoadError> {
    T::load(path).map(|asset| asset.files())
}
