//! The part of a cascade that matters: the slice of the view that reads it, and all that lies sunward of that.

use glam::{Vec2, Vec3};
use vulkiln_scene::Bounds;

use crate::view::{Frustum, Overlap, View};

/// The slice of the view that looks its shadows up in one cascade.
#[derive(Clone, Copy)]
pub(super) struct Receivers {
    /// Near and far, for each corner of the picture in turn around it.
    edges: [[Vec3; 2]; 4],
    /// The ends of its twelve edges, cut to the heights of the scene: nothing under the ground needs a shadow.
    corners: [[Vec3; 2]; 12],
    /// How far outside the slice a look-up can land.
    margin: f32,
    scene: Bounds,
}

/// What a map was drawn for.
pub(super) struct Region {
    pub casters: Frustum,
    /// In texels: left, top, width and height.
    pub scissor: [u32; 4],
}

impl Receivers {
    pub fn new(view: &View, depths: [f32; 2], margin: f32, scene: Bounds) -> Self {
        let edges = [Vec2::new(-1.0, -1.0), Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)].map(|side| {
            let corner = |depth: f32| (view.half_extent(depth) * side).extend(-depth);
            depths.map(|depth| view.camera.position + view.camera.rotation * corner(depth))
        });
        let all: [[Vec3; 2]; 12] = std::array::from_fn(|index| match (index % 4, index / 4) {
            (side, 2) => edges[side],
            (side, end) => [edges[side][end], edges[(side + 1) % 4][end]],
        });
        let cut = all.map(|edge| between_heights(edge, scene.min.y - margin, scene.max.y + margin));
        let corners = cut.iter().flatten().next().map_or(all, |&any| cut.map(|edge| edge.unwrap_or(any)));
        Self { edges, corners, margin, scene }
    }

    pub fn are_within(&self, casters: &Frustum) -> bool {
        let around = |&corner: &Vec3| Bounds { min: corner - self.margin, max: corner + self.margin };
        self.corners.as_flattened().iter().all(|corner| casters.overlap(around(corner)) == Overlap::Whole)
    }

    /// With `room` for the slice to move before the region no longer holds it.
    pub fn region(&self, map: &View, room: f32) -> Region {
        let [right, up, toward_sun] = Vec3::AXES.map(|axis| map.camera.rotation * axis);
        let [first, second, third, _] = self.edges.map(|[_, far]| far);
        let (across, upward) = (second - first, third - second);
        let [a, b, c, d] = self.edges.map(|[near, far]| far - near);
        // The swept slice has some of the slice's own faces, and one for each edge that is on its outline.
        let faces = [across.cross(upward), a.cross(across), b.cross(upward), c.cross(across), d.cross(upward)];
        let faces = faces.map(|normal| if normal.dot(toward_sun) < 0.0 { -normal } else { normal });
        let outline = [across, upward, a, b, c, d].map(|edge| edge.cross(toward_sun)).into_iter().chain([right, up]);
        let normals = outline.flat_map(|normal| [normal, -normal]).chain(faces).chain([toward_sun]);
        let plane = |normal: Vec3| Some(normal.extend(-self.least_along(normal, room)?));
        let casters = Frustum::within(normals.filter_map(Vec3::try_normalize).filter_map(plane));

        let size = map.size[0] as f32;
        let skipped = |normal: Vec3| {
            let from_middle = self.least_along(normal, room).map(|least| least - normal.dot(map.camera.position));
            from_middle.map_or(0, |distance| (size / 2.0 + distance / map.pixel_width(1.0)).min(size) as u32)
        };
        let [left, right, top, bottom] = [right, -right, -up, up].map(skipped);
        let [width, height] = [left + right, top + bottom].map(|skipped| map.size[0].saturating_sub(skipped));
        Region { casters, scissor: [left, top, width, height] }
    }

    /// `None` where the scene ends first. A plane there would spare nothing, and the slice would soon cross it.
    fn least_along(&self, normal: Vec3, room: f32) -> Option<f32> {
        let least = |points: &[Vec3]| points.iter().map(|point| point.dot(normal)).fold(f32::MAX, f32::min);
        let slice = least(self.corners.as_flattened()) - self.margin * normal.abs().element_sum() - room;
        (slice > least(&self.scene.corners())).then_some(slice)
    }
}

