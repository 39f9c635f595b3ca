//! Writes values into their source files.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use vulkiln_shader::program::{SaveError, Uniform, Value, with_defaults};

/// Why values could not be saved as defaults.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveDefaultsError {
    /// The source has no place for them.
    #[error(transparent)]
    Source(#[from] SaveError),
    /// A file could not be read or replaced.
    #[error("cannot save {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

/// Every file's new text is written out before the first is replaced, so that a fault in one leaves all as they were.
pub(super) fn write_defaults(values: &[(Uniform, Value)]) -> Result<Vec<PathBuf>, SaveDefaultsError> {
    let blame = |path: &Path| {
        let path = path.to_owned();
        |cause| SaveDefaultsError::File { path, cause }
    };
    let mut files = BTreeMap::<PathBuf, Vec<_>>::new();
    for (uniform, value) in values {
        files.entry(uniform.path.canonicalize().map_err(blame(&uniform.path))?).or_default().push((uniform, value));
    }
    let mut drafts = Vec::new();
    for (file, values) in &files {
        let path = &values[0].0.path;
        let old = fs::read(file).map_err(blame(path))?;
        drafts.push((file, path, draft(file, &with_defaults(&old, values)?).map_err(blame(path))?, old));
    }
    let replace = |(file, path, draft, old): (&PathBuf, &PathBuf, NamedTempFile, Vec<u8>)| {
        // An editor may have saved while the drafts went to the disk.
        if fs::read(file).map_err(blame(path))? != old {
            return Err(SaveError::Changed(path.clone()).into());
        }
        draft.persist(file).map_err(|error| blame(path)(error.error))?;
        Ok(path.clone())
    };
    drafts.into_iter().map(replace).collect()
}

/// Replaces a file in one step, through any symbolic link, and keeps its permissions.
///
/// # Errors
/// Also if it is read-only, or no longer holds `old`, as when an editor has saved it since.
pub fn replace_file(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let file = path.canonicalize()?;
    let draft = draft(&file, new)?;
    if fs::read(&file)? != old {
        return Err(io::Error::other("it was changed meanwhile"));
    }
    draft.persist(&file).map(drop).map_err(|error| error.error)
}

/// A whole file beside `file`, ready to take its place.
fn draft(file: &Path, text: &[u8]) -> io::Result<NamedTempFile> {
    // Renaming over a file needs no right to write it.
    let metadata = OpenOptions::new().write(true).open(file)?.metadata()?;
    if metadata.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut draft = NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(text)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only some may give a file away. For the rest it becomes their own, as with an editor.
        let _ = fchown(draft.as_file(), None, Some(metadata.gid()));
        let _ = fchown(draft.as_file(), Some(metadata.uid()), None);
    }
    draft.as_file().set_permissions(metadata.permissions())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
