//! The depth of the opaque things, and their motion, for the effects that need those before or after shading.

use vulkiln_device::{ColorTarget, DepthTarget, RenderTargets, Result, Texture};

use crate::context::{Context, DEPTH, Target};
use crate::draws::{MeshPipelines, Recorder};
use crate::style::{MOTION, MeshPass};
use crate::variants::Variants;

#[derive(Default)]
pub(crate) struct DepthPass {
    meshes: MeshPipelines,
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
        recorder: Recorder,
        motion: bool,
    ) -> Result<DepthBuffers> {
        let Recorder { scene, view, .. } = recorder;
        self.meshes.fetch(context, variants, scene, MeshPass::Depth { motion });
        let depth = context.transient(Target::new("early depth", DEPTH, view.size))?;
        let motion = motion.then(|| context.transient(Target::new("motion", MOTION, view.size))).transpose()?;
        let mut targets = RenderTargets::new("depth").depth(DepthTarget::clear(depth, 0.0));
        if let Some(motion) = motion {
            targets = targets.color(ColorTarget::clear(motion, [0.0; 4]));
        }
        context.device.render_pass(&targets, |pass| recorder.record_all(pass, context.pipelines, &self.meshes))?;
        Ok(DepthBuffers { depth, motion })
    }
}