/// The part of a line that is between two heights, if any is.
fn between_heights(ends: [Vec3; 2], low: f32, high: f32) -> Option<[Vec3; 2]> {
    let [from, to] = ends;
    let cut = |end: Vec3| match end.y.max(low).min(high) {
        height if height == end.y => end,
        height => from.lerp(to, (height - from.y) / (to.y - from.y)),
    };
    (from.y.max(to.y) >= low && from.y.min(to.y) <= high).then(|| ends.map(cut))
}

#[cfg(test)]
mod tests {
    use vulkiln_scene::{Camera, Projection};

    use super::*;
    use crate::passes::temporal::halton_point;

    #[test]
    fn what_would_shade_only_the_underground_is_left_out() {
        let scene = Bounds { min: Vec3::new(-99.0, 0.0, -99.0), max: Vec3::new(99.0, 2.0, 99.0) };
        // Looking down at 45 degrees, the slice holds the ground from z = -18.3 to -24.1, and lies under it from -8.3.
        let view = View::new(Camera::look_at(Vec3::Y * 10.0, Vec3::Z * -10.0), [16, 9]);
        let mut sun = Camera::look_at(Vec3::new(0.0, 99.0, 0.1), Vec3::ZERO);
        sun.projection = Projection::Orthographic { half_height: 128.0, near: 0.0, far: 200.0 };
        let receivers = Receivers::new(&view, [20.0, 60.0], 0.1, scene);
        let casters = receivers.region(&View::new(sun, [128; 2]), 0.01).casters;
        let is_kept = |z: f32| casters.overlap(Bounds::around([Vec3::new(0.0, 1.9, z)])) != Overlap::None;
        assert_eq!([-12.0, -18.5, -24.0, -30.0].map(is_kept), [false, true, true, false]);
        assert!(receivers.are_within(&casters));
    }

    #[test]
    fn a_region_holds_all_that_can_shade_the_slice_and_little_else() {
        let scatter = |index: u32| halton_point(index) * 100.0 - 50.0;
        let scene = Bounds::around([-50.0, 50.0].map(Vec3::splat));
        for round in 0..12 {
            let view = View::new(Camera::look_at(scatter(round) * 0.1, scatter(round + 40)), [16, 9]);
            let toward_sun = if round == 0 { view.camera.forward() } else { scatter(round + 90).normalize() };
            let mut sun = Camera::look_at(toward_sun * 99.0, Vec3::ZERO);
            sun.projection = Projection::Orthographic { half_height: 64.0, near: 0.0, far: 200.0 };
            let (map, receivers) = (View::new(sun, [128; 2]), Receivers::new(&view, [8.0, 30.0], 0.1, scene));
            let Region { casters, scissor: [left, top, width, height] } = receivers.region(&map, 0.01);
            assert!(receivers.are_within(&casters));

            let at = |point: Vec3| Bounds::around([point]);
            let is_read = |point: Vec3| view.may_see(at(point)) && (8.0..30.0).contains(&view.depth_of(point));
            let (mut needed, mut kept) = (0, 0);
            for point in (200..4000).map(scatter) {
                let is_kept = casters.overlap(at(point)) != Overlap::None;
                kept += u32::from(is_kept);
                if (0..300).any(|step| is_read(point - toward_sun * 0.5 * step as f32)) {
                    let texel = (map.block.clip_from_world.project_point3(point) * 64.0 + 64.0).as_uvec3();
                    assert!(
                        is_kept && (left..left + width).contains(&texel.x) && (top..top + height).contains(&texel.y)
                    );
                    needed += 1;
                }
            }
            assert!(needed > 20 && kept < needed * 4 / 3, "{kept} kept for {needed} needed");
        }
    }
}
