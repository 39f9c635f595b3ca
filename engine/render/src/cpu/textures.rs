//! The VM's forms of the device's textures and samplers.

use glam::Vec4;
use vulkiln_device::{Compare, Filter, SamplerDescription, TextureInfo, Wrap};
use vulkiln_live::Texels;
use vulkiln_scene::Color;
use vulkiln_vm::{self as vm, Extent, Format, Texture};

pub(crate) fn sampler(description: &SamplerDescription) -> vm::Sampler {
    let filter = |filter| if filter == Filter::Linear { vm::Filter::Linear } else { vm::Filter::Nearest };
    let mut sampler = vm::Sampler::NEAREST;
    (sampler.magnify, sampler.minify) = (filter(description.magnify), filter(description.minify));
    (sampler.mip, sampler.anisotropy) = (description.mip.map(filter), description.anisotropy);
    sampler.white_border = description.white_border;
    sampler.wrap = description.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vm::Wrap::Repeat,
        Wrap::Mirror => vm::Wrap::Mirror,
        Wrap::Clamp => vm::Wrap::Clamp,
        Wrap::Border => vm::Wrap::Border,
    });
    sampler.compare = match description.compare.unwrap_or(Compare::Always) {
        Compare::Never => vm::Compare::Never,
        Compare::Less => vm::Compare::Less,
        Compare::Equal => vm::Compare::Equal,
        Compare::LessOrEqual => vm::Compare::LessOrEqual,
        Compare::Greater => vm::Compare::Greater,
        Compare::NotEqual => vm::Compare::NotEqual,
        Compare::GreaterOrEqual => vm::Compare::GreaterOrEqual,
        Compare::Always => vm::Compare::Always,
    };
    sampler
}

/// `None` for a compressed format.
pub(super) fn copy(info: &TextureInfo, mips: &[Vec<u8>]) -> Option<Texture> {
    let extent = Extent::new(info.width, info.height, info.depth).layers(info.layers);
    Texture::new(Format::from_vulkan_number(info.format.vulkan_number())?, extent, mips).ok()
}

/// One texel, which is also each face of a cube.
pub(crate) fn plain(color: [u8; 4], cube: bool) -> Texture {
    let layers = if cube { 6 } else { 1 };
    let extent = Extent::new(1, 1, 1).layers(layers);
    Texture::new(Format::RGBA8_UNORM, extent, &[color.repeat(layers as usize)]).expect("the texels fit the size")
}

/// A picture with all its mips.
pub(crate) fn picture(Texels { size, rgba, srgb, cube, .. }: Texels) -> Texture {
    let color = |byte: u8| {
        if srgb { Vec4::from(Color::srgb(f32::from(byte) / 255.0, 0.0, 0.0)).x } else { f32::from(byte) / 255.0 }
    };
    let colors: Vec<f32> = (0..=u8::MAX).map(color).collect();
    let decode = |[red, green, blue, alpha]: [u8; 4]| {
        let [red, green, blue] = [red, green, blue].map(|byte| colors[usize::from(byte)]);
        Vec4::new(red, green, blue, f32::from(alpha) / 255.0)
    };
    let encode = |texel: Vec4| match srgb {
        true => Color::from(texel).to_srgb8(),
        false => texel.to_array().map(|channel| (channel * 255.0).round() as u8),
    };
    let levels = with_mips(rgba.as_chunks().0.to_vec(), size, decode, encode);
    let extent = Extent::new(size[0], size[1], 1).layers(if cube { 6 } else { 1 });
    let format = if srgb { Format::RGBA8_SRGB } else { Format::RGBA8_UNORM };
    let levels: Vec<_> = levels.iter().map(|level| level.as_flattened()).collect();
    Texture::new(format, extent, &levels).expect("the texels fit the size")
}

/// What a toy's buffer holds.
pub(crate) fn floats(texels: Vec<[f32; 4]>, size: [u32; 2], mips: bool) -> Result<Texture, vm::Error> {
    let levels = if mips { with_mips(texels, size, Vec4::from, Vec4::into) } else { vec![texels] };
    let levels: Vec<&[u8]> = levels.iter().map(|level| bytemuck::cast_slice(level)).collect();
    Texture::new(Format::RGBA32_FLOAT, Extent::new(size[0], size[1], 1), &levels)
}

/// Each level is the one before, scaled as by a linear blit, which is how the device makes mips.
fn with_mips<T: Copy>(
    first: Vec<T>,
    mut size: [u32; 2],
    decode: impl Fn(T) -> Vec4,
    encode: impl Fn(Vec4) -> T,
) -> Vec<Vec<T>> {
    let mut levels = vec![first];
    while size != [1, 1] {
        let half = size.map(|side| (side / 2).max(1));
        let taps = |axis: usize| -> Vec<_> {
            let tap = |index: u32| {
                let place = (index as f32 + 0.5) * size[axis] as f32 / half[axis] as f32 - 0.5;
                (place as usize, (place as usize + 1).min(size[axis] as usize - 1), place.fract())
            };
            (0..half[axis]).map(tap).collect()
        };
        let (columns, rows, width, mut level) = (taps(0), taps(1), size[0] as usize, Vec::new());
        for layer in levels[levels.len() - 1].chunks(width * size[1] as usize) {
            for &(top, bottom, down) in &rows {
                level.extend(columns.iter().map(|&(left, right, across)| {
                    let row = |y: usize| decode(layer[y * width + left]).lerp(decode(layer[y * width + right]), across);
                    encode(row(top).lerp(row(bottom), down))
                }));
            }
        }
        levels.push(level);
        size = half;
    }
    levels
}
