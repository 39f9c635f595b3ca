//! Fitting the sun's cascades to the view.
//!
//! Shadows shimmer if a map's texels slide or change size. So each cascade covers a sphere, whose size does not change
//! as the camera turns; sizes change only in steps as it travels; and a map moves only by whole texels. It moves by
//! many at a time, so that it can be kept in between.

use glam::Vec3;
use vulkiln_scene::{Bounds, Camera, Projection, Transform};

use super::receivers::Receivers;
use super::{BORDER, MAX_CASCADES};
use crate::Settings;
use crate::style::ShadowDepth;
use crate::view::View;

/// How much nearer than its share of the depths a cascade may be used, to hide seams. See `cascade_at` in the shader.
const OVERLAP: f32 = 1.08;
/// The first cascade ends no nearer than this share of the last one's end.
const NEAREST_SHARE: f32 = 1.0 / 128.0;
/// A cascade is not worth drawing unless it is this much smaller than one that holds the whole scene.
const WORTHWHILE: f32 = 0.6;
/// A cascade that follows the camera takes this many steps to cross its own width.
const STEPS: u32 = 16;
/// A cascade's depths reach this far to either side of its centre, in half widths: enough to leave room for the bias.
const HALF_DEPTH: f32 = 1.25;

pub(super) struct Cascade {
    pub camera: Camera,
    /// The view depth at which it ends.
    pub end: f32,
    /// The width of a texel in the world.
    pub texel: f32,
    pub receivers: Receivers,
}

pub(super) fn fit(
    view: &View,
    toward_sun: Vec3,
    scene: Bounds,
    settings: &Settings,
    size: u32,
    stored: ShadowDepth,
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
    let slices = (0..count).map_while(move |index| {
        let (start, end) = (if index == 0 { 0.0 } else { split(index) / OVERLAP }, split(index + 1));
        let (depth, radius) = sphere_around(view, start, end);
        let last = index + 1 == count;
        let holds_all = radius > scene_radius * if last { 1.0 } else { WORTHWHILE };
        let start = if index == 0 { camera_near } else { start };
        let slice = match holds_all {
            true => Slice { depths: [start, far], center: scene.center(), radius: scene_radius, step: 1 },
            false => Slice { depths: [start, end], center: eye + forward * depth, radius, step: size / STEPS },
        };
        (!std::mem::replace(&mut whole_scene_held, holds_all)).then_some(slice)
    });
    // Unless depth is clamped, it must reach all that may cast a shadow. The shader needs the same proportions in all.
    let to_casters = |slice: Slice| (slice.center.distance(scene.center()) + scene_radius) / slice.radius;
    let sunward = match stored {
        ShadowDepth::Clamped => HALF_DEPTH,
        ShadowDepth::Float => step_up(HALF_DEPTH * slices.clone().map(to_casters).fold(1.0, f32::max)),
    };
    let blur = 1.0 + settings.detail_error.max(0.0);
    slices.map(move |slice| {
        let ((camera, texel), end) = (slice.cover(toward_sun, sunward, size), slice.depths[1]);
        let margin = BORDER * texel + blur * view.pixel_width(end);
        Cascade { camera, end, texel, receivers: Receivers::new(view, slice.depths, margin, scene) }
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

/// Some depths of the view, and the sphere that their cascade must hold.
struct Slice {
    depths: [f32; 2],
    center: Vec3,
    radius: f32,
    /// The texels by which the cascade moves at a time.
    step: u32,
}

impl Slice {
    /// The cascade's camera and the width of its texels. Its depths reach `sunward` half widths toward the sun.
    fn cover(&self, toward_sun: Vec3, sunward: f32, size: u32) -> (Camera, f32) {
        let texel = 2.0 * self.radius / ((size + 1 - self.step) as f32 - 2.0 * BORDER);
        let (step, half_height) = (texel * self.step as f32, texel * size as f32 / 2.0);
        let rotation = Transform::at(toward_sun).looking_at(Vec3::ZERO).rotation;
        let snapped = (rotation.inverse() * self.center / step).round() * step;
        let placement = Transform::at(rotation * (snapped + Vec3::Z * sunward * half_height)).rotated(rotation);
        let projection = Projection::Orthographic { half_height, near: 0.0, far: (sunward + HALF_DEPTH) * half_height };
        (Camera::new(placement.to_affine(), projection), texel)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUN: Vec3 = Vec3::new(0.6, 0.8, 0.0);
    const TOWN: Bounds = Bounds { min: Vec3::new(-100.0, 0.0, -100.0), max: Vec3::new(100.0, 20.0, 100.0) };

    fn cascades(eye: Vec3, target: Vec3) -> (View, Vec<Cascade>) {
        let view = View::new(Camera::look_at(eye, target), [160, 90]);
        let cascades = fit(&view, SUN, TOWN, &Settings::new(), 1024, ShadowDepth::Clamped).collect();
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
    fn a_walk_seldom_moves_the_far_cascades() {
        let at = |frame: u32| Vec3::new(0.0, 2.0, frame as f32 * -0.03);
        let cameras: Vec<_> = (0..200).map(|frame| cascades(at(frame), at(frame) + Vec3::NEG_Z).1[2].camera).collect();
        let moves = cameras.windows(2).filter(|pair| pair[0] != pair[1]).count();
        assert!(moves <= 4, "{moves} moves");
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
