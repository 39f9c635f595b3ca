//! Repeatable randomness for textures and hills.

use glam::{IVec2, Vec2};

/// A number from 0 to 1 for each cell of a grid.
pub(super) fn random(cell: IVec2) -> f32 {
    let mut bits = cell.x.cast_unsigned().wrapping_mul(0x9e37_79b1)
        ^ cell.y.cast_unsigned().wrapping_mul(0x85eb_ca6b)
        ^ 0x68e3_1da4;
    for factor in [0x7feb_352d, 0x846c_a68b] {
        bits = (bits ^ bits >> 15).wrapping_mul(factor);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise from 0 to 1 with `cells` bumps in each unit. It repeats with a period of one.
pub(super) fn smooth(at: Vec2, cells: i32) -> f32 {
    let at = at * cells as f32;
    let (cell, t) = (at.floor().as_ivec2(), at.fract_gl());
    let t = t * t * (3.0 - 2.0 * t);
    let corner = |x, y| random((cell + IVec2::new(x, y)).rem_euclid(IVec2::splat(cells)) + cells * 31);
    let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * t.x;
    row(0) + (row(1) - row(0)) * t.y
}

/// Layers of ever finer and fainter noise, from 0 to 1.
pub(super) fn layered(at: Vec2, cells: i32, layers: i32) -> f32 {
    let sum: f32 = (0..layers).map(|layer| smooth(at, cells << layer) * 0.5f32.powi(layer)).sum();
    sum / (2.0 - 0.5f32.powi(layers - 1))
}

/// 0 before `from`, 1 after `to`, and an easy curve between.
pub(super) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
