//! Sorting lights into a grid that fills the view, so that a pixel visits only those near it.

use std::ops::{Range, RangeInclusive};

use glam::{UVec3, Vec3};
use vulkiln_scene::Bounds;

use crate::view::View;

const SLICES: u32 = 24;
const ROWS: u32 = 18;
const MOST_COLUMNS: u32 = 64;
/// The most by which the last slice is deeper than the first.
const GROWTH: f32 = 32.0;

#[derive(Clone, Copy)]
pub(super) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

#[derive(Default)]
pub(super) struct Clusters {
    pub counts: UVec3,
    /// The slice of a depth is `log2(depth - x) * y + z`.
    pub slicing: Vec3,
    /// Where each cluster's list starts, where the last one ends, and then the lists.
    pub words: Vec<u32>,
    /// Each cluster that a light reaches, with that light.
    pairs: Vec<(u32, u32)>,
}

impl Clusters {
    pub fn build(&mut self, view: &View, bounds: Bounds, lights: impl ExactSizeIterator<Item = Sphere> + Clone) {
        // The slices are spent on the depths that have both things and lights.
        let things = span(bounds.corners().map(|corner| view.depth_of(corner)));
        let ends = |Sphere { center, radius }| [-radius, radius].map(|offset| view.depth_of(center) + offset);
        let lit = span(lights.clone().flat_map(ends));
        let near = things.0.max(lit.0).max(view.camera.projection.depth_range().0);
        let far = things.1.min(lit.1).max(near);
        let columns = (ROWS * view.size[0] / view.size[1]).clamp(1, MOST_COLUMNS);
        self.counts = if lights.len() == 0 { UVec3::ONE } else { UVec3::new(columns, ROWS, SLICES) };
        // Slices deepen with the distance from a point before the nearest thing, so any range of depths suits.
        let lead = ((far - near) / (GROWTH - 1.0)).max(near.abs()).max(1e-9);
        // The first and last slices stay empty, for the pixels before and behind all lights.
        let per_doubling = (SLICES as f32 - 2.1) / (1.0 + (far - near) / lead).max(1.1).log2();
        self.slicing = Vec3::new(near - lead, per_doubling, 1.05 - lead.log2() * per_doubling);

        self.pairs.clear();
        if !bounds.is_empty() {
            let from_world = view.camera.view();
            for (light, Sphere { center, radius }) in lights.enumerate() {
                let center = from_world.transform_point3(center) * Vec3::new(1.0, -1.0, -1.0);
                self.add(view, light as u32, Sphere { center, radius }, near..=far);
            }
        }
        self.write_lists();
    }

    /// The sphere is given as (right, down, forward).
    fn add(&mut self, view: &View, light: u32, Sphere { center, radius }: Sphere, depths: RangeInclusive<f32>) {
        let (first, last) = ((center.z - radius).max(*depths.start()), (center.z + radius).min(*depths.end()));
        if first > last {
            return;
        }
        let tiles = self.counts.truncate();
        for slice in self.slice_at(first)..=self.slice_at(last) {
            let (near, far) = (self.depth_at(slice).max(first), self.depth_at(slice + 1).min(last));
            let extents = [near, far].map(|depth| view.half_extent(depth));
            let (widths, heights) = (extents.map(|extent| extent.x), extents.map(|extent| extent.y));
            let in_slice = widest_between(center.z, radius, (near, far));
            for row in tiles_reached(center.y, in_slice, heights, tiles.y) {
                let edges = [row, row + 1].map(|edge| edge as f32 / tiles.y as f32 * 2.0 - 1.0);
                let sides = span(edges.into_iter().flat_map(|edge| heights.map(|height| edge * height)));
                let columns = tiles_reached(center.x, widest_between(center.y, in_slice, sides), widths, tiles.x);
                let start = (slice * tiles.y + row) * tiles.x;
                self.pairs.extend(columns.map(|column| (start + column, light)));
            }
        }
    }

