//! Uniforms' values: by name, through reloads, and back into the source.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use vulkiln_live::{Event, UserProgram};

use crate::Bench;
use crate::hosting::surface;
use crate::programs::{FILE, Material};

fn declaring(uniforms: &str) -> String {
    surface(uniforms, "0.5")
}

fn shown(program: &UserProgram, name: &str) -> String {
    program.value(name).map_or("nothing".into(), |value| value.to_string())
}

#[test]
fn a_default_follows_the_source_until_it_is_set() {
    let mut bench = Bench::new();
    let material = Material::start(&mut bench, &declaring("uniform float a = 1.0, b = 1.0;"));
    let program = &material.program;
    program.set("a", 5).unwrap();
    material.reload(&mut bench, &declaring("uniform int new = 7;\nuniform float b = 2.0, a = 2.0;"));
    assert_eq!(["a", "b", "new"].map(|name| shown(program, name)), ["5.0", "2.0", "7"]);
    assert_eq!(["a", "b"].map(|name| program.is_overridden(name)), [true, false]);
    program.reset("a");
    assert_eq!(shown(program, "a"), "2.0");
}

#[test]
fn a_value_outlasts_other_types_and_its_uniforms_absence() {
    let mut bench = Bench::new();
    let material = Material::start(&mut bench, &declaring("uniform vec2 a;"));
    let steps = [
        ("uniform vec3 a = vec3(9.0);", "vec3(1.25, 2.0, 9.0)"),
        ("uniform int a;", "1"),
        ("", "nothing"),
        ("uniform vec2 a;", "vec2(1.25, 2.0)"),
    ];
    for (uniform, expected) in steps {
        // As a game does in every frame.
        material.program.set("a", [1.25, 2.0]).unwrap();
        material.reload(&mut bench, &declaring(uniform));
        assert_eq!(shown(&material.program, "a"), expected);
    }
}

#[test]
fn wrong_names_and_shapes_are_explained() {
    let mut bench = Bench::new();
    let text = declaring("uniform vec3 tint; uniform int steps; uniform sampler2D grain;");
    let program = Material::start(&mut bench, &text).program;
    program.set("steps", 2.0).unwrap();
    let errors = [
        program.set("tnit", 1.0),
        program.set("tint", [1.0, 2.0]),
        program.set("steps", 2.5),
        program.set("grain", 1.0),
        program.set_texture("tint", "a.png"),
    ];
    let expected = [
        "no uniform is named `tnit`; there are `tint`, `steps`, `grain`",
        "cannot set `tint`: `vec3` takes 3 numbers, not 2",
        "cannot set `steps`: `int` cannot hold 2.5",
        "cannot set `grain`: it is a sampler, which takes a picture's file",
        "cannot set `tint`: its type is `vec3`, not a sampler",
    ];
    assert_eq!(errors.map(|error| error.unwrap_err().to_string()), expected);
    assert_eq!(shown(&program, "steps"), "2");
}

#[test]
fn what_is_set_before_the_first_build_is_checked_by_it() {
    let mut bench = Bench::new();
    let material = Material::request(&mut bench, &declaring("uniform mat2 turn;"));
    material.program.set("turn", [1.0, 2.0, 3.0, 4.0]).unwrap();
    material.program.set("trun", 1.0).unwrap();
    bench.pipelines.wait().unwrap();
    bench.frame();
    assert_eq!(shown(&material.program, "turn"), "mat2(1.0, 2.0, 3.0, 4.0)");
    assert!(matches!(&bench.events[..], [Event::Ignored(text)] if text.contains("`trun`")), "{:?}", bench.events);
}

