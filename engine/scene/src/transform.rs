//! Position, rotation and scale.

use glam::{Affine3A, Mat3, Quat, Vec3};

/// A placement relative to a parent: scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Transform {
    /// The position.
    pub translation: Vec3,
    /// The rotation, of unit length.
    pub rotation: Quat,
    /// The scale along each axis. An odd number of negative ones mirrors.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// Moves to `translation`.
    pub const fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// With this rotation.
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// With this scale.
    pub fn scaled(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// Turned so that -Z points at `target`, with +Y as near to straight up as it can be.
    pub fn looking_at(self, target: Vec3) -> Self {
        let back = (self.translation - target).normalize_or(Vec3::Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        self.rotated(Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)))
    }

    /// The direction of its -Z, in which cameras and lights face.
    pub fn forward(self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// Part of the way to another.
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.slerp(other.rotation, share),
            scale: self.scale.lerp(other.scale, share),
        }
    }

    /// The same placement as a matrix.
    #[inline]
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The nearest placement to a matrix. Shear is lost; an axis of zero length is allowed.
    pub fn from_affine(matrix: Affine3A) -> Self {
        let mut axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3::from);
        let mut scale = Vec3::from(axes.map(Vec3::length));
        if matrix.matrix3.determinant() < 0.0 {
            (scale.x, axes[0]) = (-scale.x, -axes[0]);
        }
        let [x, y, z] = axes.map(Vec3::normalize_or_zero);
        let z = z.normalize_or(x.cross(y).normalize_or(Vec3::Z));
        let x = y.cross(z).normalize_or(x.normalize_or(z.any_orthonormal_vector()));
        let rotation = Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize();
        Self { translation: matrix.translation.into(), rotation, scale }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}
