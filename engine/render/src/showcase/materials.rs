//! The showcase's textured materials, painted by functions.

use std::f32::consts::TAU;

use glam::{Affine2, IVec2, Vec2, Vec3};
use vulkiln_scene::{Image, Material, Texture, TextureSlot};

use super::noise::{layered, ramp, random, smooth};

pub(super) const GOLD: Vec3 = Vec3::new(1.0, 0.72, 0.32);

/// What a material is like at one point.
#[derive(Clone, Copy)]
struct Paint {
    color: Vec3,
    roughness: f32,
    metallic: f32,
    /// In units of the texture's width.
    height: f32,
}

impl Paint {
    fn new(color: Vec3, roughness: f32) -> Self {
        Self { color, roughness, metallic: 0.0, height: 0.0 }
    }

    fn mix(self, other: Self, share: f32) -> Self {
        let mix = |a: f32, b: f32| a + (b - a) * share;
        Self {
            color: self.color.lerp(other.color, share),
            roughness: mix(self.roughness, other.roughness),
            metallic: mix(self.metallic, other.metallic),
            height: mix(self.height, other.height),
        }
    }
}

/// A material whose colour, roughness, metalness and normal textures come from `paint`, repeated.
fn painted(size: u32, repeats: Vec2, paint: impl Fn(Vec2) -> Paint) -> Material {
    let place = |index: u32| (Vec2::new((index % size) as f32, (index / size) as f32) + 0.5) / size as f32;
    let points: Vec<Paint> = (0..size * size).map(|index| paint(place(index))).collect();
    let at = |x: u32, y: u32| points[(y % size * size + x % size) as usize];
    let texture = |texel: &dyn Fn(u32, u32) -> Vec3| {
        let bytes = |x, y| (texel(x, y).extend(1.0) * 255.0).round().to_array().map(|value| value as u8);
        let mut texture = Texture::from(Image::from_fn(size, size, bytes));
        texture.transform = Affine2::from_scale(repeats);
        texture
    };
    let normal = |x, y| {
        let rise = Vec2::new(
            at(x + size - 1, y).height - at(x + 1, y).height,
            at(x, y + 1).height - at(x, y + size - 1).height,
        );
        (rise * size as f32 / 2.0).extend(1.0).normalize() * 0.5 + 0.5
    };
    Material::default()
        .with_texture(TextureSlot::BaseColor, texture(&|x, y| at(x, y).color.powf(1.0 / 2.2)))
        .with_texture(
            TextureSlot::MetallicRoughness,
            texture(&|x, y| Vec3::new(0.0, at(x, y).roughness, at(x, y).metallic)),
        )
        .with_texture(TextureSlot::Normal, texture(&normal))
}

/// Glazed stars and crosses of terracotta, the tiling that two turned squares make.
pub(super) fn tiles(repeats: f32) -> Material {
    painted(512, Vec2::splat(repeats), |uv| {
        let (grid, wear) = (uv * 4.0, layered(uv, 8, 4));
        let from_center = (grid.fract() - 0.5).abs();
        let star = (from_center.max_element() - 0.3536).min(from_center.element_sum() * 0.5f32.sqrt() - 0.3536);
        let tile = if star < 0.0 {
            let shade = random(grid.floor().as_ivec2());
            Paint::new(
                Vec3::new(0.04, 0.17, 0.24).lerp(Vec3::new(0.1, 0.36, 0.36), shade) * (0.6 + 0.8 * wear),
                0.12 + 0.2 * wear,
            )
        } else {
            let shade = random(grid.round().as_ivec2() % 4 + 9);
            Paint::new(
                Vec3::new(0.66, 0.47, 0.3).lerp(Vec3::new(0.8, 0.68, 0.52), shade) * (0.7 + 0.5 * wear),
                0.35 + 0.35 * wear,
            )
        };
        let grout = Paint { height: -0.0012, ..Paint::new(Vec3::new(0.13, 0.1, 0.08), 0.9) };
        grout.mix(Paint { height: 0.0012 * wear, ..tile }, ramp(0.003, 0.02, star.abs()))
    })
}

pub(super) fn sandstone() -> Material {
    painted(256, Vec2::ONE, |uv| {
        let (grain, beds) = (layered(uv, 8, 5), smooth(uv * Vec2::new(1.0, 6.0) + 0.1 * smooth(uv, 4), 3));
        let color = Vec3::new(0.56, 0.38, 0.24).lerp(Vec3::new(0.72, 0.58, 0.42), 0.5 * beds + 0.5 * grain);
        Paint { height: 0.016 * grain, ..Paint::new(color, 0.85) }
    })
}

