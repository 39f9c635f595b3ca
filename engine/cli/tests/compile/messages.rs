//! Errors, warnings and exit statuses.

use serde_json::{Value, json};

use crate::{EMPTY_SHADER, Project};

#[test]
fn bad_usage_names_the_flag_and_gives_status_2() {
    let project = Project::new(&[("a.vert", EMPTY_SHADER), ("b.vert", EMPTY_SHADER)]);
    project.compile("").fails(2, "no input file");
    for (flags, message) in [
        ("--frobnicate", "unknown flag `--frobnicate`"),
        ("-fhlsl-offsets", "`-fhlsl-offsets` is not supported"),
        ("-fresource-set-binding t0 0 0", "`-fresource-set-binding` is not supported"),
        ("-flimit=MaxLights", "`-flimit` is not supported"),
        ("-x hlsl", "`-x hlsl` is not supported"),
        ("b.hlsl", "`b.hlsl` is HLSL"),
        ("b.spvasm", "`b.spvasm` is SPIR-V assembly"),
        ("--target-env=opengl", "`--target-env=opengl` is not supported"),
        ("--target-env=vulkan2", "`--target-env` takes one of vulkan, vulkan1.0,"),
        ("--target-spv=1.3", "`--target-spv` takes one of spv1.0,"),
        ("-std=300es", "`-std` takes a version"),
        ("-fshader-stage=pixel", "not `pixel`"),
        ("-fubo-binding-base frag -1", "not `-1`"),
        ("-D1A", "`-D` takes a macro's name"),
        ("-o", "`-o` needs a value"),
        ("b.vert -o x", "`-o` names one output"),
        ("-c other/a.vert", "two outputs would be named `a.vert.spv`"),
        ("-MF x", "need `-M` or `-MD`"),
        ("-MD -MT x b.vert", "only one input"),
        ("-S -mfmt=c", "`-mfmt` is only for binary output"),
    ] {
        project.compile(&format!("a.vert {flags}")).fails(2, message);
    }
    assert_eq!(project.listing(), "a.vert b.vert");
}

#[test]
fn bad_input_names_the_file_and_gives_status_1() {
    let project = Project::new(&[("a.vert", EMPTY_SHADER), ("folder.vert/x", ""), ("empty.vert", "")]);
    project.compile("gone.vert").fails(1, "cannot read `gone.vert`");
    project.compile("folder.vert").fails(1, "cannot read `folder.vert`");
    project.compile("empty.vert").fails(1, "no `#version`");
    project.compile("a.vert -o gone/a.spv").fails(1, "cannot write `gone/a.spv`");
    project.compile("a.vert -o folder.vert").fails(1, "cannot write `folder.vert`");
}

#[test]
fn help_and_version_need_no_input() {
    let project = Project::new(&[]);
    assert_eq!(project.compile("--version").text(), concat!("vulkiln ", env!("CARGO_PKG_VERSION"), "\n"));
    assert!(project.compile("--help").text().contains("Usage: vulkiln compile"));
    assert_eq!(project.compile("-h").text(), project.compile("--help").text());
}

#[test]
fn warnings_follow_their_flags() {
    let project = Project::new(&[
        ("standard.vert", "#version 450\n#extension GL_no_such : enable\nvoid main() {}"),
        ("unused.vert", "#version 450\nvoid main() { float spare = 1.0; }"),
    ]);
    for (arguments, status, start) in [
        ("standard.vert", 0, "warning"),
        ("standard.vert -Werror", 1, "error"),
        ("standard.vert -w -Werror -Wall", 0, ""),
        ("standard.vert -M -Werror", 0, ""),
        ("unused.vert -Werror", 0, ""),
        ("unused.vert -Wall", 0, "warning"),
        ("unused.vert -Wall -Werror", 1, "error"),
    ] {
        let outcome = project.compile(arguments);
        assert_eq!((outcome.status, outcome.errors.split(':').next().unwrap()), (status, start), "with {arguments}");
    }
}

#[test]
fn each_message_format() {
    let project = Project::new(&[("a.vert", "#version 450\n#include \"a.h\""), ("a.h", "#define A \"\\\"\n  A")]);
    let errors = |flags: &str| project.compile(&format!("a.vert {flags}")).errors;
    let human = errors("");
    assert!(human.contains(" --> a.h:2:3\n") && !human.contains('\x1b'), "{human}");
    assert_eq!(errors("--message-format=human --color=never"), human);
    assert!(errors("--color=always").contains("\x1b["));
    assert_eq!(errors("--message-format short"), "a.h:2:3: error: this string has no closing quote\n");

    let lines: Vec<Value> =
        errors("--message-format=json gone.vert").lines().map(|line| line.parse().unwrap()).collect();
    let body = json!({ "file": "a.h", "line": 1, "column": 11, "end_line": 1, "end_column": 14, "message": "in the macro `A`" });
    let expected = json!({
        "version": 1, "severity": "error", "message": "this string has no closing quote",
        "file": "a.h", "line": 2, "column": 3, "end_line": 2, "end_column": 4,
        "related": [], "expansions": [body], "included_from": [{ "file": "a.vert", "line": 2, "column": 1 }],
        "notes": [], "help": null, "rendered": human.strip_suffix('\n'),
    });
    assert_eq!(lines[0], expected);
    assert!(lines[1]["message"].as_str().unwrap().starts_with("cannot read `gone.vert`"));
}
