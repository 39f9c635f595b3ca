//! Each kind of bad input gives one clear message and its exit status, and writes nothing.

use std::process::Command;

use serde_json::json;

use crate::support::files::{Folder, toy};
use crate::support::process::{Running, vulkiln};
use crate::support::screen::{RED, Screen};
use crate::support::xvfb::Xvfb;

#[track_caller]
fn refused(command: &mut Command, status: i32, parts: &[&str]) {
    let ended = Running::start(command).end();
    let errors = &ended.errors;
    assert_eq!(ended.status, Some(status), "{command:?}\n{errors}");
    assert_eq!(errors.matches("error:").count(), 1, "{errors}");
    assert!(parts.iter().all(|part| errors.contains(part)), "{parts:?} are not all in:\n{errors}");
    assert!(!errors.contains(".rs:") && ended.output.is_empty(), "{errors}{}", ended.output);
    assert!(!command.get_current_dir().unwrap().join("out.png").exists());
}

#[test]
fn bad_files_end_both_commands() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    folder.write("broken.frag", toy(RED).replace("iResolution", "iResolutoin"));
    folder.write("good.frag", format!("uniform float speed;\n{}", toy(RED)));
    folder.write("good.surface", "void surface(inout Surface s) {}");
    folder.write("empty.frag", "");
    folder.write("notes.txt", "hello");
    folder.write("cut.gltf", "{ \"asset\": ");
    folder.write("flat.hdr", "not a picture");
    folder.write_model("good.gltf", RED, |_| {});
    folder.write_model("index.gltf", RED, |model| model["nodes"][1]["mesh"] = json!(7));
    std::fs::create_dir(folder.path().join("folder.gltf")).unwrap();
    let cases: [(&str, &[&str]); 24] = [
        ("missing.frag", &["missing.frag", "No such file"]),
        ("missing.glb", &["missing.glb", "No such file"]),
        ("folder.gltf", &["folder.gltf", "folder"]),
        ("notes.txt", &["notes.txt", ".gltf"]),
        ("broken.frag", &["broken.frag:2:", "iResolutoin"]),
        ("empty.frag", &["empty.frag", "mainImage"]),
        ("cut.gltf", &["cut.gltf"]),
        ("index.gltf", &["index.gltf", "nodes[1].mesh"]),
        ("good.gltf --environment missing.hdr", &["missing.hdr", "No such file"]),
        ("good.gltf --environment flat.hdr", &["flat.hdr"]),
        ("good.gltf --animation Walk", &["no animation called \"Walk\"", "\"Slide\""]),
        ("good.gltf --variant Gold", &["no variant called \"Gold\"; it has none"]),
        ("good.gltf --camera Top", &["no camera called \"Top\""]),
        ("good.gltf --surface missing.surface", &["missing.surface", "No such file"]),
        ("good.gltf --surface Gold=good.surface", &["no material called \"Gold\""]),
        ("good.gltf --post missing.post", &["missing.post", "No such file"]),
        ("good.gltf --post good.surface", &["good.surface", "not an effect"]),
        ("good.gltf --channel0 self", &["only a toy"]),
        ("good.frag --channel1 missing.png", &["missing.png", "No such file"]),
        ("good.frag --surface good.surface", &["good.surface", "not to toys"]),
        ("good.frag --set sped=2", &["sped", "speed"]),
        ("good.frag --set speed=1,2", &["speed", "1 number"]),
        ("good.frag --set speed=fast", &["speed", "fast"]),
        ("good.gltf --grading missing.cube", &["missing.cube"]),
    ];
    for (arguments, parts) in cases {
        refused(&mut vulkiln(folder.path(), &format!("render {arguments} --size 32x32 -o out.png")), 1, parts);
        // Without a count of frames, a window waits for a broken shader to be mended.
        let run = format!("run {arguments} --size 32x32 --frames 1");
        refused(screen.connect(&mut vulkiln(folder.path(), &run)), 1, parts);
    }
}

