//! Pictures as textures with mips.

use std::sync::{Arc, LazyLock, Weak};

use glam::UVec4;
use vulkiln_device::{
    Device, Filter, Format, GpuKind, Result, Sampler, SamplerDescription, Texture, TextureDescription, TextureUsage,
    Wrap,
};
use vulkiln_scene::{self as scene, Handle, HandleId, Image, TextureSlot};

use super::Cache;

/// By the picture's address, which nothing else can have while the entry holds it, and by format.
#[derive(Default)]
pub(super) struct Textures {
    stored: Cache<(usize, Format), (Texture, Arc<Image>)>,
    /// The handles that they came from, each with its version then.
    sources: Cache<HandleId, (Handle<Image>, u64)>,
    /// [`HandleId::changes`] when those were last found unchanged.
    checked: u64,
    /// What games' own passes last drew for rendered pictures, for materials that come later.
    kept: Vec<(Weak<Image>, Texture)>,
}

impl Textures {
    pub fn get(
        &mut self,
        device: &mut Device,
        source: &scene::Texture,
        slot: TextureSlot,
    ) -> Result<(Texture, Sampler)> {
        let handle = &source.image;
        self.sources.get(handle.id(), || Ok((handle.clone(), 0)))?.1 = handle.version();
        let image = &handle.get().unwrap_or_else(|| neutral(slot));
        let format = if slot.is_srgb() { Format::Rgba8Srgb } else { Format::Rgba8Unorm };
        let key = (Arc::as_ptr(image).addr(), format);
        let &mut (texture, _) = self.stored.get(key, || {
            let texture = upload(device, image, format)?;
            if let Some(&(_, kept)) = self.kept.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(image)) {
                device.copy_texture(kept, texture.mip(0))?;
                device.generate_mips(texture)?;
            }
            Ok((texture, image.clone()))
        })?;
        let description = sampler(source.sampler, filters_anisotropically(device));
        Ok((texture, device.sampler(&description)?))
    }

    /// Whether a picture has loaded, or been replaced, since it was last asked for.
    pub fn are_stale(&mut self) -> bool {
        let changes = HandleId::changes();
        let stale =
            changes != self.checked && self.sources.0.values().any(|((handle, seen), _)| handle.version() != *seen);
        if !stale {
            self.checked = changes;
        }
        stale
    }

    pub fn fill(&mut self, device: &mut Device, image: &Arc<Image>, source: Texture) -> Result<()> {
        for format in [Format::Rgba8Srgb, Format::Rgba8Unorm] {
            if let Some(&((texture, _), _)) = self.stored.0.get(&(Arc::as_ptr(image).addr(), format)) {
                device.copy_texture(source, texture.mip(0))?;
                device.generate_mips(texture)?;
            }
        }
        Ok(())
    }

    pub fn keep(&mut self, device: &mut Device, image: &Arc<Image>, source: Texture) -> Result<()> {
        self.drop_kept(device, |image| image.strong_count() == 0);
        let kept = match self.kept.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(image)) {
            Some(&(_, kept)) => kept,
            None => {
                let [width, height] = image.size();
                let texture = device.create_texture(&TextureDescription::new(
                    "kept picture",
                    Format::Rgba8Unorm,
                    width,
                    height,
                ))?;
                self.kept.push_mut((Arc::downgrade(image), texture)).1
            }
        };
        device.copy_texture(source, kept)
    }

    pub fn drop_kept(&mut self, device: &mut Device, goes: impl Fn(&Weak<Image>) -> bool) {
        self.kept.extract_if(.., |(image, _)| goes(image)).for_each(|(_, texture)| device.destroy_texture(texture));
    }

    pub fn drop_unused(&mut self, device: &mut Device) {
        self.sources.take_unused().for_each(drop);
        self.stored.take_unused().for_each(|(texture, _)| device.destroy_texture(texture));
        self.drop_kept(device, |image| image.strong_count() == 0);
    }
}

/// What stands in for a picture that has not loaded.
fn neutral(slot: TextureSlot) -> Arc<Image> {
    static PICTURES: LazyLock<[Arc<Image>; 2]> =
        LazyLock::new(|| [[255; 4], [128, 128, 255, 255]].map(|color| Image::from_fn(1, 1, |_, _| color).into()));
    Arc::clone(&PICTURES[usize::from(matches!(slot, TextureSlot::Normal | TextureSlot::ClearcoatNormal))])
}

fn upload(device: &mut Device, image: &Image, format: Format) -> Result<Texture> {
    if image.is_rendered() {
        let [width, height] = image.size();
        let description = TextureDescription::new("rendered picture", format, width, height).all_mips();
        let texture = device.create_texture(&description.usage(TextureUsage::SAMPLED | TextureUsage::TARGET))?;
        return device.clear_texture(texture, [0.0, 0.0, 0.0, 1.0]).map(|()| texture);
    }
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

/// The indices of the pixels that make up one pixel of the shrunk picture.
pub(crate) fn shrink_sources([width, height]: [u32; 2], factor: u32, x: u32, y: u32) -> impl Iterator<Item = usize> {
    let span = move |at: u32, size: u32| (at * factor..(at + 1) * factor).map(move |at| at.min(size - 1) as usize);
    span(y, height).flat_map(move |row| span(x, width).map(move |column| row * width as usize + column))
}

pub(crate) fn shrink(image: &Image, factor: u32) -> Image {
    let ([width, height], pixels) = (image.size(), image.pixels().as_chunks::<4>().0);
    Image::from_fn(width / factor, height / factor, |x, y| {
        let sources = shrink_sources(image.size(), factor, x, y);
        let sum: UVec4 = sources.map(|index| UVec4::from(pixels[index].map(u32::from))).sum();
        (sum / (factor * factor)).to_array().map(|channel| channel as u8)
    })
}

/// It is next to free in hardware, and very slow without.
pub(crate) fn filters_anisotropically(device: &Device) -> bool {
    device.capabilities().gpu.kind != GpuKind::Software
}

fn sampler(sampler: scene::Sampler, anisotropic: bool) -> SamplerDescription {
    let filters = [sampler.magnify, sampler.minify, sampler.mip].map(|filter| match filter {
        scene::Filter::Nearest => Filter::Nearest,
        scene::Filter::Linear => Filter::Linear,
    });
    let [u, v] = sampler.wrap.map(|wrap| match wrap {
        scene::Wrap::Repeat => Wrap::Repeat,
        scene::Wrap::Mirror => Wrap::Mirror,
        scene::Wrap::Clamp => Wrap::Clamp,
    });
    // Anisotropy would blur a nearest filter.
    let anisotropy = if anisotropic && filters == [Filter::Linear; 3] { 16 } else { 1 };
    SamplerDescription::LINEAR.filters(filters[0], filters[1], Some(filters[2])).wrap_uv(u, v).anisotropy(anisotropy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_too_wide_for_the_gpu_is_averaged_down() {
        let shrunk = shrink(&Image::from_fn(4, 1, |x, _| [x as u8 * 10, 0, 0, 255]), 2);
        assert_eq!((shrunk.size(), shrunk.pixels()), ([2, 1], &[5, 0, 0, 255, 25, 0, 0, 255][..]));
    }
}
