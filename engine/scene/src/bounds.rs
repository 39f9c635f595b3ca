//! Axis-aligned boxes.

use glam::{Affine3A, BVec3, Vec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Bounds {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

impl Bounds {
    /// Holds nothing, and changes nothing in a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around the points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    /// Grown to hold a point.
    pub fn including(self, point: Vec3) -> Self {
        self.union(Self { min: point, max: point })
    }

    /// The smallest box around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether it holds no point.
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The middle.
    pub fn center(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// Half the size along each axis.
    pub fn half_size(self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    /// The radius of the sphere through the corners.
    pub fn radius(self) -> f32 {
        self.half_size().length()
    }

    /// The eight corners.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    /// The smallest box around this one after a transform.
    pub fn transformed(self, matrix: &Affine3A) -> Self {
        if self.is_empty() {
            return self;
        }
        let center = matrix.transform_point3(self.center());
        let half_size = matrix.matrix3.abs() * self.half_size();
        Self { min: center - half_size, max: center + half_size }
    }
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}
