//! `vulkiln reflect`.

mod json;

use std::ffi::OsString;
use std::process::ExitCode;

use vulkiln_shader::Compiler;

use crate::compile::{self, job};

/// Runs the command. `arguments` are those after its name.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    compile::run_for_text("reflect", include_str!("help.txt"), arguments, |arguments, input, includer| {
        let shader = job::compile(arguments, input, &mut Compiler::new(), includer)?;
        Ok((format!("{:#}\n", json::interface(&shader)), shader.warnings().clone()))
    })
}
