//! The examples, run as a newcomer would run them.

use std::fs;
use std::path::Path;

use crate::support::files::{Folder, without_animation};
use crate::support::process::{Running, can_draw, example};
use crate::support::screen::{GREEN, Screen, count, near, tinted};
use crate::support::xvfb::Xvfb;

/// Starts an example beside a copy of its shaders, in a window of 320 by 180.
fn start(screen: &Xvfb, name: &str, arguments: &[&str], folder: &Folder) -> Running {
    let shaders = folder.path().join("examples/shaders");
    fs::create_dir_all(&shaders).unwrap();
    for file in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/shaders")).unwrap().map(Result::unwrap)
    {
        fs::copy(file.path(), shaders.join(file.file_name())).unwrap();
    }
    fs::create_dir_all(folder.path().join("examples/platformer/assets")).unwrap();
    folder.write("examples/platformer/assets/robot.glb", include_bytes!("../../examples/platformer/assets/robot.glb"));
    // A quarter of the default size, which is in logical pixels.
    screen.start(example(name).args(arguments).current_dir(folder.path()).env("WINIT_X11_SCALE_FACTOR", "0.25"))
}

fn edit(folder: &Folder, file: &str, from: &str, to: &str) {
    let name = format!("examples/shaders/{file}");
    let text = fs::read_to_string(folder.path().join(&name)).unwrap();
    assert!(text.contains(from));
    folder.write(&name, text.replace(from, to));
}

#[test]
fn the_triangle_is_short_and_reloads_through_its_include() {
    assert!(include_str!("../../examples/triangle.rs").lines().count() <= 30);
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    let mut program = start(&screen, "triangle", &[], &folder);
    // At the centroid each colour has a third of its light, which is 156 in sRGB.
    screen.expect(&mut program, "the triangle", |shot| shot[(160, 105)].0.iter().all(|value| value.abs_diff(156) < 4));
    edit(&folder, "srgb.glsl", "return mix(", "return vec3(0, 0.8, 0.2) + 0.0 * mix(");
    screen.expect(&mut program, "a green triangle", |shot| near(&shot[(160, 105)].0, GREEN));
    screen.close();
    program.succeed();
}

#[test]
fn the_cube_is_textured_and_survives_a_block_that_no_longer_fits_its_struct() {
    let textured = |shot: &image::RgbImage| {
        let where_more =
            |a: usize, b: usize| shot.pixels().filter(|pixel| pixel[a] > pixel[b].saturating_add(60)).count();
        where_more(0, 2) > 2000 && where_more(2, 0) > 2000
    };
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    let mut program = start(&screen, "cube", &[], &folder);
    screen.expect(&mut program, "orange and blue checks", textured);
    edit(&folder, "cube.vert", "world_from_cube", "renamed");
    program.wait_for_message("renamed");
    assert!(textured(&screen.shot()));
    edit(&folder, "cube.frag", "result = ", "result = vec4(0, 0.8, 0.2, 1) + 0.0 * ");
    edit(&folder, "cube.vert", "renamed", "world_from_cube");
    screen.expect(&mut program, "a green cube", |shot| count(shot, GREEN) > 4000);
    screen.close();
    program.succeed();
}

#[test]
fn the_lanterns_each_have_their_own_colour_and_their_effect_reloads() {
    assert!(include_str!("../../examples/lanterns.rs").lines().count() <= 35);
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    let mut program = start(&screen, "lanterns", &[], &folder);
    screen.expect(&mut program, "a red, a green and a blue lantern", |shot| {
        (0..3).all(|channel| tinted(shot, channel) > 100)
    });
    edit(&folder, "vignette.post", "return ", "return vec4(1, 0, 1, 1) + 0.0 * ");
    screen.expect(&mut program, "the new effect", |shot| count(shot, [255, 0, 255]) == 320 * 180);
    screen.close();
    program.succeed();
}

