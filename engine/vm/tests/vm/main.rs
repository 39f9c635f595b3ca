//! The VM on its own. `engine/vulkan` compares it with a driver.

mod faults;
mod functions;
mod graphs;
mod listing;
mod stages;
mod textures;
mod traces;

use vulkiln_shader::registers::{Program, Subject};
use vulkiln_shader::{Compiler, Diagnostics, NoIncludes, Optimization, Options, Source};
use vulkiln_vm::*;

/// Compiles and optimises `text` as GLSL 4.60. Its lines keep their numbers.
fn compile(extension: &str, text: &str) -> Result<Program, Diagnostics> {
    let (name, text) = (format!("test.{extension}"), format!("#version 460\n#line 1\n{text}"));
    let options = Options::new().optimization(Optimization::Speed).messages(true);
    Compiler::new().compile_registers(Subject::stage(Source::new(&name, &text)), &options, &mut NoIncludes)
}

fn kernel(extension: &str, text: &str) -> Kernel {
    Kernel::new(compile(extension, text).unwrap())
}

fn functions(text: &str) -> Functions {
    Functions::from_text("test.glsl", text).unwrap()
}

#[track_caller]
fn fault<T: std::fmt::Debug>(result: Result<T, Error>) -> Box<Fault> {
    match result {
        Err(Error::Fault(fault)) => fault,
        other => panic!("{other:?} is no fault"),
    }
}
