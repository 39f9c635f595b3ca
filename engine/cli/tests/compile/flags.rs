//! The commands and flags that are promised, which `tests/api/flags.txt` lists, and their completion.

#![cfg(feature = "engine")]

use std::process::Command;

use crate::{Project, VULKILN};

const LISTING: &str = include_str!("../../../../tests/api/flags.txt");

fn output(arguments: &[&str]) -> String {
    Project::new(&[]).run(Command::new(VULKILN).args(arguments), "").text()
}

/// Each flag with its values, after the name of its command.
fn flags_of(command: &str) -> Vec<String> {
    let mut flags = vec![command.to_owned()];
    for line in output(&[command, "--help"]).lines() {
        let text = line.trim_start();
        if text.starts_with('-') && line.len() - text.len() <= 6 {
            flags.push(format!("{command} {}", text.split("  ").next().unwrap()));
        }
        if let Some((_, values)) = text.split_once("[possible values: ") {
            let flag = flags.last().unwrap().clone();
            flags.extend(values.trim_end_matches(']').split(", ").map(|value| format!("{flag} = {value}")));
        }
    }
    flags
}

#[test]
fn the_listing_has_every_command_and_flag_and_none_has_gone() {
    let help = output(&["--help"]);
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = commands.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let found = Vec::from_iter(commands.flat_map(flags_of));
    let gone = Vec::from_iter(LISTING.lines().filter(|line| !found.iter().any(|flag| flag == line)));
    assert!(gone.is_empty(), "scripts may use these: {gone:#?}");
    let new = Vec::from_iter(found.into_iter().filter(|flag| !LISTING.lines().any(|line| line == flag)));
    assert!(new.is_empty(), "add these to tests/api/flags.txt:\n{}", new.join("\n"));
}

#[test]
fn the_compiler_knows_each_flag_that_its_help_names() {
    let project = Project::new(&[]);
    for flags in LISTING.lines().filter_map(|line| line.strip_prefix("compile ")) {
        for flag in flags.split(", ") {
            let errors = project.compile(&flag.replace("KIND", "ubo")).errors;
            assert!(!errors.contains("unknown flag"), "{flag}: {errors}");
        }
    }
}

#[test]
fn the_manual_names_each_flag() {
    let pages = ["command-line", "compile", "settings", "cpu", "debugging", "shipping", "spirv"];
    let read = |page| std::fs::read_to_string(format!("{}/../../docs/{page}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let manual = pages.map(read).concat();
    let flags = LISTING.lines().filter_map(|line| line.split([' ', ',', '=']).nth(1));
    let is_missing = |flag: &&str| !manual.contains(flag) && !["--channel1", "--channel2"].contains(flag);
    assert_eq!(Vec::from_iter(flags.filter(|flag| flag.starts_with('-')).filter(is_missing)), [""; 0]);
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let Some(bash) = vulkiln_testing::tool("bash") else { return };
    let project = Project::new(&[("script", &output(&["completions", "bash"]))]);
    for (words, expected) in [
        ("dec", "decompile"),
        ("run --tonem", "--tonemap"),
        ("render --tonemap ag", "agx"),
        ("compile -fshader", "-fshader-stage"),
    ] {
        let script = format!(
            "source ./script; COMP_WORDS=(vulkiln {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _vulkiln vulkiln \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        assert_eq!(project.run(Command::new(&bash).args(["-c", &script]), "").text().trim(), expected);
    }
}
