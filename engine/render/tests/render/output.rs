//! What reaches the target: encoding, tone curves, grading, toys and egui.

use egui::epaint::{ClippedPrimitive, Mesh, Primitive};
use glam::{Vec3, Vec4};
use vulkiln_device::{Format, Texture};
use vulkiln_live::ShaderSource;
use vulkiln_render::{AntiAliasing, ColorTable, ToneMap, Toy, ToyInputs, UiPainter};
use vulkiln_scene::Material;

use crate::studio::{SIZE, Studio, assert_color, srgb_from_linear, studio, studio_on_each_driver};

const FORMATS: [Format; 4] = [Format::Rgba8Unorm, Format::Rgba8Srgb, Format::Bgra8Unorm, Format::Bgra8Srgb];

#[track_caller]
fn assert_bytes(studio: &mut Studio, target: Texture, [x, y]: [u32; 2], expected: [u8; 4]) {
    let format = studio.device.texture_info(target).unwrap().format;
    let mut found = studio.device.read_texture(target).unwrap().as_chunks::<4>().0[(y * SIZE + x) as usize];
    if matches!(format, Format::Bgra8Unorm | Format::Bgra8Srgb) {
        found.swap(0, 2);
    }
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{format:?}: {found:?}, not {expected:?}");
}

#[test]
fn a_scene_is_encoded_once_in_every_format() {
    studio_on_each_driver(|mut studio| {
        studio.wall(Material::unlit(Vec3::new(0.5, 0.2, 0.002)));
        for (format, smoothing) in
            FORMATS.into_iter().flat_map(|it| [(it, AntiAliasing::None), (it, AntiAliasing::Fxaa)])
        {
            studio.settings.anti_aliasing = smoothing;
            let target = studio.target(format);
            studio.settle(target);
            assert_bytes(&mut studio, target, [9, 9], [188, 124, 7, 255]);
        }
    });
}

#[test]
fn tone_curves_give_their_published_values() {
    let cases = [
        // Base colours from 0.08 to 0.8 lose only the 0.04 that a dielectric reflects.
        (ToneMap::Neutral, Vec3::new(0.5, 0.2, 0.7), Vec3::new(0.46, 0.16, 0.66)),
        (ToneMap::Neutral, Vec3::splat(2.0), Vec3::splat(0.96)),
        (ToneMap::Aces, Vec3::splat(0.18), Vec3::splat(0.2131)),
        (ToneMap::Aces, Vec3::ONE, Vec3::splat(0.7634)),
        // Middle grey is at the middle of AgX's encoded range.
        (ToneMap::Agx, Vec3::splat(0.18), Vec3::splat(0.5f32.powf(2.2))),
        (ToneMap::None, Vec3::new(3.0, 0.5, 0.0), Vec3::new(1.0, 0.5, 0.0)),
    ];
    studio(|mut studio| {
        for (curve, radiance, expected) in cases {
            studio.clear(0.0);
            studio.wall(Material::unlit(radiance / 2.0));
            studio.settings = studio.settings.tone_map(curve).exposure(Some(2.0));
            assert_color(studio.picture().at(0.0, 0.0), expected, 0.004);
        }
    });
}

#[test]
fn grading_maps_encoded_colours() {
    studio(|mut studio| {
        let color = Vec3::new(0.8, 0.3, 0.05);
        studio.wall(Material::unlit(color));
        studio.settings.grading = Some(ColorTable::from_fn(5, |color| Vec3::new(color.z, 1.0 - color.y, color.x)));
        let [red, green, blue] = color.to_array().map(srgb_from_linear);
        assert_color(studio.picture().at(0.0, 0.0).map(srgb_from_linear), [blue, 1.0 - green, red], 0.004);
    });
}

#[test]
fn a_toy_has_shadertoy_s_origin_and_is_shown_as_it_is() {
    let text =
        "void mainImage(out vec4 c, in vec2 p) { c.rg = p / iResolution.xy; c.b += iTime * iMouse.w * float(iFrame); }";
    studio(|mut studio| {
        let (mut toy, mut inputs) = (Toy::new(ShaderSource::text("test.frag", text)), ToyInputs::default());
        (inputs.time, inputs.frame, inputs.mouse) = (0.05, 2, Vec4::W * 4.0);
        for format in FORMATS {
            let target = studio.target(format);
            toy.prepare(&mut studio.pipelines, format);
            studio.pipelines.wait().unwrap_or_else(|error| panic!("{error}"));
            toy.draw(studio.device, &mut studio.pipelines, &inputs, target).unwrap();
            assert!(toy.is_ready());
            assert_bytes(&mut studio, target, [32, 15], [129, 193, 102, 255]);
        }
    });
}

#[test]
fn egui_s_meshes_keep_their_colours_and_are_clipped_in_points() {
    studio(|mut studio| {
        let (mut painter, id) = (UiPainter::new(), egui::TextureId::Managed(3));
        let image = |color| egui::ColorImage::filled([2, 2], color);
        let mut changes = egui::TexturesDelta::default();
        changes.push(id, egui::epaint::ImageDelta::full(image(egui::Color32::RED), Default::default()));
        changes.push(
            id,
            egui::epaint::ImageDelta::partial([0, 0], image(egui::Color32::from_gray(128)), Default::default()),
        );
        painter.update_textures(studio.device, &mut changes).unwrap();

        let square = |side: f32| egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(side));
        let mut mesh = Mesh::with_texture(id);
        mesh.add_rect_with_uv(square(20.0), square(1.0), egui::Color32::from_rgb(255, 100, 0));
        let primitives = [ClippedPrimitive { clip_rect: square(10.0), primitive: Primitive::Mesh(mesh) }];
        for format in FORMATS {
            let target = studio.target(format);
            studio.device.clear_texture(target, [0.0, 0.0, 1.0, 1.0]).unwrap();
            for _ in 0..2 {
                studio.pipelines.wait().unwrap_or_else(|error| panic!("{error}"));
                painter.paint(studio.device, &mut studio.pipelines, &primitives, 2.0, target).unwrap();
            }
            assert_bytes(&mut studio, target, [19, 19], [128, 50, 0, 255]);
            assert_bytes(&mut studio, target, [20, 19], [0, 0, 255, 255]);
        }
    });
}
