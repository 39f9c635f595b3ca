//! A panorama, packed for the GPU and measured for the exposure.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use vulkiln_scene::Panorama;

use crate::resident::shrink_sources;

/// The greatest value that is stored. Half floats and the shared-exponent format end a little above it.
const GREATEST: f32 = 60_000.0;

pub(super) struct Packed {
    pub size: [u32; 2],
    /// Nine bits a channel and a shared exponent, which is what a Radiance file has too, in a third of the memory.
    pub texels: Vec<u32>,
    /// The factor from texels to radiance.
    pub scale: f32,
    /// The radiance of a white surface that faces the brightest way.
    pub white: f32,
}

impl Packed {
    /// Averages squares of `factor` pixels.
    pub fn new(panorama: &Panorama, factor: u32) -> Self {
        let ([width, height], pixels) = (panorama.size(), panorama.pixels());
        let size = [width, height].map(|side| (side / factor).max(1));
        let average = panorama.average().max_element();
        let peak = pixels.iter().fold(Vec3::ZERO, |peak, pixel| peak.max(*pixel)).max_element();
        let scale = average.max(peak / GREATEST).max(f32::MIN_POSITIVE);

        let turns: Vec<_> = (0..size[0]).map(|x| Vec2::from_angle((x as f32 + 0.5) / size[0] as f32 * TAU)).collect();
        let (mut texels, mut lean) = (Vec::with_capacity(size[0] as usize * size[1] as usize), Vec3::ZERO);
        for y in 0..size[1] {
            let (sine, cosine) = ((y as f32 + 0.5) / size[1] as f32 * PI).sin_cos();
            let mut row_lean = Vec3::ZERO;
            for (x, turn) in (0..).zip(&turns) {
                let radiance = match factor {
                    1 => pixels[texels.len()],
                    _ => {
                        shrink_sources([width, height], factor, x, y).map(|index| pixels[index]).sum::<Vec3>()
                            / factor.pow(2) as f32
                    }
                };
                row_lean += (turn * sine).extend(cosine) * radiance.max_element();
                texels.push(shared_exponent(radiance / scale));
            }
            lean += row_lean * (sine * PI / 2.0 / (size[0] as f32 * size[1] as f32));
        }
        // The first two bands of spherical harmonics, convolved with the cosine.
        Self { size, texels, scale, white: average + 2.0 * lean.length() }
    }
}

/// Vulkan's `E5B9G9R9_UFLOAT_PACK32`: each channel is its nine bits times two to the exponent less 24.
fn shared_exponent(color: Vec3) -> u32 {
    // The factor moves what would round up to 512 into the next exponent.
    let exponent = ((color.max_element() * (1.0 + 1.0 / 1023.0)).to_bits() >> 23).clamp(111, 142) - 111;
    let steps = (color * f32::from_bits((127 + 24 - exponent) << 23) + 0.5).min(Vec3::splat(511.0)).as_uvec3();
    steps.x | steps.y << 9 | steps.z << 18 | exponent << 27
}
