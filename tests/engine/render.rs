//! `vulkiln render` and its flags.

use image::RgbaImage;
use serde_json::json;

use crate::support::files::{BAND, Folder, PLAIN, YELLOW, add_camera, add_root, add_yellow_variant, toy};
use crate::support::process::{Running, vulkiln};
use crate::support::screen::{RED, edges, near};

pub fn render(folder: &Folder, arguments: &str) -> RgbaImage {
    let ended = Running::start(&mut vulkiln(folder.path(), &format!("render -o out.png {arguments}"))).succeed();
    assert_eq!(ended.errors + &ended.output, "");
    image::open(folder.path().join("out.png")).unwrap().into_rgba8()
}

#[test]
fn a_toy_has_shadertoys_origin_and_its_colours_as_written() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write("TOY.GLSL", format!("\u{feff}{}", toy(RED).replace('\n', "\r\n")));
    let picture = render(&folder, "TOY.GLSL --size=40x30");
    assert_eq!([edges(&picture, RED), edges(&picture, BAND)], [[0, 10, 30, 30], [0, 0, 40, 30]]);
    assert!(picture.pixels().all(|pixel| pixel[3] == 255));
}

#[test]
fn a_toy_sees_the_time_and_the_frames() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write(
        "toy.frag",
        "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime * 60.0, iFrame, iTimeDelta * 600.0, 255) / 255.0; }",
    );
    assert_eq!(render(&folder, "toy.frag --size 4x4")[(0, 0)].0, [0, 0, 0, 255]);
    assert_eq!(render(&folder, "toy.frag --size 4x4 --time 2.5")[(0, 0)].0, [150, 0, 0, 255]);
    assert_eq!(render(&folder, "toy.frag --size 4x4 --time 1 --frames 8")[(0, 0)].0, [67, 7, 10, 255]);
}

/// From 4 away at 90 degrees, 80 pixels span 8 metres.
#[test]
fn the_view_and_the_time_place_a_model() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write_model("Square.GLTF", RED, |_| {});
    let place = |flags| edges(&render(&folder, &format!("Square.GLTF {PLAIN} --size 80x80 --fov 90 {flags}")), RED);
    assert_eq!(place("--eye 0,0,4 --target 0,0,0"), [30, 30, 50, 50], "the stored pose");
    assert_eq!(place("--eye -1,0,4 --target=-1,0,0 --time 1"), [50, 20, 70, 40]);
}

#[test]
fn a_models_own_camera_is_used_and_otherwise_it_is_framed() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write_model("camera.gltf", RED, |model| {
        model["cameras"] =
            json!([{ "type": "orthographic", "orthographic": { "xmag": 2, "ymag": 2, "znear": 0.1, "zfar": 9 } }]);
        model["nodes"].as_array_mut().unwrap().push(json!({ "camera": 0, "translation": [1, 0, 3] }));
        model["scenes"][0]["nodes"] = json!([0, 2]);
    });
    assert_eq!(edges(&render(&folder, &format!("camera.gltf {PLAIN} --size 80x80")), RED), [0, 20, 40, 60]);

    folder.write_model("far.gltf", RED, |model| model["nodes"][0]["translation"] = json!([500, -40, 9]));
    let [left, top, right, bottom] = edges(&render(&folder, &format!("far.gltf {PLAIN} --size 80x80 --fov 20")), RED);
    assert!(left > 0 && top > 0 && right < 80 && bottom < 80 && bottom - top > 56, "{:?}", [left, top, right, bottom]);
}

#[test]
fn the_environment_exposure_and_transparency_decide_the_background() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write_model("square.gltf", RED, |_| {});
    folder.write_environment([1.0, 0.5, 0.25]);
    let picture =
        |flags| render(&folder, &format!("square.gltf {PLAIN} --size 32x32 --eye 0,0,9 --environment sky.hdr {flags}"));
    // The sRGB encodings of 0.5, 0.25 and 0.125.
    let corner = picture("--exposure 0.5")[(0, 0)].0;
    assert!(near(&corner, [188, 137, 99]) && corner[3] == 255, "{corner:?}");
    let clear = picture("--transparent");
    assert_eq!([clear[(0, 0)][3], clear[(16, 16)][3]], [0, 255]);
}

#[test]
fn a_missing_texture_is_a_warning() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write_model("square.gltf", RED, |model| model["images"][0]["uri"] = json!("lost.png"));
    let ended =
        Running::start(&mut vulkiln(folder.path(), &format!("render square.gltf {PLAIN} --size 8x8 -o out.png")))
            .succeed();
    assert!(ended.errors.starts_with("warning: ") && ended.errors.contains("lost.png"), "{}", ended.errors);
}

