//! The folder that relative paths start from.

use std::path::{Path, PathBuf};

use crate::source::Origin;
use crate::{Program, ShaderSource};

/// Stands for the folder in what is stored. No path that has been resolved starts so.
const PLACEHOLDER: &str = "<assets>";

/// Absolute, so that resolving a path twice does no harm; or empty, for the working directory.
#[derive(Clone, Default)]
pub(crate) struct AssetFolder(PathBuf);

impl AssetFolder {
    pub fn new(folder: PathBuf) -> Self {
        Self(std::path::absolute(&folder).unwrap_or(folder))
    }

    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.0.join(path)
    }

    /// A text keeps its name, since there is no such file to lead anyone to.
    pub fn resolve_source(&self, source: &mut ShaderSource) {
        for origin in source.guest.iter_mut().chain([&mut source.main]) {
            if let Origin::File(path) = origin {
                *path = self.resolve(path);
            }
        }
    }

    pub fn resolve_program(&self, program: &mut Program) {
        program.stages.iter_mut().for_each(|(_, source)| self.resolve_source(source));
    }

    /// A name for the file that stays the same when the folder moves.
    pub fn to_portable(&self, path: &Path) -> PathBuf {
        let inside = path.strip_prefix(&self.0).ok().filter(|_| self.0.is_absolute());
        inside.map_or_else(|| path.to_owned(), |rest| Path::new(PLACEHOLDER).join(rest))
    }

    pub fn to_real(&self, portable: &Path) -> PathBuf {
        portable.strip_prefix(PLACEHOLDER).map_or_else(|_| portable.to_owned(), |rest| self.resolve(rest))
    }
}
