//! Textures, alpha and the layers of a material.

use std::f32::consts::PI;

use glam::{Affine2, Vec2, Vec3, Vec4};
use vulkiln_scene::{AlphaMode, Geometry, Image, Light, Material, Shading, Texture, TextureSlot, Transform};

use crate::studio::{PIXEL, assert_color, assert_near, facing_camera, matt, studio, white};

fn tinted(color: Vec4) -> Material {
    white().with(|material| (material.base_color, material.alpha_mode) = (color, AlphaMode::Blend))
}

/// Clear, and with no reflection.
fn glass() -> Material {
    matt(1.0).with(|material| (material.roughness, material.transmission) = (0.0, 1.0))
}

#[test]
fn each_slot_has_its_own_coordinates_transform_and_colour_space() {
    studio(|mut studio| {
        let plane = Geometry::plane(Vec2::splat(2.0));
        let flipped = plane.uvs(0).iter().map(|uv| Vec2::new(uv.y, uv.x)).collect();
        let geometry = Geometry::builder(plane.positions().into()).indices(plane.indices().into());
        let geometry = geometry.uvs(0, plane.uvs(0).into()).uvs(2, flipped).build().unwrap();
        // 188 is 0.503 as a colour, and 0.737 as data.
        let mut base = Texture::from(Image::from_fn(16, 16, |x, _| [if x < 8 { 188 } else { 255 }; 4]));
        let mut occlusion = base.clone();
        (base.transform, occlusion.uv_set) = (Affine2::from_translation(Vec2::X * 0.5), 2);
        let material =
            matt(1.0).with_texture(TextureSlot::BaseColor, base).with_texture(TextureSlot::Occlusion, occlusion);
        studio.clear(1.0);
        studio.add(geometry, material, facing_camera(Vec3::ZERO));
        let picture = studio.picture();
        for (x, y, expected) in [(-0.5, -0.5, 1.0), (0.5, -0.5, 0.503), (-0.5, 0.5, 0.737), (0.5, 0.5, 0.503 * 0.737)] {
            assert_near(picture.at(x, y).x, expected, 0.004);
        }
    });
}

#[test]
fn a_distant_texture_averages_in_linear_light() {
    studio(|mut studio| {
        let check = Image::from_fn(512, 512, |x, y| [if (x + y) % 2 == 0 { 0 } else { 255 }; 4]);
        studio.wall(white().with_texture(TextureSlot::BaseColor, check));
        studio.picture().check(0.02, |_| Some(0.5));
    });
}

#[test]
fn blended_surfaces_are_sorted_and_leave_straight_alpha() {
    studio(|mut studio| {
        studio.card(tinted(Vec4::new(1.0, 0.0, 0.0, 0.5)), [0.0, 0.0, 1.0], [2.0, 2.0]);
        let green = studio.card(tinted(Vec4::new(0.0, 1.0, 0.0, 0.5)), [0.5, 0.0, 0.0], [1.0, 2.0]);
        assert_color(studio.picture().at(0.5, 0.0), [0.5, 0.25, 0.0], 0.002);
        studio.scene.set_transform(green, facing_camera([0.5, 0.0, 2.0]));
        assert_color(studio.picture().at(0.5, 0.0), [0.25, 0.5, 0.0], 0.002);

        studio.settings.transparent = true;
        let picture = studio.picture();
        assert!(picture.at(-0.5, 0.0).abs_diff_eq(Vec4::new(1.0, 0.0, 0.0, 0.5), 0.002));
        assert!(picture.at(0.5, 0.0).abs_diff_eq(Vec4::new(1.0 / 3.0, 2.0 / 3.0, 0.0, 0.75), 0.002));
    });
}

#[test]
fn a_volume_absorbs_by_beer_s_law() {
    studio(|mut studio| {
        studio.wall(white());
        let material = glass().with(|material| {
            (material.thickness, material.attenuation_distance) = (1.0, 2.0);
            material.attenuation_color = Vec3::new(0.9, 0.5, 0.1);
        });
        studio.add(Geometry::plane(Vec2::splat(0.25)), material, facing_camera(Vec3::Z).scaled(Vec3::splat(4.0)));
        assert_color(studio.picture().at(0.0, 0.0), [0.81, 0.25, 0.01], 0.003);
    });
}

