//! The include graph.

use std::fs;

use vulkiln_live::{Program, ShaderSource};

use crate::{Bench, shader};

fn including(name: &str) -> String {
    shader(&format!("#include \"{name}\""), "VALUE")
}

fn defining(value: u32) -> String {
    format!("#define VALUE {value}\n")
}

#[test]
fn are_followed_transitively() {
    let mut bench = Bench::new();
    bench.write("library/outer.glsl", "#include \"../other/inner.glsl\"\n");
    bench.write("other/inner.glsl", defining(1));
    let pipeline = bench.start(&including("library/outer.glsl"));
    bench.write("other/inner.glsl", defining(2));
    bench.expect_value(&pipeline, 2);
}

#[test]
fn are_followed_when_the_compile_failed() {
    let mut bench = Bench::new();
    let pipeline = bench.start(&shader("", 1));
    bench.write("value.glsl", "#define VALUE undeclared\n");
    bench.write("main.comp", including("value.glsl"));
    bench.expect_error("undeclared");
    bench.write("value.glsl", defining(2));
    bench.expect_value(&pipeline, 2);
}

#[test]
fn are_followed_before_they_or_their_folders_exist() {
    let mut bench = Bench::new();
    let pipeline = bench.start(&shader("", 1));
    bench.write("main.comp", including("not/yet/value.glsl"));
    bench.expect_error("not/yet/value.glsl");
    bench.write("not/yet/value.glsl", defining(2));
    bench.expect_value(&pipeline, 2);
}

#[test]
fn a_new_file_that_hides_an_include_takes_its_place() {
    let mut bench = Bench::new();
    bench.pipelines.add_include_directory(bench.path("shared"));
    bench.write("shared/value.glsl", defining(1));
    let pipeline = bench.start(&including("value.glsl"));
    bench.write("value.glsl", defining(2));
    bench.expect_value(&pipeline, 2);
    fs::remove_file(bench.path("value.glsl")).unwrap();
    bench.expect_value(&pipeline, 1);
}

#[cfg(unix)]
#[test]
fn are_followed_through_links_and_when_links_are_changed() {
    let mut bench = Bench::new();
    let link = |bench: &Bench, target: &str, name: &str| {
        std::os::unix::fs::symlink(target, bench.path("new link")).unwrap();
        fs::rename(bench.path("new link"), bench.path(name)).unwrap();
    };
    bench.write("one/real.glsl", defining(1));
    bench.write("two/real.glsl", defining(3));
    link(&bench, "one", "current");
    link(&bench, "current/real.glsl", "value.glsl");
    let pipeline = bench.start(&including("value.glsl"));
    bench.write("one/real.glsl", defining(2));
    bench.expect_value(&pipeline, 2);
    link(&bench, "two", "current");
    bench.expect_value(&pipeline, 3);
    bench.write("two/real.glsl", defining(4));
    bench.expect_value(&pipeline, 4);
}

#[test]
fn text_in_memory_follows_the_files_that_it_includes() {
    let mut bench = Bench::new();
    bench.write("value.glsl", defining(1));
    let pipeline =
        bench.request(Program::compute(ShaderSource::text(bench.path("text.comp"), including("value.glsl"))));
    bench.expect_value(&pipeline, 1);
    bench.write("value.glsl", defining(2));
    bench.expect_value(&pipeline, 2);
}

#[test]
fn only_dependants_are_built_again() {
    let mut bench = Bench::new();
    bench.write("value.glsl", defining(1));
    bench.write("other.comp", shader("", 9));
    let _other = bench.request(Program::compute(bench.path("other.comp")));
    let pipeline = bench.start(&including("value.glsl"));
    bench.write("value.glsl", defining(2));
    bench.expect_value(&pipeline, 2);
    bench.pipelines.wait().unwrap();
    assert_eq!(bench.built(), 3);
}

#[test]
fn a_fault_in_one_is_one_error_whoever_includes_it() {
    let mut bench = Bench::new();
    bench.write("value.glsl", defining(1));
    bench.write("other.comp", including("value.glsl"));
    let _other = bench.request(Program::compute(bench.path("other.comp")));
    let _pipeline = bench.start(&including("value.glsl"));
    bench.write("value.glsl", defining(1) + "#error half typed\n");
    bench.run_until(|bench| bench.failures() > 0 && bench.pipelines.is_idle());
    assert_eq!((bench.errors().len(), bench.failures()), (1, 1));
}
