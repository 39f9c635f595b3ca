//! Lines in the world, for seeing what a game is doing.

use std::f32::consts::TAU;

use glam::{Affine3A, BVec3, Vec3};

use crate::{Bounds, Color, Transform};

const CIRCLE_SIDES: u16 = 32;

/// Thin lines that are drawn with a scene until they are cleared. Nearer things hide them; light, fog and exposure
/// leave them alone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lines(Vec<([Vec3; 2], Color)>);

impl Lines {
    /// A straight line. One with an end that is not finite is left out.
    pub fn line(&mut self, from: Vec3, to: Vec3, color: Color) {
        if from.is_finite() && to.is_finite() {
            self.0.push(([from, to], color));
        }
    }

    /// A line through each of these points in turn.
    pub fn path(&mut self, points: impl IntoIterator<Item = Vec3>, color: Color) {
        points.into_iter().reduce(|from, to| {
            self.line(from, to, color);
            to
        });
    }

    /// A line with a head at `to`.
    pub fn arrow(&mut self, from: Vec3, to: Vec3, color: Color) {
        let Some(direction) = (to - from).try_normalize() else { return };
        let (head, (side, up)) = (0.15 * from.distance(to), direction.any_orthonormal_pair());
        self.line(from, to, color);
        for out in [side, up, -side, -up] {
            self.line(to, to + (0.4 * out - direction) * head, color);
        }
    }

    /// The edges of a box of this size around the origin of a transform.
    pub fn cuboid(&mut self, at: Transform, size: Vec3, color: Color) {
        self.edges(at.to_affine(), Bounds { min: -0.5 * size, max: 0.5 * size }, color);
    }

    /// The edges of an axis-aligned box.
    pub fn bounds(&mut self, bounds: Bounds, color: Color) {
        self.edges(Affine3A::IDENTITY, bounds, color);
    }

    /// A circle about an axis.
    pub fn circle(&mut self, center: Vec3, axis: Vec3, radius: f32, color: Color) {
        let (side, up) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
        let angles = (0..=CIRCLE_SIDES).map(|step| TAU * f32::from(step % CIRCLE_SIDES) / f32::from(CIRCLE_SIDES));
        self.path(angles.map(|angle| center + radius * (angle.cos() * side + angle.sin() * up)), color);
    }

    /// A circle about each of the world's axes.
    pub fn sphere(&mut self, center: Vec3, radius: f32, color: Color) {
        Vec3::AXES.into_iter().for_each(|axis| self.circle(center, axis, radius, color));
    }

    /// A transform's X, Y and Z as red, green and blue arrows.
    pub fn axes(&mut self, at: Transform, length: f32) {
        let place = at.to_affine();
        for (axis, color) in Vec3::AXES.into_iter().zip([Color::RED, Color::GREEN, Color::BLUE]) {
            self.arrow(place.translation.into(), place.transform_point3(axis * length), color);
        }
    }

    /// Removes them all.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The ends and the colour of each straight piece.
    pub fn segments(&self) -> impl ExactSizeIterator<Item = ([Vec3; 2], Color)> {
        self.0.iter().copied()
    }

    fn edges(&mut self, place: Affine3A, bounds: Bounds, color: Color) {
        let corner = |bits: u8| {
            let is_high = BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            place.transform_point3(Vec3::select(is_high, bounds.max, bounds.min))
        };
        for axis in [1, 2, 4] {
            (0..8).filter(|low| low & axis == 0).for_each(|low| self.line(corner(low), corner(low | axis), color));
        }
    }
}
