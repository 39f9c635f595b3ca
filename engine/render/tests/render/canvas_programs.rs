//! Users' `.sprite` and `.post` programs on a canvas.

use std::time::{Duration, Instant};

use vulkiln_device::Format;
use vulkiln_live::HotReload;
use vulkiln_scene::{Canvas, Color, CustomShader};
use vulkiln_testing::{Needs, gpu_test};

use crate::canvas_easel::{BLACK, BLUE, Easel, GREEN, RED, WHITE, easel, easel_on_each_driver, strip};

/// A linear half, encoded.
const HALF: u8 = 188;

fn returning(color: &str) -> CustomShader {
    CustomShader::text("test.sprite", format!("uniform float gain;\nvec4 sprite(Sprite s) {{ return {color}; }}"))
}

#[test]
fn a_program_that_returns_its_colour_changes_nothing() {
    easel_on_each_driver(|mut easel| {
        let (same, tint) = (returning("s.color"), Color::hex(0xc08040).with_alpha(0.7));
        let sprite = strip(&[RED, [30, 120, 250], WHITE, GREEN]).region([1, 0, 2, 1]).size([30.0, 20.0]);
        let [plain, hosted] = [None, Some(&same)].map(|shader| {
            macro_rules! finish {
                ($drawn:expr) => {{
                    let drawn = $drawn.color(tint);
                    shader.map(|shader| drawn.shader(shader));
                }};
            }
            finish!(easel.canvas.sprite(&sprite, [5.0, 5.0]).flip_x(true));
            finish!(easel.canvas.circle([30.0, 30.0], 15.0).outline(6.0).additive());
            finish!(easel.canvas.polygon([[2.0, 60.0], [30.0, 40.0], [20.0, 62.0]]));
            finish!(easel.canvas.text("Ag", [35.0, 35.0]).size(20.0));
            easel.picture()
        });
        assert!(easel.pipelines.errors().is_empty());
        hosted.check(&plain.pixels().collect::<Vec<_>>());
    });
}

#[test]
fn a_program_sees_its_sprite_and_each_use_has_its_own_values() {
    easel(|mut easel| {
        let sprite = strip(&[WHITE, RED, GREEN, WHITE]).region([1, 0, 2, 1]).size([10.0, 2.0]).anchor([0.5, 0.0]);
        let cases = [
            (returning("vec4(s.uv.x * 2.0, s.position.x / -5.0, s.size.y / 4.0, 1)"), [HALF; 3]),
            (returning("vec4(time, s.instance.y, s.tint.b / 2.0, 1)"), [HALF, 255, HALF]),
            (returning("vec4(s.screen_uv.x * resolution.x / 5.0, 0, 0, 0.5)"), [HALF / 2, 0, 0]),
            (returning("sprite_color(s.uv + vec2(0.7, 0))"), GREEN),
            (returning("sprite_color(s.uv + vec2(0.8, 0))"), BLACK),
            (returning("vec4(gain, 0, 0, 1)").with("gain", 0.5), [HALF, 0, 0]),
            (returning("vec4(gain, 0, 0, 1)").with("gain", 1.0), RED),
        ];
        for (row, (shader, _)) in cases.iter().enumerate() {
            easel.canvas.sprite(&sprite, [5.0, 2.0 * row as f32]).shader(shader).instance([0.0, 1.0, 0.0, 0.0]);
        }
        let picture = easel.picture();
        cases.iter().enumerate().for_each(|(row, (_, color))| picture.check(&[([2, 2 * row], *color)]));

        // Nothing is built again after a while without it.
        (0..40).for_each(|_| (easel.paint(), easel.pipelines.update()).0);
        easel.canvas.sprite(&sprite.shader(cases[6].0.clone()), [5.0, 0.0]);
        easel.paint();
        easel.read().check(&[([9, 0], RED)]);
    });
}

#[test]
fn a_broken_program_draws_the_plain_sprite_or_its_last_good_save() {
    gpu_test(Needs::new(), |device| {
        let mut easel = Easel::new(device, HotReload::On, Format::Rgba8Unorm);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("glow.sprite");
        image::RgbImage::from_pixel(1, 1, image::Rgb([20, 90, 200])).save(folder.path().join("paint.png")).unwrap();
        let painted =
            "uniform sampler2D paint; // @file(\"paint.png\")\nvec4 sprite(Sprite s) { return texture(paint, s.uv); }";
        let sprite = strip(&[RED]).shader(&path);
        for (text, builds, color) in [
            ("vec4 sprite(", false, RED),
            (painted, true, [20, 90, 200]),
            ("vec4 sprite(Sprite s) { return nothing; }", false, [20, 90, 200]),
            ("vec4 sprite(Sprite s) { return s.color.gbra; }", true, BLUE),
        ] {
            std::fs::write(&path, text).unwrap();
            let deadline = Instant::now() + Duration::from_secs(60);
            loop {
                easel.pipelines.update();
                easel.canvas.sprite(&sprite, [0.0, 0.0]);
                let picture = easel.picture();
                if easel.pipelines.errors().is_empty() == builds {
                    break picture.check(&[([0, 0], color)]);
                }
                assert!(Instant::now() < deadline, "`{text}` was never taken up");
                std::thread::sleep(Duration::from_millis(10));
            }
        }
    });
}

#[test]
fn effects_run_in_order_on_all_beneath_them_in_any_format() {
    let effect = |name, color| {
        CustomShader::text(name, format!("uniform float gain;\nvec4 effect(vec2 uv) {{ return {color}; }}"))
    };
    gpu_test(Needs::new(), |device| {
        for format in [Format::Rgba8Unorm, Format::Rgba8Srgb] {
            let mut easel = Easel::new(device, HotReload::Off, format);
            let (mut world, mut hud) = (Canvas::new(), Canvas::new());
            world.camera.effects = vec![
                effect("dim.post", "scene_color(uv) * gain").with("gain", 0.5),
                effect("broken.post", "nothing"),
                effect("lift.post", "scene_color(uv) + vec4(0, time, 0, 0)"),
            ];
            hud.camera.effects = vec![effect("mirror.post", "scene_color(vec2(1.0 - uv.x, uv.y))")];
            world.rectangle([0.0, 0.0], [1.0, 1.0]).color(Color::RED);
            hud.rectangle([1.0, 0.0], [1.0, 1.0]).color(Color::RED);
            for _ in 0..2 {
                let Easel { device, pipelines, painter, target, .. } = &mut easel;
                let under_hud = painter.begin(device, &hud, *target).unwrap();
                let under_world = painter.begin(device, &world, under_hud).unwrap();
                device.clear_texture(under_world, [0.0, 0.0, 1.0, 1.0]).unwrap();
                painter.paint(device, pipelines, &world, 0.5, 1.0, under_hud).unwrap();
                painter.paint(device, pipelines, &hud, 0.5, 1.0, *target).unwrap();
                assert!(pipelines.wait().is_err());
            }
            easel.read().check(&[([63, 0], [HALF, HALF, 0]), ([62, 0], RED), ([0, 0], [0, HALF, HALF])]);

            easel.canvas.rectangle([0.0, 0.0], [1.0, 1.0]).color(Color::WHITE.with_alpha(0.5));
            easel.picture().check(&[([0, 0], [128; 3])]);
            easel.painter.destroy(easel.device);
        }
    });
}
