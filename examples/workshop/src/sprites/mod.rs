//! The arcade game's sheet: cells of 16 by 16 pixels, eight to a row, and one thing in each row.

mod drawings;

use std::f32::consts::TAU;
use std::io::Cursor;

use glam::Vec2;
use image::{ImageFormat, ImageResult, Rgba, RgbaImage};

use self::drawings::{CRAB, Drawing, ITEMS, SAUCER, SCOUT, SHIP};
use crate::noise;

const CELL: u32 = 16;
const EXPLOSION_FRAMES: u32 = 6;

fn color(letter: u8) -> Rgba<u8> {
    let rgb: u32 = match letter {
        b'w' => 0xF6F8FF,
        b's' => 0xA9B7D6,
        b'd' => 0x5A6794,
        b'k' => 0x1A1633,
        b'c' => 0x7DF0FF,
        b'C' => 0x2AA8F0,
        b'b' => 0x2456C8,
        b'l' => 0xC8FA7A,
        b'g' => 0x5ED657,
        b'G' => 0x238C54,
        b'm' => 0xFFB8EC,
        b'p' => 0xD362F0,
        b'P' => 0x7F37BD,
        b'y' => 0xFFE45E,
        b'o' => 0xFF9A36,
        b'r' => 0xF5454F,
        b'R' => 0xA31F4B,
        b'.' => return Rgba([0; 4]),
        other => panic!("{} is not in the palette", char::from(other)),
    };
    Rgba((rgb << 8 | 0xFF).to_be_bytes())
}

fn drawn(drawing: &Drawing, frame: u32, x: u32, y: u32) -> u8 {
    let half = drawing[y as usize].split(' ').nth(frame as usize);
    half.map_or(b'.', |half| half.as_bytes()[x.min(CELL - 1 - x) as usize])
}

/// A flash that swells into puffs of fire, which fly apart and cool to smoke.
fn explosion(frame: u32, x: u32, y: u32) -> u8 {
    const PUFFS: u32 = 7;
    if frame >= EXPLOSION_FRAMES {
        return b'.';
    }
    // The core's radius, how far the puffs have flown, their radius, and the colours from the rim inwards.
    let (core, flown, size, colors) = [
        (3.0, 2.0, 1.2, b"oyww"),
        (4.6, 3.2, 2.2, b"oyww"),
        (5.0, 4.2, 2.9, b"royw"),
        (0.0, 4.6, 2.7, b"Rroy"),
        (0.0, 5.5, 1.9, b"dRro"),
        (0.0, 6.2, 1.1, b"ddRR"),
    ][frame as usize];
    let pixel = Vec2::new(x as f32, y as f32) - (CELL - 1) as f32 / 2.0;
    let puff = |index: u32| {
        let direction = Vec2::from_angle(TAU * (index as f32 + 0.25 * noise(index)) / PUFFS as f32);
        let middle = direction * flown * (0.95 + 0.12 * noise(index + 20));
        size * (1.0 + 0.2 * noise(index + 40)) - pixel.distance(middle)
    };
    let depth = (0..PUFFS).map(puff).fold(core - pixel.length(), f32::max);
    if depth > 0.0 { colors[((depth / 0.7) as usize).min(3)] } else { b'.' }
}

pub fn png() -> ImageResult<Vec<u8>> {
    let rows = [Some(SHIP), Some(SCOUT), Some(CRAB), Some(SAUCER), None, Some(ITEMS)];
    let sheet = RgbaImage::from_fn(8 * CELL, rows.len() as u32 * CELL, |x, y| {
        color(match &rows[(y / CELL) as usize] {
            Some(drawing) => drawn(drawing, x / CELL, x % CELL, y % CELL),
            None => explosion(x / CELL, x % CELL, y % CELL),
        })
    });
    let mut bytes = Cursor::new(Vec::new());
    sheet.write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}
