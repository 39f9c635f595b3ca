//! The inspector and the panels, with real clicks and keys in a window.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use image::RgbImage;

use crate::support::eventually;
use crate::support::files::{Folder, toy};
use crate::support::process::{Running, vulkiln};
use crate::support::screen::{
    ACCENT, Color, ERROR_PANEL, GREEN, PANEL, PRIMARY_BUTTON, Screen, count, edges, extent, near,
};
use crate::support::xvfb::Xvfb;

/// Someone in front of `vulkiln run toy.frag`, which is paused at 0 and fills the screen.
pub struct User {
    pub program: Running,
    pub screen: Xvfb,
    pub folder: Folder,
}

impl User {
    pub fn open(code: &str) -> Option<User> {
        let (screen, folder) = (Xvfb::open()?, Folder::new());
        folder.write("toy.frag", code);
        let program = screen.start(&mut vulkiln(folder.path(), "run toy.frag --size 640x480 --time 0"));
        screen.set_focus(true);
        Some(User { program, screen, folder })
    }

    #[track_caller]
    pub fn sees(&mut self, what: &str, shows: impl Fn(&RgbImage) -> bool) -> RgbImage {
        self.screen.expect(&mut self.program, what, shows)
    }

    #[track_caller]
    fn sees_toy(&mut self, color: Color) -> RgbImage {
        self.sees(&format!("a toy of {color:?}"), |shot| near(&shot[(600, 240)].0, color))
    }

    pub fn click(&self, x: u32, y: u32) {
        self.screen.act(&format!("mousemove {x} {y} click 1"));
    }

    pub fn close(self) -> String {
        self.screen.close();
        self.program.succeed().errors
    }
}

#[test]
fn a_value_is_dragged_typed_kept_through_reloads_saved_and_reset() {
    let code = |default: &str, rest: &str| {
        format!(
            "\u{feff}// Gr\u{fc}n\r\nuniform float  level =  {default} ; // @range(0, 1) 0.2 is usual\r\n\
             void mainImage(out vec4 c, vec2 p) {{ c = vec4(level, {rest}, 1); }}"
        )
    };
    let Some(mut user) = User::open(&code("0.2", "0.8, 0.0")) else { return };
    user.sees_toy([51, 204, 0]);
    // The slider is the lowest thing in the accent colour, which fills a fifth of it.
    let shot = user.sees("the slider", |shot| count(shot, ACCENT) > 80);
    let ([_, _, handle, bottom], [_, _, right, _]) = (edges(&shot, ACCENT), edges(&shot, PANEL));
    let (row, field, reset) = (bottom - 3, right - 58, right - 18);

    user.screen.act(&format!("mousemove {} {row} mousedown 1", handle + 30));
    user.sees("more red", |shot| shot[(600, 240)][0] > 80);
    user.screen.act(&format!("mousemove 500 {row}"));
    user.sees_toy([255, 204, 0]);
    user.screen.act("mouseup 1");

    let type_in = |user: &mut User, text: &str| {
        user.click(field, row);
        user.sees("the number selected", |shot| (field - 24..field + 24).any(|x| near(&shot[(x, row)].0, ACCENT)));
        user.screen.act(&format!("type {text}"));
        user.screen.act("key Return");
    };
    type_in(&mut user, "0.6");
    user.sees_toy([153, 204, 0]);

    user.folder.write("toy.frag", code("0.2", "0.4, 0.0"));
    user.sees_toy([153, 102, 0]);
    user.program.wait_for_message("(numbers only)");
    user.folder.write("toy.frag", "broken");
    user.sees("the error panel", |shot| count(shot, ERROR_PANEL) > 5000);
    user.folder.write("toy.frag", code("0.2", "0.4, level"));
    let [left, top, right, bottom] = edges(&user.sees_toy([153, 102, 153]), PRIMARY_BUTTON);

    user.click((left + right) / 2, (top + bottom) / 2);
    user.program.wait_for_message("saved the defaults in toy.frag");
    assert_eq!(fs::read_to_string(user.folder.path().join("toy.frag")).unwrap(), code("0.6", "0.4, level"));
    user.sees("nothing left to save", |shot| count(shot, PRIMARY_BUTTON) == 0);

    type_in(&mut user, "0.8");
    user.sees_toy([204, 102, 204]);
    // As long as a click seems when a frame is slow.
    user.screen.act(&format!("mousemove {reset} {row} mousedown 1 sleep 1.2 mouseup 1"));
    user.sees_toy([153, 102, 153]);
    user.close();
}