    fn slice_at(&self, depth: f32) -> u32 {
        (((depth - self.slicing.x).log2() * self.slicing.y + self.slicing.z) as u32).min(self.counts.z - 1)
    }

    fn depth_at(&self, slice: u32) -> f32 {
        ((slice as f32 - self.slicing.z) / self.slicing.y).exp2() + self.slicing.x
    }

    /// A counting sort, filled from the back so that each list ends up in the order of the lights.
    fn write_lists(&mut self) {
        let table = self.counts.element_product() as usize + 1;
        self.words.clear();
        self.words.resize(table + self.pairs.len(), 0);
        self.pairs.iter().for_each(|&(cluster, _)| self.words[cluster as usize] += 1);
        let mut end = table as u32;
        for word in &mut self.words[..table] {
            end += *word;
            *word = end;
        }
        for &(cluster, light) in self.pairs.iter().rev() {
            self.words[cluster as usize] -= 1;
            let place = self.words[cluster as usize];
            self.words[place as usize] = light;
        }
    }
}

/// The least and the most.
fn span(values: impl IntoIterator<Item = f32>) -> (f32, f32) {
    values.into_iter().fold((f32::MAX, f32::MIN), |(least, most), value| (least.min(value), most.max(value)))
}

/// The radius of the widest cut through a sphere, or a circle, between two planes.
fn widest_between(center: f32, radius: f32, (least, most): (f32, f32)) -> f32 {
    (radius * radius - (center.max(least).min(most) - center).powi(2)).max(0.0).sqrt()
}

/// Along one axis. `half_extents` are those of the view at the two ends of a slice.
fn tiles_reached(center: f32, radius: f32, half_extents: [f32; 2], tiles: u32) -> Range<u32> {
    let (least, most) =
        span(half_extents.into_iter().flat_map(|half| [center - radius, center + radius].map(|end| end / half)));
    let place = |at: f32| (at * 0.5 + 0.5) * tiles as f32;
    place(least) as u32..(place(most).ceil() as u32).min(tiles)
}

#[cfg(test)]
mod tests {
    use vulkiln_scene::{Camera, Projection};

    use super::*;
    use crate::passes::temporal::halton_point;

    #[test]
    fn every_lit_point_finds_its_lights_and_few_others() {
        let scatter = |index: u32| halton_point(index) * 40.0 - 20.0;
        let spheres: Vec<_> = (0..200).map(|index| Sphere { center: scatter(index), radius: 3.0 }).collect();
        let perspective = Camera::look_at(Vec3::new(3.0, 2.0, 15.0), Vec3::ZERO);
        let mut parallel = perspective;
        parallel.projection = Projection::Orthographic { half_height: 12.0, near: 0.0, far: 99.0 };
        for camera in [perspective, parallel] {
            let (view, mut clusters) = (View::new(camera, [160, 90]), Clusters::default());
            clusters.build(&view, Bounds::around([-20.0, 20.0].map(Vec3::splat)), spheres.iter().copied());
            let (mut needed, mut listed) = (0, 0);
            for point in (500..9000).map(scatter).filter(|&point| view.may_see(Bounds::around([point]))) {
                let place = view.block.clip_from_world.project_point3(point).truncate() * 0.5 + 0.5;
                let tile = (place * clusters.counts.truncate().as_vec2()).as_uvec2();
                let row = clusters.slice_at(view.depth_of(point)) * clusters.counts.y + tile.y;
                let cluster = (row * clusters.counts.x + tile.x) as usize;
                let list = &clusters.words[clusters.words[cluster] as usize..clusters.words[cluster + 1] as usize];
                for (light, _) in spheres.iter().enumerate().filter(|(_, it)| it.center.distance(point) < it.radius) {
                    assert!(list.contains(&(light as u32)), "light {light} is missing at {point}");
                    needed += 1;
                }
                listed += list.len();
            }
            assert!(needed > 200 && listed < needed * 4, "{listed} listed for {needed} needed");
        }
    }
}
