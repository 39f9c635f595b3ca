//! Anti-aliasing, occlusion, bloom, fog and the debug views.

use glam::{Quat, Vec2, Vec3};
use vulkiln_device::Format;
use vulkiln_render::{AntiAliasing, DebugView};
use vulkiln_scene::{Camera, Fog, Geometry, Light, Material, Transform};

use crate::studio::{PIXEL, assert_color, assert_near, facing_camera, matt, srgb_from_linear, studio, white};

#[test]
fn each_kind_of_anti_aliasing_comes_nearer_to_the_true_coverage() {
    studio(|mut studio| {
        let mut tilted = facing_camera([-2.0 * 0.1f32.cos(), -2.0 * 0.1f32.sin(), 0.0]);
        tilted.rotation = Quat::from_rotation_z(0.1) * tilted.rotation;
        studio.add(Geometry::plane(Vec2::splat(4.0)), white(), tilted);
        studio.settings.transparent = true;
        let mut error = |msaa, anti_aliasing| {
            (studio.settings.msaa, studio.settings.anti_aliasing) = (msaa, anti_aliasing);
            let picture = studio.picture();
            let covered = |place: Vec2| (0.5 - place.dot(Vec2::from_angle(0.1)) / PIXEL).clamp(0.0, 1.0);
            picture.pixels().map(|(place, pixel)| (pixel.w - covered(place)).abs()).sum::<f32>()
        };
        let plain = error(1, AntiAliasing::None);
        for (msaa, kind) in [(4, AntiAliasing::None), (1, AntiAliasing::Fxaa), (1, AntiAliasing::Temporal)] {
            let smoothed = error(msaa, kind);
            assert!(smoothed < plain * 0.4, "{msaa} samples and {kind}: {smoothed} against {plain}");
        }
    });
}

#[test]
fn temporal_anti_aliasing_follows_a_moving_texture() {
    studio(|mut studio| {
        let stripes = vulkiln_scene::Image::from_fn(32, 1, |x, _| [if x % 2 == 0 { 0 } else { 255 }; 4]);
        let card =
            studio.card(white().with_texture(vulkiln_scene::TextureSlot::BaseColor, stripes), Vec3::ZERO, [4.0, 4.0]);
        studio.settings.anti_aliasing = AntiAliasing::Temporal;
        let target = studio.target(Format::Rgba32Float);
        studio.settle(target);
        let still = studio.read(target);
        for step in 1..=4 {
            studio.scene.set_transform(card, facing_camera(Vec3::X * PIXEL * step as f32));
            studio.draw(target);
        }
        studio.read(target).check(0.05, |place| (place.x > -0.7).then(|| still.at(place.x - 4.0 * PIXEL, place.y).x));
    });
}

#[test]
fn occlusion_spares_a_plane_and_halves_the_light_in_a_right_angle() {
    studio(|mut studio| {
        studio.settings = studio.settings.ambient_occlusion(true).debug_view(DebugView::Occlusion);
        let mut add_side = |angle| {
            let mut turned = facing_camera(Vec3::ZERO);
            turned.rotation = Quat::from_rotation_y(angle) * turned.rotation;
            studio.add(Geometry::plane(Vec2::splat(9.0)), matt(1.0), turned);
            [Camera::look_at(Vec3::Z * 3.0, Vec3::ZERO), studio.camera].map(|camera| {
                studio.camera = camera;
                studio.picture()
            })
        };
        add_side(std::f32::consts::FRAC_PI_4).iter().for_each(|plane| plane.check(0.02, |_| Some(1.0)));
        for corner in add_side(-std::f32::consts::FRAC_PI_4) {
            let open = |x| srgb_from_linear(corner.at(x, 0.0).x);
            assert!((0.45..0.85).contains(&open(0.0)) && open(0.8) > 0.97, "{} and {}", open(0.0), open(0.8));
        }
    });
}

#[test]
fn only_what_is_brighter_than_white_blooms() {
    studio(|mut studio| {
        studio.settings.bloom = true;
        studio.card(white(), Vec3::ZERO, [0.25, 0.25]);
        studio.picture().check(0.001, |place| Some(f32::from(place.abs().max_element() < 0.125)));
        studio.settings.exposure = Some(10.0);
        let picture = studio.picture();
        let [near, far, other_side] = [0.2, 0.4, -0.2].map(|x| picture.at(x, 0.0).x);
        assert!(near > far && far > 0.0, "{near}, {far}");
        assert_near(near, other_side, 0.002);
    });
}

#[test]
fn fog_thins_with_height_and_dims_by_its_optical_depth() {
    studio(|mut studio| {
        studio.clear(0.25);
        studio.wall(white());
        studio.scene.fog = Some(Fog::new(0.1, 2.0));
        let through = |depth: f32| 0.25 + 0.75 * (-depth).exp();
        studio.picture().check(0.003, |place| Some(through(10.0 * 0.1 * (-2.0 * place.y).exp())));

        // Straight down from 3 to 0, the depth is the integral of the density.
        studio.add(Geometry::plane(Vec2::splat(4.0)), white(), Transform::at(Vec3::Z * 5.0));
        studio.camera = Camera::look_at(Vec3::new(0.0, 3.0, 5.0), Vec3::Z * 5.0);
        assert_near(studio.picture().at(0.0, 0.0).x, through(0.1 / 2.0 * (1.0 - (-6.0f32).exp())), 0.003);
    });
}

#[test]
fn debug_views_show_their_channel() {
    studio(|mut studio| {
        studio.wall(white());
        let color = Vec3::new(0.1, 0.2, 0.3);
        studio.card(Material::metal(color, 0.25).with(|it| it.emissive = Vec3::Y * 0.5), Vec3::Z, [2.0, 2.0]);
        studio.scene.add_light(Light::directional(std::f32::consts::PI), Transform::IDENTITY);
        (0..4).for_each(|_| _ = studio.scene.add_light(Light::point(1.0), Transform::at(Vec3::Z * 2.0)));
        for &view in &DebugView::ALL[1..] {
            studio.settings.debug_view = view;
            let linear = studio.picture().at(-0.5 + PIXEL / 2.0, 0.5 - PIXEL / 2.0);
            let encoded = linear.map(srgb_from_linear);
            match view {
                DebugView::Normals => assert_color(encoded, [0.5, 0.5, 1.0], 0.002),
                DebugView::Uvs => assert_color(encoded, [0.25 + PIXEL / 4.0, 0.25 + PIXEL / 4.0, 0.0], 0.002),
                DebugView::BaseColor => assert_color(linear, color, 0.002),
                DebugView::Metallic | DebugView::Occlusion => assert_color(encoded, Vec3::ONE, 0.002),
                DebugView::Roughness => assert_color(encoded, Vec3::splat(0.25), 0.002),
                DebugView::Emissive => assert_color(linear, Vec3::Y * 0.5, 0.002),
                DebugView::Overdraw => assert_color(linear, [2.0 / 4.0, 2.0 / 16.0, 2.0 / 64.0], 0.002),
                DebugView::Cascades => assert_color(linear, [1.0, 0.1, 0.1], 0.002),
                DebugView::LightCounts => assert_color(encoded, [0.0, 0.375, 1.0], 0.002),
                _ => panic!("{view} has no expected value"),
            }
        }
    });
}
