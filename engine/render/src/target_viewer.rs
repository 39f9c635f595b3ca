//! Showing any texture on screen, to see what a pass drew.

use glam::{Vec2, Vec4};
use vulkiln_device::{
    Blend, ColorTarget, Device, Error, Format, GraphicsState, RenderTargets, Result, SamplerDescription, Texture,
    TextureKind, shader_struct,
};
use vulkiln_live::{LivePipeline, Pipelines, Program};
use vulkiln_shader::reflect::Scalar;

use crate::SHADERS;
use crate::context::{takes_linear, writing_to};

/// Draws a texture, such as one of [`Renderer::targets`](crate::Renderer::targets), as large as fits a target.
#[derive(Default)]
pub struct TargetViewer {
    /// By the target's format, and whether the source has several samples.
    pipelines: Vec<((Format, bool), LivePipeline)>,
}

/// Which part of a texture is shown, and how.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TargetLook {
    /// The layer or cube face. One past the end is taken as the last.
    pub layer: u32,
    /// The mip level. One past the end is taken as the last.
    pub mip: u32,
    /// The values that become black and white. With none they are 0 and 1, or for depth the farthest and nearest.
    pub range: Option<[f32; 2]>,
    /// One channel to show in grey, from 0 for red to 3 for alpha.
    pub channel: Option<u32>,
    /// Whether the first row is the bottom one, as in a toy's buffers.
    pub upside_down: bool,
}

shader_struct! {
    /// See `inspect/source.glsl`.
    struct Look {
        channel: Vec4,
        range: Vec2,
        finds_range: u32,
        is_linear: u32,
        upside_down: u32,
    }
}

impl TargetViewer {
    /// A viewer. It builds each pipeline when it first needs it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fills `target`: with black while its pipeline is building. Of a texture with several samples it shows the first.
    ///
    /// # Errors
    /// If `source` is a volume, or holds integers.
    pub fn draw(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        source: Texture,
        look: &TargetLook,
        target: Texture,
    ) -> Result<()> {
        let (from, to) = (device.texture_info(source)?, device.texture_info(target)?);
        if from.kind == TextureKind::D3 || from.format.scalar() != Scalar::F32 {
            return Err(Error::Unsupported("a volume or a texture of integers cannot be shown".to_owned()));
        }
        let live = self.pipeline(pipelines, to.format, from.samples > 1);
        let view = source.layer(look.layer.min(from.layers - 1)).mip(look.mip.min(from.mips - 1));
        let view = view.sampled(device.sampler(&SamplerDescription::NEAREST)?);
        let channel = look.channel.or(from.format.has_depth().then_some(0));
        let constants = Look {
            channel: channel.map_or(Vec4::ZERO, |channel| Vec4::AXES[channel.min(3) as usize]),
            range: look.range.unwrap_or([0.0, 1.0]).into(),
            finds_range: (look.range.is_none() && from.format.has_depth()).into(),
            is_linear: (takes_linear(from.format) && channel != Some(3)).into(),
            upside_down: look.upside_down.into(),
        };
        let [shape, room] = [from, to].map(|info| Vec2::new(info.width as f32, info.height as f32));
        let size = (shape * (room / shape).min_element()).round().clamp(Vec2::ONE, room);
        let corner = ((room - size) / 2.0).floor();
        let targets = RenderTargets::new("target viewer").color(ColorTarget::clear(target, [0.0, 0.0, 0.0, 1.0]));
        device.render_pass(&targets, |pass| {
            let Some(pipeline) = pipelines.get(live) else { return };
            pass.set_pipeline(pipeline);
            pass.set_viewport([corner.x, corner.y, size.x, size.y]);
            pass.set_scissor([corner.x, corner.y, size.x, size.y].map(|number| number as u32));
            pass.push_constants(&constants);
            pass.set("source", view);
            pass.draw(0..3, 0..1);
        })
    }

    fn pipeline(&mut self, pipelines: &mut Pipelines, format: Format, multisampled: bool) -> &LivePipeline {
        let key = (format, multisampled);
        let index = self.pipelines.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            let program = Program::graphics(SHADERS.file("inspect/target.vert"), SHADERS.file("inspect/target.frag"));
            let program = if multisampled { program.define("MULTISAMPLED", "1") } else { program };
            let state = GraphicsState::new().color(format, Blend::REPLACE);
            self.pipelines.push((key, pipelines.graphics(writing_to(program, format), state)));
            self.pipelines.len() - 1
        });
        &self.pipelines[index].1
    }
}
