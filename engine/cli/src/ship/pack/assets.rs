//! The files that go into a pack.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use vulkiln_app::pack::ASSETS;
use vulkiln_app::{Error, Result};

use crate::ship::attempt;
use crate::ship::staging::Staging;

pub struct Assets {
    pub folder: PathBuf,
    /// By their paths in the folder.
    pub files: BTreeSet<PathBuf>,
    unchecked: Vec<PathBuf>,
}

impl Assets {
    /// Links are followed. Hidden files and editors' backups are left out.
    pub fn list(folder: PathBuf, unchecked: Vec<PathBuf>) -> Result<Self> {
        let mut assets = Self { folder, files: BTreeSet::new(), unchecked };
        if assets.folder.symlink_metadata().is_ok() {
            assets.add(Path::new(""), &[])?;
        }
        Ok(assets)
    }

    /// `above` holds the real paths of the folders that lead to it.
    fn add(&mut self, name: &Path, above: &[PathBuf]) -> Result {
        let path = self.folder.join(name);
        let refusal = |reason| Err(Error::new(format!("cannot pack {}: {reason}", path.display())));
        let real = attempt("read", &path, path.canonicalize())?;
        if name.to_str().is_none() {
            return refusal("its name is not Unicode");
        } else if above.contains(&real) {
            return refusal("it links to a folder that holds it");
        } else if real.is_file() && !above.is_empty() {
            self.files.insert(name.to_owned());
            return Ok(());
        } else if !real.is_dir() {
            return refusal(if above.is_empty() { "it is not a folder" } else { "it is not a file or a folder" });
        }
        let above = [above, &[real]].concat();
        for entry in attempt("read", &path, fs::read_dir(&path))? {
            let child = attempt("read", &path, entry)?.file_name();
            if !matches!(child.as_encoded_bytes(), [b'.', ..] | [.., b'~']) {
                self.add(&name.join(child), &above)?;
            }
        }
        Ok(())
    }

    /// Whether the file at this whole path is packed.
    pub fn holds(&self, path: &Path) -> bool {
        path.strip_prefix(&self.folder).is_ok_and(|name| self.files.contains(&without_dots(name)))
    }

    pub fn is_checked(&self, name: &Path) -> bool {
        !self.unchecked.iter().any(|start| name.starts_with(start))
    }

    pub fn copy_into(&self, pack: &Staging) -> Result {
        // Even an empty one keeps the game from looking in the player's working directory.
        let top = pack.place(ASSETS)?;
        attempt("create", &top, fs::create_dir(&top))?;
        for name in &self.files {
            let original = self.folder.join(name);
            attempt("copy", &original, fs::copy(&original, pack.place(Path::new(ASSETS).join(name))?))?;
        }
        Ok(())
    }
}

/// Resolves `.` and `..` by their spelling, as a copy with no links in it does.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}
