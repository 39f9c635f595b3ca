//! Shading: the opaque things, the background, what is see-through from back to front, then particles and lines.

use vulkiln_device::{ColorTarget, DepthTarget, Pipeline, RenderPass, RenderTargets, Result, Texture, TextureView};
use vulkiln_live::Pipelines;
use vulkiln_scene::NodeId;

use super::lines::LinePass;
use super::particles::Particles;
use crate::DebugView;
use crate::context::{Context, DEPTH, Effect, HDR, Named, Target};
use crate::draws::{MeshPipelines, Recorder};
use crate::style::{FrameFeatures, Look, MaterialFeatures, MeshPass};
use crate::variants::Variants;

#[derive(Default)]
pub(crate) struct Forward {
    meshes: MeshPipelines,
    emitter_order: Vec<(f32, NodeId)>,
}

/// What the earlier passes hand to this one.
pub(crate) struct Inputs<'a> {
    pub recorder: Recorder<'a>,
    /// It holds the occluders if the list was culled on the GPU.
    pub depth: Texture,
    pub look: Look,
    pub background: Background,
    /// The lights, shadows, environment and occlusion, by their names in the shaders.
    pub resources: &'a [&'a [Named]],
    /// Whether a later pass reads the depth of the opaque things.
    pub keep_depth: bool,
    pub particles: &'a Particles,
    pub lines: &'a LinePass,
}

/// What this pass hands to the later ones. Both have one sample.
#[derive(Clone, Copy)]
pub(crate) struct Shaded {
    /// With premultiplied alpha.
    pub radiance: Texture,
    pub opaque_depth: Option<Texture>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Background {
    Transparent,
    Black,
    Panorama,
    /// A panorama with a sun and this much cloud.
    Sky(f32),
}

impl Inputs<'_> {
    fn bind(&self, pass: &mut RenderPass<'_>) {
        self.resources.iter().copied().flatten().for_each(|&(name, resource)| pass.set(name, resource));
    }
}

impl Forward {
    pub fn run(&mut self, context: &mut Context, variants: &mut Variants, inputs: &Inputs) -> Result<Option<Shaded>> {
        let &Inputs { recorder, depth, look, background, .. } = inputs;
        let Recorder { scene, view, list, indirect } = recorder;
        self.meshes.fetch(context, variants, scene, MeshPass::Forward(look));
        let [opaque, behind_glass, from_glass] = list.phases(scene);
        let sky = background_effect(inputs).and_then(|effect| context.effect(effect));
        let Some(resolve) = Resolve::new(context, look.samples) else { return Ok(None) };
        let lines = inputs.lines.pipeline(context, look.samples);
        let mut finish = |pass: &mut RenderPass<'_>, pipelines: &Pipelines| {
            inputs.particles.record(pass, pipelines, (view, look), &mut self.emitter_order);
            lines.iter().for_each(|pipeline| inputs.lines.record(pass, pipeline, view));
        };

        let color = context.transient(Target { samples: look.samples, ..Target::new("radiance", HDR, view.size) })?;
        let in_front = list.features(scene, from_glass.clone());
        let copies_depth = inputs.keep_depth || in_front.contains(MaterialFeatures::READS_SCENE);
        let opaque_depth =
            copies_depth.then(|| context.transient(Target::new("opaque depth", DEPTH, view.size))).transpose()?;
        let alpha = f32::from(background != Background::Transparent || look.debug_view == DebugView::Overdraw);
        let tested = if indirect.is_some() { DepthTarget::keep(depth) } else { DepthTarget::clear(depth, 0.0) };
        let targets = RenderTargets::new("forward")
            .color(ColorTarget::clear(color, [0.0, 0.0, 0.0, alpha]))
            .depth(opaque_depth.filter(|_| look.samples > 1).map_or(tested, |copy| tested.resolve(copy)));
        context.device.render_pass(&targets, |pass| {
            inputs.bind(pass);
            recorder.record(pass, context.pipelines, &self.meshes, opaque);
            if let Some(sky) = &sky {
                pass.set_pipeline(sky);
                pass.set_data("view", &view.block);
                if let Background::Sky(clouds) = background {
                    pass.push_constants(&clouds);
                }
                pass.draw(0..3, 0..1);
            }
            recorder.record(pass, context.pipelines, &self.meshes, behind_glass);
            if from_glass.is_empty() {
                finish(pass, context.pipelines);
            }
        })?;
        if let Some(copy) = opaque_depth.filter(|_| look.samples == 1) {
            context.device.copy_texture(depth, copy)?;
        }