#[test]
fn a_window_waits_on_an_empty_file_and_a_click_on_an_error_opens_the_editor_there() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    let name = "it's $(touch made); a {line}.frag";
    let file = folder.write(name, "").canonicalize().unwrap();
    let editor = folder.write("code", "#!/bin/sh\nprintf '%s\\n' \"$@\" >part && mv part opened\n");
    fs::set_permissions(&editor, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = vulkiln(folder.path(), "run --size 480x360 --set level=1");
    let mut program = screen.start(command.arg(name).env_remove("VULKILN_EDITOR").env("VISUAL", &editor));
    screen.expect(&mut program, "the error panel", |shot| count(shot, ERROR_PANEL) > 5000);

    folder.write(name, toy(GREEN));
    program.wait_for_message("`level`");
    screen.expect(&mut program, "the toy", |shot| count(shot, GREEN) > 100_000);
    folder.write(name, toy(GREEN).replace("iResolution", "iResolutoin"));
    let shot = screen.expect(&mut program, "a longer error", |shot| extent(shot, ERROR_PANEL)[1] > 100);
    screen.act(&format!("mousemove 200 {} click 1", edges(&shot, ERROR_PANEL)[1] + 50));

    let opened = eventually(|| fs::read_to_string(folder.path().join("opened")).map_err(|_| program.errors()));
    assert_eq!(opened, format!("--goto\n{}:2:40\n", file.display()));
    assert!(!folder.path().join("made").exists());
}

#[test]
fn printf_follows_the_pointer_until_it_is_pinned_and_does_not_flood() {
    let code = "void mainImage(out vec4 c, vec2 p) {
        printf(\"at %d, frame %d\", int(p.x), iFrame);
        c = vec4(iFrame, 204, 51, 255) / 255.0;
    }";
    let Some(mut user) = User::open(code) else { return };
    user.screen.act("mousemove 500 100");
    user.program.wait_for_message("toy.frag:2: at 500, frame 0 (pixel 500,100)");
    user.sees("the panel of prints", |shot| near(&shot[(600, 465)].0, PANEL));
    user.screen.act("key F2");
    user.sees("the pin", |shot| near(&shot[(506, 100)].0, ACCENT));
    user.screen.act("mousemove 550 120 key F7");
    user.program.wait_for_message("at 500, frame 1 ");
    // The assertion keeps the shader writing to the buffer of messages.
    user.folder.write("toy.frag", code.replace("printf", "assert(p.x > 0.0); // "));
    user.sees("no panel of prints", |shot| !near(&shot[(600, 465)].0, PANEL));
    let errors = user.close();
    assert!(errors.matches("at 500, frame 0").count() == 1 && !errors.contains("at 550"), "{errors}");
}

#[test]
fn time_is_stepped_scrubbed_and_restarted_and_a_picture_is_saved_without_the_panels() {
    let code = "#pragma channel0 \"count.frag\"
    void mainImage(out vec4 c, vec2 p) { c = vec4(texelFetch(iChannel0, ivec2(0), 0).x * 0.2, iTime > 5.0, 0.4, 1); }";
    let Some(mut user) = User::open(code) else { return };
    user.folder.write("count.frag", crate::shaders::COUNTER);
    user.sees_toy([51, 0, 102]);
    user.screen.act("key F7");
    user.sees_toy([102, 0, 102]);
    // The buttons and the timeline are the inspector's first row.
    user.click(90, 50);
    user.sees_toy([153, 0, 102]);
    user.screen.act("mousemove 220 50 mousedown 1");
    user.sees_toy([153, 255, 102]);
    user.screen.act("mouseup 1 key F12");
    user.program.wait_for_message("saved toy-1.png");
    let picture = image::open(user.folder.path().join("toy-1.png")).unwrap().into_rgb8();
    assert_eq!(count(&picture, [153, 255, 102]), 640 * 480);
    user.click(28, 50);
    user.sees_toy([51, 0, 102]);
    user.close();
}

#[test]
fn a_toy_that_reads_the_keyboard_gets_every_key() {
    let code = "#pragma channel1 \"keyboard\"
    float key(int code, int row) { return texelFetch(iChannel1, ivec2(code, row), 0).x; }
    void mainImage(out vec4 c, vec2 p) { c = vec4(key(37, 0), key(27, 2), 0.4, 1); }";
    let Some(mut user) = User::open(code) else { return };
    user.sees_toy([0, 0, 102]);
    user.screen.act("key F6 keydown Left");
    user.sees_toy([255, 0, 102]);
    user.screen.act("keyup Left key Escape");
    user.sees_toy([0, 255, 102]);
    user.close();
}

#[test]
fn a_colour_is_picked_and_escape_closes_only_the_picker() {
    let code = "uniform vec3 paint = vec3(1, 0, 0); // @color
    void mainImage(out vec4 c, vec2 p) { c = vec4(paint, 1); }";
    let Some(mut user) = User::open(code) else { return };
    let is_red = |shot: &RgbImage, x, y| near(&shot[(x, y)].0, [255, 0, 0]);
    user.sees("a red swatch", |shot| is_red(shot, 200, 108) && near(&shot[(12, 108)].0, PANEL));
    user.click(200, 108);
    // The picker's square reaches below the inspector, and is grey at its left.
    user.sees("the picker", |shot| !is_red(shot, 130, 380));
    user.screen.act("mousemove 130 300 mousedown 1");
    user.sees("a greyer toy", |shot| shot[(600, 240)][0] < 200 && shot[(600, 240)][1] > 0);
    user.screen.act("mouseup 1 key Escape");
    user.sees("no picker", |shot| shot[(130, 380)] == shot[(600, 240)]);
    user.screen.act("key F12");
    user.program.wait_for_message("saved toy-1.png");
    user.close();
}
