//! The `vulkiln` command: argument parsing and printing.

mod compile;
mod completions;
mod decompile;
#[cfg(feature = "engine")]
mod doctor;
mod reflect;
#[cfg(feature = "engine")]
mod ship;
mod test;
#[cfg(feature = "engine")]
mod view;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueHint};

fn main() -> ExitCode {
    // Build systems start the compiler once per shader, so its commands skip all other start-up work.
    let mut arguments = std::env::args_os();
    let program = arguments.next().unwrap_or_default();
    if Path::new(&program).file_stem().is_some_and(|name| name == "glslc") {
        return compile::main(arguments.collect());
    }
    match arguments.next() {
        Some(command) if command == "compile" => compile::main(arguments.collect()),
        Some(command) if command == "decompile" => decompile::main(arguments.collect()),
        Some(command) if command == "reflect" => reflect::main(arguments.collect()),
        // Those used to `cargo test` put `--` before the flags.
        Some(command) if command == "test" => {
            CommandLine::parse_from([program, command].into_iter().chain(arguments.filter(|it| it != "--")))
                .command
                .run()
        }
        _ => CommandLine::parse().command.run(),
    }
}

/// A Vulkan engine with its own GLSL compiler: save a shader and see it at once.
#[derive(Parser)]
#[command(name = "vulkiln", version, args_override_self = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show a model, a toy or a surface in a window, and reload its files as they are saved
    #[cfg(feature = "engine")]
    Run(view::Run),
    /// Write the same picture to a PNG file, with no display
    #[cfg(feature = "engine")]
    Render(view::Render),
    /// Print one pixel's values, line by line
    #[cfg(feature = "engine")]
    Debug(view::Debug),
    /// Compile GLSL to SPIR-V, with glslc's command line
    Compile(Unparsed),
    /// Write SPIR-V, or optimised GLSL, as GLSL
    Decompile(Unparsed),
    /// Print a shader's interface as JSON
    Reflect(Unparsed),
    /// Run a shader file's `void test_*()` functions on the CPU
    Test(test::Tests),
    /// Make a small game to start from
    #[cfg(feature = "engine")]
    New(ship::New),
    /// Make a folder to give to players: the game's release build, its assets and its compiled shaders
    #[cfg(feature = "engine")]
    Pack(ship::Pack),
    /// List the GPUs and the display, and say what to install
    #[cfg(feature = "engine")]
    Doctor,
    /// Print a script with which a shell completes these commands and their flags
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// The arguments of a command that parses its own.
#[derive(Args)]
struct Unparsed {
    /// Run the command with --help to see them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_hint = ValueHint::FilePath)]
    arguments: Vec<OsString>,
}

impl Command {
    fn run(self) -> ExitCode {
        match self {
            #[cfg(feature = "engine")]
            Command::Run(run) => view::status(run.execute()),
            #[cfg(feature = "engine")]
            Command::Render(render) => view::status(render.execute()),
            #[cfg(feature = "engine")]
            Command::Debug(debug) => view::status(debug.execute()),
            Command::Compile(unparsed) => compile::main(unparsed.arguments),
            Command::Decompile(unparsed) => decompile::main(unparsed.arguments),
            Command::Reflect(unparsed) => reflect::main(unparsed.arguments),
            Command::Test(tests) => tests.execute(),
            #[cfg(feature = "engine")]
            Command::New(new) => view::status(new.execute()),
            #[cfg(feature = "engine")]
            Command::Pack(pack) => view::status(pack.execute()),
            #[cfg(feature = "engine")]
            Command::Doctor => doctor::main(),
            Command::Completions { shell } => completions::print(shell, CommandLine::command()),
        }
    }
}
