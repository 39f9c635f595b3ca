//! Image-based light, the background, and the cache.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use vulkiln_live::HotReload;
use vulkiln_scene::{Camera, Environment, Geometry, Material, Panorama, Transform};

use crate::studio::{Studio, assert_color, matt, studio, studio_on_each_driver};

fn panorama(radiance: impl FnMut(u32, u32) -> Vec3) -> Environment {
    Environment::Panorama(Arc::new(Panorama::from_fn(128, 64, radiance)))
}

#[test]
fn white_things_vanish_in_a_white_furnace() {
    studio_on_each_driver(|mut studio| {
        studio.scene.environment = panorama(|_, _| Vec3::splat(0.5));
        for index in 0..16 {
            let (row, column) = ((index / 4) as f32, (index % 4) as f32);
            let material = Material::metal(Vec3::ONE, column / 3.0).with(|material| {
                material.metallic = (row / 2.0).min(1.0);
                if row == 3.0 {
                    (material.clearcoat, material.sheen_color, material.sheen_roughness) = (1.0, Vec3::ONE, 0.5);
                    (material.metallic, material.transmission, material.anisotropy) = (0.3, 0.5, 0.5);
                }
            });
            studio.add(Geometry::sphere(0.24), material, Transform::at(Vec3::new(column, row, 0.0) * 0.5 - 0.75));
        }
        studio.picture().check(0.005, |_| Some(0.5));
    });
}

#[test]
fn a_bright_upper_half_lights_a_matt_sphere_by_its_slope() {
    studio(|mut studio| {
        studio.scene.environment = panorama(|_, y| Vec3::splat(f32::from(y < 32)));
        studio.add(Geometry::sphere(1.0), matt(1.0), Transform::IDENTITY);
        studio.picture().check(0.015, |place| (place.length() < 0.95).then_some((1.0 + place.y) / 2.0));
    });
}

#[test]
fn a_mirror_and_the_background_show_each_direction_in_its_place() {
    studio(|mut studio| {
        // Each channel is lit on the positive side of its axis.
        studio.scene.environment = panorama(|x, y| Vec3::from([(32..96).contains(&x), y < 32, x >= 64].map(f32::from)));
        studio.add(Geometry::sphere(1.0), Material::metal(Vec3::ONE, 0.0), Transform::IDENTITY);
        let picture = studio.picture();
        assert_color(picture.at(0.3, 0.3), [1.0, 1.0, 1.0], 0.03);
        assert_color(picture.at(-0.3, 0.3), [0.0, 1.0, 1.0], 0.03);
        assert_color(picture.at(0.62, -0.62), [1.0, 0.0, 0.0], 0.06);

        studio.camera = Camera::look_at(Vec3::X * 5.0, Vec3::X * 6.0);
        let picture = studio.picture();
        assert_color(picture.at(0.5, -0.5), [1.0, 0.0, 1.0], 0.01);
        assert_color(picture.at(-0.5, 0.5), [1.0, 1.0, 0.0], 0.01);
    });
}

#[test]
fn the_default_sky_is_blue_and_its_sun_shines_only_where_there_is_no_light() {
    studio(|mut studio| {
        studio.scene.environment = Environment::default();
        studio.card(matt(0.5), Vec3::ZERO, [1.0, 1.0]);
        let sunny = studio.picture();
        let sky = sunny.at(0.9, 0.9);
        assert!(sky.z > sky.y && sky.y > sky.x && sky.x > 0.02, "{sky}");
        studio.scene.add_light(vulkiln_scene::Light::point(0.0), Transform::IDENTITY);
        assert!(studio.picture().at(0.0, 0.0).x < sunny.at(0.0, 0.0).x / 2.0);
    });
}

#[test]
fn the_cache_spares_the_filtering_and_survives_damage() {
    studio(|studio| {
        let (folder, device) = (tempfile::tempdir().unwrap(), studio.device);
        let mut run = || -> (Vec<Vec4>, u64) {
            let mut studio = Studio::new(device, HotReload::Off);
            studio.renderer.set_cache_folder(Some(folder.path().join("new folder")));
            studio.add(Geometry::sphere(1.0), Material::metal(Vec3::ONE, 0.5), Transform::IDENTITY);
            studio.picture();
            studio.scene.environment = panorama(|x, y| Vec3::new(x as f32 / 128.0, y as f32 / 64.0, 0.0));
            let (target, mut draws) = (studio.target(vulkiln_device::Format::Rgba32Float), 0);
            for _ in 0..2 {
                studio.pipelines.wait().unwrap();
                studio.draw(target);
                draws += studio.device.draw_count();
            }
            let pixels = studio.read(target).pixels().map(|(_, pixel)| pixel).collect();
            studio.renderer.destroy(studio.device);
            (pixels, draws)
        };
        let (cold, warm) = (run(), run());
        assert!(warm.0 == cold.0 && warm.1 < cold.1, "{} draws after {}", warm.1, cold.1);

        let file = std::fs::read_dir(folder.path().join("new folder")).unwrap().next().unwrap().unwrap().path();
        let mut bytes = std::fs::read(&file).unwrap();
        bytes[5000] ^= 0x40;
        std::fs::write(&file, bytes).unwrap();
        assert!(run() == cold);
    });
}

#[test]
fn a_rough_metal_tints_light_again_at_each_bounce() {
    studio(|mut studio| {
        studio.clear(1.0);
        studio.wall(Material::metal(Vec3::new(1.0, 0.8, 0.5), 1.0));
        // Seen head on, the roughest GGX lobe lets 1 - ln 2 of the light out at each bounce.
        let blocked = std::f32::consts::LN_2;
        let expected = [1.0, 0.8, 0.5].map(|tint| tint * (1.0 - blocked) / (1.0 - tint * blocked));
        assert_color(studio.picture().at(0.0, 0.0), expected, 0.01);
    });
}
