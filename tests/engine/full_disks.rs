//! Each kind of save, on a disk that fills and in a process that is killed half-way.
//!
//! A limit on the size of files gives both: the write that passes it kills the process, or else fails.

use std::fs;
use std::process::Command;

use vulkiln_testing::tool;

use crate::support::files::Folder;
use crate::support::process::{Ended, Running, built, program};

const TOY: &str = "uniform float level = 0.5;
    void mainImage(out vec4 color, vec2 point) { color = vec4(fract(sin(point.xyx * point.yyx * iTime) * 4e4), level); }";

/// Runs a program of the workspace whose files can have this many bytes.
fn run_within(folder: &Folder, bytes: usize, is_killed: bool, words: &str) -> Option<Ended> {
    let (name, arguments) = words.split_once(' ').unwrap();
    let script = format!("trap '{}' XFSZ; exec \"$@\"", if is_killed { "-" } else { "" });
    let mut command: Command = program(tool("sh")?);
    command.args(["-c", &script, "sh"]).arg(tool("prlimit")?).args([format!("--fsize={bytes}"), "--core=0".into()]);
    command.arg(built(name)).args(arguments.split(' ')).current_dir(folder.path());
    // The engine's caches are written too. The driver's is not the engine's to keep whole.
    command.env("XDG_CACHE_HOME", folder.path().join("cache")).env("MESA_SHADER_CACHE_DISABLE", "true");
    Some(Running::start(&mut command).end())
}

/// `first` and `second` each write `file`, and differently.
fn check(file: &str, [first, second]: [&str; 2]) -> Option<()> {
    let folder = Folder::for_drawing()?;
    folder.write("toy.frag", TOY);
    folder.write("one.comp", "#version 450\nvoid main() {}\n");
    folder.write("two.comp", "#version 450\nshared int count;\nvoid main() { count = 1; }\n");
    let (content, plenty) = (|| fs::read(folder.path().join(file)).unwrap(), usize::MAX >> 1);
    assert_eq!(run_within(&folder, plenty, false, first)?.status, Some(0));
    let old = content();

    let full = run_within(&folder, old.len() / 2, false, second)?;
    let is_told = full.errors.contains(file) && full.errors.contains("File too large");
    assert!(full.status == Some(1) && is_told && content() == old, "{:?}: {}", full.status, full.errors);
    assert!(
        fs::read_dir(folder.path()).unwrap().flatten().all(|it| !it.file_name().to_string_lossy().starts_with('.'))
    );

    assert_eq!(run_within(&folder, old.len() / 2, true, second)?.status, None);
    assert!(content() == old);

    assert_eq!(run_within(&folder, plenty, false, second)?.status, Some(0));
    assert!(content() != old);
    Some(())
}

#[test]
fn a_compiled_shader() {
    check("out.spv", ["vulkiln compile one.comp -o out.spv", "vulkiln compile two.comp -o out.spv"]);
}

#[test]
fn a_picture() {
    let commands = [1, 2].map(|time| format!("vulkiln render toy.frag --cpu --size 40x40 --time {time} -o out.png"));
    check("out.png", commands.each_ref().map(String::as_str));
}

#[test]
fn a_saved_game() {
    check("slot.json", ["examples/troubled_game storage a", "examples/troubled_game storage b"]);
}

#[test]
fn values_that_are_saved_into_a_shader() {
    check("toy.frag", ["examples/troubled_game defaults a", "examples/troubled_game defaults b"]);
}

#[test]
fn a_new_game_appears_whole_or_not_at_all() {
    let folder = Folder::new();
    for is_killed in [false, true] {
        let Some(ended) = run_within(&folder, 5000, is_killed, "vulkiln new game") else { return };
        assert!(ended.status == (!is_killed).then_some(1) && !folder.path().join("game").exists(), "{}", ended.errors);
    }
}

#[test]
fn a_cache_that_cannot_be_written_costs_nothing_and_one_that_was_cut_short_is_not_read() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write("toy.frag", TOY);
    let render =
        |bytes, is_killed| run_within(&folder, bytes, is_killed, "vulkiln render toy.frag --size 2x2 -o out.png");
    let Some(killed) = render(600, true) else { return };
    assert_eq!(killed.status, None);
    for bytes in [600, usize::MAX >> 1] {
        let ended = render(bytes, false).unwrap();
        assert!(ended.status == Some(0) && !ended.errors.contains("error"), "{}", ended.errors);
    }
}
