//! From the objects in view to draw calls.

use std::ops::Range;

use vulkiln_device::{Cull, FrontFace, IndexFormat, Pipeline, RenderPass};
use vulkiln_live::{LivePipeline, Pipelines};

use crate::context::Context;
use crate::resident::{Batch, Resident};
use crate::style::{MaterialFeatures, MeshPass};
use crate::variants::Variants;
use crate::view::View;

/// What one pass draws. Its vectors are kept from frame to frame.
#[derive(Default)]
pub(crate) struct Draws {
    /// For each of the scene's styles, its pipeline if it is in the pass and built.
    pipelines: Vec<Option<(LivePipeline, Pipeline)>>,
    pass: Option<MeshPass>,
    /// The object of each instance.
    objects: Vec<u32>,
    draws: Vec<Draw>,
    /// The depth, batch and object of what must be drawn in order.
    see_through: Vec<(f32, usize, u32)>,
}

struct Draw {
    batch: usize,
    mirrored: bool,
    instances: Range<u32>,
}

impl Draws {
    /// Fetches the pipelines of a pass, and says whether any differs from the last time.
    pub fn set_pass(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        scene: &Resident,
        pass: MeshPass,
    ) -> bool {
        let mut changed = false;
        self.pass = Some(pass);
        self.pipelines.resize(scene.styles.len(), None);
        for (slot, shown) in self.pipelines.iter_mut().zip(&scene.shown) {
            let live = variants.get(context.pipelines, shown.key, pass);
            context.complete &= live.is_none_or(|live| context.pipelines.is_built(live));
            let built = live.and_then(|live| Some((live, context.pipelines.get(live)?)));
            changed |= slot.as_ref().map(|(_, pipeline)| pipeline) != built.map(|(_, pipeline)| pipeline);
            *slot = built.map(|(live, pipeline)| (live.clone(), pipeline.clone()));
        }
        changed
    }

