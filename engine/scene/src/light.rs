//! Punctual lights, in glTF's units.

use glam::Vec3;

/// A light. Its node places it, and it shines along the node's -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Light {
    /// Its shape.
    pub kind: LightKind,
    /// Its colour, as a filter on `intensity`.
    pub color: Vec3,
    /// Lux for a directional light, candela for the others.
    pub intensity: f32,
    /// The distance at which a point or spot light has faded to nothing.
    pub range: Option<f32>,
    /// Whether it casts shadows. On for a new directional light, off for the others.
    pub shadows: bool,
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Infinitely far away, like the sun.
    Directional,
    /// Shines equally in all directions.
    Point,
    /// Shines in a cone.
    Spot {
        /// The angle from the axis at which it starts to fade, in radians.
        inner_angle: f32,
        /// The angle from the axis at which it ends.
        outer_angle: f32,
    },
}

impl Light {
    fn new(kind: LightKind, intensity: f32) -> Self {
        Self { kind, color: Vec3::ONE, intensity, range: None, shadows: kind == LightKind::Directional }
    }

    /// A white directional light.
    pub fn directional(lux: f32) -> Self {
        Self::new(LightKind::Directional, lux)
    }

    /// A white point light.
    pub fn point(candela: f32) -> Self {
        Self::new(LightKind::Point, candela)
    }

    /// A white spot light.
    pub fn spot(candela: f32, inner_angle: f32, outer_angle: f32) -> Self {
        Self::new(LightKind::Spot { inner_angle, outer_angle }, candela)
    }

    /// With this colour.
    pub fn color(self, color: impl Into<Vec3>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// With this range.
    pub fn range(self, range: f32) -> Self {
        Self { range: Some(range), ..self }
    }

    /// With or without shadows.
    pub fn shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }
}
