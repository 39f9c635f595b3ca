//! Users' post effects, and the view of a frame's targets.

use glam::{Vec3, Vec4};
use vulkiln_render::{AntiAliasing, ToneMap};
use vulkiln_scene::{AlphaMode, Camera, CustomShader, Material};

use crate::studio::{Studio, assert_color, assert_near, srgb_from_linear, studio, studio_on_each_driver};

fn effect(pragma: &str, expression: &str) -> CustomShader {
    let text = format!("{pragma}\nuniform float amount = 0.0;\nvec4 effect(vec2 uv) {{ return {expression}; }}");
    CustomShader::text("test.post", text)
}

const LATE: &str = "#pragma post after_tonemap";

#[test]
fn effects_run_in_order_on_their_side_of_tone_mapping() {
    studio_on_each_driver(|mut studio| {
        studio.wall(Material::unlit(Vec3::splat(4.0)));
        let (add, scale) = ("scene_color(uv) + amount", "scene_color(uv) * amount");
        studio.settings.effects = vec![
            effect(LATE, scale).with("amount", 0.5),
            effect("", add).with("amount", 1.0),
            effect("", scale).with("amount", 0.1),
            effect("", add).with("amount", 0.2),
        ];
        // Below its knee, the neutral curve only takes away 0.04.
        studio.settings.tone_map = ToneMap::Neutral;
        let expected = Vec3::splat(((4.0 + 1.0) * 0.1 + 0.2 - 0.04) * 0.5).extend(1.0);
        assert!(studio.picture().at(0.0, 0.0).abs_diff_eq(expected, 0.002));

        let built = studio.pipelines_built();
        studio.settings.effects.swap(1, 2);
        studio.settings.effects[0].set("amount", 0.25);
        drop(studio.settings.effects.remove(2));
        assert_near(studio.picture().at(0.0, 0.0).x, (4.0 * 0.1 + 0.2 - 0.04) * 0.25, 0.002);
        assert_eq!(studio.pipelines_built(), built);
    });
}

#[test]
fn a_late_effect_s_picture_is_encoded_once_and_keeps_straight_alpha() {
    studio(|mut studio| {
        let veil = Material::unlit(Vec3::ONE).with(|it| (it.base_color.w, it.alpha_mode) = (0.5, AlphaMode::Blend));
        studio.wall(veil);
        studio.settings.transparent = true;
        studio.settings.anti_aliasing = AntiAliasing::Fxaa;
        studio.settings.effects = vec![
            effect("", "scene_color(uv) * vec4(1, 0.5, 1, 1)"),
            effect(LATE, "scene_color(uv) * vec4(1, 1, 0.214, 0.5)"),
        ];
        let Studio { device, pipelines, renderer, scene, camera, settings, .. } = &mut studio;
        let pixels = renderer.capture(device, pipelines, scene, camera, settings, [4, 4]).unwrap();
        assert!(
            pixels[..4].iter().zip([255, 188, 128, 64]).all(|(found, wanted)| found.abs_diff(wanted) <= 2),
            "{pixels:?}"
        );
    });
}

#[test]
fn an_effect_reads_depth_position_time_and_resolution() {
    studio(|mut studio| {
        studio.card(Material::unlit(Vec3::ONE), [0.0, 0.5, -1.0], [4.0, 1.0]);
        // Two units from the card, this sees two up and two down there.
        studio.camera = Camera::look_at(Vec3::Z, Vec3::ZERO).fov(std::f32::consts::FRAC_PI_2);
        studio.settings.time = 16.0;
        let expression = "vec4(min(scene_depth(uv) / 8.0, 1.0), scene_position(uv).y, time / resolution.x, 0.0)";
        studio.settings.effects = vec![effect("", expression)];
        for samples in [1, 4] {
            studio.settings.msaa = samples;
            let picture = studio.picture();
            assert!(picture.at(0.0, 0.26).abs_diff_eq(Vec4::new(0.25, 17.0 / 32.0, 0.25, 1.0), 0.003));
            assert_color(picture.at(0.0, -0.5), [1.0, 0.0, 0.25], 0.003);
        }
    });
}

#[test]
fn an_effect_samples_its_children_anywhere_in_one_pass() {
    studio(|mut studio| {
        let folder = tempfile::tempdir().unwrap();
        let ramp = "uniform float gain = 1.0; vec4 effect(vec2 uv) { return vec4(uv.x * gain, scene_color(uv).gba); }";
        std::fs::write(folder.path().join("ramp.post"), ramp).unwrap();
        let parent = "#pragma child ramp \"ramp.post\"\nvec4 effect(vec2 uv) { return ramp(1.0 - uv); }";
        studio.card(Material::unlit(Vec3::ONE), [0.5, 0.5, 0.0], [1.0, 1.0]);
        studio.settings.effects =
            vec![CustomShader::text(folder.path().join("parent.post"), parent).with("ramp.gain", 0.5)];
        studio.renderer.keep_targets(true);
        let picture = studio.picture();
        picture.check(0.002, |place| Some((1.0 - place.x) / 4.0));
        assert_eq!([0.5, -0.5].map(|at| picture.at(at, at).y.round()), [0.0, 1.0]);
        assert_eq!(studio.renderer.targets().filter(|(name, _)| *name == "effect").count(), 1);
    });
}

#[test]
fn every_target_of_a_frame_can_be_shown() {
    studio(|mut studio| {
        studio.wall(Material::unlit(Vec3::splat(2.0)));
        studio.card(crate::studio::matt(0.0), [0.5, 0.0, 1.0], [1.0, 1.0]);
        studio.add_sun(Vec3::Z);
        studio.renderer.keep_targets(true);
        studio.settings = studio.settings.clone().msaa(4).bloom(true);
        studio.picture();
        let names: Vec<_> = studio.renderer.targets().map(|(name, _)| name).collect();
        for name in ["sun shadows", "depth", "radiance", "bloom"] {
            assert!(names.contains(&name), "{names:?}");
        }
        names.into_iter().for_each(|name| drop(studio.view_target(name, None)));
        assert_near(studio.view_target("radiance", [0.0, 8.0]).at(-0.5, 0.0).x, 0.25, 0.002);
        // The nearest is white, and the farthest an eleventh of that in sRGB.
        let depth = studio.view_target("depth", None);
        assert_near(depth.at(0.5, 0.0).x, 1.0, 0.002);
        assert_near(srgb_from_linear(depth.at(-0.5, 0.0).x), 1.0 / 11.0, 0.002);
    });
}
