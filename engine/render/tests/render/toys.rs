//! Toys see what they would see on Shadertoy.

use std::collections::HashSet;
use std::path::Path;

use glam::{Vec4, vec4};
use vulkiln_live::HotReload;
use vulkiln_render::Toy;
use vulkiln_shader::program::Channel;
use vulkiln_testing::{Needs, on_each_driver};

use crate::playground::{BLUE, GREEN, IMAGE, Playground, RED, WHITE, playground, toy};

/// Makes the image a buffer, whose floats can be read back.
const OWN: &str = "#pragma channel3 \"self\"";
const COUNTER: &str = "texelFetch(iChannel0, ivec2(p), 0) + 1.0";

/// One value for each pixel along the bottom row.
fn listing(before: &str, values: &[&str]) -> String {
    let values: Vec<_> = values.iter().map(|value| format!("vec4({value})")).collect();
    toy(&format!("{before}\n{OWN}"), &format!("vec4[]({})[min(int(p.x), {})]", values.join(", "), values.len() - 1))
}

#[test]
fn the_origin_is_at_the_bottom_left_in_the_picture_and_in_buffers() {
    on_each_driver(Needs::new(), |device| {
        let mut play = Playground::new(device, HotReload::On);
        let color = "vec4(p.y + 0.5, gl_FragCoord.y + 0.5, 2.0 + dFdy(p.y), 0.0) * 10.0 / 255.0";
        play.start(&toy("", color));
        let direct = play.picture();
        assert_eq!([play.pixel(0, 0), play.pixel(7, 3)], [[40, 40, 30], [10, 10, 30]]);

        play.save(IMAGE, &toy(OWN, color));
        assert_eq!(play.picture(), direct);
        play.write("a.glsl", toy("", color));
        play.save(IMAGE, &toy("#pragma channel0 \"a.glsl\"", "texture(iChannel0, p / iResolution.xy)"));
        assert_eq!(play.picture(), direct);
    });
}

#[test]
fn every_input_has_its_value() {
    playground(|mut play| {
        let inputs = &mut play.inputs;
        (inputs.time, inputs.delta, inputs.frame) = (1.5, 0.25, 7);
        (inputs.mouse, inputs.date) = (vec4(1.0, 2.0, -3.0, -4.0), vec4(2026.0, 0.0, 31.0, 60.5));
        play.paint("a.png", [3, 2], |_, _| RED);
        let cases = [
            ("iResolution, iTime", vec4(8.0, 4.0, 1.0, 1.5)),
            ("iTimeDelta, iFrameRate, iFrame, iSampleRate", vec4(0.25, 4.0, 7.0, 44100.0)),
            ("iMouse", play.inputs.mouse),
            ("iDate", play.inputs.date),
            ("iChannelResolution[0], iChannelTime[0]", vec4(3.0, 2.0, 1.0, 0.0)),
            ("iChannelResolution[1].xy, iChannelResolution[3].xy", vec4(256.0, 3.0, 8.0, 4.0)),
            ("texture(iChannel2, p) + iChannelResolution[2].xyzz", Vec4::W),
            ("HW_PERFORMANCE, __VERSION__, SHARED, unset", vec4(1.0, 300.0, 5.0, 0.0)),
        ];
        play.write("common.glsl", "#define SHARED 5\nfloat unset;");
        let pragmas = "#pragma common \"common.glsl\"\n#pragma channel0 \"a.png\"\n#pragma channel1 \"keyboard\"";
        play.start(&listing(pragmas, &cases.map(|(text, _)| text)));
        assert_eq!(play.buffer(IMAGE)[..8], cases.map(|(_, value)| value));
    });
}