#[test]
fn thick_glass_bends_by_snell_s_law_and_blue_bends_most() {
    studio(|mut studio| {
        studio.card(white(), [1.0, 0.0, -3.0], [2.0, 4.0]);
        let material = glass().with(|material| (material.thickness, material.dispersion) = (1.0, 10.0));
        let mut tilted = facing_camera(Vec3::ZERO);
        tilted.rotation = glam::Quat::from_rotation_y(-0.8) * tilted.rotation;
        studio.add(Geometry::plane(Vec2::splat(4.0)), material, tilted);
        let picture = studio.picture();
        // The indices are 1.5 less and plus (1.5 - 1) * 10 / 40.
        for (channel, ior) in [1.375, 1.5, 1.625].into_iter().enumerate() {
            let width: f32 = picture
                .pixels()
                .filter(|(place, _)| (0.0..PIXEL).contains(&place.y))
                .map(|(_, it)| it[channel] * PIXEL)
                .sum();
            assert_near(width, 1.0 + (0.8 - (0.8f32.sin() / ior).asin()).sin(), 0.01);
        }
    });
}

#[test]
fn reflectance_head_on_follows_fresnel() {
    let black = |change: fn(&mut Material)| Material::dielectric(Vec3::ZERO, 0.0).with(change);
    let cases = [
        (black(|_| {}), Vec3::splat(0.04)),
        (black(|it| it.ior = 3.0), Vec3::splat(0.25)),
        (black(|it| (it.specular, it.specular_color) = (0.5, Vec3::new(1.0, 10.0, 100.0))), Vec3::new(0.02, 0.2, 0.5)),
        (black(|it| (it.specular, it.clearcoat) = (0.0, 0.5)), Vec3::splat(0.02)),
        (black(|it| (it.shading, it.specular_color) = (Shading::SpecularGlossiness, Vec3::X * 0.7)), Vec3::X * 0.7),
    ];
    studio(|mut studio| {
        for (material, expected) in cases {
            studio.clear(1.0);
            studio.wall(material);
            assert_color(studio.picture().at(0.0, 0.0), expected, 0.003);
        }
    });
}

#[test]
fn a_quarter_wave_film_cancels_green_and_a_half_wave_film_does_not() {
    studio(|mut studio| {
        let [quarter, half] = [0.25, 0.5].map(|waves| {
            studio.clear(1.0);
            // The film's index is the root of the base's, as in an anti-reflection coating.
            studio.wall(Material::dielectric(Vec3::ZERO, 0.0).with(|material| {
                (material.ior, material.iridescence, material.iridescence_ior) = (2.25, 1.0, 1.5);
                material.iridescence_thickness = [waves * 545.0 / 1.5; 2];
            }));
            studio.picture().at(0.0, 0.0).y
        });
        assert_near(quarter, 0.0, 0.01);
        assert_near(half, (1.25f32 / 3.25).powi(2), 0.01);
    });
}

#[test]
fn anisotropy_stretches_a_highlight_along_its_direction() {
    studio(|mut studio| {
        let [along, across] = [0.0, PI / 2.0].map(|angle| {
            studio.clear(0.0);
            studio.wall(
                Material::metal(Vec3::splat(0.01), 0.4)
                    .with(|it| (it.anisotropy, it.anisotropy_rotation) = (0.5, angle)),
            );
            studio.scene.add_light(
                Light::directional(20.0),
                Transform::at(Vec3::new(0.6f32.sin(), 0.0, 0.6f32.cos())).looking_at(Vec3::ZERO),
            );
            studio.picture().at(0.0, 0.0).x
        });
        // The half vector is 0.3 radians toward the tangent, and alpha there is 0.16 stretched to 0.37.
        let spread = |alpha: f32| ((0.3f32.sin() / alpha).powi(2) + 0.3f32.cos().powi(2)).powi(2);
        assert_near(along / across, spread(0.16) / spread(0.37), 0.2);
    });
}
