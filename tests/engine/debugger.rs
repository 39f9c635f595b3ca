//! `vulkiln debug`, and the debugger with real clicks in a window.

use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use crate::cpu::without_vulkan;
use crate::inspector::User;
use crate::render::render;
use crate::support::files::{Folder, PLAIN};
use crate::support::process::{Running, vulkiln};
use crate::support::screen::{ACCENT, Color, ERROR_PANEL, PANEL, PRIMARY_BUTTON, RED, count, edges, near};

/// Left of x = 100, `root` makes a NaN in its second call.
const TOY: &str = "float root(float x) {
    float less = x - 100.0;
    return sqrt(less);
}
void mainImage(out vec4 c, vec2 p) {
    float sum = 0.0;
    for (int i = 0; i < 2; i++) {
        sum += root(p.x + (i == 0 ? 200.0 : 0.0));
    }
    c = vec4(0.2, 0.8, sum / 50.0, 1.0);
}
";

fn debug(folder: &Folder, arguments: &str) -> Value {
    let ended = Running::start(&mut vulkiln(folder.path(), &format!("debug --json {arguments}"))).succeed();
    serde_json::from_str(&ended.output).unwrap()
}

fn values_of<'a>(trace: &'a Value, name: &str) -> Vec<&'a Value> {
    let steps = trace["steps"].as_array().unwrap().iter();
    steps.filter(|step| step["name"] == name).filter_map(|step| step.get("value")).collect()
}

/// The trace's colour, through `encode`, is that of the same pixel in a picture that is rendered with no probe.
#[track_caller]
fn assert_matches_the_picture(folder: &Folder, flags: &str, [x, y]: [u32; 2], encode: fn(f64) -> f64) -> Value {
    let (trace, shown) = (debug(folder, &format!("{flags} --pixel {x},{y}")), render(folder, flags)[(x, y)].0);
    let traced = [0, 1, 2].map(|at| (255.0 * encode(trace["color"][at].as_f64().unwrap())).round() as u8);
    assert!(traced.iter().zip(shown).all(|(a, b)| a.abs_diff(b) <= 2), "traced {traced:?}, but shown {shown:?}");
    assert!(traced.iter().any(|channel| (30..225).contains(channel)), "{traced:?} would be too easy to match");
    trace
}

fn srgb(linear: f64) -> f64 {
    if linear <= 0.0031308 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

#[test]
fn a_toys_trace_has_each_value_and_the_first_nan_with_or_without_a_driver() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write("toy.frag", TOY);
    for flags in ["", "--gpu llvmpipe"] {
        let flags = format!("toy.frag --size 200x20 {flags}");
        let trace = assert_matches_the_picture(&folder, &flags, [150, 3], |it| it);
        assert_eq!(values_of(&trace, "p"), [&json!([150.5, 16.5])]);
        assert_eq!(values_of(&trace, "less"), [250.5, 50.5]);
        assert!(trace["first_nan"].is_null());

        let nan = &debug(&folder, &format!("{flags} --pixel 9,0"))["first_nan"];
        assert_eq!((&nan["line"], &nan["name"]), (&json!(3), &json!("sqrt(less)")));
        assert_eq!((&nan["value"], &nan["operands"]), (&json!("NaN"), &json!({ "less": -90.5 })));
    }
    let text = without_vulkan(&folder, "debug toy.frag --pixel 9,0").output;
    assert!(text.contains("// less = 109.5\n") && text.contains("The first NaN is at toy.frag:3:12"), "{text}");
    assert!(!without_vulkan(&folder, "debug toy.frag --pixel 9,0 --depth 1").output.contains("less = 109.5"));
}

