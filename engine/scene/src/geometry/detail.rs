//! Making a shape cheap to draw: its order in memory, and simpler versions for when it is small on screen.

use glam::Vec3;
use optimesh::simplifier::{self, Attributes, SimplifyTarget, VertexData};
use optimesh::vcacheoptimizer::optimize_vertex_cache;
use optimesh::vfetchoptimizer::optimize_vertex_fetch_remap;

use super::deviation::deviation;
use super::{Geometry, Topology};

/// Below this, the triangles cost less than a draw of their own would.
const FEWEST_TRIANGLES: usize = 32;
/// A level that keeps more than this share of the triangles of the one before is not worth its memory.
const LEAST_GAIN: f32 = 0.8;
/// The simplifier's error is a mean over the triangles around a vertex. The worst place is measured, but that can
/// overlook the nearest triangle, so it counts as no more than this many times the mean.
const WORST_OVER_MEAN: f32 = 2.0;
/// Vertices that agree to this share of the shape's size count as being in one place.
const WELDED: f32 = 1.0 / 65536.0;

/// A simpler version of a shape, made of some of its vertices.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Level {
    /// Its triangles.
    pub indices: Vec<u32>,
    /// About how far it is from the full shape, in the shape's units. Shifted normals, colours and textures count too.
    pub error: f32,
}

impl Geometry {
    /// The simpler versions that [`Geometry::with_levels`] made, each with about half the triangles of the one before.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// With its triangles and vertices in the order that a GPU reads fastest. Leave a blended shape as it is: the order
    /// of its triangles shows.
    #[must_use]
    #[doc(hidden)]
    pub fn in_cache_order(mut self) -> Self {
        if self.topology != Topology::Triangles || self.indices.len() < 3 * FEWEST_TRIANGLES {
            return self;
        }
        self.indices = cache_order(&self.indices, self.positions.len());
        let mut places = vec![0; self.positions.len()];
        let mut sources = vec![0; optimize_vertex_fetch_remap(&mut places, &self.indices)];
        for (source, &place) in (0..).zip(&places).filter(|(_, place)| **place != u32::MAX) {
            sources[place as usize] = source;
        }
        let levels = self.levels.iter_mut().flat_map(|level| &mut level.indices);
        self.indices.iter_mut().chain(levels).for_each(|index| *index = places[*index as usize]);
        self.gather(&sources);
        self
    }

    /// With levels of detail. A shape that is skinned or morphed gets none, since it may bend where it is now flat.
    /// Open edges stay as they are, so that shapes which meet there do not part.
    #[must_use]
    pub fn with_levels(mut self) -> Self {
        self.levels.clear();
        let is_rigid = self.influences.is_empty() && self.morph_targets.is_empty();
        let size = self.bounds.half_size().max_element() * 2.0;
        let is_dense = self.topology == Topology::Triangles && self.indices.len() >= 6 * FEWEST_TRIANGLES;
        if !is_dense || !is_rigid || !size.is_normal() {
            return self;
        }
        let (data, weights) = self.weighted_attributes();
        let count = weights.len();
        let attributes = Attributes { data: &data, stride: 4 * count, weights: &weights, count };
        // Generated shapes close their seams and poles only up to rounding, which would count as open edges.
        let step = size * WELDED;
        let welded: Vec<Vec3> = self.positions.iter().map(|&point| (point / step).round() * step + 0.0).collect();
        while let Some(level) = self.next_level(&welded, &attributes) {
            self.levels.push(level);
        }
        self
    }

    fn next_level(&self, welded: &[Vec3], attributes: &Attributes) -> Option<Level> {
        let full = (&self.indices, 2.0 * self.bounds.radius() * WELDED);
        let (source, error) = self.levels.last().map_or(full, |last| (&last.indices, last.error));
        if source.len() < 6 * FEWEST_TRIANGLES {
            return None;
        }
        let has_area = |[a, b, c]: [Vec3; 3]| a != b && b != c && c != a;
        let triangles = source.as_chunks::<3>().0.iter().filter(|it| has_area(it.map(|index| welded[index as usize])));
        let source: &[u32] = &triangles.flatten().copied().collect::<Vec<_>>();
        let (positions, count) = (bytemuck::cast_slice(welded), welded.len());
        let target = SimplifyTarget {
            target_index_count: source.len() / 6 * 3,
            target_error: self.bounds.radius() / 2.0,
            options: simplifier::SIMPLIFY_LOCK_BORDER | simplifier::SIMPLIFY_ERROR_ABSOLUTE,
        };
        let (mut indices, vertices) = (vec![0; source.len()], VertexData { positions, count, stride: 12 });
        let (kept, added) =
            simplifier::simplify_with_attributes(&mut indices, source, &vertices, attributes, None, &target);
        let is_useful = kept > 0 && kept as f32 <= source.len() as f32 * LEAST_GAIN && added.is_finite();
        is_useful.then(|| {
            let worst = deviation(welded, source, &indices[..kept], added).min(added * WORST_OVER_MEAN);
            Level { indices: cache_order(&indices[..kept], count), error: error + worst }
        })
    }

    /// Each vertex's attributes in turn, and the share of the shape's size that a change of 1 in each counts as.
    fn weighted_attributes(&self) -> (Vec<f32>, Vec<f32>) {
        const NORMAL: f32 = 0.25;
        const COLOR: f32 = 0.5;
        let mut lists: Vec<(&[f32], f32)> =
            vec![(bytemuck::cast_slice(&self.normals), NORMAL), (bytemuck::cast_slice(&self.colors), COLOR)];
        lists.extend((0..Self::MAX_UV_SETS).map(|set| (bytemuck::cast_slice(self.uvs(set)), self.uv_weight(set))));
        let count = self.positions.len();
        let weights = lists.iter().flat_map(|&(list, weight)| std::iter::repeat_n(weight, list.len() / count));
        let of_vertex = |vertex: usize| {
            lists.iter().flat_map(move |(list, _)| &list[list.len() / count * vertex..][..list.len() / count])
        };
        let data = (0..count).flat_map(of_vertex).map(|&value| if value.is_finite() { value } else { 0.0 });
        (data.collect(), weights.collect())
    }

    /// So that a texture which slides over the surface counts as the distance that it slides.
    fn uv_weight(&self, set: usize) -> f32 {
        let (uvs, mut area, mut uv_area) = (self.uvs(set), 0.0, 0.0);
        for triangle in self.indices.as_chunks::<3>().0.iter().filter(|_| !uvs.is_empty()) {
            let [a, b, c] = triangle.map(|index| self.positions[index as usize]);
            area += (b - a).cross(c - a).length();
            let [a, b, c] = triangle.map(|index| uvs[index as usize]);
            uv_area += (b - a).perp_dot(c - a).abs();
        }
        let weight = (area / uv_area).sqrt() / (self.bounds.half_size().max_element() * 2.0);
        if weight.is_normal() { weight.min(100.0) } else { 1.0 }
    }
}

fn cache_order(indices: &[u32], vertices: usize) -> Vec<u32> {
    let mut ordered = vec![0; indices.len()];
    optimize_vertex_cache(&mut ordered, indices, vertices);
    ordered
}
