//! Models in a window: the cameras, reloading, and dropped files.

use serde_json::json;

use crate::support::files::{Folder, PLAIN, toy, without_animation};
use crate::support::process::{Running, vulkiln};
use crate::support::screen::{BLUE, Color, ERROR_PANEL, GREEN, RED, Screen, count, extent, near};
use crate::support::xvfb::Xvfb;

/// Shows a red square of 60 pixels in the middle of a window of 240, under a black sky.
fn open_square(flags: &str) -> Option<(Running, Xvfb, Folder)> {
    let (screen, folder) = (Xvfb::open()?, Folder::new());
    folder.write_model("square.gltf", RED, without_animation);
    folder.write_environment([0.0; 3]);
    let arguments =
        format!("run square.gltf {PLAIN} --size 240x240 --eye 0,0,4 --fov 90 --environment sky.hdr {flags}");
    let mut program = screen.start(&mut vulkiln(folder.path(), &arguments));
    expect_square(&screen, &mut program, RED, [60, 60]);
    Some((program, screen, folder))
}

#[track_caller]
fn expect_square(screen: &Xvfb, program: &mut Running, color: Color, size: [u32; 2]) {
    screen.expect(program, &format!("a square of {color:?} at {size:?}, with no error"), |shot| {
        extent(shot, color) == size && count(shot, ERROR_PANEL) < 100
    });
}

#[test]
fn the_mouse_and_keys_move_the_cameras() {
    let Some((mut program, screen, _folder)) = open_square("--no-ui") else { return };
    screen.set_focus(true);
    screen.act("mousemove 100 100 mousedown 3 mousemove 160 100 mouseup 3");
    screen.expect(&mut program, "the square panned by 60", |shot| {
        near(&shot[(152, 120)].0, RED) && near(&shot[(208, 120)].0, RED)
    });
    screen.act("key f");
    screen.expect(&mut program, "the square framed", |shot| extent(shot, RED) == [222, 222]);
    screen.act("click --repeat 5 5");
    screen.expect(&mut program, "the square from afar", |shot| (50..150).contains(&extent(shot, RED)[0]));
    screen.act("mousedown 1 mousemove 240 100 mouseup 1");
    screen.expect(&mut program, "the square turned", |shot| extent(shot, RED)[0] * 4 < extent(shot, RED)[1] * 3);
    screen.act("key c keydown s");
    screen.expect(&mut program, "the square left behind", |shot| extent(shot, RED)[1] < 50);
    screen.act("keyup s key Escape");
    program.succeed();
}

#[test]
fn a_model_its_texture_and_its_environment_reload_and_a_broken_save_loses_nothing() {
    let Some((mut program, screen, folder)) = open_square("") else { return };
    folder.write_texture(GREEN);
    expect_square(&screen, &mut program, GREEN, [60, 60]);
    program.wait_for_message("reloaded paint.png");

    folder.write_environment([0.0, 0.0, 1.0]);
    screen.expect(&mut program, "a blue sky", |shot| near(&shot[(20, 120)].0, [0, 0, 255]));

    folder.write("square.gltf", "{ \"asset\": ");
    let shot = screen.expect(&mut program, "the error panel", |shot| count(shot, ERROR_PANEL) > 2000);
    assert!(near(&shot[(120, 100)].0, GREEN));
    program.wait_for_message("error: square.gltf");

    // The model comes before the new buffer that it names, as some exporters write them.
    folder.write_model("square.gltf", BLUE, |model| {
        without_animation(model);
        model["nodes"][1]["scale"] = json!([2, 1, 1]);
        model["buffers"][0]["uri"] = json!("later.bin");
    });
    program.wait_for_message("later.bin");
    std::fs::copy(folder.path().join("square.bin"), folder.path().join("later.bin")).unwrap();
    expect_square(&screen, &mut program, BLUE, [120, 60]);
    assert!(near(&screen.shot()[(20, 120)].0, [0, 0, 255]), "the environment outlives the model");
    screen.close();
    program.succeed();
}

#[test]
fn dropped_files_open_and_a_bad_one_loses_nothing() {
    let Some((mut program, screen, _first)) = open_square("") else { return };
    let folder = Folder::new();
    screen.drop_file(&folder.write("notes.txt", "hello"));
    let shot = screen.expect(&mut program, "the error panel", |shot| count(shot, ERROR_PANEL) > 2000);
    assert!(near(&shot[(120, 100)].0, RED));

    screen.drop_file(&folder.write("toy.frag", toy(GREEN)));
    expect_square(&screen, &mut program, GREEN, [230, 230]);
    folder.write("toy.frag", "broken");
    program.wait_for_message("toy.frag:1");

    screen.drop_file(&folder.write_model("other.gltf", BLUE, without_animation));
    screen.expect(&mut program, "the new model framed, with no error", |shot| {
        extent(shot, BLUE)[1] > 150 && count(shot, ERROR_PANEL) < 100
    });
    screen.close();
    program.succeed();
}

#[test]
fn time_starts_a_window_paused_and_space_plays() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    folder.write(
        "toy.frag",
        "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime == 2.0, iTime > 2.0, iTime < 2.0, 1); }",
    );
    let mut program = screen.start(&mut vulkiln(folder.path(), "run toy.frag --size 64x64 --no-ui --time 2"));
    expect_square(&screen, &mut program, [255, 0, 0], [64, 64]);
    screen.set_focus(true);
    screen.act("key space");
    expect_square(&screen, &mut program, [0, 255, 0], [64, 64]);
    screen.act("key space key r");
    expect_square(&screen, &mut program, [0, 0, 255], [64, 64]);
}