#[test]
fn pictures_are_flipped_repeated_and_have_mips_unless_the_pragma_says_otherwise() {
    playground(|mut play| {
        play.paint("a.png", [2, 2], |x, y| [[RED, GREEN], [BLUE, [51; 3]]][y as usize][x as usize]);
        let pragmas = "#pragma channel0 \"a.png\"\n#pragma channel1 \"a.png\" no_flip nearest clamp";
        let cases = [
            ("textureLod(iChannel0, vec2(0.25, 0.75), 0.0)", vec4(1.0, 0.0, 0.0, 1.0)),
            ("textureLod(iChannel0, vec2(1.75, 0.25), 0.0)", vec4(0.2, 0.2, 0.2, 1.0)),
            ("textureLod(iChannel0, vec2(0.5, 0.75), 0.0)", vec4(0.5, 0.5, 0.0, 1.0)),
            ("textureLod(iChannel0, vec2(0.25), 1.0)", vec4(0.3, 0.3, 0.3, 1.0)),
            ("textureLod(iChannel1, vec2(0.45, 0.55), 1.0)", vec4(0.0, 0.0, 1.0, 1.0)),
            ("textureLod(iChannel1, vec2(1.25, -0.25), 0.0)", vec4(0.0, 1.0, 0.0, 1.0)),
        ];
        play.start(&listing(pragmas, &cases.map(|(text, _)| text)));
        for ((text, expected), found) in cases.into_iter().zip(play.buffer(IMAGE)) {
            assert!(found.abs_diff_eq(expected, 0.01), "{text} is {found}");
        }
    });
}

#[test]
fn cubes_come_from_a_strip_a_cross_or_six_files() {
    playground(|mut play| {
        // Red tells the face, and green its top row.
        let texel = |face: usize, y: u32| [face as u8 * 51, if y.is_multiple_of(2) { 255 } else { 0 }, 0];
        let cross = [[0, 2, 0, 0], [1, 4, 0, 5], [0, 3, 0, 0]];
        play.paint("strip.png", [12, 2], |x, y| texel(x as usize / 2, y));
        play.paint("cross.cube.PNG", [8, 6], |x, y| texel(cross[y as usize / 2][x as usize / 2], y));
        for (face, name) in ["px", "nx", "py", "ny", "pz", "nz"].into_iter().enumerate() {
            play.paint(&format!("sky_{name}.png"), [2, 2], |_, y| texel(face, y));
        }
        let pragmas = "#pragma channel0 \"strip.png\" cube nearest\n#pragma channel1 \"cross.cube.PNG\" nearest\n\
            #pragma channel2 \"sky_*.png\" nearest\n\
            #define ALL(d) texture(iChannel0, d).r + texture(iChannel0, d).g * 10.0, \
            texture(iChannel1, d).r + texture(iChannel1, d).g * 10.0, texture(iChannel2, d).rg";
        let directions = ["1, .5, 0", "-1, .5, 0", "0, 1, -.5", "0, -1, .5", "0, .5, 1", "0, .5, -1"];
        let values = directions.map(|direction| format!("ALL(vec3({direction}))"));
        play.start(&listing(pragmas, &values.each_ref().map(String::as_str)));
        for (face, found) in play.buffer(IMAGE)[..6].iter().enumerate() {
            let red = face as f32 * 0.2;
            assert!(found.abs_diff_eq(vec4(red + 10.0, red + 10.0, red, 1.0), 0.01), "face {face} is {found}");
        }
    });
}

#[test]
fn the_keyboard_shows_held_pressed_and_toggled_keys() {
    playground(|mut play| {
        let before = "#pragma channel0 \"keyboard\"\n#define ROW(y) texelFetch(iChannel0, ivec2(65, y), 0).x";
        play.start(&toy(before, "ROW(0), ROW(1), ROW(2), 1.0"));
        let frames: [(&[bool], [u8; 3]); 5] =
            [(&[true], WHITE), (&[true], [255, 0, 255]), (&[false], BLUE), (&[true, false], GREEN), (&[], [0; 3])];
        for (events, expected) in frames {
            for &down in events {
                if down { play.inputs.keyboard.press(65) } else { play.inputs.keyboard.release(65) }
            }
            play.step(1);
            play.draw();
            assert_eq!(play.pixel(0, 0), expected, "after {events:?}");
        }
    });
}

