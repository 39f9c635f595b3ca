//! Decompiling beside SPIRV-Cross, and how structuring grows with a graph. `benches/decompile/run` builds and runs it.

#[expect(dead_code, reason = "only the tests interpret the graphs")]
#[path = "../../engine/vm/tests/vm/graphs/graph.rs"]
mod graph;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use graph::Graph;
use rspirv::spirv::Op;
use vulkiln::shader::{Compiler, NoIncludes, Options, Source, Stage};

/// SPIRV-Cross repeats its work this often in one process, and the time of a process that does it once is taken off.
const ITERATIONS: u32 = 40;

fn main() {
    match std::env::args_os().nth(1) {
        Some(folder) => compare(Path::new(&folder)),
        None => scale(),
    }
}

fn shaders(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| shaders(&entry.expect("the folder can be read").path())).collect(),
        Err(_) => Stage::from_path(path).map(|_| path.to_owned()).into_iter().collect(),
    }
}

fn decompile(compiler: &mut Compiler, module: &[u8]) -> Option<String> {
    Some(compiler.decompile(Source::new("a.spv", module), &Options::new(), &mut NoIncludes).ok()?.text)
}

fn cross(module: &Path, iterations: u32) -> Option<String> {
    let mut command = Command::new("spirv-cross");
    let output =
        command.args(["-V", "--iterations", &iterations.to_string()]).arg(module).output().expect("spirv-cross runs");
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}

fn shortest(mut work: impl FnMut()) -> Duration {
    let once = |_| {
        let began = Instant::now();
        work();
        began.elapsed()
    };
    (0..3).map(once).min().unwrap_or_default()
}

fn without_merges(module: &[u8]) -> Vec<u8> {
    let (mut kept, mut rest) = (module[..20].to_vec(), &module[20..]);
    while let [a, b, c, d, ..] = *rest {
        let (instruction, after) = rest.split_at(4 * usize::from(u16::from_le_bytes([c, d])));
        if ![Op::LoopMerge as u16, Op::SelectionMerge as u16].contains(&u16::from_le_bytes([a, b])) {
            kept.extend(instruction);
        }
        rest = after;
    }
    kept
}

/// In functions: each semicolon outside parentheses, and each `if`, `for`, `while` and `switch`.
fn statements(text: &str) -> usize {
    let (mut count, mut braces, mut parentheses, mut is_function, mut last) = (0, 0, 0, false, ' ');
    for piece in text.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_') {
        let end = piece.chars().next_back().unwrap_or(' ');
        match end {
            '{' if braces == 0 => (braces, is_function) = (1, last == ')' && piece.len() == 1),
            '{' | '}' => braces += if end == '{' { 1 } else { -1 },
            '(' | ')' => parentheses += if end == '(' { 1 } else { -1 },
            _ => {}
        }
        let is_head = ["if", "for", "while", "switch"].contains(&piece.trim_end_matches(end));
        count += usize::from(is_function && braces > 0 && (is_head || end == ';' && parentheses == 0));
        last = piece.trim_end().chars().next_back().unwrap_or(last);
    }
    count
}

fn compare(folder: &Path) {
    let (scratch, mut compiler) = (tempfile::tempdir().expect("a folder can be made"), Compiler::new());
    let file = scratch.path().join("module.spv");
    println!(
        "| glslc | shaders | time, ours / theirs | slower on | statements, ours / theirs | the same without merges |"
    );
    println!("| --- | --: | --: | --: | --: | --: |");
    for level in ["-O0", "-O"] {
        let (mut times, mut counts, mut compared, mut slower) = ([Duration::ZERO; 2], [0; 3], 0, 0);
        for shader in shaders(folder) {
            let made =
                Command::new("glslc").args(["--target-env=vulkan1.3", level, "-o"]).args([&file, &shader]).output();
            let Some(their_text) = made.expect("glslc runs").status.success().then(|| cross(&file, 1)).flatten() else {
                continue;
            };
            let module = std::fs::read(&file).expect("glslc wrote it");
            let [Some(text), Some(stripped)] =
                [&module, &without_merges(&module)].map(|it| decompile(&mut compiler, it))
            else {
                eprintln!("refused: {}", shader.display());
                continue;
            };
            let theirs = |iterations| shortest(|| _ = cross(&file, iterations));
            let theirs = theirs(ITERATIONS + 1).saturating_sub(theirs(1));
            let ours =
                shortest(|| (0..ITERATIONS).for_each(|_| _ = std::hint::black_box(decompile(&mut compiler, &module))));
            (times[0], times[1], compared, slower) =
                (times[0] + ours, times[1] + theirs, compared + 1, slower + u32::from(ours > theirs));
            counts.iter_mut().zip([their_text, text, stripped]).for_each(|(count, text)| *count += statements(&text));
        }
        let ([ours, theirs], ratio) =
            (times.map(|time| time / ITERATIONS), |at: usize| counts[at] as f64 / counts[0] as f64);
        let time = format!("{ours:.1?} / {theirs:.1?} = {:.2}", ours.div_duration_f64(theirs));
        println!(
            "| {level} | {compared} | {time} | {slower} | {} / {} = {:.2} | {:.2} |",
            counts[1],
            counts[0],
            ratio(1),
            ratio(2)
        );
    }
}

fn scale() {
    println!(
        "| graph | blocks | structuring, µs a block | size, out / in | decompiling, µs a block | statements a block |"
    );
    println!("| --- | --: | --: | --: | --: | --: |");
    for (reach, is_reducible) in [(3, true), (3, false), (60, true), (60, false)] {
        for blocks in [100, 1_000, 10_000] {
            let (module, mut compiler) = (Graph::new(1, blocks, reach, is_reducible).spirv(), Compiler::new());
            let mut measure = |work: &dyn Fn(&mut Compiler) -> usize| {
                let mut size = 0;
                let time = shortest(|| size = work(&mut compiler));
                (time.as_secs_f64() * 1e6 / blocks as f64, size as f64)
            };
            let source = Source::new("graph.spv", &module);
            let (structuring, words) =
                measure(&|it| it.compile(source, &Options::new(), &mut NoIncludes).expect("it is valid").spirv().len());
            let (decompiling, count) = measure(&|it| statements(&decompile(it, &module).expect("it is valid")));
            let (kind, growth) =
                (if is_reducible { "reducible" } else { "irreducible" }, 4.0 * words / module.len() as f64);
            let each = count / blocks as f64;
            println!(
                "| {kind}, edges skip up to {reach} | {blocks} | {structuring:.1} | {growth:.2} | {decompiling:.1} | {each:.1} |"
            );
        }
    }
}
