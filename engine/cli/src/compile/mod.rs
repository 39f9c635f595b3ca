//! `vulkiln compile`, which takes glslc's command line.

pub mod arguments;
mod assembly;
pub mod check;
pub mod job;
pub mod messages;
pub mod output;
mod settings;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use vulkiln_shader::{Compiler, Diagnostics, FileIncluder, TargetEnv};

use arguments::{Arguments, Input, Product, Usage};
use job::{Built, Job};
use messages::Failure;

pub const HELP: &str = include_str!("help.txt");

/// Runs the command. `arguments` are those after its name.
pub fn main(arguments: Vec<OsString>) -> ExitCode {
    // Vulkan 1.0 is glslc's default.
    run("compile", HELP, arguments, TargetEnv::Vulkan1_0, |arguments| {
        let jobs = job::plan(arguments)?;
        let mut status = ExitCode::SUCCESS;
        build_all(&jobs, |result| {
            if let Err(failure) = result.and_then(|built| deliver(arguments, &built)) {
                status = messages::report_failure(arguments, &failure);
            }
        });
        Ok(status)
    })
}

/// Parses the command line of one of the compiler's commands, and runs it unless help or the version is wanted.
fn run(
    name: &str,
    help: &str,
    arguments: Vec<OsString>,
    target: TargetEnv,
    command: impl FnOnce(&Arguments) -> Result<ExitCode, Usage>,
) -> ExitCode {
    let result = Arguments::parse(arguments, target).and_then(|arguments| match arguments.product {
        Product::Help => Ok(print(&arguments, help)),
        Product::Version => Ok(print(&arguments, concat!("vulkiln ", env!("CARGO_PKG_VERSION"), "\n"))),
        _ => command(&arguments),
    });
    result.unwrap_or_else(|usage| messages::report_usage(name, usage))
}

/// Runs a command that makes one text of one input. It goes to standard output, unless `-o` names a file.
pub fn run_for_text(
    name: &str,
    help: &str,
    arguments: Vec<OsString>,
    make: impl FnOnce(&Arguments, &Input, &mut FileIncluder) -> Result<(String, Diagnostics), Failure>,
) -> ExitCode {
    run(name, help, arguments, TargetEnv::default(), |arguments| {
        let [input] = arguments.inputs.as_slice() else { return Err(Usage(format!("`{name}` takes one input file"))) };
        if arguments.product != Product::Spirv || arguments.word_format.is_some() || arguments.write_dependencies {
            return Err(Usage(format!("`-S`, `-E`, `-M`, `-MD` and `-mfmt` are for `compile`, not for `{name}`")));
        }
        let (mut includer, path) = (arguments.includer.clone(), arguments.output.as_deref().unwrap_or(Path::new("-")));
        let written = make(arguments, input, &mut includer).and_then(|(text, warnings)| {
            messages::report(arguments, &warnings);
            job::refuse_to_overwrite(path, includer.files_read())?;
            Ok(output::write(path, text.as_bytes())?)
        });
        Ok(written.map_or_else(|failure| messages::report_failure(arguments, &failure), |()| ExitCode::SUCCESS))
    })
}

fn print(arguments: &Arguments, text: &str) -> ExitCode {
    let written = output::write(Path::new("-"), text.as_bytes());
    written.map_or_else(|error| messages::report_failure(arguments, &error.into()), |()| ExitCode::SUCCESS)
}

fn deliver(arguments: &Arguments, built: &Built<'_>) -> Result<(), Failure> {
    messages::report(arguments, &built.warnings);
    Ok(built.files.iter().try_for_each(|(path, bytes)| output::write(path, bytes))?)
}

/// Builds on every core, and hands the results over in the order of the inputs.
fn build_all<'a>(jobs: &'a [Job<'_>], mut receive: impl FnMut(Result<Built<'a>, Failure>)) {
    if let [only] = jobs {
        return receive(only.build(&mut Compiler::new()));
    }
    let next = &AtomicUsize::new(0);
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(jobs.len()) {
            let sender = sender.clone();
            scope.spawn(move || {
                let mut compiler = Compiler::new();
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(job) = jobs.get(index) else { break };
                    _ = sender.send((index, job.build(&mut compiler)));
                }
            });
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                receive(result);
                due += 1;
            }
        }
    });
}