#[test]
fn buffers_run_in_the_order_of_their_names_and_read_the_last_frame_of_later_ones() {
    playground(|mut play| {
        // Each writes the frame's number, and what it found of A, B and the image.
        let text = |own: &str| {
            let channels = ["./a.glsl", "B.glsl", IMAGE].map(|file| if file.ends_with(own) { "self" } else { file });
            let pragmas = (0..).zip(channels).map(|(index, file)| format!("#pragma channel{index} \"{file}\"\n"));
            let reads = "texture(iChannel0, p).x, texture(iChannel1, p).x, texture(iChannel2, p).x";
            toy(&pragmas.collect::<String>(), &format!("iFrame + 100, {reads}"))
        };
        ["a.glsl", "B.glsl"].into_iter().for_each(|file| play.write(file, text(file)));
        play.start(&text(IMAGE));
        let all = |play: &mut Playground| ["a.glsl", "B.glsl", IMAGE].map(|file| play.buffer(file)[0].to_array());
        assert_eq!(all(&mut play), [[100., 0., 0., 0.], [100., 100., 0., 0.], [100., 100., 100., 0.]]);
        play.step(5);
        assert_eq!(all(&mut play), [[105., 104., 104., 104.], [105., 105., 104., 104.], [105., 105., 105., 104.]]);
    });
}

#[test]
fn state_outlasts_pauses_reloads_and_resizing_until_a_restart() {
    playground(|mut play| {
        let counter = |color: &str| toy("#pragma channel0 \"self\"", color);
        play.write("a.glsl", counter(COUNTER));
        play.start(&toy("#pragma channel0 \"a.glsl\"", "texelFetch(iChannel0, ivec2(p), 0) / 255.0"));
        play.step(2);
        (0..3).for_each(|_| play.draw());
        assert_eq!(play.pixel(0, 0), [3; 3]);

        assert!(!play.save("a.glsl", &counter("oops")));
        play.step(1);
        assert!(play.save("a.glsl", &counter(&format!("{COUNTER} + vec4(10, 0, 0, 0)"))));
        assert_eq!(play.pixel(0, 0), [14, 4, 4], "the paused frame is worked out again");

        play.resize([4, 6]);
        play.step(1);
        assert_eq!([play.pixel(3, 2), play.pixel(3, 1)], [[25, 5, 5], [11, 1, 1]], "the bottom left is kept");
        play.toy.restart();
        play.draw();
        assert_eq!(play.pixel(0, 5), [11, 1, 1]);
    });
}

#[test]
fn a_buffer_has_mips_for_a_reader_that_asks_and_is_freed_with_its_last_reader() {
    playground(|mut play| {
        play.start(&toy("", "0.0"));
        let textures = |play: &mut Playground| {
            play.device.finish().unwrap();
            play.device.object_counts().textures
        };
        let before = textures(&mut play);
        play.write("a.glsl", toy("", "step(p.x, 4.0) * 0.4"));
        play.save(IMAGE, &toy("#pragma channel0 \"a.glsl\" mipmap", "textureLod(iChannel0, vec2(0.0), 9.0)"));
        assert_eq!((play.pixel(0, 0), textures(&mut play)), ([51; 3], before + 2));
        play.save(IMAGE, &toy("", "0.0"));
        assert_eq!((textures(&mut play), play.pipelines.programs().len()), (before, 1));
    });
}

#[test]
fn a_channel_set_from_outside_wins_over_the_pragma() {
    playground(|mut play| {
        play.paint("red.png", [1, 1], |_, _| RED);
        play.paint("green.png", [1, 1], |_, _| GREEN);
        play.write("blue.glsl", toy("", "0, 0, 1, 1"));
        play.start(&toy("#pragma channel1 \"red.png\"", "texture(iChannel1, p)"));
        for (file, expected) in [(Some("green.png"), GREEN), (Some("blue.glsl"), BLUE), (None, RED)] {
            play.toy.set_channel(1, file.map(|file| Channel::File(play.path(file))));
            play.settle();
            assert_eq!(play.pixel(0, 0), expected);
        }
    });
}

#[test]
fn the_examples_build_without_warnings_and_draw_something() {
    playground(|mut play| {
        play.resize([48, 32]);
        play.inputs.delta = 0.05;
        for name in ["ink.frag", "vase.frag"] {
            let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/toys").join(name);
            std::mem::replace(&mut play.toy, Toy::new(path)).destroy(play.device);
            play.settle();
            play.step(10);
            let shades: HashSet<_> = play.picture().into_iter().collect();
            assert!(shades.len() > 100 && play.events.is_empty(), "{name}: {} shades, {:?}", shades.len(), play.events);
            assert_eq!(play.pipelines.wait_for_messages(play.device).unwrap().list, []);
        }
    });
}
