//! Shading: the opaque things, the background, and then what is see-through from back to front.

use vulkiln_device::{ColorTarget, DepthTarget, Pipeline, RenderPass, RenderTargets, Result, Texture};

use crate::DebugView;
use crate::context::{Context, DEPTH, Effect, HDR, Named, Target};
use crate::draws::Draws;
use crate::resident::Resident;
use crate::variants::{FrameFeatures, Look, MeshPass, Variants};
use crate::view::View;

#[derive(Default)]
pub(crate) struct Forward {
    draws: Draws,
}

/// What the earlier passes hand to this one.
pub(crate) struct Inputs<'a> {
    pub scene: &'a Resident,
    pub view: &'a View,
    pub look: Look,
    pub background: Background,
    /// The lights, shadows, environment and occlusion, by their names in the shaders.
    pub resources: &'a [&'a [Named]],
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
    /// Returns the picture, with one sample and premultiplied alpha.
    pub fn run(&mut self, context: &mut Context, variants: &mut Variants, inputs: &Inputs) -> Result<Option<Texture>> {
        let &Inputs { scene, view, look, background, .. } = inputs;
        self.draws.set_pass(context, variants, scene, MeshPass::Forward(look));
        self.draws.gather(scene, view);
        let [opaque, behind_glass, from_glass] = self.draws.add_see_through(scene);
        let sky = background_effect(inputs).and_then(|effect| context.effect(effect));
        let Some(resolve) = Resolve::new(context, look.samples) else { return Ok(None) };

        let color = context.target(Target { samples: look.samples, ..Target::new("radiance", HDR, view.size) })?;
        let depth = context.target(Target { samples: look.samples, ..Target::new("depth", DEPTH, view.size) })?;
        let alpha = f32::from(background != Background::Transparent || look.debug_view == DebugView::Overdraw);
        let cleared = DepthTarget::clear(depth, 0.0);
        let targets = RenderTargets::new("forward")
            .color(ColorTarget::clear(color, [0.0, 0.0, 0.0, alpha]))
            .depth(if from_glass.is_empty() { cleared.discard() } else { cleared });
        context.device.render_pass(&targets, |pass| {
            inputs.bind(pass);
            self.draws.record(pass, scene, view, opaque);
            if let Some(sky) = &sky {
                pass.set_pipeline(sky);
                pass.set_data("view", &view.block);
                if let Background::Sky(clouds) = background {
                    pass.push_constants(&clouds);
                }
                pass.draw(0..3, 0..1);
            }
            self.draws.record(pass, scene, view, behind_glass);
        })?;

        if !from_glass.is_empty() {
            let mips = view.size[0].max(view.size[1]).ilog2() + 1;
            let behind = context.target(Target { mips, ..Target::new("behind glass", HDR, view.size) })?;
            resolve.run(context, color, behind)?;
            context.device.generate_mips(behind)?;
            let targets =
                RenderTargets::new("glass").color(ColorTarget::keep(color)).depth(DepthTarget::keep(depth).discard());
            let behind = behind.sampled(context.linear);
            context.device.render_pass(&targets, |pass| {
                inputs.bind(pass);
                pass.set("opaque_color", behind);
                self.draws.record(pass, scene, view, from_glass);
            })?;
        }

        if look.samples == 1 {
            return Ok(Some(color));
        }
        let resolved = context.target(Target::new("resolved radiance", HDR, view.size))?;
        resolve.run(context, color, resolved)?;
        Ok(Some(resolved))
    }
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
