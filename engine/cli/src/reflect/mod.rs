//! `vulkiln reflect`.

mod json;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use vulkiln_shader::{Compiler, TargetEnv};

use crate::compile::arguments::{Arguments, Input, Product, Usage};
use crate::compile::messages::{self, Failure};
use crate::compile::{self, job, output};

/// Runs the command. `arguments` are those after its name.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    compile::run("reflect", include_str!("help.txt"), arguments, TargetEnv::default(), |arguments| {
        let [input] = arguments.inputs.as_slice() else { return Err(Usage("`reflect` takes one input file".into())) };
        if arguments.product != Product::Spirv || arguments.word_format.is_some() || arguments.write_dependencies {
            return Err(Usage(
                "`reflect` writes only JSON: `-S`, `-E`, `-M`, `-MD` and `-mfmt` are for `compile`".into(),
            ));
        }
        let result = reflect(arguments, input);
        Ok(result.map_or_else(|failure| messages::report_failure(arguments, &failure), |()| ExitCode::SUCCESS))
    })
}

fn reflect(arguments: &Arguments, input: &Input) -> Result<(), Failure> {
    let mut includer = arguments.includer.clone();
    let shader = job::compile(arguments, input, &mut Compiler::new(), &mut includer)?;
    messages::report(arguments, shader.warnings());
    let path = arguments.output.as_deref().unwrap_or(Path::new("-"));
    job::refuse_to_overwrite(path, includer.files_read())?;
    Ok(output::write(path, format!("{:#}\n", json::interface(&shader)).as_bytes())?)
}
