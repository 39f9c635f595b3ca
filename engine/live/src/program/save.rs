//! Writes values into their source files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use vulkiln_files::Draft;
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
        drafts.push((file, path, Draft::of_edit(file, &with_defaults(&old, values)?).map_err(blame(path))?, old));
    }
    let replace = |(file, path, draft, old): (&PathBuf, &PathBuf, Draft, Vec<u8>)| {
        // An editor may have saved while the drafts went to the disk.
        if fs::read(file).map_err(blame(path))? != old {
            return Err(SaveError::Changed(path.clone()).into());
        }
        draft.publish().map_err(blame(path))?;
        Ok(path.clone())
    };
    drafts.into_iter().map(replace).collect()
}
