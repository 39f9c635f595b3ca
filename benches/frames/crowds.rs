//! Where the sprites and the characters are, for both engines.

use crate::plan::{SIZE, STEP};

pub const SPRITES: u32 = 50_000;
/// In the arcade game's sheet.
pub const CELL: u32 = 16;
pub const CELLS: [u32; 2] = [8, 6];
/// How far from the middle of the window a sprite's middle goes.
const REACH: [f32; 2] = [(SIZE[0] - CELL) as f32 / 2.0, (SIZE[1] - CELL) as f32 / 2.0];

pub const CHARACTERS: u32 = 200;
pub const FLOOR_SIDE: f32 = 60.0;
pub const FLOOR_COLOR: [f32; 3] = [0.3, 0.35, 0.3];
pub const FLOOR_ROUGHNESS: f32 = 0.8;
/// The camera looks from here at the origin, and sees every character.
pub const EYE: [f32; 3] = [0.0, 10.0, 14.0];
pub const TOWARD_SUN: [f32; 3] = [-0.5, 1.0, 0.6];
pub const SUN_LUX: f32 = 3000.0;

/// In pixels a second, with Y down.
pub struct Velocity(pub [f32; 2]);

impl Velocity {
    /// Moves a sprite on by a frame. It bounces off the edges of the window.
    pub fn carry(&mut self, position: [&mut f32; 2]) {
        for ((at, speed), reach) in position.into_iter().zip(&mut self.0).zip(REACH) {
            *at += *speed * STEP;
            if at.abs() > reach {
                *speed = -speed.copysign(*at);
            }
        }
    }
}

/// A sprite's cell, its place from the middle of the window, and its velocity. Later ones cover earlier ones.
pub fn sprite(index: u32) -> (usize, [f32; 2], Velocity) {
    let [x, y, across, down] = [0, 1, 2, 3].map(|lane| 2.0 * random(4 * index + lane) - 1.0);
    let cell = index % 4 * CELLS[0] + index / 4 % 2;
    (cell as usize, [x * REACH[0], y * REACH[1]], Velocity([across * 200.0, down * 200.0]))
}

/// A character's place, its angle about Y, and the second of its clip at which it starts.
pub fn character(index: u32) -> ([f32; 3], f32, f32) {
    let place = [((index % 20) as f32 - 9.5) * 0.9, 0.0, (index / 20) as f32 - 6.0];
    (place, 2.0 * random(2 * index) - 1.0, 0.5 * random(2 * index + 1))
}

/// From 0 up to 1, by the output function of PCG.
fn random(seed: u32) -> f32 {
    let state = seed.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = ((state >> ((state >> 28) + 4)) ^ state).wrapping_mul(277_803_737);
    (((word >> 22) ^ word) >> 8) as f32 / 16_777_216.0
}
