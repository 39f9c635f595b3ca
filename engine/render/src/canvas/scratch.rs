//! The textures that a frame is drawn into when effects must read it, or its target cannot blend encoded colours.

use vulkiln_device::{Device, Result, Texture, TextureDescription, TextureUsage};

use super::programs::working_format;

/// In paints: how long one is kept unused.
const KEPT: u32 = 16;

#[derive(Default)]
pub(super) struct Scratch(Vec<Pooled>);

struct Pooled {
    texture: Texture,
    /// The target that it stands in for.
    taken_for: Option<Texture>,
    idle: u32,
}

impl Scratch {
    /// The texture that stands in for a target, if one does.
    pub fn taken_for(&self, target: Texture) -> Option<Texture> {
        self.0.iter().find(|pooled| pooled.taken_for == Some(target)).map(|pooled| pooled.texture)
    }

    /// A texture of the target's size, with anything in it.
    pub fn take(&mut self, device: &mut Device, target: Texture) -> Result<Texture> {
        let info = device.texture_info(target)?;
        let wanted @ (format, width, height) = (working_format(info.format), info.width, info.height);
        let fits = |texture| device.texture_info(texture).is_ok_and(|it| (it.format, it.width, it.height) == wanted);
        if let Some(free) = self.0.iter_mut().find(|pooled| pooled.taken_for.is_none() && fits(pooled.texture)) {
            (free.taken_for, free.idle) = (Some(target), 0);
            return Ok(free.texture);
        }
        let description = TextureDescription::new("canvas", format, width, height);
        let texture = device.create_texture(&description.usage(TextureUsage::TARGET | TextureUsage::SAMPLED))?;
        self.0.push(Pooled { texture, taken_for: Some(target), idle: 0 });
        Ok(texture)
    }

    pub fn release(&mut self, texture: Texture) {
        self.0.iter_mut().filter(|pooled| pooled.texture == texture).for_each(|pooled| pooled.taken_for = None);
    }

    /// Frees those that have not been taken lately, as after a resize or a frame that was given up.
    pub fn end_paint(&mut self, device: &mut Device) {
        self.0.iter_mut().for_each(|pooled| pooled.idle += 1);
        let is_stale = |pooled: &mut Pooled| pooled.idle > if pooled.taken_for.is_some() { 16 * KEPT } else { KEPT };
        self.0.extract_if(.., is_stale).for_each(|pooled| device.destroy_texture(pooled.texture));
    }

    pub fn destroy(self, device: &mut Device) {
        self.0.into_iter().for_each(|pooled| device.destroy_texture(pooled.texture));
    }
}
