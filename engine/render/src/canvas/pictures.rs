//! Sprites' pictures as textures.

use std::collections::HashMap;

use glam::{UVec2, Vec2};
use vulkiln_device::{Device, Format, Result, Texture, TextureDescription};
use vulkiln_scene::{Handle, HandleId, Image, WeakHandle};

use super::batches::Bounded;
use crate::resident::{shrink, shrink_factor};

/// A texture of encoded, premultiplied colours.
#[derive(Clone, Copy)]
pub(super) struct Picture {
    pub texture: Texture,
    /// The size that sprites go by.
    pub size: UVec2,
    /// The texture's own, which is less if the picture is too large for the GPU.
    pub texels: UVec2,
    pub mips: u32,
}

#[derive(Default)]
pub(super) struct Pictures(HashMap<HandleId, Kept>);

struct Kept {
    picture: Picture,
    handle: WeakHandle<Image>,
    version: u64,
}

impl Pictures {
    /// The one way from a handle to a texture. `None` while it loads, or if it could not be.
    pub fn get(&mut self, device: &mut Device, handle: &Handle<Image>) -> Result<Option<Picture>> {
        // Read first, so that a reload in between is uploaded twice and not missed.
        let version = handle.version();
        let known = self.0.get(&handle.id());
        if let Some(kept) = known.filter(|kept| kept.version == version) {
            return Ok(Some(kept.picture));
        }
        let Some(image) = handle.get() else { return Ok(None) };
        let picture = upload(device, &image)?;
        if let Some(old) = self.0.insert(handle.id(), Kept { picture, handle: handle.downgrade(), version }) {
            device.destroy_texture(old.picture.texture);
        }
        Ok(Some(picture))
    }

    /// Frees the textures of pictures that have no handle left.
    pub fn drop_dead(&mut self, device: &mut Device) {
        let dead = self.0.extract_if(|_, kept| !kept.handle.is_alive());
        dead.for_each(|(_, kept)| device.destroy_texture(kept.picture.texture));
    }

    pub fn destroy(self, device: &mut Device) {
        self.0.into_values().for_each(|kept| device.destroy_texture(kept.picture.texture));
    }
}

fn upload(device: &mut Device, image: &Image) -> Result<Picture> {
    let describe =
        |[width, height]: [u32; 2]| TextureDescription::new("sprite", Format::Rgba8Unorm, width, height).all_mips();
    let texture = if image.is_rendered() {
        let texture = device.create_texture(&describe(image.size()))?;
        device.clear_texture(texture, [0.0, 0.0, 0.0, 1.0])?;
        texture
    } else {
        // Premultiplied first, so that no filter or mip lets the colour of a clear texel show.
        let ([width, height], pixels) = (image.size(), image.pixels().as_chunks::<4>().0);
        let mut ready =
            Image::from_fn(width, height, |x, y| premultiply(pixels[y as usize * width as usize + x as usize]));
        if let factor @ 2.. = shrink_factor(device, image.size()) {
            ready = shrink(&ready, factor);
        }
        device.create_texture_with(&describe(ready.size()), ready.pixels())?
    };
    let info = device.texture_info(texture)?;
    Ok(Picture { texture, size: image.size().into(), texels: UVec2::new(info.width, info.height), mips: info.mips })
}

#[inline]
pub(super) fn premultiply([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let scale = |channel: u8| ((u16::from(channel) * u16::from(alpha) + 127) / 255) as u8;
    [scale(red), scale(green), scale(blue), alpha]
}

impl Picture {
    /// How to read between two texture coordinates, at about this mip, so that nothing outside them is mixed in.
    ///
    /// The bounds are the centres of the outermost texels that lie wholly inside, in the coarser of the two mips that
    /// are read. Where no texel does, a finer mip is used.
    pub fn confine(&self, least: Vec2, most: Vec2, level: f32) -> Bounded {
        // Coordinates come from a division, so one that is meant to be on a texel's edge may be just off it.
        const SLACK: f32 = 0.01;
        let mut mip = (level.ceil() as u32).min(self.mips - 1);
        loop {
            let count = (self.texels >> mip).max(UVec2::ONE);
            // Halving an odd size spreads each texel over a little more than its own place.
            let spill = Vec2::select((count << mip).cmpeq(self.texels), Vec2::ZERO, Vec2::splat(0.5));
            let count = count.as_vec2();
            let first = Vec2::select(least.cmpgt(Vec2::ZERO), (least * count + spill - SLACK).ceil(), Vec2::ZERO);
            let end = Vec2::select(most.cmplt(Vec2::ONE), (most * count - spill + SLACK).floor(), count);
            if mip == 0 || first.cmplt(end).all() {
                let (low, high) = ((first + 0.5) / count, (end.max(first + 1.0) - 0.5) / count);
                let footprint = Vec2::new(level.clamp(0.0, mip as f32), 0.0);
                return Bounded { bounds: [low.x, low.y, high.x, high.y], footprint };
            }
            mip -= 1;
        }
    }
}
