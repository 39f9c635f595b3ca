//! `vulkiln render` of scene files.

use super::{STAGE, folder};
use crate::render::render;
use crate::support::process::{Running, can_draw, vulkiln};
use crate::support::screen::{RED, edges, near};

const SQUARE: &str = r#"
[entities.square]
model = '..\square.gltf'
position = [-1, 0, 0]
animation.clip = "Slide"
[entities.far]
position = [0, 0, 8]
camera.fov = 90
"#;

#[test]
fn it_is_seen_through_its_own_camera_unless_flags_choose_another() {
    let (Some(()), folder) = (can_draw(), folder()) else { return };
    std::fs::create_dir(folder.path().join("levels")).unwrap();
    folder.write("levels/ONE.TOML", format!("\u{feff}{STAGE}{SQUARE}").replace('\n', "\r\n"));
    let place = |flags| edges(&render(&folder, &format!("levels/ONE.TOML --size 80x80 {flags}")), RED);
    assert_eq!(place(""), [20, 20, 40, 40]);
    assert_eq!(place("--camera far --time 2"), [40, 30, 50, 40]);
    assert_eq!(place("--eye -1,1,4 --target -1,1,0 --fov 90"), [30, 30, 50, 50]);
}

#[test]
fn its_values_are_drawn_and_flags_win_over_them() {
    let (Some(()), folder) = (can_draw(), folder()) else { return };
    folder.write_environment([0.0, 0.0, 1.0]);
    let rest = "[entities.box]\nshape.kind = 'box'\nsurface = { file = 'tint.surface', values.tint = '#c86400' }\n\
                [[effects]]\nfile = 'dim.post'\nvalues.level = 0.5\n";
    folder.write("level.toml", format!("{STAGE}{rest}"));
    let shows = |flags: &str, colors: [[u8; 3]; 2]| {
        let picture = render(&folder, &format!("level.toml --size 40x40 {flags}"));
        for (at, color) in [20, 0].into_iter().zip(colors) {
            let pixel = picture[(at, at)].0;
            assert!(near(&pixel, color), "{flags}: {pixel:?} is not {color:?}");
        }
    };
    // Half the light of (200, 100, 0).
    shows("", [[146, 71, 0], [0, 0, 0]]);
    shows("--set level=1 --set tint=0,0.5,0 --exposure 2 --environment sky.hdr", [[0, 255, 0], [0, 0, 255]]);
    folder.write("red.surface", "#pragma surface unlit\nvoid surface(inout Surface s) { s.base_color.gb = vec2(0); }");
    shows("--surface red.surface --post dim.post", [[188, 0, 0], [0, 0, 0]]);
}

#[test]
fn a_mistake_ends_the_command_and_an_idle_value_is_a_warning() {
    let (Some(()), folder) = (can_draw(), folder()) else { return };
    let run = |rest: &str| {
        folder.write("level.toml", format!("{STAGE}{rest}"));
        let ended = Running::start(&mut vulkiln(folder.path(), "render level.toml --size 8x8 -o out.png")).end();
        (ended.status, ended.errors, folder.path().join("out.png").exists())
    };
    let expected = "error: level.toml: line 7: entities.eye.scael: unknown key; did you mean `scale`?\n";
    assert_eq!(run("scael = 1"), (Some(1), expected.to_owned(), false));
    let expected = "warning: level.toml: line 9: effects.1.values.levl: dim.post has no such uniform; did you mean \
                    `level`?\nwarning: level.toml: line 10: effects.1.values.level: `float` takes 1 number, not 2\n";
    let idle = "[[effects]]\nfile = 'dim.post'\nvalues.levl = 1\nvalues.level = [1, 2]";
    assert_eq!(run(idle), (Some(0), expected.to_owned(), true));
}

#[test]
fn the_example_is_drawn_without_a_word() {
    let (Some(()), folder) = (can_draw(), folder()) else { return };
    std::os::unix::fs::symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/examples"), folder.path().join("examples"))
        .unwrap();
    let picture = render(&folder, "examples/scenes/courtyard.toml --size 96x54 --msaa 1 --no-ao --no-shadows");
    let blue = picture.rows().skip(27).flatten().filter(|pixel| pixel[2] > pixel[0].saturating_add(60)).count();
    assert!(blue > 30, "the ball has {blue} pixels");
}
