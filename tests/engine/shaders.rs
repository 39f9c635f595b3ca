//! Users' shaders from the command line: surfaces, effects, values, channels, sequences, the guard and the caches.

use std::fs;

use serde_json::{Value, json};
use vulkiln_testing::{DriverKind, leave_out};

use crate::render::render;
use crate::support::files::{Folder, PLAIN, add_root, push, without_animation};
use crate::support::process::{Running, vulkiln};
use crate::support::screen::{BLUE, Color, ERROR_PANEL, GREEN, RED, Screen, count, edges, near};
use crate::support::xvfb::Xvfb;

/// A toy's buffer that holds how many frames it has seen.
pub const COUNTER: &str = "#pragma channel0 \"self\"
void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec2(p), 0) + 1.0; }";

const PAINT: &str = "#pragma surface unlit
uniform vec3 paint = vec3(0, 1, 0); // @color
void surface(inout Surface s) { s.base_color = vec4(paint, 1); }";

const ROTATE: &str = "vec4 effect(vec2 uv) { return scene_color(uv).brga; }";
const NO_RED: &str = "vec4 effect(vec2 uv) { return scene_color(uv) * vec4(0, 1, 1, 1); }";

#[test]
fn a_surface_is_shown_on_a_sphere_with_values_and_effects_in_order() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write("a=b.SURFACE", PAINT);
    folder.write("rotate.post", ROTATE);
    folder.write("no-red.post", NO_RED);
    let middle = |flags| render(&folder, &format!("a=b.SURFACE {PLAIN} --size 16x16 {flags}"))[(8, 8)].0;
    assert!(near(&middle("--set paint=#cc3300"), RED));
    assert_eq!(middle("--set paint=1,1,0 --post no-red.post --post rotate.post"), [0, 0, 255, 255]);
    assert_eq!(middle("--set paint=1,1,0 --post rotate.post --post no-red.post"), [0, 255, 255, 255]);
}

#[test]
fn a_surface_goes_on_the_material_that_is_named() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write("a=b.surface", PAINT);
    folder.write_model("two.gltf", RED, |model| {
        let (mut material, mut mesh) = (model["materials"][0].clone(), model["meshes"][0].clone());
        material["name"] = json!("Right");
        mesh["primitives"][0]["material"] = push(&mut model["materials"], material).into();
        let mesh = push(&mut model["meshes"], mesh);
        add_root(model, json!({ "mesh": mesh, "translation": [2, 0, 0] }));
    });
    let view = "--size 80x80 --fov 90 --eye 0,0,4 --target 0,0,0";
    let painted = |flag| edges(&render(&folder, &format!("two.gltf {PLAIN} {view} --surface {flag}")), [0, 255, 0]);
    assert_eq!(painted("right=a=b.surface"), [50, 30, 70, 50]);
    assert_eq!(painted("a=b.surface"), [30, 30, 70, 50]);
}

#[test]
fn a_sequence_steps_a_feedback_buffer_once_for_each_frame() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write("count.frag", COUNTER);
    folder.write_texture(BLUE);
    folder.write(
        "toy.frag",
        "void mainImage(out vec4 c, vec2 p) {
            c = vec4(texelFetch(iChannel0, ivec2(p), 0).x / 255.0, iTime, texture(iChannel3, p).b, 1);
        }",
    );
    let flags = "toy.frag --size 4x4 --channel0 count.frag --channel3 paint.png --frames 3 --fps 5";
    Running::start(&mut vulkiln(folder.path(), &format!("render {flags} -o %02d.png"))).succeed();
    let frame = |name: &str| image::open(folder.path().join(name)).unwrap().into_rgb8()[(1, 1)].0;
    assert_eq!(["00.png", "01.png", "02.png"].map(frame), [[1, 0, 204], [2, 51, 204], [3, 102, 204]]);
    assert_eq!(render(&folder, flags)[(1, 1)].0, [3, 102, 204, 255]);
}

