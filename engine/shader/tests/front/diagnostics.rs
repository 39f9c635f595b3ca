//! What diagnostics hold, and the options that filter them.

use vulkiln_shader::{
    Compiler, Diagnostics, MessageStyle, NoIncludes, Options, Profile, Severity, Shader, Source, Stage, Version,
    Warnings,
};

use crate::{files, only_message, preprocess, preprocess_with};

fn compile(name: &str, text: &str, options: &Options) -> Result<Shader, Diagnostics> {
    Compiler::new().compile(Source::new(name, text), options, &mut NoIncludes)
}

#[test]
fn an_error_knows_its_includes_and_macros() {
    let mut includer = files(|name| match name {
        "outer.h" => "\n#include \"inner.h\"".into(),
        _ => "#define INNER $\n#define OUTER(x) x + INNER\n  OUTER(1)".into(),
    });
    let errors = preprocess_with("#include \"outer.h\"", &Options::new(), &mut includer).unwrap_err();
    let error = errors.iter().next().unwrap();
    assert_eq!([error.location(), error.end()].map(ToString::to_string), ["inner.h:3:3", "inner.h:3:11"]);
    let includes: Vec<_> = error.included_from().iter().map(ToString::to_string).collect();
    assert_eq!(includes, ["outer.h:2:1", "main.frag:1:1"]);
    let macros: Vec<_> = error.expansions().iter().map(|at| format!("{} {}", at.location(), at.message())).collect();
    assert_eq!(macros, ["inner.h:2:22 in the macro `OUTER`", "inner.h:1:15 in the macro `INNER`"]);
    assert_eq!(errors.render(MessageStyle::Short), "inner.h:3:3: error: unexpected character `$`\n");
    assert!(errors.render(MessageStyle::Colored).contains("\x1b["));
    assert!(!errors.to_string().contains('\x1b'));
}

#[test]
fn an_argument_used_twice_is_reported_once_where_it_is_written() {
    let errors = preprocess("#define TWICE(x) x x\nTWICE( $ )").unwrap_err();
    assert_eq!(errors.render(MessageStyle::Short), "main.frag:2:8: error: unexpected character `$`\n");
}

#[test]
fn a_very_long_line_is_shown_in_part_with_its_true_column() {
    let shown = preprocess(format!("{0}${0}", "a ".repeat(100_000))).unwrap_err().to_string();
    assert!(shown.contains("main.frag:1:200001") && shown.contains("a $a") && shown.len() < 1000, "{shown}");
}

#[test]
fn a_source_cannot_send_control_codes_to_the_terminal() {
    let shown = preprocess("#line 1 \"\x1b[2J\"\n#error \x1b[2J\x07").unwrap_err();
    for style in [MessageStyle::Plain, MessageStyle::Short] {
        assert!(!shown.render(style).contains(['\x1b', '\x07']));
    }
}

#[test]
fn warnings_can_be_dropped_or_made_errors() {
    let run = |options: Options| {
        Compiler::new().preprocess(Source::new("a", "#extension GL_no_such : enable"), &options, &mut NoIncludes)
    };
    let severities = |found: &Diagnostics| found.iter().map(|it| it.severity()).collect::<Vec<_>>();
    assert_eq!(severities(run(Options::new()).unwrap().warnings()), [Severity::Warning]);
    assert_eq!(severities(&run(Options::new().warnings_are_errors(true)).unwrap_err()), [Severity::Error]);
    assert!(run(Options::new().warnings(Warnings::None).warnings_are_errors(true)).unwrap().warnings().is_empty());
}

#[test]
fn macros_from_options_apply_in_order_and_have_a_place_of_their_own() {
    let options =
        Options::new().define("A", "1").define("A", "2").define("B", "3").undefine("B").define("F(x)", "x\n+A");
    assert_eq!(preprocess_with("A B F(4)", &options, &mut NoIncludes).unwrap(), "2 B 4 + 2");
    let errors = preprocess_with("", &Options::new().define("GL_A", "1"), &mut NoIncludes).unwrap_err();
    assert_eq!(errors.iter().next().unwrap().location().to_string(), "<command line>:1:1");
}

#[test]
fn a_shader_needs_a_version_and_a_stage() {
    let options = Options::new();
    assert_eq!(only_message(compile("a.vert", "void main() {}", &options)), "the shader has no `#version`");
    let forced = options.force_version(Version::new(450, Profile::Core).unwrap());
    assert_eq!(
        only_message(compile("a.glsl", "void main() {}", &forced)),
        "cannot tell which stage this shader is for"
    );
    let by_pragma = compile("a.vert", "#pragma shader_stage(compute)\nvoid main() {}", &forced);
    assert_eq!(by_pragma.unwrap().stage(), Stage::Compute);
}

#[test]
fn an_expression_across_macros_and_arguments_is_underlined_whole() {
    let underlined = |definition: &str, line: &str| {
        let text = format!("#version 450\n{definition}\nvoid main() {{ float x = 1.0; if (\n{line}\n) {{}} }}");
        let errors = compile("a.vert", &text, &Options::new()).unwrap_err();
        let error = errors.iter().next().unwrap();
        assert_eq!((error.location().line, error.end().line), (4, 4), "{errors}");
        line[error.location().column as usize - 1..error.end().column as usize - 1].to_owned()
    };
    for (definition, line) in [
        ("#define ONE 1.0", "x + ONE"),
        ("#define ONE 1.0", "ONE + x"),
        ("#define ONE 1.0", "ONE + ONE"),
        ("#define MORE(a) a + 1.0", "MORE(x)"),
        ("#define MORE(a) 1.0 + a", "MORE(x)"),
        ("#define SWAP(a, b) b + a", "SWAP(x, x)"),
    ] {
        assert_eq!(underlined(definition, line), line, "with {definition}");
    }
}
