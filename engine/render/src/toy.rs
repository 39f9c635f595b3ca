//! Toys: fragment shaders written for Shadertoy.

use glam::{Vec3, Vec4};
use vulkiln_device::{
    Blend, ColorTarget, Device, Format, GraphicsState, RenderTargets, Result, Texture, shader_struct,
};
use vulkiln_live::{LivePipeline, Pipelines, Program, ShaderSource};

use crate::SHADERS;
use crate::context::{clear_to_black, writing_to};

/// A shader with a `mainImage` function. Its output is shown as it is, with no tone mapping.
pub struct Toy {
    source: ShaderSource,
    pipeline: Option<(Format, LivePipeline)>,
    ready: bool,
}

/// What a toy can read, besides the size of its target.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ToyInputs {
    /// `iTime`, in seconds.
    pub time: f32,
    /// `iTimeDelta`, in seconds. `iFrameRate` is one over it.
    pub delta: f32,
    /// `iFrame`.
    pub frame: i32,
    /// `iMouse`, in pixels from the bottom left: where the button was last held, and in ZW where it was pressed.
    pub mouse: Vec4,
    /// `iDate`: the year, the month from 0, the day, and the seconds since midnight.
    pub date: Vec4,
}

shader_struct! {
    #[expect(non_snake_case, reason = "the names are Shadertoy's")]
    struct Inputs {
        iMouse: Vec4,
        iDate: Vec4,
        iResolution: Vec3,
        iTime: f32,
        iTimeDelta: f32,
        iFrameRate: f32,
        iFrame: i32,
    }
}

impl Toy {
    /// A toy from a file or from text.
    pub fn new(source: impl Into<ShaderSource>) -> Self {
        Self { source: source.into(), pipeline: None, ready: false }
    }

    /// Starts the build for targets of this format, which the first [`Toy::draw`] otherwise does.
    pub fn prepare(&mut self, pipelines: &mut Pipelines, format: Format) {
        if self.pipeline.as_ref().is_none_or(|(built_for, _)| *built_for != format) {
            let fragment = SHADERS.file("toy.frag").hosting(self.source.clone());
            let program = Program::graphics(SHADERS.file("screen.vert"), fragment);
            let program = writing_to(program, format).options(|options| options.zero_initialize(true));
            self.pipeline =
                Some((format, pipelines.graphics(program, GraphicsState::new().color(format, Blend::REPLACE))));
        }
    }

    /// Fills the target: with black until the first good build.
    pub fn draw(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        inputs: &ToyInputs,
        target: Texture,
    ) -> Result<()> {
        let info = device.texture_info(target)?;
        self.prepare(pipelines, info.format);
        let pipeline = self.pipeline.as_ref().and_then(|(_, pipeline)| pipelines.get(pipeline));
        self.ready = pipeline.is_some();
        let Some(pipeline) = pipeline else { return clear_to_black(device, target) };
        device.render_pass(&RenderTargets::new("toy").color(ColorTarget::clear(target, [0.0, 0.0, 0.0, 1.0])), |pass| {
            pass.set_pipeline(pipeline);
            pass.push_constants(&Inputs {
                iMouse: inputs.mouse,
                iDate: inputs.date,
                iResolution: Vec3::new(info.width as f32, info.height as f32, 1.0),
                iTime: inputs.time,
                iTimeDelta: inputs.delta,
                iFrameRate: if inputs.delta > 0.0 { 1.0 / inputs.delta } else { 60.0 },
                iFrame: inputs.frame,
            });
            pass.draw(0..3, 0..1);
        })
    }

    /// Whether the last [`Toy::draw`] showed the toy.
    pub fn is_ready(&self) -> bool {
        self.ready
    }
}