pub(super) fn marble() -> Material {
    painted(256, Vec2::new(3.0, 1.0), |uv| {
        let vein = ramp(0.022, 0.0, (layered(uv, 3, 5) - 0.5).abs());
        Paint::new(Vec3::new(0.72, 0.68, 0.62), 0.2)
            .mix(Paint::new(Vec3::new(0.2, 0.17, 0.15), 0.35), vein * smooth(uv, 5))
    })
}

/// A dark crust with fire in its cracks.
pub(super) fn ember() -> Material {
    let fire = Image::from_fn(256, 128, |x, y| {
        let uv = Vec2::new(x as f32, y as f32) / 256.0;
        let heat = ramp(0.16, 0.0, (layered(uv, 9, 4) - 0.5).abs());
        let color =
            Vec3::new(0.08 + 0.92 * heat, 0.002 + 0.5 * heat.powi(3), 0.03 * heat.powi(6)) * (0.15 + 0.85 * heat);
        (color.powf(1.0 / 2.2).extend(1.0) * 255.0).to_array().map(|value| value as u8)
    });
    let crust = Material::dielectric(Vec3::splat(0.01), 0.7).with(|material| material.emissive = Vec3::splat(13.0));
    crust.with_texture(TextureSlot::Emissive, fire)
}

/// Cobalt under a clear glaze, with a gilt lattice between bands.
pub(super) fn gilt_cobalt() -> Material {
    let material = painted(256, Vec2::new(4.0, 1.0), |uv| {
        let wave = 0.25 * (uv.y * 5.0 * TAU).sin();
        let lattice = [wave, -wave].map(|shift| ((uv.x * 3.0 + shift).rem_euclid(1.0) - 0.5).abs() / 3.0);
        let lattice = if (0.35..0.85).contains(&uv.y) { lattice[0].min(lattice[1]) } else { 1.0 };
        let bands =
            [0.08, 0.32, 0.35, 0.85, 0.88].map(|band| (uv.y - band).abs() * 2.5).into_iter().fold(1.0, f32::min);
        let gilt = Paint { metallic: 1.0, height: 0.002, ..Paint::new(GOLD, 0.3) };
        Paint::new(Vec3::new(0.012, 0.04, 0.36), 0.4).mix(gilt, ramp(0.02, 0.011, lattice.min(bands)))
    });
    material.with(|material| (material.clearcoat, material.clearcoat_roughness) = (1.0, 0.05))
}

/// Pale green glaze that has run down over bare clay.
pub(super) fn celadon() -> Material {
    painted(256, Vec2::new(2.0, 1.0), |uv| {
        let run = 0.62 + 0.22 * smooth(Vec2::new(uv.x, 0.0), 14).powi(3);
        let ridges = 0.0005 * (uv.y * 36.0 * TAU).sin();
        let glaze = Paint::new(Vec3::new(0.2, 0.42, 0.33).lerp(Vec3::new(0.45, 0.62, 0.5), layered(uv, 6, 3)), 0.08);
        let clay =
            Paint::new(Vec3::new(0.3, 0.1, 0.045) * (0.8 + 0.4 * random((uv * 256.0).as_ivec2() + IVec2::X)), 0.8);
        Paint { height: 0.004 + ridges / 3.0, ..glaze }
            .mix(Paint { height: ridges, ..clay }, ramp(-0.008, 0.008, uv.y - run))
    })
}

/// Crimson velvet with a border and a sun in gold thread.
pub(super) fn banner() -> Material {
    let material = painted(256, Vec2::ONE, |uv| {
        let from_sun = (uv - Vec2::new(0.5, 0.62)) * Vec2::new(1.0, 2.6);
        let rays = 0.2 + 0.09 * (from_sun.to_angle() * 12.0).cos().max(0.0).powi(3) - from_sun.length();
        let sun = rays.min((from_sun.length() - 0.15).abs() - 0.015);
        let border = 0.012 - ((0.5 - (uv.x - 0.5).abs()).min((1.0 - uv.y) * 2.6) - 0.07).abs();
        let thread = Paint { metallic: 0.7, ..Paint::new(GOLD, 0.5) };
        Paint::new(Vec3::new(0.24, 0.008, 0.015), 0.9).mix(thread, ramp(-0.004, 0.004, sun.max(border)))
    });
    material.with(|it| (it.sheen_color, it.sheen_roughness, it.double_sided) = (Vec3::new(0.8, 0.15, 0.12), 0.45, true))
}
