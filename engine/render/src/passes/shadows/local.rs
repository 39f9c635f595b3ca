//! The shadow cameras of spot and point lights.

use glam::Vec3;
use vulkiln_scene::{Bounds, Camera, Projection};

use super::maps::Wanted;
use super::{BORDER, MAX_LOCAL_MAPS};
use crate::passes::lights::PunctualLight;

/// In the order that `local_shadow` in the shader expects.
const FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
/// The cosine of the widest cone for which one map is sharp enough: 60 degrees from the axis.
const WIDEST_SPOT: f32 = 0.5;

/// Adds a light's cameras and tells it where they are, unless the maps have run out.
pub(super) fn place(light: &mut PunctualLight, scene: Bounds, size: u32, cameras: &mut Vec<Wanted>) {
    let cosine = light.outer_cosine();
    let (directions, slope) = match cosine {
        WIDEST_SPOT.. => (&[-light.backward][..], (1.0 - cosine * cosine).sqrt().max(1e-3) / cosine),
        _ => (&FACES[..], 1.0),
    };
    if cameras.len() + directions.len() > MAX_LOCAL_MAPS {
        return;
    }
    let slope = slope * size as f32 / (size as f32 - 2.0 * BORDER);
    let reach = light.range().min(light.position.distance(scene.center()) + scene.radius());
    // In steps, so that the maps of a still light stay the same while the scene's bounds move a little.
    let near = (reach * 1e-3).log2().floor().exp2();
    (light.shadow_layer, light.shadow_maps) = (cameras.len() as i32, directions.len() as i32);
    light.shadow_texel_slope = 2.0 * slope / size as f32;
    cameras.extend(directions.iter().map(|&direction| {
        let mut camera = Camera::look_at(Vec3::ZERO, direction);
        camera.position = light.position;
        camera.projection = Projection::Perspective { vertical_fov: 2.0 * slope.atan(), near, far: f32::INFINITY };
        Wanted { camera, receivers: None }
    }));
}
