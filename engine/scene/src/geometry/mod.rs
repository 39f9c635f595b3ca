//! Shapes: vertices and the indices that join them.

mod detail;
mod deviation;
mod generate;
mod shapes;

use std::fmt;

use glam::{Affine3A, Vec2, Vec3, Vec4};

pub use self::detail::Level;
use crate::Bounds;

/// A shape, checked and unchanging: every index is in range, and every attribute is absent or has a value per vertex.
#[derive(Clone, Default, PartialEq)]
pub struct Geometry {
    topology: Topology,
    indices: Vec<u32>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    tangents: Vec<Vec4>,
    uvs: [Vec<Vec2>; Geometry::MAX_UV_SETS],
    colors: Vec<Vec4>,
    influences: Vec<Influence>,
    morph_targets: Vec<MorphTarget>,
    levels: Vec<Level>,
    bounds: Bounds,
    /// Around the vertices that each joint moves.
    joint_bounds: Vec<Bounds>,
    /// Around the offsets of each morph target.
    morph_bounds: Vec<Bounds>,
}

/// What each group of indices makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Topology {
    /// Three make a triangle, whose front is where they run counter-clockwise.
    #[default]
    Triangles,
    /// Two make a line.
    Lines,
    /// One makes a point.
    Points,
}

impl Topology {
    fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// How much one joint moves one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// An index into the skin's joints.
    pub joint: u16,
    /// Its share. The shares of a vertex are scaled to add up to one.
    pub weight: f32,
}

/// Offsets that are added to the vertices in proportion to a weight. Each list is empty or has a value per vertex.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// Offsets to the positions.
    pub positions: Vec<Vec3>,
    /// Offsets to the normals.
    pub normals: Vec<Vec3>,
    /// Offsets to the tangents.
    pub tangents: Vec<Vec3>,
}

impl MorphTarget {
    /// A target that moves only positions.
    pub fn new(positions: Vec<Vec3>) -> Self {
        Self { positions, ..Self::default() }
    }
}

impl Geometry {
    /// The most sets of texture coordinates that a geometry can have.
    pub const MAX_UV_SETS: usize = 4;

    /// Starts a shape. With no indices the vertices are taken in order.
    pub fn builder(positions: Vec<Vec3>) -> GeometryBuilder {
        GeometryBuilder { geometry: Self { positions, ..Self::default() }, indexed: false, tangent_uv_set: None }
    }

    /// What each group of indices makes.
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The indices.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The positions.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The normals, of unit length. Triangles always have them.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }

    /// The tangents, with the sign of the bitangent in W.
    pub fn tangents(&self) -> &[Vec4] {
        &self.tangents
    }

    /// A set of texture coordinates, empty if it is absent. (0, 0) is a picture's top left.
    pub fn uvs(&self, set: usize) -> &[Vec2] {
        self.uvs.get(set).map_or(&[], Vec::as_slice)
    }

    /// Linear colours that multiply the material's base colour.
    pub fn colors(&self) -> &[Vec4] {
        &self.colors
    }

    /// The joints' influences, the same number for each vertex in turn.
    pub fn influences(&self) -> &[Influence] {
        &self.influences
    }

    /// How many influences each vertex has.
    pub fn influences_per_vertex(&self) -> usize {
        self.influences.len() / self.positions.len().max(1)
    }

    /// The fewest joints that a skin for this shape must have.
    pub fn joint_count(&self) -> usize {
        self.joint_bounds.len()
    }

    /// The morph targets.
    pub fn morph_targets(&self) -> &[MorphTarget] {
        &self.morph_targets
    }

    /// A box around the positions as stored.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub(crate) fn morphed_bounds(&self, weights: &[f32]) -> Bounds {
        widened(self.bounds, self.morph_reach(weights))
    }

    /// A skinned vertex is a weighted mean of where each joint alone would put it, so it lies within their union.
    pub(crate) fn skinned_bounds(&self, weights: &[f32], joints: impl Iterator<Item = Affine3A>) -> Bounds {
        let reach = self.morph_reach(weights);
        let boxes = self.joint_bounds.iter().zip(joints).map(|(part, joint)| widened(*part, reach).transformed(&joint));
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }

    fn morph_reach(&self, weights: &[f32]) -> Bounds {
        let targets = self.morph_bounds.iter().zip(weights).filter(|(offsets, _)| !offsets.is_empty());
        targets.fold(Bounds::around([Vec3::ZERO]), |reach, (offsets, &weight)| {
            widened(reach, Bounds::around([offsets.min * weight, offsets.max * weight]))
        })
    }
}

fn widened(bounds: Bounds, by: Bounds) -> Bounds {
    Bounds { min: bounds.min + by.min, max: bounds.max + by.max }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.indices.len() / self.topology.corners();
        write!(formatter, "Geometry({} vertices, {count} {:?})", self.positions.len(), self.topology)
    }
}

/// Why vertices and indices do not make a shape.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum GeometryError {
    #[error("index {index} is out of range: there are {vertices} vertices")]
    IndexOutOfRange { index: u32, vertices: usize },
    #[error("there are {count} {attribute} for {vertices} vertices")]
    WrongCount { attribute: &'static str, count: usize, vertices: usize },
    #[error("the position of vertex {vertex} is not a finite number")]
    NotFinite { vertex: usize },
}

/// Gathers the parts of a [`Geometry`].
#[derive(Clone, Debug)]
#[must_use]
pub struct GeometryBuilder {
    geometry: Geometry,
    indexed: bool,
    tangent_uv_set: Option<usize>,
}

