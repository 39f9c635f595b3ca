//! Each limit lets through what lies at or just below it, and refuses what lies far above.

use vulkiln_shader::Options;

use crate::compile;

#[track_caller]
fn check(below: usize, above: usize, message: &str, shader: impl Fn(usize) -> String) {
    let run = |size| {
        let start =
            "#version 450\n#extension GL_EXT_debug_printf : enable\nlayout(binding = 0) buffer Data { int n; };";
        compile("a.comp", &format!("{start}\n{}", shader(size)), &Options::new())
    };
    run(below).unwrap();
    let errors = run(above).expect_err("it should be refused");
    assert_eq!(errors.iter().map(|error| error.message()).collect::<Vec<_>>(), [message]);
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn nesting() {
    let message = "this is nested more than 1000 deep";
    for (before, open, middle, close) in [
        ("n = ", "(", "n", ")"),
        ("n = ", "- ", "n", ""),
        ("n = ", "abs(", "n", ")"),
        ("", "n = ", "1", ""),
        ("n = ", "n > 0 ? 1 : ", "2", ""),
        ("", "{", "n++;", "}"),
        ("", "if (n > 0) ", "n++", ""),
        ("", "if (n > 0) n--; else ", "n++", ""),
    ] {
        check(990, 100_000, message, |depth| {
            format!("void main() {{ {before}{}{middle}{}; }}", open.repeat(depth), close.repeat(depth))
        });
    }
    check(490, 100_000, message, |depth| format!("void main() {{ {} n++; }}", "while (n > 0) ".repeat(depth)));
}

#[test]
fn long_expressions() {
    let message = "this expression chains more than 20000 operators";
    check(19_900, 200_000, message, |count| format!("void main() {{ n = n{}; }}", " + n".repeat(count)));
}

#[test]
fn types() {
    let depth = "this type nests arrays and structs more than 64 deep";
    check(64, 10_000, depth, |count| format!("int a{}; void main() {{}}", "[1]".repeat(count)));
    check(63, 10_000, depth, |count| {
        let structs = numbered(count, |index| format!("struct S{} {{ S{index} inner; }};", index + 1));
        format!("struct S0 {{ int x; }}; {structs} void main() {{}}")
    });
    let size = "this type holds more than 134217728 numbers";
    check(1 << 27, 2_000_000_000, size, |count| format!("int a[{count}]; void main() {{ n = a[n]; }}"));
    check(13, 60, "this type has more than 65536 fields, counting those of the structs in it", |count| {
        let structs = numbered(count, |index| format!("struct S{} {{ S{index} a, b; }};", index + 1));
        format!("struct S0 {{ int x; }}; {structs} void main() {{}}")
    });
    check(16_383, 100_000, "a struct or block needs between 1 and 16383 members", |count| {
        format!("struct S {{ {} }}; void main() {{}}", numbered(count, |index| format!("int m{index};")))
    });
}

#[test]
fn lists() {
    check(255, 10_000, "a function takes at most 255 parameters", |count| {
        format!("void f(int{}) {{}} void main() {{}}", ", int".repeat(count - 1))
    });
    check(16_383, 50_000, "a `switch` has at most 16383 labels", |count| {
        format!("void main() {{ switch (n) {{ {} n++; }} }}", numbered(count, |index| format!("case {index}: ")))
    });
    check(65_532, 200_000, "more than 65532 elements are listed", |count| {
        format!("const int a[] = {{ {} }}; void main() {{ n = a[n]; }}", "1, ".repeat(count))
    });
    check(65_535, 1_000_000, "this string is longer than 65535 bytes", |length| {
        format!("void main() {{ debugPrintfEXT(\"{}\"); }}", "a".repeat(length))
    });
}

#[test]
fn globals() {
    check(
        65_000,
        100_000,
        "this shader is too large for SPIR-V, which allows 4194303 values and 65530 globals",
        |count| format!("{} void main() {{}}", numbered(count, |index| format!("shared int g{index};"))),
    );
}

#[test]
fn long_call_chains_need_no_stack() {
    let functions = numbered(20_000, |index| format!("void f{}() {{ f{index}(); }}\n", index + 1));
    let text = format!("#version 450\nvoid f0() {{}}\n{functions}void main() {{ f20000(); }}");
    compile("a.comp", &text, &Options::new()).unwrap();
}