#[test]
fn the_compute_shader_agrees_with_the_cpu() {
    let Some(()) = can_draw() else { return };
    let next = |&n: &u64| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
    let (steps, number) = (1..=100_000).map(|n| (std::iter::successors(Some(n), next).count() - 1, n)).max().unwrap();
    let ended = Running::start(&mut example("compute")).succeed();
    assert_eq!(ended.output, format!("Of the numbers up to 100000, {number} takes the most steps: {steps}.\n"));
}

#[test]
fn the_model_viewer_shows_its_argument() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    folder.write_model("square.gltf", GREEN, without_animation);
    let mut program = start(&screen, "model_viewer", &["square.gltf"], &folder);
    screen.expect(&mut program, "a green square", |shot| {
        let [red, green, blue] = shot[(160, 90)].0;
        green > red.max(blue).saturating_add(60)
    });
    screen.close();
    program.succeed();
}

#[test]
fn the_spinning_model_takes_twenty_lines_and_its_surface_reloads() {
    assert!(include_str!("../../examples/spin.rs").lines().count() <= 20);
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    let mut program = start(&screen, "spin", &[], &folder);
    screen.expect(&mut program, "red stripes", |shot| tinted(shot, 0) > 500);
    edit(&folder, "stripes.surface", "paint, stripe", "paint.grb, 1.0");
    let first = screen.expect(&mut program, "a green robot", |shot| tinted(shot, 1) > 1000);
    screen.expect(&mut program, "another side of it", |shot| tinted(shot, 1).abs_diff(tinted(&first, 1)) > 100);
    screen.close();
    program.succeed();
}

#[test]
fn a_monitor_shows_a_compute_pass_that_reloads() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    let mut program = start(&screen, "monitors", &[], &folder);
    screen.expect(&mut program, "blue ripples", |shot| tinted(shot, 2) > 800 && tinted(shot, 0) < 500);
    edit(&folder, "ripples.comp", "vec4(wave, 0.1, 1.0, 1.0)", "vec4(1, 0, 0, 1)");
    screen.expect(&mut program, "a red monitor", |shot| tinted(shot, 0) > 3000);
    screen.close();
    program.succeed();
}

#[test]
fn one_save_moves_both_the_sea_and_what_floats_on_it() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    let mut program = start(&screen, "buoys", &[], &folder);
    let is_sea = |[red, _, blue]: [u8; 3]| red < 60 && blue > red + 30;
    let horizon = |shot: &image::RgbImage| (0..shot.height()).find(|&y| (140..180).any(|x| is_sea(shot[(x, y)].0)));
    let is_afloat = |shot: &image::RgbImage| tinted(shot, 0) > 60 && horizon(shot).is_some();
    let before = horizon(&screen.expect(&mut program, "red buoys on a blue sea", is_afloat));
    // If only the sea rose, it would hide the buoys; if only they did, its far edge would stay.
    edit(&folder, "waves.glsl", "float height = 0.0;", "float height = 2.5;");
    screen.expect(&mut program, "the same, higher up", |shot| is_afloat(shot) && horizon(shot).map(|y| y + 6) < before);
    screen.close();
    program.succeed();
}

#[test]
fn geometry_tessellation_and_capturing_stages_draw_and_reload() {
    let edits = [
        ("grass", 1, "grass.geom", "tint = mix(", "tint = vec3(0, 0, 1) + 0.0 * mix("),
        ("hills", 1, "hills.tese", "vec4(position, 1.0)", "vec4(position, 0.0) * 0.0"),
        ("sparks", 0, "sparks_keep.geom", "life > 0.0", "life > 9.0"),
    ];
    for (name, channel, file, from, to) in edits {
        let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
        let mut program = start(&screen, name, &[], &folder);
        screen.expect(&mut program, name, |shot| tinted(shot, channel) > 2000);
        edit(&folder, file, from, to);
        screen.expect(&mut program, "none of that colour", |shot| tinted(shot, channel) < 200);
        screen.close();
        program.succeed();
    }
}
