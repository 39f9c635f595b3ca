//! The kinds of asset that can be checked without knowing what the game does with them.

use std::path::{Path, PathBuf};

use vulkiln_scene::{Environment, Font, Image, LoadError, Model};

use crate::{Asset, SceneFile};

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
    /// A scene file, or a table of the game's own.
    Toml,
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
            "toml" => Self::Toml,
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
            Self::Toml if is_scene(path) => needs::<SceneFile>(path),
            Self::Toml => Ok(Vec::new()),
            // Unlike a sound, it may be of any length.
            #[cfg(feature = "audio")]
            Self::Sound => needs::<vulkiln_audio::Music>(path),
            #[cfg(not(feature = "audio"))]
            Self::Sound => Ok(Vec::new()),
        }
    }
}

/// It does not parse the file, so that a scene with a fault in its syntax is still taken for one.
fn is_scene(path: &Path) -> bool {
    let text = String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
    let top = text.trim_start_matches('\u{feff}').lines().map(str::trim_start);
    top.take_while(|line| !line.starts_with('[')).any(|line| line.starts_with("format_version"))
}

fn needs<T: Asset>(path: &Path) -> Result<Vec<PathBuf>, LoadError> {
    T::load(path).map(|asset| asset.files())
}