#[test]
fn the_showcase_has_every_pipeline_by_its_first_frame() {
    let Some(folder) = Folder::for_drawing() else { return };
    let picture = render(&folder, "--size 96x54 --frames 3 --stats stats.json");
    let brightness: Vec<u8> = picture.pixels().map(|pixel| pixel[1]).collect();
    assert!(brightness.iter().max().unwrap() - brightness.iter().min().unwrap() > 100, "the picture is flat");
    let stats: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("stats.json")).unwrap()).unwrap();
    assert!(stats["pipelines_built_during_play"] == 0 && stats["draws"].as_u64() > Some(1), "{stats}");
}

#[test]
fn a_camera_a_clip_and_a_variant_are_chosen_by_name() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write_model("named.gltf", RED, |model| {
        add_camera(model, "Far", 40.0);
        add_camera(model, "Near", 4.0);
        add_yellow_variant(model);
    });
    let flags = "--size 80x80 --camera near --animation Slide --variant Yellow";
    assert_eq!(edges(&render(&folder, &format!("named.gltf {PLAIN} {flags}")), YELLOW), [30, 20, 50, 40]);
}

#[test]
fn the_tone_mapper_the_grading_and_the_debug_view_change_the_colour() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write_model("square.gltf", RED, |_| {});
    folder.write_environment([2.0; 3]);
    let corners = (0..8).map(|index| format!("{} {} {}\n", 1 - index % 2, 1 - index / 2 % 2, 1 - index / 4));
    folder.write("negative.cube", format!("LUT_3D_SIZE 2\n{}", corners.collect::<String>()));
    let picture =
        |flags| render(&folder, &format!("square.gltf {PLAIN} --size 32x32 --eye 0,0,9 --environment sky.hdr {flags}"));
    assert!(near(&picture("--grading negative.cube")[(16, 16)].0, RED.map(|value| 255 - value)));
    assert!(near(&picture("--debug-view normals")[(16, 16)].0, [128, 128, 255]));
    // PBR Neutral takes 2 to 1 - 0.24^2 / (1.96 + 0.24 - 0.76) = 0.96, which is 250 in sRGB.
    assert!(near(&picture("--tonemap NEUTRAL")[(0, 0)].0, [250; 3]));
}

#[test]
fn fog_dims_by_the_distance() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write_model("square.gltf", [255; 3], |_| {});
    folder.write_environment([0.0; 3]);
    // With no light to scatter, e^(-0.1733 * 4) = 0.5 is left, which is 188 in sRGB.
    let flags = "--size 33x33 --eye 0,0,4 --environment sky.hdr --fog 0.1733";
    let middle = render(&folder, &format!("square.gltf {PLAIN} {flags}"))[(16, 16)].0;
    assert!(near(&middle, [188; 3]), "{middle:?}");
}

#[test]
fn a_lamp_casts_a_shadow_only_when_asked() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write_environment([0.0; 3]);
    folder.write_model("lamp.gltf", RED, |model| {
        model["materials"][0] = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 }, "doubleSided": true });
        model["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": 20 }] } });
        // Halfway between the lamp and the middle of the square.
        add_root(model, json!({ "mesh": 0, "translation": [1, 0, 1], "scale": [0.2, 0.2, 0.2] }));
        add_root(model, json!({ "translation": [2, 0, 2], "extensions": { "KHR_lights_punctual": { "light": 0 } } }));
    });
    let common = "lamp.gltf --msaa 1 --no-ao --no-bloom --exposure 1 --size 32x32 --eye 0,0,5 --target 0,0,0 --environment sky.hdr";
    let middle = |flags| render(&folder, &format!("{common} {flags}"))[(16, 16)][0];
    assert!(middle("") > 150);
    assert_eq!(middle("--light-shadows"), 0);
}

#[test]
fn a_trace_has_the_load_the_builds_and_the_passes_and_stats_have_the_cpus_share() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write_model("square.gltf", RED, |_| {});
    render(
        &folder,
        &format!(
            "square.gltf {PLAIN} --size 8x8 --frames 4 --no-culling --detail-error 0 --trace t.json --stats s.json"
        ),
    );
    let read = |name| serde_json::from_slice::<serde_json::Value>(&std::fs::read(folder.path().join(name)).unwrap());
    let (trace, stats) = (read("t.json").unwrap(), read("s.json").unwrap());
    for name in ["load", "build", "update", "draw", "scene", "draw lists", "pass", "submit"] {
        let count =
            |phase| trace.as_array().unwrap().iter().filter(|it| it["name"] == name && it["ph"] == phase).count();
        assert!(count("B") > 0 && count("B") == count("E"), "{name}");
    }
    assert!(["scene", "forward", "submit"].iter().all(|name| stats["cpu_pass_ms"][name].is_number()), "{stats}");
}
