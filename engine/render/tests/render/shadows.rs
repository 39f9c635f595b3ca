//! Where shadows fall.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use vulkiln_scene::{AlphaMode, Camera, Geometry, Image, Light, TextureSlot, Transform};

use crate::studio::{PIXEL, assert_near, facing_camera, matt, studio, studio_on_each_driver};

#[test]
fn a_shadow_s_edge_is_where_the_ray_past_its_caster_lands() {
    studio_on_each_driver(|mut studio| {
        studio.wall(matt(1.0));
        // Out of view, with its right edge at X = -1.2.
        let caster = studio.card(matt(1.0), [-2.2, 0.0, 1.0], [2.0, 2.5]);
        studio.add_sun(Vec3::new(-1.5, 0.0, 1.0));
        let picture = studio.picture();
        picture.check(0.003, |place| ((place.x - 0.3).abs() > 0.1).then_some(f32::from(place.x > 0.3)));
        assert_near(picture.width_at(0.0), 0.7, PIXEL);
        assert!((0.05..0.95).contains(&picture.at(0.3, 0.0).x), "the edge is not soft");

        studio.scene.set_transform(caster, facing_camera([-2.7, 0.0, 1.0]));
        assert_near(studio.picture().width_at(0.0), 1.2, PIXEL);

        // With several pixels to a texel, the edge is still a smooth ramp and not a staircase.
        studio.settings.shadow_size = 128;
        let picture = studio.picture();
        let ramp = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|step| picture.at(-0.2 + step * PIXEL, 0.0).x);
        assert!(ramp.is_sorted_by(|a, b| b - a > 0.03 && b - a < 0.2), "{ramp:?}");
    });
}

#[test]
fn a_grazing_sun_leaves_no_acne_and_no_gap_beneath_a_fence() {
    studio(|mut studio| {
        studio.wall(matt(1.0));
        studio.add(Geometry::cuboid(Vec3::new(0.02, 2.5, 0.2)), matt(0.0), Transform::at(Vec3::new(-0.01, 0.0, 0.0)));
        studio.add_sun(Vec3::new(-6.0, 1.0, 1.0));
        studio.settings.shadow_size = vulkiln_render::Settings::new().shadow_size;
        studio.picture().check(0.02, |place| match place.x {
            ..-0.1 | 0.8.. => Some(1.0),
            0.03..0.4 => Some(0.0),
            _ => None,
        });
    });
}

#[test]
fn every_cascade_shades_a_long_road() {
    studio(|mut studio| {
        studio.add(Geometry::plane(Vec2::splat(400.0)), matt(1.0), Transform::IDENTITY);
        let roof = Transform::at(Vec3::new(-100.0, 3.0, 0.0));
        studio.add(Geometry::plane(Vec2::new(200.0, 400.0)), matt(1.0), roof);
        studio.scene.add_light(Light::directional(PI), Transform::at(Vec3::Y).looking_at(Vec3::ZERO));
        studio.camera = Camera::look_at(Vec3::Y * 2.0, Vec3::new(0.0, 2.0, -1.0)).fov(PI / 2.0);
        studio
            .picture()
            .check(0.01, |place| (place.y < -0.03 && place.x.abs() > 0.1).then_some(f32::from(place.x > 0.0)));
    });
}

#[test]
fn the_holes_of_an_alpha_mask_let_light_through() {
    studio(|mut studio| {
        studio.wall(matt(1.0));
        let right_half = Image::from_fn(64, 1, |x, _| [255, 255, 255, if x < 32 { 0 } else { 255 }]);
        let masked =
            matt(1.0).with(|it| it.alpha_mode = AlphaMode::Mask(0.5)).with_texture(TextureSlot::BaseColor, right_half);
        studio.card(masked, [-2.0, 0.0, 2.0], [1.0, 2.5]);
        studio.add_sun(Vec3::new(-1.0, 0.0, 1.0));
        let picture = studio.picture();
        assert_near(picture.at(-0.25, 0.0).x, 1.0, 0.01);
        assert_near(picture.at(0.25, 0.0).x, 0.0, 0.01);
    });
}

#[test]
fn point_and_spot_lights_cast_shadows_only_when_asked() {
    studio(|mut studio| {
        for light in [Light::point(2.0), Light::spot(2.0, 0.95, 1.0), Light::spot(2.0, 1.4, 1.5)] {
            studio.clear(0.0);
            studio.wall(matt(1.0));
            // Halfway to the light, so that its shadow is twice as large and twice as far out.
            studio.card(matt(1.0), [0.25, 0.1, 0.45], [0.3, 0.3]);
            let node = studio.scene.add_light(light, Transform::at(Vec3::Z * 0.9));
            let unshadowed = studio.picture();
            assert!(unshadowed.at(0.6, 0.3).x > 0.2);
            studio.scene.light_mut(node).unwrap().shadows = true;
            studio.picture().check(0.01, |place| {
                let from_middle = (place - Vec2::new(0.5, 0.2)).abs().max_element();
                let on_caster = (place - Vec2::new(0.25, 0.1)).abs().max_element() < 0.18;
                let sure = !on_caster && (from_middle - 0.3).abs() > 0.07;
                sure.then(|| if from_middle < 0.3 { 0.0 } else { unshadowed.at(place.x, place.y).x })
            });
        }
    });
}
