//! The depth of the opaque things, and their motion, for the effects that need those before or after shading.

use vulkiln_device::{ColorTarget, DepthTarget, RenderTargets, Result, Texture};

use crate::context::{Context, DEPTH, Target};
use crate::draws::Draws;
use crate::resident::Resident;
use crate::style::{MOTION, MeshPass};
use crate::variants::Variants;
use crate::view::View;

#[derive(Default)]
pub(crate) struct DepthPass {
    draws: Draws,
}

#[derive(Clone, Copy)]
pub(crate) struct DepthBuffers {
    pub depth: Texture,
    pub motion: Option<Texture>,
}

impl DepthPass {
    pub fn run(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        scene: &Resident,
        view: &View,
        motion: bool,
    ) -> Result<DepthBuffers> {
        self.draws.set_pass(context, variants, scene, MeshPass::Depth { motion });
        self.draws.gather(scene, view);
        let depth = context.target(Target::new("early depth", DEPTH, view.size))?;
        let motion = motion.then(|| context.target(Target::new("motion", MOTION, view.size))).transpose()?;
        let mut targets = RenderTargets::new("depth").depth(DepthTarget::clear(depth, 0.0));
        if let Some(motion) = motion {
            targets = targets.color(ColorTarget::clear(motion, [0.0; 4]));
        }
        context.device.render_pass(&targets, |pass| self.draws.record_all(pass, context.pipelines, scene, view))?;
        Ok(DepthBuffers { depth, motion })
    }
}
