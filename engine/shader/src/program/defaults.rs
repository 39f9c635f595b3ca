//! Writes values back into a source, as its uniforms' defaults.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use super::{Uniform, Value};
use crate::source::{self, Encoding};

/// Where a uniform's default stands, in the decoded text of its file.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Initializer {
    /// The expression; or, if there is none, the empty range where `=` would stand.
    pub range: Range<usize>,
    /// The [`source::fingerprint`] of that text.
    pub fingerprint: u64,
}

/// Why values cannot be saved as defaults.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveError {
    /// This file is no longer the one that was compiled.
    Changed(PathBuf),
    /// The uniform with this name is declared by a macro.
    InMacro(String),
}

impl fmt::Display for SaveError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SaveError::Changed(path) => write!(formatter, "`{}` has changed since its last good build", path.display()),
            SaveError::InMacro(name) => write!(formatter, "`{name}` is declared by a macro, so edit its default there"),
        }
    }
}

impl std::error::Error for SaveError {}

/// A file's bytes, with these values as the defaults of its uniforms. Every other byte stays, whatever the encoding
/// and line ends, and so does a default that already has its value. Of two values for one declaration the first wins.
pub fn with_defaults(file: &[u8], values: &[(&Uniform, &Value)]) -> Result<Vec<u8>, SaveError> {
    let (text, offsets) = source::decode_with_offsets(file);
    let (fingerprint, mut edits) = (source::fingerprint(&text), Vec::new());
    for &(uniform, value) in values {
        let value = value.fitted_to(&uniform.value);
        if value == uniform.value {
            continue;
        }
        let initializer = uniform.initializer.as_ref().ok_or_else(|| SaveError::InMacro(uniform.name.clone()))?;
        if initializer.fingerprint != fingerprint {
            return Err(SaveError::Changed(uniform.path.clone()));
        }
        let Range { start, end } = initializer.range;
        edits
            .push((offsets[start]..offsets[end], if start == end { format!(" = {value}") } else { value.to_string() }));
    }
    edits.sort_by_key(|(range, _)| range.start);
    edits.dedup_by_key(|(range, _)| range.start);
    let (encoding, mut edited) = (Encoding::of(file), file.to_vec());
    for (range, text) in edits.into_iter().rev() {
        edited.splice(range, encoding.encode_ascii(&text));
    }
    Ok(edited)
}
