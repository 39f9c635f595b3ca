//! `vulkiln decompile`.

use std::ffi::OsString;
use std::process::ExitCode;

use vulkiln_shader::Compiler;
use vulkiln_shader_library::WithLibrary;

use crate::compile::{self, job};

const HELP: &str = "\
Write SPIR-V, or GLSL after optimisation, as GLSL.

Usage: vulkiln decompile [FLAGS] FILE

  -o FILE                Write there, and not to standard output
  -O, -Os                Optimise first
  -fentry-point=NAME     Before FILE: choose among a module's entry points by name
  -fshader-stage=STAGE   Before FILE: choose among them by stage

For GLSL it also takes the flags of `vulkiln compile`.
";

/// Runs the command. `arguments` are those after its name.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    compile::run_for_text("decompile", HELP, arguments, |arguments, input, includer| {
        let (text, options) = (job::read(input, includer)?, arguments.options(input.stage));
        let decompiled = Compiler::new().decompile(job::source(input, &text), &options, &mut WithLibrary(includer))?;
        Ok((decompiled.text, decompiled.warnings))
    })
}