        if !from_glass.is_empty() {
            let blurred = in_front.contains(MaterialFeatures::TRANSMISSION);
            let behind = picture_behind(context, &resolve, color, view.size, blurred)?.sampled(context.linear);
            let targets = RenderTargets::new("glass").color(ColorTarget::keep(color)).depth(DepthTarget::keep(depth));
            context.device.render_pass(&targets, |pass| {
                inputs.bind(pass);
                pass.set("opaque_color", behind);
                if let Some(copy) = opaque_depth {
                    pass.set("opaque_depth", copy.sampled(context.nearest));
                }
                recorder.record(pass, context.pipelines, &self.meshes, from_glass);
                finish(pass, context.pipelines);
            })?;
        }

        if look.samples == 1 {
            return Ok(Some(Shaded { radiance: color, opaque_depth }));
        }
        let radiance = context.transient(Target::new("resolved radiance", HDR, view.size))?;
        resolve.run(context, color, radiance)?;
        Ok(Some(Shaded { radiance, opaque_depth }))
    }
}

/// A copy of what has been drawn so far. Only rough glass reads the mips.
fn picture_behind(
    context: &mut Context,
    resolve: &Resolve,
    color: Texture,
    size: [u32; 2],
    blurred: bool,
) -> Result<TextureView> {
    let mips = size[0].max(size[1]).ilog2() + 1;
    let behind = context.transient(Target { mips, ..Target::new("behind glass", HDR, size) })?;
    resolve.run(context, color, behind)?;
    if !blurred {
        return Ok(behind.mip(0));
    }
    context.device.generate_mips(behind)?;
    Ok(behind.into())
}

fn background_effect(inputs: &Inputs) -> Option<Effect> {
    let (sun_disc, clouds) = match inputs.background {
        Background::Transparent | Background::Black => return None,
        Background::Panorama => (false, false),
        Background::Sky(clouds) => (true, clouds > 0.0),
    };
    let effect = Effect::new("environment/background.frag", HDR).behind_scene(inputs.look.samples);
    Some(
        effect
            .flag("SUN_DISC", sun_disc)
            .flag("CLOUDS", clouds)
            .flag("FOG", inputs.look.features.contains(FrameFeatures::FOG)),
    )
}

/// How a picture gets into a texture with one sample.
pub(crate) enum Resolve {
    Copy,
    Average(Pipeline),
}

impl Resolve {
    /// `None` while its pipeline is building.
    pub fn new(context: &mut Context, samples: u32) -> Option<Self> {
        const COUNTS: [&str; 7] = ["1", "2", "4", "8", "16", "32", "64"];
        let effect = Effect::new("post/resolve.frag", HDR).define("SAMPLES", COUNTS[samples.ilog2() as usize]);
        if samples == 1 { Some(Self::Copy) } else { context.effect(effect).map(Self::Average) }
    }

    fn run(&self, context: &mut Context, from: Texture, to: Texture) -> Result<()> {
        let Self::Average(pipeline) = self else { return context.device.copy_texture(from, to.mip(0)) };
        let source = from.sampled(context.nearest);
        context.fill("resolve", ColorTarget::overwrite(to.mip(0)), pipeline, |pass| pass.set("source", source))
    }
}
