//! Building rapier's shapes, with the entity's scale worked in.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Affine3A, Mat3A, Vec3};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::shape::{SharedShape, TriMeshFlags};
use rapier3d::parry::transformation::try_convex_hull;
use vulkiln_scene::{Geometry, Topology, Transform};

use crate::math::{FARTHEST, SMALLEST, comparable_affine, inward, pose, within};

const BAD_SIZE: &str = "a collider's scaled size is not between 0.1 mm and 1000 km, so that shape is left out";
const BAD_PLACE: &str = "a collider's offset or vertex is not a number within 1000 km, so that shape is left out";
const NO_TRIANGLES: &str = "a collider's mesh has no triangles with any area, so that shape is left out";
const FLAT: &str = "a collider's convex hull is empty or flat, so that shape is left out";

type Built = Result<SharedShape, &'static str>;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Cuboid(Vec3),
    Capsule { radius: f32, height: f32 },
    Cylinder { radius: f32, height: f32 },
    Triangles(Arc<Meshes>),
    Hull(Arc<Meshes>),
}

impl Shape {
    /// The shape under any affine map, and where it lies in its body.
    pub fn build(&self, placement: Affine3A, dynamic: bool) -> Result<(Pose, SharedShape), &'static str> {
        if !placement.is_finite() || !within(placement.translation.into(), FARTHEST) {
            return Err(BAD_PLACE);
        }
        let Transform { translation, rotation, scale } = Transform::from_affine(placement);
        let scale = scale.abs();
        let [x, y, z] = [placement.x_axis, placement.y_axis, placement.z_axis].map(|axis| axis.normalize_or_zero());
        let square = within(Vec3::new(x.dot(y), y.dot(z), z.dot(x)), 1e-3);
        let as_wide = |other: f32| square && (scale.x - other).abs() <= 1e-3 * scale.x;
        let check = |size: Vec3| {
            let size = size * scale;
            if within(size, FARTHEST) && size.min_element() >= SMALLEST { Ok(size / 2.0) } else { Err(BAD_SIZE) }
        };
        let exact = |shape| Ok((pose(translation, rotation), shape));
        let baked = |shape: Built| Ok((Pose::from_translation(inward(translation)), shape?));
        let wrapped = |points: Vec<Vec3>| baked(hull(points.iter().map(|p| inward(placement.matrix3 * *p)).collect()));
        match *self {
            Self::Cuboid(size) => {
                let half = check(size)?;
                if square {
                    return exact(SharedShape::cuboid(half.x, half.y, half.z));
                }
                let side = |corner: u32, bit: u32| if corner & bit == 0 { -0.5 } else { 0.5 };
                wrapped((0..8).map(|at| size * Vec3::new(side(at, 1), side(at, 2), side(at, 4))).collect())
            }
            Self::Capsule { radius, height } => {
                let half = check(Vec3::new(2.0 * radius, height, 2.0 * radius))?;
                let stem = (height / 2.0 - radius).max(0.0);
                if as_wide(scale.y) && as_wide(scale.z) {
                    let round = stem < SMALLEST;
                    return exact(if round {
                        SharedShape::ball(half.x)
                    } else {
                        SharedShape::capsule_y(stem * scale.y, half.x)
                    });
                }
                let mut points = vec![Vec3::Y * (stem + radius), Vec3::NEG_Y * (stem + radius)];
                for (sine, cosine) in (0..5).map(|ring| (ring as f32 / 5.0 * FRAC_PI_2).sin_cos()) {
                    points.extend(rings(radius * cosine, stem + radius * sine));
                }
                wrapped(points)
            }
            Self::Cylinder { radius, height } => {
                let half = check(Vec3::new(2.0 * radius, height, 2.0 * radius))?;
                if as_wide(scale.z) {
                    return exact(SharedShape::cylinder(half.y, half.x));
                }
                wrapped(rings(radius, height / 2.0).collect())
            }
            // Loose triangles have no volume to weigh, and no inside to push others out of.
            Self::Triangles(ref meshes) => baked(meshes.build(placement.matrix3, dynamic)),
            Self::Hull(ref meshes) => baked(meshes.build(placement.matrix3, true)),
        }
    }
}

/// Points on two circles, one above the origin and one below.
fn rings(radius: f32, height: f32) -> impl Iterator<Item = Vec3> {
    (0..24).flat_map(move |side| {
        let (sine, cosine) = (side as f32 / 24.0 * TAU).sin_cos();
        [height, -height].map(|y| Vec3::new(radius * cosine, y, radius * sine))
    })
}

fn hull(mut points: Vec<Vector>) -> Built {
    points.sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).unwrap_or(std::cmp::Ordering::Equal));
    points.dedup();
    // Taking away the longest direction twice leaves the thickness.
    let first = *points.first().ok_or(FLAT)?;
    let mut rest: Vec<Vector> = points.iter().map(|point| *point - first).collect();
    let extents = [(); 3].map(|()| {
        let longest = rest.iter().copied().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let (direction, length) = longest.unwrap_or_default().normalize_and_length();
        rest.iter_mut().for_each(|point| *point -= direction * point.dot(direction));
        length
    });
    if extents[2] < SMALLEST.max(extents[0] * 1e-5) {
        return Err(FLAT);
    }
    let (corners, faces) = try_convex_hull(&points).map_err(|_| FLAT)?;
    SharedShape::convex_mesh(corners, &faces).ok_or(FLAT)
}

/// Placed meshes, compared by address.
pub struct Meshes {
    parts: Vec<(Arc<Geometry>, Affine3A)>,
    /// The last shape built, with its scale and whether it is a hull, since a model is often spawned many times alike.
    built: Mutex<Option<((Mat3A, bool), Built)>>,
}

impl Meshes {
    pub fn new(mut parts: Vec<(Arc<Geometry>, Affine3A)>) -> Arc<Self> {
        parts.iter_mut().for_each(|part| part.1 = comparable_affine(part.1));
        Arc::new(Self { parts, built: Mutex::default() })
    }

    fn build(&self, matrix: Mat3A, convex: bool) -> Built {
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        built.take_if(|(key, _)| *key != (matrix, convex));
        built.get_or_insert_with(|| ((matrix, convex), self.build_anew(matrix, convex))).1.clone()
    }

    fn build_anew(&self, matrix: Mat3A, convex: bool) -> Built {
        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        for (geometry, placement) in &self.parts {
            if !convex && geometry.topology() != Topology::Triangles {
                continue;
            }
            let base = points.len() as u32;
            for position in geometry.positions() {
                let point = matrix * placement.transform_point3(*position);
                points.push(within(point, FARTHEST).then(|| inward(point)).ok_or(BAD_PLACE)?);
            }
            if !convex {
                triangles.extend(geometry.indices().as_chunks::<3>().0.iter().map(|three| three.map(|at| base + at)));
            }
        }
        if convex {
            return hull(points);
        }
        triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|index| points[index as usize]);
            (b - a).cross(c - a).length() > SMALLEST * SMALLEST
        });
        // Without the flag, what slides over a flat mesh trips on the edges between its triangles.
        SharedShape::trimesh_with_flags(points, triangles, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED)
            .map_err(|_| NO_TRIANGLES)
    }
}

impl PartialEq for Meshes {
    fn eq(&self, other: &Self) -> bool {
        let mut pairs = self.parts.iter().zip(&other.parts);
        std::ptr::eq(self, other)
            || self.parts.len() == other.parts.len() && pairs.all(|(a, b)| Arc::ptr_eq(&a.0, &b.0) && a.1 == b.1)
    }
}

impl fmt::Debug for Meshes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} meshes", self.parts.len())
    }
}
