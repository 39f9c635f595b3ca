//! Pictures as textures with mips.

use std::sync::Arc;

use vulkiln_device::{
    Device, Filter, Format, GpuKind, Result, Sampler, SamplerDescription, Texture, TextureDescription, Wrap,
};
use vulkiln_scene::{self as scene, Image};

use super::Cache;

/// By the picture's address, which nothing else can have while the entry holds it, and by format.
#[derive(Default)]
pub(super) struct Textures(Cache<(usize, Format), (Texture, Arc<Image>)>);

impl Textures {
    pub fn get(&mut self, device: &mut Device, source: &scene::Texture, srgb: bool) -> Result<(Texture, Sampler)> {
        let (image, format) = (&source.image, if srgb { Format::Rgba8Srgb } else { Format::Rgba8Unorm });
        let key = (Arc::as_ptr(image).addr(), format);
        let &mut (texture, _) = self.0.get(key, || Ok((upload(device, image, format)?, image.clone())))?;
        let description = sampler(source.sampler, device.capabilities().gpu.kind);
        Ok((texture, device.sampler(&description)?))
    }

    pub fn drop_unused(&mut self, device: &mut Device) {
        self.0.take_unused().for_each(|(texture, _)| device.destroy_texture(texture));
    }
}

fn upload(device: &mut Device, image: &Image, format: Format) -> Result<Texture> {
    let factor = shrink_factor(device, image.size());
    let shrunk = (factor > 1).then(|| shrink(image, factor));
    let image = shrunk.as_ref().unwrap_or(image);
    let [width, height] = image.size();
    let texture =
        device.create_texture(&TextureDescription::new("material texture", format, width, height).all_mips())?;
    device.write_texture(texture, image.pixels())?;
    device.generate_mips(texture)?;
    Ok(texture)
}

/// By how much a picture must be shrunk to fit the GPU.
pub(crate) fn shrink_factor(device: &Device, [width, height]: [u32; 2]) -> u32 {
    width.max(height).div_ceil(device.capabilities().limits.texture_size)
}

fn shrink(image: &Image, factor: u32) -> Image {
    let ([width, height], pixels) = (image.size(), image.pixels().as_chunks::<4>().0);
    Image::from_fn(width / factor, height / factor, |x, y| {
        let source = |index: u32| {
            (y * factor + index / factor).min(height - 1) * width + (x * factor + index % factor).min(width - 1)
        };
        let sum = |channel: usize| {
            (0..factor * factor).map(|index| u32::from(pixels[source(index) as usize][channel])).sum::<u32>()
        };
        std::array::from_fn(|channel| (sum(channel) / (factor * factor)) as u8)
    })
}

fn sampler(sampler: scene::Sampler, gpu: GpuKind) -> SamplerDescription {
    let filters = [sampler.magnify, sampler.minify, sampler.mip].map(|filter| match filter {
        scene::Filter::Nearest => Filter::Nearest,
        scene::Filter::Linear => Filter::Linear,
    });
    let [u, v] = sampler.wrap.map(|wrap| match wrap {
        scene::Wrap::Repeat => Wrap::Repeat,
        scene::Wrap::Mirror => Wrap::Mirror,
        scene::Wrap::Clamp => Wrap::Clamp,
    });
    // Anisotropic filtering is next to free in hardware and very slow without. It would blur a nearest filter.
    let anisotropy = if gpu != GpuKind::Software && filters == [Filter::Linear; 3] { 16 } else { 1 };
    SamplerDescription::LINEAR.filters(filters[0], filters[1], Some(filters[2])).wrap_uv(u, v).anisotropy(anisotropy)
}