    /// Lists what is in view: one instanced draw for each batch, and then what is see-through, from back to front.
    pub fn gather(&mut self, scene: &Resident, view: &View) {
        self.objects.clear();
        self.draws.clear();
        for &index in &scene.order {
            let batch = &scene.batches[index];
            if self.pipelines[batch.style].is_none() {
                continue;
            }
            let visible =
                batch.objects.clone().filter(|&object| !batch.is_culled || view.may_see(scene.objects.bounds(object)));
            if self.pass != Some(MeshPass::Shadow) && !scene.shown[batch.style].style.is_opaque() {
                let depth = |object| view.depth_of(scene.objects.bounds(object).center());
                self.see_through.extend(visible.map(|object| (depth(object), index, object)));
                continue;
            }
            let start = self.objects.len();
            self.objects.extend(visible);
            self.objects[start..].sort_unstable_by_key(|&object| (scene.objects.is_mirrored(object), object));
            for instance in start..self.objects.len() {
                self.add(index, scene.objects.is_mirrored(self.objects[instance]), instance);
            }
        }
        if self.pass != Some(MeshPass::Shadow) {
            self.sort_near_to_far(scene, view);
        }
        self.see_through.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.2.cmp(&b.2)));
    }

    /// So that less is shaded and then covered. Going by far ends puts floors and backdrops last, and within each
    /// doubling of distance draws keep the order that changes the least state.
    fn sort_near_to_far(&mut self, scene: &Resident, view: &View) {
        self.draws.sort_unstable_by_key(|draw| {
            let bounds = scene.objects.bounds(self.objects[draw.instances.start as usize]);
            ((view.depth_of(bounds.center()) + bounds.radius()).log2() as i32, draw.instances.start)
        });
    }

    fn add(&mut self, batch: usize, mirrored: bool, instance: usize) {
        let instance = instance as u32;
        match self.draws.last_mut() {
            Some(last) if last.batch == batch && last.mirrored == mirrored => last.instances.end = instance + 1,
            _ => self.draws.push(Draw { batch, mirrored, instances: instance..instance + 1 }),
        }
    }

    /// Appends what is see-through, and returns the draws that come before it, before the first that looks behind
    /// itself, and after.
    pub fn add_see_through(&mut self, scene: &Resident) -> [Range<usize>; 3] {
        let (opaque, mut first_glass) = (self.draws.len(), None);
        for (_, batch, object) in self.see_through.drain(..) {
            if scene.shown[scene.batches[batch].style].style.looks_behind() {
                first_glass.get_or_insert(self.draws.len());
            }
            let instance = self.objects.len() as u32;
            self.objects.push(object);
            self.draws.push(Draw {
                batch,
                mirrored: scene.objects.is_mirrored(object),
                instances: instance..instance + 1,
            });
        }
        let first_glass = first_glass.unwrap_or(self.draws.len());
        [0..opaque, opaque..first_glass, first_glass..self.draws.len()]
    }

    /// All that the materials of some draws use.
    pub fn features(&self, scene: &Resident, range: Range<usize>) -> MaterialFeatures {
        self.draws[range].iter().map(|draw| scene.shown[scene.batches[draw.batch].style].style.features).collect()
    }

    pub fn record_all(&self, pass: &mut RenderPass<'_>, pipelines: &Pipelines, scene: &Resident, view: &View) {
        self.record(pass, pipelines, scene, view, 0..self.draws.len());
    }

    pub fn record(
        &self,
        pass: &mut RenderPass<'_>,
        pipelines: &Pipelines,
        scene: &Resident,
        view: &View,
        range: Range<usize>,
    ) {
        let (Some(objects), false) = (scene.objects.buffer(), range.is_empty()) else { return };
        // If this fails, the pass reports it.
        let Ok(instances) = pass.transient(&self.objects[..]) else { return };
        pass.set_data("view", &view.block);
        pass.set("Objects", objects);
        pass.set_vertex_buffer(0, instances);
        let mut bound: Option<&Batch> = None;
        for draw in &self.draws[range] {
            let batch = &scene.batches[draw.batch];
            let (Some((live, pipeline)), Some(material)) = (&self.pipelines[batch.style], &batch.material) else {
                continue;
            };
            let new_style = bound.is_none_or(|bound| bound.style != batch.style);
            let new_material =
                bound.and_then(|bound| bound.material.as_ref()).is_none_or(|bound| bound.bindings != material.bindings);
            if scene.shown[batch.style].key.program.is_some() && (new_style || new_material) {
                material.values.bind(pass, pipelines, live);
            } else if new_style {
                pass.set_pipeline(pipeline);
            }
            pass.bind(1, material.bindings);
            self.bind_mesh(pass, batch, bound.replace(batch));
            pass.set_front_face(if draw.mirrored { FrontFace::Clockwise } else { FrontFace::CounterClockwise });
            for &cull in self.sides(scene.shown[batch.style].style.features) {
                pass.set_cull(cull);
                pass.draw_indexed(batch.mesh.indices.clone(), batch.vertices().base, draw.instances.clone());
            }
        }
    }

    fn bind_mesh(&self, pass: &mut RenderPass<'_>, batch: &Batch, bound: Option<&Batch>) {
        if bound.is_none_or(|bound| bound.mesh.buffer != batch.mesh.buffer) {
            pass.set_index_buffer(batch.mesh.buffer, IndexFormat::U32);
        }
        let vertices = batch.vertices();
        if bound.is_none_or(|bound| bound.vertices().current != vertices.current) {
            pass.set_vertex_buffer(1, vertices.current);
            if self.pass == Some(MeshPass::Depth { motion: true }) {
                pass.set_vertex_buffer(2, vertices.previous);
            }
        }
    }

    /// The faces to leave out in each draw of an object.
    fn sides(&self, features: MaterialFeatures) -> &'static [Cull] {
        match (features.contains(MaterialFeatures::DOUBLE_SIDED), features.contains(MaterialFeatures::ALPHA_BLEND)) {
            // An open mesh blocks light from either side.
            _ if self.pass == Some(MeshPass::Shadow) => &[Cull::None],
            // The far side first, so that the near one is blended over it.
            (true, true) => &[Cull::Front, Cull::Back],
            (true, false) => &[Cull::None],
            (false, _) => &[Cull::Back],
        }
    }
}
