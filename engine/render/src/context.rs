//! What every pass of a frame works with: the device, full-screen pipelines and targets that are made on demand.

use std::collections::HashMap;

use vulkiln_device::{
    Blend, ColorTarget, Compare, Device, Format, GraphicsState, Pipeline, RenderPass, RenderTargets, Resource, Result,
    Sampler, SamplerDescription, Texture, Wrap,
};
use vulkiln_live::{LivePipeline, Pipelines, Program};

use crate::SHADERS;
use crate::shot::ShotId;
pub(crate) use crate::targets::Target;
use crate::targets::Targets;

pub(crate) const HDR: Format = Format::Rgba16Float;
pub(crate) const DEPTH: Format = Format::Depth32Float;

/// A resource, and its name in the shaders.
pub(crate) type Named = (&'static str, Resource);

pub(crate) struct Context<'a> {
    pub device: &'a mut Device,
    pub pipelines: &'a mut Pipelines,
    /// Trilinear, and clamped to the edge.
    pub linear: Sampler,
    pub nearest: Sampler,
    /// False once something has been left out because its pipeline is still building.
    pub complete: bool,
    pool: &'a mut Pool,
}

/// What lasts from frame to frame.
#[derive(Default)]
pub(crate) struct Pool {
    effects: HashMap<Effect, LivePipeline>,
    pub targets: Targets,
}

impl<'a> Context<'a> {
    pub fn new(device: &'a mut Device, pipelines: &'a mut Pipelines, pool: &'a mut Pool) -> Result<Self> {
        let linear = device.sampler(&SamplerDescription::LINEAR.wrap(Wrap::Clamp))?;
        let nearest = device.sampler(&SamplerDescription::NEAREST.wrap(Wrap::Clamp))?;
        pool.targets.begin(None);
        Ok(Self { device, pipelines, linear, nearest, complete: true, pool })
    }

    /// Gives a shot lasting targets of its own, and the transient ones of those before it.
    pub fn begin_shot(&mut self, id: ShotId) {
        self.pool.targets.begin(Some(id));
    }

    /// The pipeline, unless it is still building.
    pub fn built(&mut self, pipeline: &LivePipeline) -> Option<Pipeline> {
        let built = self.pipelines.get(pipeline).cloned();
        self.complete &= built.is_some();
        built
    }

    /// The pipeline of a full-screen effect, unless it is still building.
    pub fn effect(&mut self, effect: Effect) -> Option<Pipeline> {
        let live = self.pool.effects.entry(effect).or_insert_with(|| effect.request(self.pipelines)).clone();
        self.built(&live)
    }

    /// The texture for a target. It keeps its contents for as long as each frame asks for it.
    pub fn target(&mut self, target: Target) -> Result<Texture> {
        self.pool.targets.lasting(self.device, target)
    }

    /// A texture for a target that this frame fills before it reads it.
    pub fn transient(&mut self, target: Target) -> Result<Texture> {
        self.pool.targets.transient(self.device, target)
    }

    /// Lets a later target of the frame have the memory of a transient one. Any other is left alone.
    pub fn release(&mut self, texture: Texture) {
        self.pool.targets.release(texture);
    }

    /// One texel, to stand in for an effect that is off or not built yet. It holds until the next call.
    pub fn plain(&mut self, color: [f32; 4]) -> Result<Texture> {
        let texture = self.target(Target::new("stand-in", Format::Rgba8Unorm, [1, 1]))?;
        self.device.clear_texture(texture, color)?;
        Ok(texture)
    }

    /// Runs an effect over a whole target.
    pub fn fill(
        &mut self,
        name: &str,
        target: ColorTarget,
        pipeline: &Pipeline,
        bind: impl FnOnce(&mut RenderPass<'_>),
    ) -> Result<()> {
        self.device.render_pass(&RenderTargets::new(name).color(target), |pass| {
            pass.set_pipeline(pipeline);
            bind(pass);
            pass.draw(0..3, 0..1);
        })
    }
}

/// A fragment shader that covers its target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Effect {
    fragment: &'static str,
    format: Format,
    blend: Blend,
    defines: [Option<(&'static str, &'static str)>; 5],
    /// If it is drawn behind the scene: the scene's samples.
    behind: Option<u32>,
}

impl Effect {
    pub fn new(fragment: &'static str, format: Format) -> Self {
        Self { fragment, format, blend: Blend::REPLACE, defines: [None; 5], behind: None }
    }

    /// An effect that writes what people see, through `lib/output.glsl`.
    pub fn for_display(fragment: &'static str, format: Format) -> Self {
        Self::new(fragment, format).flag("LINEAR_TARGET", takes_linear(format))
    }

    pub fn define(mut self, name: &'static str, value: &'static str) -> Self {
        let free = self.defines.iter_mut().find(|slot| slot.is_none()).expect("an effect has few defines");
        *free = Some((name, value));
        self
    }

    pub fn flag(self, name: &'static str, defined: bool) -> Self {
        if defined { self.define(name, "1") } else { self }
    }

    pub fn blend(self, blend: Blend) -> Self {
        Self { blend, ..self }
    }

    pub fn behind_scene(self, samples: u32) -> Self {
        Self { behind: Some(samples), ..self }
    }

    fn request(self, pipelines: &mut Pipelines) -> LivePipeline {
        let program = Program::graphics(SHADERS.file("screen.vert"), SHADERS.file(self.fragment));
        let program =
            self.defines.iter().flatten().fold(program, |program, &(name, value)| program.define(name, value));
        let mut state = GraphicsState::new().color(self.format, self.blend);
        if let Some(samples) = self.behind {
            state = state.samples(samples).depth(DEPTH, Compare::GreaterOrEqual, false);
        }
        pipelines.graphics(program, state)
    }
}

/// Whether shaders must write linear values to a format, rather than sRGB-encoded ones.
pub(crate) fn takes_linear(format: Format) -> bool {
    format.is_srgb() || matches!(format, Format::Rgba16Float | Format::Rgba32Float | Format::Rg11B10Float)
}

/// Adds the macro that `lib/output.glsl` goes by.
pub(crate) fn writing_to(program: Program, format: Format) -> Program {
    if takes_linear(format) { program.define("LINEAR_TARGET", "1") } else { program }
}

pub(crate) fn clear_to_black(device: &mut Device, target: Texture) -> Result<()> {
    device.render_pass(&RenderTargets::new("clear").color(ColorTarget::clear(target, [0.0, 0.0, 0.0, 1.0])), |_| {})
}
