//! Crossing between our glam and rapier's, and taming a game's numbers on the way.

use glam::{Affine3A, Quat, Vec3};
use rapier3d::math::{Pose, Rotation, Vector};

/// The largest coordinate or size. Beyond it an `f32` cannot tell a decimetre from nothing.
pub const FARTHEST: f32 = 1e6;
/// The smallest size.
pub const SMALLEST: f32 = 1e-4;
/// The largest mass, force or stiffness, so that their products stay finite.
pub const STRONGEST: f32 = 1e12;

pub fn inward(vector: Vec3) -> Vector {
    Vector::new(vector.x, vector.y, vector.z)
}

pub fn outward(vector: Vector) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub fn outward_rotation(rotation: Rotation) -> Quat {
    Quat::from_array(rotation.to_array())
}

pub fn pose(position: Vec3, rotation: Quat) -> Pose {
    Pose::from_parts(inward(position), Rotation::from_array(rotation.to_array()).normalize())
}

/// False for NaN.
pub fn within(vector: Vec3, limit: f32) -> bool {
    vector.abs().cmple(Vec3::splat(limit)).all()
}

/// Descriptions keep NaN as infinity. That is refused just the same, but equals itself, so it does not look like a
/// change at every step.
pub fn comparable(value: f32) -> f32 {
    if value.is_nan() { f32::INFINITY } else { value }
}

pub fn comparable_affine(matrix: Affine3A) -> Affine3A {
    Affine3A::from_cols_array(&matrix.to_cols_array().map(comparable))
}

/// Replaces numbers that are out of range, and remembers having done so.
#[derive(Default)]
pub struct Checker {
    pub failed: bool,
}

impl Checker {
    pub fn number(&mut self, value: f32, range: std::ops::RangeInclusive<f32>, default: f32) -> f32 {
        let good = range.contains(&value);
        self.failed |= !good;
        if good { value } else { default }
    }

    pub fn amount(&mut self, value: f32, default: f32) -> f32 {
        self.number(value, 0.0..=STRONGEST, default)
    }

    pub fn signed(&mut self, value: f32, default: f32) -> f32 {
        self.number(value, -FARTHEST..=FARTHEST, default)
    }

    pub fn vector(&mut self, vector: Vec3) -> Vector {
        inward(vector.map(|value| self.signed(value, 0.0)))
    }
}
