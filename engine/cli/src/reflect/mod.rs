//! `vulkiln reflect`.

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs the command. `arguments` are those after its name.
pub fn main(_arguments: Vec<OsString>) -> ExitCode {
    eprintln!("vulkiln: error: reflect is not built yet");
    ExitCode::FAILURE
}
