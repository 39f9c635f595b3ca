//! `-fsyntax-only` on users' programs of each kind, and on libraries.

use std::path::Path;
use std::process::Command;

use crate::{Project, VULKILN};

#[test]
fn the_examples_pass_without_a_warning() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let folders = ["surfaces", "effects", "toys", "particles"].map(|folder| examples.join(folder).read_dir().unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let is_program = |path: &Path| {
        path.extension().is_some_and(|it| ["surface", "post", "frag", "particles"].iter().any(|kind| it == *kind))
    };
    let files: Vec<_> = files.filter(|path| is_program(path)).collect();
    assert!(files.len() >= 6);
    let outcome =
        Project::new(&[]).run(Command::new(VULKILN).args(["compile", "-fsyntax-only", "-Wall"]).args(files), "");
    assert_eq!((outcome.status, outcome.errors.as_str()), (0, ""));
}

#[test]
fn each_kind_is_checked_against_what_it_sees() {
    for (name, text, message) in [
        (
            "a.SURFACE",
            "void surface(inout Surface s) { s.shine = 1.0; }",
            "a.SURFACE:1:35: error: `Surface` has no member",
        ),
        (
            "a.surface",
            "void surface(inout Surface s) {}\nvoid vertex(inout Vertex v) { dFdx(v.uv); }",
            "a.surface:2:31: error",
        ),
        ("a.surface", "", "this file must define `void surface(inout Surface)`"),
        ("a.particles", "void update(inout Particle p) {}", "this file must define `void spawn(inout Particle)`"),
        ("a.particles", "void spawn(inout Particle p) {}\nvec3 look() { return vec3(1); }", "a.particles:2:6: error"),
        (
            "a.PARTICLES",
            "void spawn(inout Particle p) {}\nvoid update(inout Particle p) { p.mass++; }",
            "a.PARTICLES:2:35",
        ),
        (
            "a.particles",
            "void spawn(inout Particle p) {}\nvoid update(inout Particle p) { p.size = dFdx(p.age); }",
            "a.particles:2:42: error",
        ),
        ("a.sprite", "", "this file must define `vec4 sprite(Sprite)`"),
        ("a.post", "vec4 effect(vec2 uv) { return scene_depth(uv); }", "a.post:1:31: error"),
        ("a.sprite", "vec4 sprite(Sprite s) { return s.shine; }", "a.sprite:1:34: error: `Sprite` has no member"),
        ("a.frag", "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, vec3(iTime)); }", "a.frag:1:42: error"),
        ("a.glsl", "#pragma channel7 self\nvoid mainImage(out vec4 c, vec2 p) {}", "a.glsl:1:1: error: the channels"),
        ("a.glsl", "float twice(float x) { return y; }", "a.glsl:1:31: error: there is no variable named `y`"),
        ("a.frag", "void main() {}", "the shader has no `#version`"),
    ] {
        Project::new(&[(name, text)])
            .compile(&format!("-fsyntax-only --message-format=short {name}"))
            .fails(1, message);
    }
    let project =
        Project::new(&[("a.glsl", "#include <vulkiln/noise.glsl>\nfloat f(vec2 p) { return value_noise(p); }")]);
    assert_eq!((project.compile("-fsyntax-only a.glsl").text(), project.listing()), (String::new(), "a.glsl".into()));
}

#[test]
fn each_function_may_use_what_its_own_stage_has() {
    let look = "uniform sampler2D paint;\nvoid spawn(inout Particle p) { p.size = random(); }\n\
        vec4 look(Particle p, vec2 uv) { if (uv.x > 0.5) discard; return texture(paint, uv) * fwidth(uv.x); }";
    let project = Project::new(&[
        ("a.particles", look),
        ("b.particles", "void spawn(inout Particle p) { p.velocity = random_direction(); }"),
        ("a.sprite", "uniform float gain;\nvec4 sprite(Sprite s) { return s.color * gain * fwidth(s.uv.x); }"),
    ]);
    assert_eq!(project.compile("-fsyntax-only -Werror a.particles b.particles a.sprite").text(), "");
}

#[test]
fn a_program_that_needs_a_host_gives_no_spirv() {
    let project = Project::new(&[("a.post", "vec4 effect(vec2 uv) { return vec4(1); }")]);
    project.compile("a.post").fails(1, "`a.post` is not a whole shader stage");
}

#[test]
fn any_shader_can_include_the_library() {
    let shader = "#version 450\n#include <vulkiln/color.glsl>\nvoid main() { gl_PointSize = luminance(vec3(1)); }";
    let project = Project::new(&[("a.vert", shader)]);
    project.compile("-MD a.vert -o a.spv").bytes();
    assert_eq!(project.read("a.spv.d"), b"a.spv: a.vert\n");
}