impl GeometryBuilder {
    /// What each group of indices makes. The default is triangles.
    pub fn topology(mut self, topology: Topology) -> Self {
        self.geometry.topology = topology;
        self
    }

    /// The indices. An incomplete last group is dropped.
    pub fn indices(mut self, indices: Vec<u32>) -> Self {
        (self.geometry.indices, self.indexed) = (indices, true);
        self
    }

    /// The normals. Triangles without them are shaded flat.
    pub fn normals(mut self, normals: Vec<Vec3>) -> Self {
        self.geometry.normals = normals;
        self
    }

    /// The tangents, with the sign of the bitangent in W.
    pub fn tangents(mut self, tangents: Vec<Vec4>) -> Self {
        self.geometry.tangents = tangents;
        self
    }

    /// Computes MikkTSpace tangents from this set of texture coordinates, unless tangents are given.
    pub fn generate_tangents(mut self, uv_set: usize) -> Self {
        self.tangent_uv_set = Some(uv_set);
        self
    }

    /// A set of texture coordinates. Panics unless `set` is below [`Geometry::MAX_UV_SETS`].
    pub fn uvs(mut self, set: usize, uvs: Vec<Vec2>) -> Self {
        self.geometry.uvs[set] = uvs;
        self
    }

    /// Linear colours.
    pub fn colors(mut self, colors: Vec<Vec4>) -> Self {
        self.geometry.colors = colors;
        self
    }

    /// The joints' influences: any number per vertex, the same for each.
    pub fn influences(mut self, influences: Vec<Influence>) -> Self {
        self.geometry.influences = influences;
        self
    }

    /// Adds a morph target.
    pub fn morph_target(mut self, target: MorphTarget) -> Self {
        self.geometry.morph_targets.push(target);
        self
    }

    /// Checks the parts, and computes what is missing.
    pub fn build(self) -> Result<Geometry, GeometryError> {
        let mut geometry = self.geometry;
        if !self.indexed {
            geometry.indices = (0..geometry.positions.len() as u32).collect();
        }
        geometry.indices.truncate(geometry.indices.len() / geometry.topology.corners() * geometry.topology.corners());
        geometry.check()?;
        geometry.normalize();
        if geometry.topology == Topology::Triangles {
            if geometry.normals.is_empty() {
                geometry.generate_flat_normals();
            }
            if let Some(set) = self.tangent_uv_set.filter(|&set| !geometry.uvs(set).is_empty())
                && geometry.tangents.is_empty()
            {
                geometry.generate_tangents(set);
            }
        }
        geometry.measure();
        Ok(geometry)
    }
}

impl Geometry {
    fn check(&self) -> Result<(), GeometryError> {
        let vertices = self.positions.len();
        if let Some(&index) = self.indices.iter().find(|&&index| index as usize >= vertices) {
            return Err(GeometryError::IndexOutOfRange { index, vertices });
        }
        let moved = self.morph_targets.iter().map(|target| &target.positions);
        let mut positions = moved.chain([&self.positions]);
        if let Some(vertex) = positions.find_map(|list| list.iter().position(|point| !point.is_finite())) {
            return Err(GeometryError::NotFinite { vertex });
        }
        let offsets = self.morph_targets.iter().flat_map(|each| [&each.positions, &each.normals, &each.tangents]);
        let mut counts = [("normals", self.normals.len()), ("tangents", self.tangents.len())]
            .into_iter()
            .chain([("colours", self.colors.len())])
            .chain(self.uvs.iter().map(|set| ("texture coordinates", set.len())))
            .chain(offsets.map(|list| ("morph target offsets", list.len())));
        let uneven = (!self.influences.len().is_multiple_of(vertices)).then_some(("influences", self.influences.len()));
        match counts.find(|&(_, count)| count != 0 && count != vertices).or(uneven) {
            Some((attribute, count)) => Err(GeometryError::WrongCount { attribute, count, vertices }),
            None => Ok(()),
        }
    }

    /// Quantised and carelessly exported data is only roughly of unit length.
    fn normalize(&mut self) {
        for normal in &mut self.normals {
            *normal = normal.normalize_or(Vec3::Y);
        }
        for tangent in &mut self.tangents {
            *tangent = tangent.truncate().normalize_or(Vec3::X).extend(1f32.copysign(tangent.w));
        }
        let per_vertex = self.influences_per_vertex().max(1);
        for vertex in self.influences.chunks_mut(per_vertex) {
            for influence in vertex.iter_mut().filter(|each| !(each.weight.is_finite() && each.weight > 0.0)) {
                *influence = Influence::default();
            }
            match vertex.iter().map(|influence| influence.weight).sum::<f32>() {
                0.0 => vertex[0].weight = 1.0,
                total => vertex.iter_mut().for_each(|influence| influence.weight /= total),
            }
        }
    }

    fn measure(&mut self) {
        let around = |points: &Vec<Vec3>| Bounds::around(points.iter().copied());
        self.bounds = Bounds::around(self.indices.iter().map(|&index| self.positions[index as usize]));
        self.morph_bounds = self.morph_targets.iter().map(|target| around(&target.positions)).collect();
        let joints = self.influences.iter().map(|influence| usize::from(influence.joint) + 1).max().unwrap_or(0);
        self.joint_bounds = vec![Bounds::EMPTY; joints];
        let per_vertex = self.influences_per_vertex().max(1);
        for (vertex, &position) in self.influences.chunks(per_vertex).zip(&self.positions) {
            for influence in vertex.iter().filter(|influence| influence.weight > 0.0) {
                let bounds = &mut self.joint_bounds[usize::from(influence.joint)];
                *bounds = bounds.including(position);
            }
        }
    }
}
