//! The targets of a toy that is read back: this frame's, and the last one's.

use vulkiln_device::{
    Blend, ColorTarget, Device, Format, GraphicsState, RenderTargets, Result, SamplerDescription, Texture,
    TextureDescription, TextureUsage,
};
use vulkiln_live::{LivePipeline, Pipelines, Program};

use crate::SHADERS;
use crate::context::writing_to;

/// Toys keep positions, counters and packed bits in their buffers, for which half floats would not do.
pub(super) const FORMAT: Format = Format::Rgba32Float;

/// The bottom row comes first, as in OpenGL, so that a toy's texture coordinates need no change.
pub(super) struct Buffer {
    pub current: Texture,
    pub previous: Texture,
    size: [u32; 2],
    mips: bool,
}

impl Buffer {
    /// A buffer of zeros.
    pub fn new(device: &mut Device, name: &str, size: [u32; 2], mips: bool) -> Result<Self> {
        let description = TextureDescription::new(name, FORMAT, size[0], size[1]);
        let description = if mips { description.all_mips() } else { description };
        let description = description.usage(TextureUsage::TARGET | TextureUsage::SAMPLED);
        let current = device.create_texture(&description)?;
        let previous = device.create_texture(&description).inspect_err(|_| device.destroy_texture(current))?;
        [current, previous].into_iter().try_for_each(|texture| device.clear_texture(texture, [0.0; 4]))?;
        Ok(Self { current, previous, size, mips })
    }

    pub fn fits(&self, size: [u32; 2], mips: bool) -> bool {
        (self.size, self.mips) == (size, mips)
    }

    pub fn step(&mut self) {
        std::mem::swap(&mut self.current, &mut self.previous);
    }

    /// Takes over another's texels, unscaled and from the bottom left, which is where toys keep their state.
    pub fn inherit(&self, device: &mut Device, pipelines: &Pipelines, copier: &Copier, old: &Self) -> Result<()> {
        for (from, to) in [(old.current, self.current), (old.previous, self.previous)] {
            copier.run(device, pipelines, from, to)?;
            self.finish(device, to)?;
        }
        Ok(())
    }

    /// Follows a draw to one of its textures.
    pub fn finish(&self, device: &mut Device, texture: Texture) -> Result<()> {
        if self.mips { device.generate_mips(texture) } else { Ok(()) }
    }

    pub fn destroy(self, device: &mut Device) {
        device.destroy_texture(self.current);
        device.destroy_texture(self.previous);
    }
}

/// Copies a buffer texel by texel.
pub(super) struct Copier {
    pub pipeline: LivePipeline,
    /// That of the picture that it draws; `None` if it draws to another buffer.
    pub shown_as: Option<Format>,
}

impl Copier {
    pub fn new(pipelines: &mut Pipelines, shown_as: Option<Format>) -> Self {
        let program = Program::graphics(SHADERS.file("screen.vert"), SHADERS.file("toy/copy.frag"));
        let program =
            shown_as.into_iter().fold(program, |program, format| writing_to(program.define("SHOWN", "1"), format));
        let state = GraphicsState::new().color(shown_as.unwrap_or(FORMAT), Blend::REPLACE);
        Self { pipeline: pipelines.graphics(program, state), shown_as }
    }

    /// Clears the target, if the pipeline is still building.
    pub fn run(&self, device: &mut Device, pipelines: &Pipelines, from: Texture, to: Texture) -> Result<()> {
        let sampler = device.sampler(&SamplerDescription::NEAREST)?;
        let alpha = if self.shown_as.is_some() { 1.0 } else { 0.0 };
        let targets = RenderTargets::new("toy copy").color(ColorTarget::clear(to.mip(0), [0.0, 0.0, 0.0, alpha]));
        device.render_pass(&targets, |pass| {
            if pipelines.bind(pass, &self.pipeline) {
                pass.set("source", from.sampled(sampler));
                pass.draw(0..3, 0..1);
            }
        })
    }
}
