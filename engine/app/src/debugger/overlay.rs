//! Covers the frame with the value that is watched.

use glam::IVec2;
use vulkiln_device::{
    Blend, ColorTarget, Format, GraphicsState, Painted, RenderTargets, SamplerDescription, Texture, TextureDescription,
    shader_struct,
};
use vulkiln_live::{LivePipeline, Program};
use vulkiln_render::SHADERS;
use vulkiln_shader::probe::{self, Nearer};

use crate::{Context, Result};

shader_struct! {
    /// See `inspect/watched.frag`.
    struct Look {
        corner: IVec2,
        width: i32,
        nearer: i32,
    }
}

pub(super) struct Overlay {
    pipeline: LivePipeline,
    /// Bound where there is no depth.
    blank: Texture,
}

impl Overlay {
    pub fn new(context: &mut Context) -> Result<Self> {
        let program = Program::graphics(SHADERS.file("screen.vert"), SHADERS.file("inspect/watched.frag"));
        let program = program.define("FIRST_TEXEL", probe::RECORDS_SIZE.to_string());
        let pipeline = context.pipelines.graphics(program, GraphicsState::new().color(context.format, Blend::REPLACE));
        let description = TextureDescription::new("no depth", Format::R8Unorm, 1, 1);
        Ok(Self { pipeline, blank: context.device.create_texture_with(&description, &[0])? })
    }

    pub fn draw(&self, context: &mut Context, painted: &Painted, frame: Texture) -> Result {
        let Context { device, pipelines, size: [width, height], .. } = context;
        let Some(pipeline) = pipelines.get(&self.pipeline) else { return Ok(()) };
        let sampler = device.sampler(&SamplerDescription::NEAREST)?;
        let tested = painted
            .depths
            .iter()
            .map(|depth| (depth.texture, depth.region, if depth.nearer == Nearer::Less { -1 } else { 1 }));
        device.render_pass(&RenderTargets::new("watched value").color(ColorTarget::overwrite(frame)), |pass| {
            pass.set_pipeline(pipeline);
            pass.set("Painted", painted.buffer);
            for (depth, region, nearer) in [(self.blank, [0, 0, *width, *height], 0)].into_iter().chain(tested) {
                let corner = IVec2::new(region[0].cast_signed(), region[1].cast_signed());
                pass.set_scissor(region);
                pass.set("depth", depth.sampled(sampler));
                pass.push_constants(&Look { corner, width: width.cast_signed(), nearer });
                pass.draw(0..3, 0..1);
            }
        })?;
        Ok(())
    }

    pub fn destroy(self, context: &mut Context) {
        context.device.destroy_texture(self.blank);
    }
}
