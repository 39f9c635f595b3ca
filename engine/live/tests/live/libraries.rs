//! Shaders embedded in the build, and users' programs inside them.

use vulkiln_live::{HotReload, Library, Program};
use vulkiln_shader::program::MESSAGES;

use crate::{Bench, shader};

const FILES: &[(&str, &[u8])] = &[
    (
        "passes/main.comp",
        b"#version 460\n#include \"../value.glsl\"\nlayout(local_size_x = VALUE) in;\nvoid main() {}\n",
    ),
    ("value.glsl", b"#define VALUE 1\n"),
    ("host.comp", b"#version 460\nlayout(local_size_x = 1) in;\nvoid guest();\nvoid main() { guest(); }\n"),
];

/// A library whose checkout is `checkout/` in the bench's folder, with the files written there if `present`.
fn library(bench: &Bench, present: bool) -> &'static Library {
    for (name, text) in FILES.iter().filter(|_| present) {
        bench.write(&format!("checkout/{name}"), text);
    }
    Box::leak(Box::new(Library::new("engine", bench.path("checkout").to_str().unwrap().to_owned().leak(), FILES)))
}

#[test]
fn are_used_as_embedded_away_from_a_checkout() {
    let mut bench = Bench::new();
    let pipeline = bench.request(Program::compute(library(&bench, false).file("passes/main.comp")));
    bench.expect_value(&pipeline, 1);
}

#[test]
fn are_watched_in_a_checkout() {
    let mut bench = Bench::new();
    let pipeline = bench.request(Program::compute(library(&bench, true).file("passes/main.comp")));
    bench.expect_value(&pipeline, 1);
    bench.write("checkout/value.glsl", "#define VALUE 2\n");
    bench.expect_value(&pipeline, 2);
}

#[test]
fn ignore_the_checkout_while_hot_reload_is_off() {
    let mut bench = Bench::with(HotReload::Off);
    let library = library(&bench, true);
    bench.write("checkout/value.glsl", "#define VALUE 2\n");
    let pipeline = bench.request(Program::compute(library.file("passes/main.comp")));
    bench.expect_value(&pipeline, 1);
}

#[test]
fn stand_in_for_a_checkout_that_is_broken_from_the_start() {
    let mut bench = Bench::new();
    let library = library(&bench, true);
    bench.write("checkout/value.glsl", "#error half typed\n");
    let pipeline = bench.request(Program::compute(library.file("passes/main.comp")));
    bench.expect_error("half typed");
    assert_eq!(bench.value(&pipeline), Some(1));
    bench.write("checkout/value.glsl", "#define VALUE 2\n");
    bench.expect_value(&pipeline, 2);
}

#[test]
fn can_be_included_by_name() {
    let mut bench = Bench::new();
    bench.pipelines.add_library(library(&bench, true));
    let pipeline = bench.start(&shader("#include <engine/value.glsl>", "VALUE"));
    bench.write("checkout/value.glsl", "#define VALUE 2\n");
    bench.expect_value(&pipeline, 2);
}

#[test]
fn a_hosted_program_reloads_and_its_errors_name_its_own_lines() {
    let mut bench = Bench::new();
    bench.write("guest.glsl", "void guest() {}\n");
    let _pipeline =
        bench.request(Program::compute(library(&bench, false).file("host.comp").hosting(bench.path("guest.glsl"))));
    bench.pipelines.wait().unwrap();
    bench.write("guest.glsl", "void guest() {\n    undeclared();\n}\n");
    bench.expect_error("guest.glsl:2");
    bench.write("guest.glsl", "void guest() { barrier(); }\n");
    bench.run_until(|bench| bench.errors().is_empty() && bench.built() == 2);
}

#[test]
fn only_trusted_ones_go_without_the_loop_guard_and_printf_compiles_either_way() {
    const LOOP: &[(&str, &[u8])] =
        &[("a.comp", b"#version 460\nlayout(local_size_x = 1) in;\nvoid main() { for (;;) printf(\"again\"); }\n")];
    static GAME: Library = Library::new("game", "", LOOP);
    static ENGINE: Library = Library::new("engine", "", LOOP).trusted();
    let is_heard = |hot_reload, program: Program| {
        let mut bench = Bench::with(hot_reload);
        let pipeline = bench.request(program);
        bench.pipelines.wait().unwrap();
        bench.pipelines.get(&pipeline).unwrap().resource_names().any(|(_, name)| name == MESSAGES)
    };
    assert!(is_heard(HotReload::On, Program::compute(GAME.file("a.comp"))));
    assert!(!is_heard(HotReload::Off, Program::compute(GAME.file("a.comp"))));
    let accepting = Program::compute(ENGINE.file("a.comp")).options(|options| options.messages(false));
    assert!(!is_heard(HotReload::On, accepting));
}
