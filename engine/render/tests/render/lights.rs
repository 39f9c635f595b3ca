//! Punctual lights and exposure.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use vulkiln_scene::{Environment, Light, Material, Transform};

use crate::studio::{assert_near, matt, studio, studio_on_each_driver};

/// The radiance of a white matt wall at Z = 0 under a point light of one candela.
fn from_point(light: Vec3, place: Vec2) -> f32 {
    light.z / light.distance(place.extend(0.0)).powi(3) / PI
}

#[test]
fn directional_lights_follow_lambert_s_law_in_lux() {
    studio(|mut studio| {
        studio.wall(matt(0.5));
        let at_60_degrees = Transform::at(Vec3::new(3f32.sqrt(), 0.0, 1.0)).looking_at(Vec3::ZERO);
        studio.scene.add_light(Light::directional(4.0), at_60_degrees);
        studio.picture().check(0.002, |_| Some(0.5 * 4.0 * 0.5 / PI));
        studio.scene.add_light(Light::directional(1.0), Transform::IDENTITY);
        studio.picture().check(0.002, |_| Some(0.5 * 3.0 / PI));
    });
}

#[test]
fn a_point_light_falls_off_with_the_square_of_distance() {
    studio_on_each_driver(|mut studio| {
        studio.wall(matt(1.0));
        let light = studio.scene.add_light(Light::point(2.0), Transform::IDENTITY);
        for position in [Vec3::Z, Vec3::new(0.3, -0.5, 2.0)] {
            studio.scene.set_transform(light, Transform::at(position));
            studio.picture().check(0.002, |place| Some(2.0 * from_point(position, place)));
        }
    });
}

#[test]
fn a_spot_fades_between_its_cones_and_toward_its_range() {
    studio(|mut studio| {
        studio.wall(matt(1.0));
        studio.scene.add_light(Light::spot(3.0, 0.3, 0.7).range(2.0), Transform::at(Vec3::Z));
        studio.picture().check(0.003, |place| {
            let distance = place.extend(1.0).length();
            let cone = ((1.0 / distance - 0.7f32.cos()) / (0.3f32.cos() - 0.7f32.cos())).clamp(0.0, 1.0);
            Some(3.0 * from_point(Vec3::Z, place) * cone * cone * (1.0 - (distance / 2.0).powi(4)))
        });
    });
}

#[test]
fn hundreds_of_clustered_lights_add_up() {
    studio(|mut studio| {
        studio.wall(matt(1.0));
        let lights: Vec<_> =
            (0..400).map(|i| Vec3::new((i % 20) as f32 * 0.11 - 1.0, (i / 20) as f32 * 0.13 - 1.1, 0.1)).collect();
        for &position in &lights {
            studio.scene.add_light(Light::point(0.005).range(0.25), Transform::at(position));
        }
        let window = |light: Vec3, place: Vec2| (1.0 - (light.distance(place.extend(0.0)) / 0.25).powi(4)).max(0.0);
        let sum = |place| lights.iter().map(|&light| 0.005 * from_point(light, place) * window(light, place)).sum();
        studio.picture().check(0.003, |place| Some(sum(place)));
    });
}

#[test]
fn a_highlight_seen_head_on_has_the_peak_of_ggx() {
    studio(|mut studio| {
        studio.wall(Material::dielectric(Vec3::ZERO, 0.3));
        studio.scene.add_light(Light::directional(1.0), Transform::IDENTITY);
        // F0 D V, where D is 1 / (pi alpha^2) and V is 1 / 4.
        studio.picture().check(0.003, |_| Some(0.04 / (4.0 * PI * 0.3f32.powi(4))));
    });
}

#[test]
fn automatic_exposure_gives_one_picture_at_any_brightness() {
    studio(|mut studio| {
        studio.settings.exposure = None;
        for light in [Some(Light::directional(1.0)), Some(Light::point(1.0)), None] {
            let [dim, bright] = [0.01, 100_000.0].map(|intensity| {
                studio.clear(0.0);
                studio.wall(matt(0.3));
                match light {
                    Some(mut light) => {
                        light.intensity = intensity;
                        studio.scene.add_light(light, Transform::at(Vec3::Z));
                    }
                    None => studio.scene.environment = Environment::Uniform(Vec3::splat(intensity)),
                }
                studio.picture().at(0.0, 0.0).x
            });
            assert!((0.2..0.7).contains(&dim), "{light:?} gives {dim}");
            assert_near(bright, dim, 0.01);
        }
    });
}
