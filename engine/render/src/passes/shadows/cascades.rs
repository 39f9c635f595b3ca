//! Fitting the sun's cascades to the view.
//!
//! Shadows shimmer if a map's texels slide or change size. So each cascade covers a sphere, whose size does not change
//! as the camera turns; sizes change only in steps as it travels; and a map moves only by whole texels.

use glam::Vec3;
use vulkiln_scene::{Bounds, Camera, Projection, Transform};

use super::{BORDER, MAX_CASCADES};
use crate::Settings;
use crate::view::View;

/// How much nearer than its share of the depths a cascade may be used, to hide seams. See `cascade_at` in the shader.
const OVERLAP: f32 = 1.08;
/// The first cascade ends no nearer than this share of the last one's end.
const NEAREST_SHARE: f32 = 1.0 / 128.0;
/// A cascade is not worth drawing unless it is this much smaller than one that holds the whole scene.
const WORTHWHILE: f32 = 0.6;

pub(super) struct Cascade {
    pub camera: Camera,
    /// The view depth at which it ends.
    pub end: f32,
    /// The width of a texel in the world.
    pub texel: f32,
}

pub(super) fn fit(
    view: &View,
    toward_sun: Vec3,
    scene: Bounds,
    settings: &Settings,
    size: u32,
) -> impl Iterator<Item = Cascade> {
    let (eye, forward) = (view.camera.position, view.camera.forward());
    let (camera_near, camera_far) = view.camera.projection.depth_range();
    let (distance, scene_radius) = (eye.distance(scene.center()), step_up(scene.radius()));
    // Beyond the last cascade shadows fade out, so it reaches a little past the scene.
    let far = step_up((distance + scene.radius()) * 1.12).min(camera_far * 1.12);
    let limit = settings.shadow_distance.filter(|limit| *limit > 0.0 && *limit < far);
    let far = limit.unwrap_or(far);
    let near = (1.0 / step_up(1.0 / (distance - scene.radius()).max(1e-20))).max(far * NEAREST_SHARE).max(camera_near);
    let count = settings.shadow_cascades.clamp(1, MAX_CASCADES as u32);
    let split = move |index: u32| near * (far / near).powf(index as f32 / count as f32);

    let mut whole_scene_held = false;
    (0..count).map_while(move |index| {
        let (start, end) = (if index == 0 { 0.0 } else { split(index) / OVERLAP }, split(index + 1));
        let (depth, radius) = sphere_around(view, start, end);
        let last = index + 1 == count;
        let holds_all = radius > scene_radius * if last { 1.0 } else { WORTHWHILE };
        let (center, radius, end) =
            if holds_all { (scene.center(), scene_radius, far) } else { (eye + forward * depth, radius, end) };
        (!std::mem::replace(&mut whole_scene_held, holds_all))
            .then(|| cover(center, radius, end, toward_sun, scene, size))
    })
}

/// The next power of the fourth root of two.
fn step_up(value: f32) -> f32 {
    ((value.log2() * 4.0).ceil() / 4.0).exp2()
}

/// The depth of the centre and the radius of the smallest sphere around a slice of the view.
fn sphere_around(view: &View, start: f32, end: f32) -> (f32, f32) {
    let [near_corner, far_corner] = [start, end].map(|depth| view.half_extent(depth).length_squared());
    let depth = ((start + end) / 2.0 + (far_corner - near_corner) / (2.0 * (end - start))).min(end);
    (depth, ((end - depth).powi(2) + far_corner).sqrt())
}

fn cover(center: Vec3, radius: f32, end: f32, toward_sun: Vec3, scene: Bounds, size: u32) -> Cascade {
    let texel = 2.0 * radius / (size as f32 - 2.0 * BORDER);
    let rotation = Transform::at(toward_sun).looking_at(Vec3::ZERO).rotation;
    let snapped = (rotation.inverse() * center / texel).round() * texel;
    // Depth spans the whole scene, since anything in it may cast a shadow into the cascade.
    let reach = step_up(scene.radius()) * 1.25;
    let height = (toward_sun.dot(scene.center()) / (reach / 8.0)).round() * (reach / 8.0) + reach;
    let placement = Transform::at(rotation * snapped.with_z(height)).rotated(rotation);
    let projection = Projection::Orthographic { half_height: texel * size as f32 / 2.0, near: 0.0, far: 2.0 * reach };
    Cascade { camera: Camera::new(placement.to_affine(), projection), end, texel }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUN: Vec3 = Vec3::new(0.6, 0.8, 0.0);
    const TOWN: Bounds = Bounds { min: Vec3::new(-100.0, 0.0, -100.0), max: Vec3::new(100.0, 20.0, 100.0) };

    fn cascades(eye: Vec3, target: Vec3) -> (View, Vec<Cascade>) {
        let view = View::new(Camera::look_at(eye, target), [160, 90]);
        let cascades = fit(&view, SUN, TOWN, &Settings::new(), 1024).collect();
        (view, cascades)
    }

    #[test]
    fn texels_stay_put_as_the_camera_moves_and_turns() {
        let (_, before) = cascades(Vec3::new(1.0, 2.0, 3.0), Vec3::ZERO);
        let (_, after) = cascades(Vec3::new(1.37, 2.1, 2.6), Vec3::X * 9.0);
        assert_eq!(before.len(), 4);
        for (before, after) in before.iter().zip(&after) {
            assert_eq!(before.texel, after.texel);
            let shift = before.camera.view().transform_point3(after.camera.position).truncate() / before.texel;
            assert!(shift.abs_diff_eq(shift.round(), 0.02), "moved by {shift} texels");
        }
    }

    #[test]
    fn each_cascade_holds_its_slice_of_the_view() {
        let (view, cascades) = cascades(Vec3::new(0.0, 10.0, 0.0), Vec3::new(5.0, 10.0, 9.0));
        for cascade in &cascades[..3] {
            let corner = view.half_extent(cascade.end).extend(-cascade.end);
            let corner = Bounds::around([view.camera.position + view.camera.rotation * corner]);
            assert!(View::new(cascade.camera, [1, 1]).may_see(corner));
        }
    }

    #[test]
    fn a_scene_seen_whole_needs_one_cascade() {
        assert_eq!(cascades(Vec3::splat(300.0), Vec3::ZERO).1.len(), 1);
    }
}
