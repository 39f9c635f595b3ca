//! `vulkiln new` and `vulkiln pack`.

mod engine;
mod new;
mod pack;
mod staging;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use vulkiln_app::{Error, Result};

pub use new::New;
pub use pack::Pack;

/// Makes a failure of the file system name what was being done, and to what.
fn attempt<T>(action: &str, path: &Path, result: io::Result<T>) -> Result<T> {
    result.map_err(|cause| Error::new(format!("cannot {action} {}: {cause}", path.display())))
}

/// Writes a line to standard error. There is nowhere to report a failure.
fn say(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}
