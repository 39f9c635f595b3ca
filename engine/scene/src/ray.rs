//! Rays, and what they meet of what is drawn.

use glam::{Affine3A, Vec3};

use crate::{Bounds, Geometry, NodeId, Scene, Topology};

/// Half a line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it goes, of unit length.
    pub direction: Vec3,
}

/// Where a ray meets a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The node with the mesh.
    pub node: NodeId,
    /// From the ray's origin.
    pub distance: f32,
    /// In world space.
    pub point: Vec3,
    /// The triangle's, on the side of the ray's origin.
    pub normal: Vec3,
}

impl Ray {
    /// The direction may have any length.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction: direction.normalize_or(Vec3::NEG_Z) }
    }

    /// The point at a distance along it.
    pub fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Where it crosses the plane through a point.
    pub fn meet_plane(self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance.is_finite() && distance >= 0.0).then(|| self.at(distance))
    }

    fn enters(self, bounds: Bounds, within: f32) -> bool {
        let [a, b] = [bounds.min, bounds.max].map(|corner| (corner - self.origin) / self.direction);
        // A ray that runs in a face of the box gives no number for that axis, which must not rule it out.
        let lost = a.is_nan_mask() | b.is_nan_mask();
        let (near, far) = (Vec3::select(lost, Vec3::ZERO, a.min(b)), Vec3::select(lost, Vec3::INFINITY, a.max(b)));
        !bounds.is_empty() && near.max_element().max(0.0) <= far.min_element().min(within) * 1.0001
    }

    /// Möller and Trumbore's test. Returns the distance, and a normal of any length.
    fn meet_triangle(self, [a, b, c]: [Vec3; 3]) -> Option<(f32, Vec3)> {
        let (first, second, from_corner) = (b - a, c - a, self.origin - a);
        let (across, up) = (self.direction.cross(second), from_corner.cross(first));
        let [u, v, distance] =
            [from_corner.dot(across), self.direction.dot(up), second.dot(up)].map(|it| it / first.dot(across));
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance >= 0.0).then(|| (distance, first.cross(second)))
    }
}

impl Scene {
    /// The nearest triangle on a ray, as it is now posed. It visits every node, and ignores what surfaces' vertex hooks
    /// and alpha do.
    pub fn pick(&self, ray: Ray) -> Option<RayHit> {
        let mut nearest: Option<RayHit> = None;
        for (node, _) in self.nodes().filter(|&(node, _)| self.is_shown(node)) {
            let geometries = self.primitives(node).iter().map(|primitive| &*primitive.geometry);
            for geometry in geometries.filter(|geometry| geometry.topology() == Topology::Triangles) {
                let bounds = self.posed_bounds(node, geometry);
                for placement in self.placements(node, geometry) {
                    if !ray.enters(bounds.transformed(&placement), nearest.map_or(f32::MAX, |hit| hit.distance)) {
                        continue;
                    }
                    let positions = self.posed_positions(node, geometry, placement);
                    let triangles = geometry.indices().as_chunks::<3>().0.iter();
                    let hits =
                        triangles.filter_map(|corners| ray.meet_triangle(corners.map(|it| positions[it as usize])));
                    for (distance, normal) in hits {
                        if nearest.is_none_or(|hit| distance < hit.distance) {
                            let normal = normal.normalize_or_zero() * -normal.dot(ray.direction).signum();
                            nearest = Some(RayHit { node, distance, point: ray.at(distance), normal });
                        }
                    }
                }
            }
        }
        nearest
    }

    fn posed_positions(&self, node: NodeId, geometry: &Geometry, placement: Affine3A) -> Vec<Vec3> {
        let mut positions = geometry.positions().to_vec();
        for (target, &weight) in geometry.morph_targets().iter().zip(&self.node(node).morph_weights) {
            positions.iter_mut().zip(&target.positions).for_each(|(position, offset)| *position += *offset * weight);
        }
        if let Some(skin) = self.skin_of(node, geometry) {
            let joints: Vec<_> = self.joint_matrices(skin).collect();
            for (position, influences) in
                positions.iter_mut().zip(geometry.influences().chunks(geometry.influences_per_vertex()))
            {
                let moved = influences
                    .iter()
                    .filter_map(|it| Some(joints.get(usize::from(it.joint))?.transform_point3(*position) * it.weight));
                *position = moved.sum();
            }
        }
        positions.iter_mut().for_each(|position| *position = placement.transform_point3(*position));
        positions
    }
}
