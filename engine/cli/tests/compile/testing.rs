//! `vulkiln test`, and `--emit=registers`.

use super::*;

const TESTS: &str = "float half_of(float x) { return x / 2.0; }
void test_even() { printf(\"quiet\"); assert(half_of(4.0) == 2.0); }
void test_odd() {
    float x = 5.0;
    printf(\"x is %.1f\", x);
    assert_near(half_of(x), 2.0, 0.25);
}
void test_odd_again() { assert(half_of(1.0) < 1.0); }
";

/// The status, and the output without its times.
fn test(project: &Project, arguments: &str) -> (i32, String) {
    let outcome = project.run(Command::new(VULKILN).arg("test").args(arguments.split_whitespace()), "");
    let output = String::from_utf8(outcome.output).unwrap();
    let lines = output.lines().map(|line| format!("{}\n", line.split("; finished in").next().unwrap()));
    (outcome.status, lines.collect())
}

#[test]
fn a_failure_shows_what_was_printed_the_line_and_the_operands() {
    let expected = "
running 3 tests
test test_even ... ok
test test_odd ... FAILED
test test_odd_again ... ok

failures:

---- test_odd stdout ----
x is 5.0
halves.glsl:6:5: `assert_near(half_of(x), 2.0, 0.25)` failed
 6 |     assert_near(half_of(x), 2.0, 0.25);
   |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  half_of(x) = 2.5

failures:
    test_odd

test result: FAILED. 2 passed; 1 failed; 0 filtered out

";
    for text in [TESTS.to_owned(), format!("\u{FEFF}{}", TESTS.replace('\n', "\r\n"))] {
        assert_eq!(test(&Project::new(&[("halves.glsl", &text)]), "halves.glsl"), (1, expected.to_owned()));
    }
}

#[test]
fn filters_follow_cargo() {
    let project = Project::new(&[("a.glsl", TESTS)]);
    let cases = [
        ("a.glsl even", 0, "1 passed; 0 failed; 2 filtered out"),
        ("again even a.glsl", 0, "2 passed; 0 failed; 1 filtered out"),
        ("a.glsl test_odd -- --exact", 1, "0 passed; 1 failed; 2 filtered out"),
        ("a.glsl --skip odd --nocapture", 0, "quiet\ntest test_even ... ok"),
        ("a.glsl nothing", 0, "running 0 tests"),
        ("a.glsl --list odd", 0, "test_odd: test\ntest_odd_again: test\n\n2 tests"),
        ("a.glsl -q", 1, ".F."),
    ];
    for (arguments, status, part) in cases {
        let outcome = test(&project, arguments);
        assert!(outcome.0 == status && outcome.1.contains(part), "{arguments}: {outcome:?}");
    }
}

#[test]
fn a_file_without_tests_or_with_errors_fails_and_the_others_still_run() {
    let project = Project::new(&[
        ("none.glsl", "float test_helper(float x) { return x; }"),
        ("broken.glsl", "void test_it() { assert(1); }"),
        ("fine.glsl", "void test_it() {}"),
    ]);
    let run = |arguments: &[&str]| project.run(Command::new(VULKILN).arg("test").args(arguments), "");
    run(&["none.glsl"]).fails(1, "`none.glsl` has no tests");
    run(&["broken.glsl"]).fails(1, "broken.glsl:1:25");
    run(&["missing.glsl"]).fails(1, "missing.glsl");
    run(&["only_a_filter"]).fails(2, "name a shader file");
    let (status, output) = test(&project, "broken.glsl fine.glsl");
    assert!(status == 1 && output.contains("1 passed"), "{output}");
}

#[test]
fn any_kind_of_program_can_have_tests_and_a_listing() {
    let project = Project::new(&[
        (
            "toy.frag",
            "void mainImage(out vec4 c, vec2 p) { c = p.xyxy + iTime; }\nvoid test_it() { vec4 c; mainImage(c, vec2(1)); assert(c == vec4(1)); }",
        ),
        (
            "paint.surface",
            "uniform float wear = 0.5;\nvoid surface(inout Surface s) { s.metallic = wear; }\nvoid test_it() { Surface s; surface(s); assert(s.metallic == 0.5); }",
        ),
        (
            "sum.comp",
            "#version 450\nlayout(local_size_x = 8) in;\nlayout(binding = 0) buffer Data { int n; };\nint next(int x) { return x + 1; }\nvoid test_it() { if (next(1) != 2) for (;;); }\nvoid main() { n = next(n); }",
        ),
    ]);
    for (file, part) in [("toy.frag", "mainImage:"), ("paint.surface", "float wear"), ("sum.comp", "b0     Data")] {
        assert_eq!(test(&project, file).0, 0, "{file}");
        let listing = project.compile(&format!("--emit=registers {file}")).text();
        assert!(listing.contains(part) && listing.contains("main:"), "{listing}");
    }
    project.compile("--emit=other sum.comp").fails(2, "registers");
}

#[test]
fn the_shader_library_passes_its_tests() {
    let folder = PathBuf::from(vulkiln_shader_library::FOLDER).join("tests");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let outcome = Project::new(&[]).run(Command::new(VULKILN).arg("test").args(files), "");
    assert_eq!(outcome.status, 0, "{}{}", String::from_utf8_lossy(&outcome.output), outcome.errors);
}
