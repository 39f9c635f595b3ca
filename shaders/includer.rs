//! The library as includes, for compiles that are not the renderer's.

use std::io;
use std::path::{Component, Path, PathBuf};

use vulkiln_shader::{FileIncluder, IncludeRequest, IncludedFile, Includer};

/// The folder in which the files seem to be.
pub const NAME: &str = "vulkiln";

/// Finds `<vulkiln/...>` in the library, unless the search folders have a file of that name.
pub struct WithLibrary<'a>(pub &'a mut FileIncluder);

/// The text of a file, by a path that starts with [`NAME`].
pub fn embedded(path: &Path) -> Option<&'static [u8]> {
    let mut plain = PathBuf::new();
    for component in path.strip_prefix(NAME).ok()?.components() {
        match component {
            Component::ParentDir => plain.pop().then_some(())?,
            _ => plain.push(component),
        }
    }
    crate::FILES.iter().find(|file| Path::new(file.0) == plain).map(|file| file.1)
}

impl Includer for WithLibrary<'_> {
    fn include(&mut self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let found = |path: PathBuf| embedded(&path).map(|text| IncludedFile::new(path, text));
        let is_own = embedded(request.from).is_some() && !request.from.exists();
        let own = [request.from.with_file_name(request.name), Path::new(NAME).join(request.name)];
        match own.into_iter().filter(|_| is_own).find_map(found) {
            Some(file) => Ok(file),
            None => self.0.include(request).or_else(|error| found(request.name.into()).ok_or(error)),
        }
    }
}
