//! From a list of draws to commands.

use std::ops::Range;

use vulkiln_device::{Buffer, Cull, DrawIndexedIndirect, FrontFace, Pipeline, RenderPass};
use vulkiln_live::{LivePipeline, Pipelines};

use super::{Draw, DrawList};
use crate::context::Context;
use crate::resident::{Batch, Resident};
use crate::style::{MaterialFeatures, MeshPass};
use crate::variants::Variants;
use crate::view::View;

/// For each of the scene's styles, its pipeline if it is in a pass and built.
#[derive(Default)]
pub(crate) struct MeshPipelines {
    pass: Option<MeshPass>,
    built: Vec<Option<(LivePipeline, Pipeline)>>,
}

impl MeshPipelines {
    /// Says whether any differs from the last time.
    pub fn fetch(&mut self, context: &mut Context, variants: &mut Variants, scene: &Resident, pass: MeshPass) -> bool {
        let mut changed = false;
        self.pass = Some(pass);
        self.built.resize(scene.styles.len(), None);
        for (slot, shown) in self.built.iter_mut().zip(&scene.shown) {
            let live = variants.get(context.pipelines, shown.key, pass);
            context.complete &= live.is_none_or(|live| context.pipelines.is_built(live));
            let live = live.filter(|_| shown.style.is_in(pass));
            let built = live.and_then(|live| Some((live, context.pipelines.get(live)?)));
            changed |= slot.as_ref().map(|(_, pipeline)| pipeline) != built.map(|(_, pipeline)| pipeline);
            *slot = built.map(|(live, pipeline)| (live.clone(), pipeline.clone()));
        }
        changed
    }
}

/// What is left of a list after culling on the GPU: its instances, and arguments for each of its draws.
#[derive(Clone, Copy)]
pub(crate) struct Indirect {
    pub instances: Buffer,
    pub arguments: Buffer,
}

/// A list, and all else that it takes to record it in any pass.
#[derive(Clone, Copy)]
pub(crate) struct Recorder<'a> {
    pub scene: &'a Resident,
    pub view: &'a View,
    pub list: &'a DrawList,
    pub indirect: Option<Indirect>,
}

impl Recorder<'_> {
    pub fn record_all(&self, pass: &mut RenderPass<'_>, pipelines: &Pipelines, meshes: &MeshPipelines) {
        self.record(pass, pipelines, meshes, 0..self.list.draws.len());
    }

    pub fn record(
        &self,
        pass: &mut RenderPass<'_>,
        pipelines: &Pipelines,
        meshes: &MeshPipelines,
        range: Range<usize>,
    ) {
        let &Self { scene, view, list, indirect } = self;
        let (Some(objects), false) = (scene.objects.records(), range.is_empty()) else { return };
        let instances = indirect.map_or_else(|| pass.transient(&list.instances[..]), |it| Ok(it.instances.into()));
        // If that failed, the pass reports it.
        let Ok(instances) = instances else { return };
        pass.set_data("view", &view.block);
        pass.set("Objects", objects);
        scene.objects.previous_placements().into_iter().for_each(|buffer| pass.set("PreviousPlacements", buffer));
        pass.set_vertex_buffer(0, instances);

        let (mut bound, mut next): (Option<&Batch>, _) = (None, range.start);
        for run in list.draws[range].chunk_by(|a, b| self.share_state(a, b)) {
            let (batch, first) = (scene.batch(run[0].batch), next);
            next += run.len();
            if !self.bind_material(pass, pipelines, meshes, batch, bound) {
                continue;
            }
            bind_mesh(pass, meshes.pass, batch, bound.replace(batch));
            pass.set_front_face(if run[0].mirrored { FrontFace::Clockwise } else { FrontFace::CounterClockwise });
            for &cull in sides(meshes.pass, scene.style_of(batch).features) {
                pass.set_cull(cull);
                self.draw(pass, first, run);
            }
        }
    }

    /// Whether nothing has to be bound between two draws, so that they can be one indirect command.
    fn share_state(&self, a: &Draw, b: &Draw) -> bool {
        let state = |draw: &Draw| {
            let batch = self.scene.batch(draw.batch);
            let material = batch.material.as_ref().map(|material| material.bindings);
            (material, batch.style, draw.mirrored, batch.mesh.buffer, batch.mesh.index_format, batch.vertices().current)
        };
        state(a) == state(b) && self.scene.style_of(self.scene.batch(a.batch)).is_opaque()
    }

    /// `first` is the place of the run in the list.
    fn draw(&self, pass: &mut RenderPass<'_>, first: usize, run: &[Draw]) {
        if let Some(Indirect { arguments, .. }) = self.indirect {
            let offset = (first * size_of::<DrawIndexedIndirect>()) as u64;
            return pass.draw_indexed_indirect(arguments.slice(offset..), run.len() as u32);
        }
        for draw in run {
            let base = self.scene.batch(draw.batch).vertices().base;
            pass.draw_indexed(draw.indices.clone(), base, draw.instances.clone());
        }
    }

    /// False if the batch is not drawn in this pass.
    fn bind_material(
        &self,
        pass: &mut RenderPass<'_>,
        pipelines: &Pipelines,
        meshes: &MeshPipelines,
        batch: &Batch,
        bound: Option<&Batch>,
    ) -> bool {
        let (Some((live, pipeline)), Some(material)) = (&meshes.built[batch.style], &batch.material) else {
            return false;
        };
        let new_style = bound.is_none_or(|bound| bound.style != batch.style);
        let new_material =
            bound.and_then(|bound| bound.material.as_ref()).is_none_or(|bound| bound.bindings != material.bindings);
        let hosts = self.scene.shown[batch.style].key.program.is_some()
            && !matches!(meshes.pass, Some(MeshPass::Occluders { .. }));
        if hosts && (new_style || new_material) {
            material.values.bind(pass, pipelines, live);
        } else if new_style {
            pass.set_pipeline(pipeline);
        }
        pass.bind(1, material.bindings);
        true
    }
}

fn bind_mesh(pass: &mut RenderPass<'_>, kind: Option<MeshPass>, batch: &Batch, bound: Option<&Batch>) {
    let (buffer, format) = (batch.mesh.buffer, batch.mesh.index_format);
    if bound.is_none_or(|bound| (bound.mesh.buffer, bound.mesh.index_format) != (buffer, format)) {
        pass.set_index_buffer(buffer, format);
    }
    let vertices = batch.vertices();
    if bound.is_none_or(|bound| bound.vertices().current != vertices.current) {
        pass.set_vertex_buffer(1, vertices.current);
        if kind == Some(MeshPass::Depth { motion: true }) {
            pass.set_vertex_buffer(2, vertices.previous);
        }
    }
}

/// The faces to leave out in each draw of an object.
fn sides(kind: Option<MeshPass>, features: MaterialFeatures) -> &'static [Cull] {
    match (features.contains(MaterialFeatures::DOUBLE_SIDED), features.contains(MaterialFeatures::ALPHA_BLEND)) {
        // An open mesh blocks light from either side.
        _ if matches!(kind, Some(MeshPass::Shadow(_))) => &[Cull::None],
        // The far side first, so that the near one is blended over it.
        (true, true) => &[Cull::Front, Cull::Back],
        (true, false) => &[Cull::None],
        (false, _) => &[Cull::Back],
    }
}