#[test]
fn render_prints_for_one_pixel_and_fails_on_an_assertion_or_a_spent_budget() {
    let Some(folder) = Folder::for_drawing() else { return };
    let code = "uniform int passes = 100;
    void mainImage(out vec4 c, vec2 p) {
        for (c = vec4(0); c.x < float(passes); c.x++) {}
        printf(\"x is %.1f\", p.x);
        assert(c.x < 200.0);
    }";
    folder.write("toy.frag", code);
    let run =
        |flags| Running::start(&mut vulkiln(folder.path(), &format!("render toy.frag --size 8x8 -o out.png {flags}")));
    assert_eq!(run("--pixel 2,7").succeed().errors, "toy.frag:4: x is 2.5 (pixel 2,7)\n");
    for (flags, place) in
        [("--set passes=300", "toy.frag:5:9\n5 | assert(c.x < 200.0);"), ("--loop-budget 50", "toy.frag:3:")]
    {
        let ended = run(flags).end();
        assert!(ended.status == Some(1) && ended.errors.contains(place), "{}", ended.errors);
    }
}

/// Lavapipe ends loops by itself, so only SwiftShader proves anything.
#[test]
fn an_endless_loop_leaves_the_window_alive_and_its_line_is_named() {
    let Some(driver) = DriverKind::SwiftShader.find() else { return leave_out("SwiftShader is not installed") };
    let toy = "void mainImage(out vec4 c, vec2 p) {\n    c = vec4(@COLOR, 1);\n    @LOOP\n}";
    let surface =
        "#pragma surface unlit\nvoid surface(inout Surface s) { s.base_color = vec4(@COLOR, 1);\n    @LOOP\n}";
    for (name, code) in [("endless.frag", toy), ("endless.surface", surface)] {
        let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
        let save = |color: &str, more: &str| folder.write(name, code.replace("@COLOR", color).replace("@LOOP", more));
        let shows = |program: &mut Running, color: Color| {
            screen
                .expect(program, "the colour", |shot| near(&shot[(80, 60)].0, color) && count(shot, ERROR_PANEL) < 100);
        };
        folder.write_environment([1.0; 3]);
        save("1, 0, 0", "");
        let mut command = vulkiln(folder.path(), &format!("run {name} {PLAIN} --size 160x120 --environment sky.hdr"));
        let mut program = screen.start(driver.configure(&mut command));
        shows(&mut program, [255, 0, 0]);
        save("1, 0, 0", "for (;;) {}");
        program.wait_for_message(&format!("{name}:3:5"));
        screen.expect(&mut program, "the error panel", |shot| count(shot, ERROR_PANEL) > 1000);
        save("0, 0, 1", "");
        shows(&mut program, [0, 0, 255]);
        screen.close();
        program.succeed();
    }
}

#[test]
fn a_second_start_of_the_showcase_compiles_nothing_and_play_builds_nothing() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    let start = || {
        let mut command = vulkiln(folder.path(), "run --size 96x54 --frames 3 --stats stats.json");
        screen.start(command.env("XDG_CACHE_HOME", folder.path())).succeed();
        let stats: Value = serde_json::from_slice(&fs::read(folder.path().join("stats.json")).unwrap()).unwrap();
        ["shaders_compiled", "pipelines_built_during_play"].map(|key| stats[key].as_u64().unwrap())
    };
    let (first, second) = (start(), start());
    assert!(first[0] > 10 && first[1] == 0, "{first:?}");
    assert_eq!(second, [0, 0]);
}

#[test]
fn a_dropped_surface_goes_on_the_model_and_a_dropped_effect_over_it() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    folder.write_model("square.gltf", GREEN, without_animation);
    let mut program =
        screen.start(&mut vulkiln(folder.path(), &format!("run square.gltf {PLAIN} --size 64x64 --no-ui")));
    let mut shows = |color| screen.expect(&mut program, "the square", |shot| near(&shot[(32, 32)].0, color));
    shows(GREEN);
    screen.drop_file(&folder.write("paint.surface", PAINT));
    shows([0, 255, 0]);
    screen.drop_file(&folder.write("rotate.post", ROTATE));
    shows([0, 0, 255]);
    screen.close();
    program.succeed();
}