#[test]
fn no_display() {
    let folder = Folder::new();
    folder.write("toy.frag", toy(RED));
    let run = || vulkiln(folder.path(), "run toy.frag");
    refused(&mut run(), 1, &["no display", "vulkiln render"]);
    refused(run().env("XDG_RUNTIME_DIR", folder.path()).env("WAYLAND_DISPLAY", "gone"), 1, &["Wayland display gone"]);
    refused(run().env("DISPLAY", "nonsense"), 1, &["X11 display nonsense"]);
}

#[test]
fn no_driver() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    folder.write("toy.frag", toy(RED));
    let without_driver = |arguments| {
        let mut command = vulkiln(folder.path(), arguments);
        command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, folder.path().join("none.json"))));
        command
    };
    refused(&mut without_driver("render toy.frag -o out.png"), 1, &["driver"]);
    refused(screen.connect(&mut without_driver("run toy.frag")), 1, &["driver"]);
    let doctor = Running::start(&mut without_driver("doctor")).end();
    assert!(doctor.status == Some(1) && doctor.output.contains("install mesa-vulkan-drivers"), "{}", doctor.output);
}

#[test]
fn a_gpu_that_is_not_there_and_a_picture_that_cannot_be_written() {
    let Some(folder) = Folder::for_drawing() else { return };
    folder.write("toy.frag", toy(RED));
    refused(&mut vulkiln(folder.path(), "render toy.frag -o out.png --gpu Voodoo"), 1, &["Voodoo"]);
    refused(&mut vulkiln(folder.path(), "render toy.frag --size 8x8 -o no/out.png"), 1, &["cannot write no/out.png"]);
}

#[test]
fn bad_usage_names_the_flag() {
    let folder = Folder::new();
    let flags = [
        "--size 0x10",
        "--size 100",
        "--size 99999x1",
        "--eye 1,2",
        "--target 1,2,nan",
        "--fov 180",
        "--fov -5",
        "--time soon",
        "--exposure 0",
        "--tonemap filmic",
        "--msaa 3",
        "--fog 1,2,3",
        "--frames 0",
        "--fps 0",
        "--set speed",
        "--loop-budget 0",
        "--pixel 4",
        "--pixel 4,720",
        "--no-ui",
        "--eye 1,2,3 --target 1,2,3",
    ];
    for flag in flags {
        refused(
            &mut vulkiln(folder.path(), &format!("render -o out.png {flag}")),
            2,
            &[flag.split(' ').next().unwrap()],
        );
    }
    refused(&mut vulkiln(folder.path(), "render"), 2, &["--output"]);
    refused(&mut vulkiln(folder.path(), "render -o out.jpg"), 2, &["PNG"]);
    refused(&mut vulkiln(folder.path(), "rendr"), 2, &["'render'"]);
}

#[test]
fn doctor_names_the_gpu_and_the_display_or_its_absence() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    let report = screen.start(&mut vulkiln(folder.path(), "doctor")).succeed().output;
    assert!(report.contains("(the default)") && report.contains("Display: X11 display :"), "{report}");
    let report = Running::start(&mut vulkiln(folder.path(), "doctor")).succeed().output;
    assert!(report.contains("(the default)") && report.contains("Display: there is no display"), "{report}");
}

#[test]
fn a_window_library_that_cannot_be_loaded() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    for name in ["libxkbcommon-x11.so", "libxkbcommon-x11.so.0"] {
        folder.write(name, "");
    }
    let command = |arguments| {
        let mut command = vulkiln(folder.path(), arguments);
        screen.connect(&mut command).env("LD_LIBRARY_PATH", folder.path());
        command
    };
    refused(&mut command("run"), 1, &["libxkbcommon-x11"]);
    let report = Running::start(&mut command("doctor")).succeed().output;
    assert!(report.contains("libxkbcommon-x11-0"), "{report}");
}
