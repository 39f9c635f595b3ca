//! How a thing moves.

use glam::{BVec3, Vec3};

use crate::math::comparable;

/// What moves a [`Body`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyKind {
    /// Gravity, forces and contacts.
    Dynamic,
    /// The game, through its transform or its velocity. It pushes and carries others, and nothing stops it.
    Kinematic,
    /// Nothing.
    Fixed,
}

/// A component that makes an entity a rigid body. Its shape is its [`Collider`](crate::Collider).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Body {
    pub(crate) kind: BodyKind,
    pub(crate) weight: Weight,
    pub(crate) damping: f32,
    pub(crate) angular_damping: f32,
    pub(crate) gravity_scale: f32,
    pub(crate) locked_rotations: BVec3,
    pub(crate) locked_translations: BVec3,
    pub(crate) continuous: bool,
    pub(crate) velocity: Vec3,
    pub(crate) angular_velocity: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Weight {
    Mass(f32),
    Density(f32),
}

impl Body {
    /// A body that falls, collides and is pushed. It weighs 1 kg unless told otherwise.
    pub fn dynamic() -> Self {
        Self {
            kind: BodyKind::Dynamic,
            weight: Weight::Mass(1.0),
            damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locked_rotations: BVec3::FALSE,
            locked_translations: BVec3::FALSE,
            continuous: false,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
        }
    }

    /// A body that the game moves, such as a lift or a door.
    pub fn kinematic() -> Self {
        Self { kind: BodyKind::Kinematic, ..Self::dynamic() }
    }

    /// A body that stays where it is, as a collider with no body does.
    pub fn fixed() -> Self {
        Self { kind: BodyKind::Fixed, ..Self::dynamic() }
    }

    /// What moves it.
    pub fn kind(&self) -> BodyKind {
        self.kind
    }

    /// With this mass, whatever its size.
    pub fn mass(self, kilograms: f32) -> Self {
        Self { weight: Weight::Mass(comparable(kilograms)), ..self }
    }

    /// With a mass that follows from its collider's volume. Water has 1000.
    pub fn density(self, kilograms_per_cubic_metre: f32) -> Self {
        Self { weight: Weight::Density(comparable(kilograms_per_cubic_metre)), ..self }
    }

    /// Slowed as by air: each second leaves `exp(-rate)` of its speed.
    pub fn damping(self, rate: f32) -> Self {
        Self { damping: comparable(rate), ..self }
    }

    /// With its spin slowed likewise.
    pub fn angular_damping(self, rate: f32) -> Self {
        Self { angular_damping: comparable(rate), ..self }
    }

    /// With gravity multiplied by this.
    pub fn gravity_scale(self, scale: f32) -> Self {
        Self { gravity_scale: comparable(scale), ..self }
    }

    /// Never turned by forces or contacts.
    pub fn lock_rotations(self) -> Self {
        self.lock_rotations_about(BVec3::TRUE)
    }

    /// Never turned about these of the world's axes.
    pub fn lock_rotations_about(self, axes: BVec3) -> Self {
        Self { locked_rotations: axes, ..self }
    }

    /// Never pushed along these of the world's axes.
    pub fn lock_translations_along(self, axes: BVec3) -> Self {
        Self { locked_translations: axes, ..self }
    }

    /// Kept from passing through moving bodies at speed, as a bullet must be. Fixed ones stop every body anyway.
    pub fn continuous(self) -> Self {
        Self { continuous: true, ..self }
    }

    /// Starting at this velocity.
    pub fn velocity(self, velocity: Vec3) -> Self {
        Self { velocity: velocity.map(comparable), ..self }
    }

    /// Starting with this spin: an axis in world space, as long as the radians per second.
    pub fn angular_velocity(self, velocity: Vec3) -> Self {
        Self { angular_velocity: velocity.map(comparable), ..self }
    }
}