#[test]
fn a_textured_lit_surface_and_an_effect_come_to_the_colour_on_the_screen() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write_model("square.gltf", RED, |model| {
        model["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    });
    let picture = RgbImage::from_fn(64, 64, |x, y| Rgb([60 + 3 * x as u8, 250 - 3 * y as u8, 140]));
    picture.save(folder.path().join("paint.png")).unwrap();
    folder.write(
        "worn.surface",
        "uniform sampler2D grain; // @file(\"paint.png\")
        void surface(inout Surface s) {
            vec3 given = s.base_color.rgb;
            s.base_color.rgb = mix(given, texture(grain, s.uv.yx).gbr, 0.5);
            s.metallic = 0.0;
            s.emissive = vec3(fwidth(s.uv.x));
        }",
    );
    folder.write(
        "swap.post",
        "vec4 effect(vec2 uv) {\n vec3 left = scene_color(uv - vec2(0.1, 0)).rgb;\n return vec4(left.brg, 1);\n}",
    );
    let flags = "square.gltf --surface worn.surface --size 80x80 --eye 1,1,3 --target 0,0,0 --no-bloom --tonemap none";

    let surface = assert_matches_the_picture(&folder, flags, [45, 33], srgb);
    assert!(surface["file"] == "worn.surface" && values_of(&surface, "given").len() == 1, "{surface}");
    let effect = assert_matches_the_picture(&folder, &format!("{flags} --post swap.post"), [53, 33], srgb);
    assert_eq!(effect["file"], "swap.post");
    for channel in 0..3 {
        let (read, written) = (&values_of(&effect, "left")[0][channel], &surface["color"][channel]);
        assert!((read.as_f64().unwrap() - written.as_f64().unwrap()).abs() < 0.01, "{read} and {written}");
    }
}

#[test]
fn a_pixel_with_nothing_to_trace_is_explained_and_an_endless_loop_ends_its_trace() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write("paint.surface", "void surface(inout Surface s) {}");
    let refusal = |arguments: &str| {
        let ended = Running::start(&mut vulkiln(folder.path(), &format!("debug --size 64x48 {arguments}"))).end();
        (ended.status, ended.errors)
    };
    let (status, errors) = refusal(&format!("paint.surface {PLAIN} --pixel 0,0"));
    assert!(status == Some(1) && errors.contains("the engine's own shaders draw it"), "{errors}");
    let (status, errors) = refusal("paint.surface --pixel 64,0");
    assert!(status == Some(2) && errors.contains("outside the picture of 64x48"), "{errors}");

    folder.write("toy.frag", "void mainImage(out vec4 c, vec2 p) {\n c = vec4(0);\n while (p.x > 0.0) c += 1.0;\n}");
    let trace = debug(&folder, "toy.frag --pixel 1,1 --loop-budget 20");
    assert!(trace["fault"]["line"] == 3 && trace["color"].is_null(), "{trace}");
}

/// The background of the line that the debugger is at.
const CURRENT_LINE: Color = [66, 44, 32];

/// The middle of the lowest **Show** button, which belongs to the oldest variable.
fn lowest_button(shot: &RgbImage) -> [u32; 2] {
    let [left, _, _, bottom] = edges(shot, PANEL);
    let x = left + 12;
    [x, (0..bottom - 8).rfind(|&y| !near(&shot[(x, y)].0, PANEL)).unwrap() - 6]
}

#[test]
fn a_click_finds_the_nan_whose_cause_is_stepped_to_shown_and_mended() {
    let Some(mut user) = User::open(TOY) else { return };
    user.sees("the inspector", |shot| count(shot, PANEL) > 5000);
    user.screen.act("key F8 key F1");
    user.sees("the invitation alone", |shot| count(shot, ACCENT) > 2000 && count(shot, PANEL) < 1000);
    user.click(50, 400);
    let shot = user.sees("the NaN", |shot| count(shot, ERROR_PANEL) > 3000 && count(shot, CURRENT_LINE) > 1000);
    assert!(near(&shot[(56, 400)].0, ACCENT), "the pixel is marked");

    // The slider beside the buttons is filled as far as the trace has come.
    let [left, _, _, card] = edges(&shot, ERROR_PANEL);
    let (row, [back, into, out, pass_before]) = (card + 15, [20, 106, 146, 198].map(|x| left + x));
    let progress = |shot: &RgbImage| (left..shot.width()).filter(|&x| near(&shot[(x, row)].0, ACCENT)).count();
    let at_nan = progress(&shot);
    user.click(back, row);
    user.sees("the line before", |shot| progress(shot) < at_nan);
    user.screen.act("key F10");
    user.sees("the NaN's line again", |shot| progress(shot) >= at_nan);
    user.click(out, row);
    user.sees("the call", |shot| progress(shot) > at_nan + 8);
    user.click(pass_before, row + 25);
    let in_first_pass = progress(&user.sees("the first pass", |shot| progress(shot) < at_nan - 10));
    user.click(into, row);
    let shot = user.sees("the start of its call", |shot| progress(shot) < in_first_pass);

    // The last call's `x` is the pixel's, which spans the picture.
    let [x, y] = lowest_button(&shot);
    user.click(x, y);
    let shot = user.sees("a ramp", |shot| near(&shot[(128, 20)].0, [51; 3]) && near(&shot[(256, 20)].0, [102; 3]));
    let [left, top, right, bottom] = edges(&shot, PRIMARY_BUTTON);
    user.click((left + right) / 2, (top + bottom) / 2);
    user.sees("the toy again", |shot| shot[(256, 20)][1] == 204);

    user.folder.write("toy.frag", TOY.replace("sqrt(less)", "sqrt(abs(less))"));
    user.sees("a trace with no NaN", |shot| count(shot, ERROR_PANEL) == 0 && count(shot, CURRENT_LINE) > 1000);
    user.screen.act("key F8");
    user.sees("no debugger", |shot| count(shot, PANEL) == 0);
    user.close();
}
