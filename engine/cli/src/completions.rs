//! `vulkiln completions`.

use std::path::Path;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use crate::compile::{self, output};

/// The commands that take glslc's flags, which clap does not know.
const LIKE_GLSLC: [&str; 3] = ["compile", "decompile", "reflect"];

pub fn print(shell: Shell, mut command: clap::Command) -> ExitCode {
    // Other shells would offer these values in place of files.
    if shell == Shell::Bash {
        for name in LIKE_GLSLC {
            let offer = |words: clap::Arg| words.value_parser(PossibleValuesParser::new(long_flags()));
            command = command.mut_subcommand(name, |command| command.mut_arg("arguments", offer));
        }
    }
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "vulkiln", &mut script);
    if shell == Shell::Fish {
        let start = format!("complete -c vulkiln -n '__fish_seen_subcommand_from {}'", LIKE_GLSLC.join(" "));
        for flag in long_flags() {
            let kind = if flag.starts_with("--") { 'l' } else { 'o' };
            script.extend(format!("{start} -{kind} {}\n", flag.trim_start_matches('-')).bytes());
        }
    }
    output::write(Path::new("-"), &script).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Those of the compiler's help that are worth completing.
fn long_flags() -> impl Iterator<Item = &'static str> {
    let flags = compile::HELP.lines().filter_map(|line| line.strip_prefix("  ")?.split([' ', '=']).next());
    flags.filter(|flag| flag.starts_with('-') && flag.len() > "-MM,".len() && !flag.contains("KIND"))
}
