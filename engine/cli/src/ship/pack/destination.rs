//! The folder that a pack goes to, and whether it may be replaced.

use std::fs;
use std::path::{Path, PathBuf};

use vulkiln_app::pack::{ASSETS, Manifest};
use vulkiln_app::{Error, Result};

use super::assets::without_dots;
use crate::ship::attempt;
use crate::ship::staging::Staging;

/// Absolute, and with links resolved, so that a link to an earlier pack stays a link.
pub struct Destination(PathBuf);

impl Destination {
    pub fn new(path: &Path, assets: &Path) -> Result<Self> {
        let destination = Self(resolved(&attempt("create", path, std::path::absolute(path))?));
        if destination.0.starts_with(resolved(assets)) {
            return Err(Error::new(format!("{} is among the game's assets; pack to another folder", path.display())));
        }
        destination.is_taken().map(|_| destination)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// It looks at the folder again, as a build takes long enough for that to have changed.
    pub fn receive(&self, pack: Staging) -> Result {
        if self.is_taken()? { pack.replace() } else { pack.publish() }
    }

    /// # Errors
    /// If it holds anything that no pack has put there.
    fn is_taken(&self) -> Result<bool> {
        if self.0.symlink_metadata().is_err() {
            return Ok(false);
        }
        let refusal = |reason: String| Error::new(format!("{} {reason}, so it is left as it is", self.0.display()));
        if !self.0.is_dir() {
            return Err(refusal("is not a folder".to_owned()));
        }
        if attempt("read", &self.0, fs::read_dir(&self.0))?.next().is_none() {
            return Ok(true);
        }
        if !Manifest::path(&self.0).is_file() {
            return Err(refusal("is not empty and not an earlier pack".to_owned()));
        }
        match self.stranger(Path::new(""), &Manifest::read(&self.0)?)? {
            Some(file) => Err(refusal(format!("holds {}, which was added after it was packed", file.display()))),
            None => Ok(true),
        }
    }

    fn stranger(&self, folder: &Path, manifest: &Manifest) -> Result<Option<PathBuf>> {
        let whole = self.0.join(folder);
        for entry in attempt("read", &whole, fs::read_dir(&whole))? {
            let entry = attempt("read", &whole, entry)?;
            let path = folder.join(entry.file_name());
            let found = if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.stranger(&path, manifest)?
            } else {
                let is_asset = path.strip_prefix(ASSETS).is_ok_and(|asset| manifest.assets.contains(asset));
                let is_own = path == Path::new(&manifest.program) || Manifest::is_engines(&path);
                (!is_asset && !is_own).then_some(path)
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }
}

/// Resolves links in as much of an absolute path as exists.
fn resolved(path: &Path) -> PathBuf {
    let resolve = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    without_dots(&path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned()))
}
