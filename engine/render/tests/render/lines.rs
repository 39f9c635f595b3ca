//! Lines for debugging.

use glam::Vec3;
use vulkiln_scene::{Color, Fog, Material};

use crate::studio::{PIXEL, assert_color, assert_near, studio, studio_on_each_driver};

/// The middle of a row of pixels.
const ROW: f32 = 0.5 * PIXEL;

#[test]
fn a_line_is_one_pixel_wide_and_stays_until_it_is_cleared() {
    studio_on_each_driver(|mut studio| {
        studio.scene.lines.line(Vec3::new(-0.5, ROW, 0.0), Vec3::new(0.25, ROW, 0.0), Color::linear(1.0, 0.5, 0.0));
        for _ in 0..2 {
            let picture = studio.picture();
            assert_color(picture.at(0.0, ROW), [1.0, 0.5, 0.0], 0.002);
            assert_near(picture.width_at(ROW), 0.75, 1.1 * PIXEL);
            picture.check(0.0, |place| ((place.y - ROW).abs() > 0.5 * PIXEL).then_some(0.0));
        }
        studio.scene.lines.clear();
        studio.picture().check(0.0, |_| Some(0.0));
    });
}

#[test]
fn nearer_things_hide_a_line_but_the_surface_that_it_lies_on_does_not() {
    studio(|mut studio| {
        for (x, z) in [(-0.6, 1.0), (0.0, 0.0), (0.6, -1.0)] {
            studio.card(Material::unlit(Vec3::Z), [x, 0.0, z], [0.5, 0.5]);
        }
        studio.scene.lines.line(Vec3::new(-1.0, ROW, 0.0), Vec3::new(1.0, ROW, 0.0), Color::RED);
        for samples in [1, 4] {
            studio.settings.msaa = samples;
            let picture = studio.picture();
            for (x, red) in [(-0.6, 0.0), (0.0, 1.0), (0.6, 1.0)] {
                assert_near(picture.at(x, ROW).x, red, 0.01);
            }
        }
    });
}

#[test]
fn a_line_blends_by_its_alpha_whatever_the_exposure_and_the_fog() {
    studio(|mut studio| {
        studio.settings.exposure = Some(0.125);
        studio.scene.fog = Some(Fog::new(1.0, 0.0));
        studio.scene.lines.line(Vec3::new(-1.0, ROW, 0.0), Vec3::new(1.0, ROW, 0.0), Color::GREEN);
        studio.scene.lines.line(Vec3::new(0.0, ROW, 0.0), Vec3::new(1.0, ROW, 0.0), Color::RED.with_alpha(0.25));
        let picture = studio.picture();
        assert_color(picture.at(-0.5, ROW), Vec3::Y, 0.002);
        assert_color(picture.at(0.5, ROW), [0.25, 0.75, 0.0], 0.002);
    });
}