#[test]
fn presets_reach_programs_and_uniforms_that_come_later() {
    let mut bench = Bench::new();
    bench.pipelines.preset("tint", "1, 0.5, 0");
    bench.pipelines.preset("grain", "other.png");
    bench.pipelines.preset("later", "true");
    let uniforms = "uniform vec3 tint;\nuniform sampler2D grain; // @file(\"grain.png\")\n";
    let material = Material::start(&mut bench, &declaring(uniforms));
    assert_eq!(shown(&material.program, "tint"), "vec3(1.0, 0.5, 0.0)");
    assert_eq!(material.program.texture_file("grain"), Some("other.png".into()));
    assert!(bench.pipelines.check_presets().unwrap_err().to_string().contains("`later`; there are `grain`, `tint`"));

    material.program.reset("tint");
    material.reload(&mut bench, &declaring(&format!("{uniforms}uniform bool later;")));
    assert_eq!(["later", "tint"].map(|name| shown(&material.program, name)), ["true", "vec3(0.0, 0.0, 0.0)"]);
    bench.pipelines.check_presets().unwrap();
    bench.pipelines.preset("tint", "red");
    assert!(bench.pipelines.check_presets().unwrap_err().to_string().contains("`red` is not a number"));
}

#[test]
fn saving_changes_only_the_defaults_through_links_and_keeps_permissions() {
    let text = |a: &str, b: &str| {
        declaring(&format!("\u{feff}#include \"part.glsl\"\r\nuniform float a ={a} ; // é @range(0, 9)\r\n{b}\r\n"))
    };
    let mut bench = Bench::new();
    bench.write("kept/real.surface", "");
    symlink("kept/real.surface", bench.path(FILE)).unwrap();
    fs::set_permissions(bench.path(FILE), fs::Permissions::from_mode(0o640)).unwrap();
    bench.write("part.glsl", "uniform int steps = 1 + 1, same = 2 * 2;");
    let material = Material::start(&mut bench, &text("1.", "uniform vec2 b;"));
    let program = &material.program;
    for (name, value) in [("a", 2.5), ("b", 0.1), ("steps", 3.0), ("same", 4.0)] {
        program.set(name, value).unwrap();
    }

    assert_eq!(program.save_defaults().unwrap(), [bench.path(FILE), bench.path("part.glsl")]);
    assert_eq!(fs::read_to_string(bench.path(FILE)).unwrap(), text("2.5", "uniform vec2 b = vec2(0.1, 0.1);"));
    assert_eq!(fs::read_to_string(bench.path("part.glsl")).unwrap(), "uniform int steps = 3, same = 2 * 2;");
    assert!(bench.path(FILE).is_symlink() && fs::read_dir(bench.path("kept")).unwrap().count() == 1);
    assert_eq!(bench.path(FILE).metadata().unwrap().permissions().mode() & 0o777, 0o640);

    bench.run_until(|_| {
        assert_eq!(shown(program, "a"), "2.5", "the value holds while its default is on the way");
        !["a", "b", "steps", "same"].iter().any(|name| program.is_overridden(name))
    });
}

#[test]
fn saving_refuses_a_file_that_is_edited_or_read_only_and_then_writes_none() {
    let mut bench = Bench::new();
    bench.write("a.glsl", "uniform float a = 1.0;");
    let text = declaring("#include \"a.glsl\"\nuniform float b = 1.0;");
    let material = Material::start(&mut bench, &text);
    ["a", "b"].into_iter().for_each(|name| material.program.set(name, 2.0).unwrap());

    bench.write(FILE, format!("half typed {text}"));
    bench.expect_error(FILE);
    assert!(material.program.save_defaults().unwrap_err().to_string().contains("has changed"));
    material.reload(&mut bench, &text);
    fs::set_permissions(bench.path(FILE), fs::Permissions::from_mode(0o444)).unwrap();
    assert!(material.program.save_defaults().unwrap_err().to_string().starts_with("cannot save"));

    assert_eq!(fs::read_to_string(bench.path("a.glsl")).unwrap(), "uniform float a = 1.0;");
    assert_eq!((fs::read_dir(bench.folder.path()).unwrap().count(), shown(&material.program, "a")), (2, "2.0".into()));
}
