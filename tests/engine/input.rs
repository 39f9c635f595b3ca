//! Mouse capture, the window's switches and saves, in real windows.

use serde_json::{Value, json};

use crate::support::eventually;
use crate::support::files::Folder;
use crate::support::process::{Running, example};
use crate::support::screen::{RED, Screen, extent};
use crate::support::weston::Weston;
use crate::support::xvfb::Xvfb;

fn order(program: &mut Running, order: &str) -> Value {
    program.send_line(order);
    serde_json::from_str(&program.read_line()).unwrap()
}

#[track_caller]
fn expect(program: &mut Running, key: &str, value: Value) {
    eventually(|| {
        let state = order(program, "tell");
        (state[key] == value).then_some(()).ok_or(format!("{key} is not {value} in {state}"))
    });
}

fn wait_for_frames(program: &mut Running) {
    let mut frames = || order(program, "tell")["frames"].as_u64().unwrap();
    let before = frames();
    eventually(|| (frames() > before + 5).then_some(()).ok_or("no frames are drawn".to_owned()));
}

#[test]
fn a_captured_mouse_stays_inside_gives_raw_motion_and_is_free_without_the_focus() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    let mut command = example("steered_window");
    let program = &mut screen.start(command.env("XDG_DATA_HOME", folder.path()).env("WINIT_X11_SCALE_FACTOR", "1.5"));
    let focus = |program: &mut Running, focused: bool| {
        screen.set_focus(focused);
        expect(program, "focused", json!(focused));
        wait_for_frames(program);
    };
    screen.act("mousemove 50 50");
    focus(program, true);
    expect(program, "scale", json!(1.5));
    screen.act("key a");
    expect(program, "text", json!("a"));

    order(program, "capture");
    wait_for_frames(program);
    screen.act("mousemove_relative 200 0 mousemove_relative 200 0 mousemove_relative 200 7");
    expect(program, "motion", json!([600.0, 7.0]));
    assert_eq!(screen.pointer(), [199, 57]);
    screen.act("click 8");
    expect(program, "presses", json!(["Mouse Back"]));
    screen.act("keydown w");
    expect(program, "held", json!(true));

    focus(program, false);
    screen.act("keyup w mousemove 400 300 mousemove_relative 5 5");
    assert_eq!(screen.pointer(), [405, 305]);
    focus(program, true);
    assert_eq!(screen.pointer(), [199, 99]);
    let state = order(program, "capture");
    assert_eq!([&state["motion"], &state["text"], &state["held"]], [&json!([600.0, 7.0]), &json!("a"), &json!(false)]);
    wait_for_frames(program);
    screen.act("mousemove 400 300 key b");
    assert_eq!(screen.pointer(), [400, 300]);
    expect(program, "text", json!("ab"));

    order(program, "save");
    assert!(std::fs::read_to_string(folder.path().join("steered-window/slot 1.json")).unwrap().contains("\"ab\""));
}

#[test]
fn vsync_and_full_screen_switch_while_frames_go_on() {
    let Some(screen) = Xvfb::open() else { return };
    let mut program = screen.start(&mut example("steered_window"));
    for switch in ["tell", "vsync", "fullscreen", "vsync", "fullscreen", "vsync"] {
        order(&mut program, switch);
        wait_for_frames(&mut program);
    }
    screen.close();
    program.succeed();
}

#[test]
fn wayland_covers_the_screen_and_comes_back() {
    let Some(screen) = Weston::open(1) else { return };
    let program = &mut screen.start(&mut example("steered_window"));
    screen.expect(program, "the window", |shot| extent(shot, RED) == [200, 100]);
    order(program, "fullscreen");
    screen.expect(program, "a full screen", |shot| extent(shot, RED) == [shot.width(), shot.height()]);
    order(program, "fullscreen");
    screen.expect(program, "the window again", |shot| extent(shot, RED) == [200, 100]);
}
