//! Occlusion culling on the GPU, with a depth pre-pass.
//!
//! What was seen in the last frame is drawn first, as depth alone, where it is *now*. Every object in the frustum is
//! tested against that depth, and the later passes draw those that pass. So an object is left out only if something
//! hides it in this very frame, and nothing can appear late. The depth also spares the forward pass its overdraw.

use std::collections::HashMap;

use glam::UVec2;
use vulkiln_device::{
    Buffer, BufferSlice, BufferUsage, Capabilities, ComputePass, ComputeState, DepthTarget, Device,
    DrawIndexedIndirect, Features, Pipeline, RenderTargets, Result, Texture, shader_struct,
};
use vulkiln_live::{LivePipeline, Program};

use crate::SHADERS;
use crate::buffers::Growing;
use crate::context::Context;
use crate::draws::{DrawList, Indirect, MeshPipelines, Recorder};
use crate::resident::Reach;
use crate::style::MeshPass;
use crate::variants::Variants;

/// The width in pixels of the pyramid's cells, at each of its levels. See `culling/pyramid.glsl`.
const CELLS: [u32; 3] = [8, 32, 128];
/// The fewest workgroups along an axis that Vulkan promises, times their size.
const MOST_CANDIDATES: usize = 65_535 * 64;

shader_struct! {
    /// See `culling/lists.glsl`.
    #[derive(Clone, Copy)]
    struct Draw {
        index_count: u32,
        first_index: u32,
        base_vertex: i32,
        first: u32,
        end: u32,
        occludes: u32,
        is_bounded: u32,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Recall,
    Test,
    Compact,
    Reduce { samples: u32 },
}

impl Step {
    fn program(self) -> Program {
        let file = |name| Program::compute(SHADERS.file(name));
        match self {
            Self::Recall => file("culling/mark.comp").define("RECALL", "1"),
            Self::Test => file("culling/mark.comp"),
            Self::Compact => file("culling/compact.comp"),
            Self::Reduce { samples } => file("culling/reduce.comp").define("SAMPLES", samples.to_string()),
        }
    }
}

pub(crate) struct Culling {
    steps: HashMap<Step, LivePipeline>,
    occluders: MeshPipelines,
    /// Each instance of the list, with the number of its draw.
    candidates: Vec<UVec2>,
    draws: Vec<Draw>,
    /// Whether each object was hidden when it was last tested.
    hidden: Growing<u32>,
    /// A bit for each candidate that is kept.
    marks: Growing<u32>,
    pyramid: Growing<u32>,
    instances: Growing<u32>,
    arguments: Growing<DrawIndexedIndirect>,
}

impl Default for Culling {
    fn default() -> Self {
        Self {
            steps: HashMap::new(),
            occluders: MeshPipelines::default(),
            candidates: Vec::new(),
            draws: Vec::new(),
            hidden: Growing::new("hidden objects", BufferUsage::empty()),
            marks: Growing::new("culling marks", BufferUsage::empty()),
            pyramid: Growing::new("depth pyramid", BufferUsage::empty()),
            instances: Growing::new("culled instances", BufferUsage::VERTEX),
            arguments: Growing::new("culled draws", BufferUsage::INDIRECT),
        }
    }
}

/// What the steps of one frame share.
struct Work {
    count: u32,
    candidates: BufferSlice,
    draws: BufferSlice,
    extents: Buffer,
    hidden: Buffer,
    marks: Buffer,
    pyramid: Buffer,
    kept: Indirect,
}

impl Culling {
    pub fn suits(device: &Device) -> bool {
        let Capabilities { features, limits, .. } = device.capabilities();
        features.contains(Features::INDIRECT_FIRST_INSTANCE) && limits.stage_storage_buffers >= 6
    }

    /// Where it pays, draws the occluders into `depth` and returns what is left of the list.
    pub fn run(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        recorder: Recorder,
        depth: Texture,
    ) -> Result<Option<Indirect>> {
        let samples = context.device.texture_info(depth)?.samples;
        // Asked for in any case, so that nothing is built when the camera first comes to a place where it pays.
        let steps = [Step::Recall, Step::Test, Step::Compact, Step::Reduce { samples }];
        let [Some(recall), Some(test), Some(compact), Some(reduce)] = steps.map(|step| self.pipeline(context, step))
        else {
            return Ok(None);
        };
        // Something that cannot be shaded yet must not hide what can.
        let is_wanted = context.complete && pays(recorder.list);
        let Some(extents) = recorder.scene.objects.extents().filter(|_| is_wanted) else { return Ok(None) };
        self.occluders.fetch(context, variants, recorder.scene, MeshPass::Occluders { samples });
        let work = self.upload(context.device, recorder, extents)?;

        context.device.clear_buffer(work.marks)?;
        context.device.compute_pass("culling", |pass| work.keep(pass, recorder, [&recall, &compact]))?;
        let targets = RenderTargets::new("occluders").depth(DepthTarget::clear(depth, 0.0));
        let occluders = Recorder { indirect: Some(work.kept), ..recorder };
        context.device.render_pass(&targets, |pass| occluders.record_all(pass, context.pipelines, &self.occluders))?;

        context.device.clear_buffer(work.marks)?;
        context.device.clear_buffer(work.pyramid)?;
        context.device.compute_pass("culling", |pass| {
            let [columns, rows] = recorder.view.size.map(|side| side.div_ceil(CELLS[0]));
            pass.set_pipeline(&reduce);
            pass.set_data("view", &recorder.view.block);
            pass.set("depth_buffer", depth.sampled(context.nearest));
            pass.set("Pyramid", work.pyramid);
            pass.dispatch_threads([columns, rows, 1]);
            work.keep(pass, recorder, [&test, &compact]);
        })?;
        Ok(Some(work.kept))
    }

    fn pipeline(&mut self, context: &mut Context, step: Step) -> Option<Pipeline> {
        let request = || context.pipelines.compute(step.program(), ComputeState::new());
        let live = self.steps.entry(step).or_insert_with(request);
        context.built(live)
    }

    fn upload(&mut self, device: &mut Device, recorder: Recorder, extents: Buffer) -> Result<Work> {
        let Recorder { scene, view, list, .. } = recorder;
        self.candidates.clear();
        self.draws.clear();
        for (number, draw) in (0..).zip(&list.draws) {
            let (batch, first, end) = (scene.batch(draw.batch), draw.instances.start, draw.instances.end);
            let instances = &list.instances[first as usize..end as usize];
            self.candidates.extend(instances.iter().map(|&instance| UVec2::new(instance, number)));
            self.draws.push(Draw {
                index_count: draw.indices.len() as u32,
                first_index: draw.indices.start,
                base_vertex: batch.vertices().base,
                first,
                end,
                occludes: scene.style_of(batch).occludes().into(),
                is_bounded: (batch.reach != Reach::Unknown).into(),
            });
        }
        let count = self.candidates.len();
        let cells: u32 = CELLS.iter().map(|&cell| view.size[0].div_ceil(cell) * view.size[1].div_ceil(cell)).sum();
        // With room for every object, so that no turn of the camera makes a buffer.
        let objects = scene.objects.len();
        Ok(Work {
            count: count as u32,
            candidates: device.transient(&self.candidates[..])?,
            draws: device.transient(&self.draws[..])?,
            extents,
            hidden: self.hidden.reserve(device, objects)?,
            marks: self.marks.reserve(device, objects.div_ceil(32))?,
            pyramid: self.pyramid.reserve(device, cells as usize)?,
            kept: Indirect {
                instances: self.instances.reserve(device, objects)?,
                arguments: self.arguments.reserve(device, self.draws.len().next_power_of_two().max(1024))?,
            },
        })
    }

    pub fn destroy(&mut self, device: &mut Device) {
        for buffer in [&mut self.hidden, &mut self.marks, &mut self.pyramid, &mut self.instances] {
            buffer.destroy(device);
        }
        self.arguments.destroy(device);
    }
}

impl Work {
    /// Marks some candidates, and then closes them up in their order.
    fn keep(&self, pass: &mut ComputePass<'_>, recorder: Recorder, steps: [&Pipeline; 2]) {
        pass.push_constants(&self.count);
        pass.set_data("view", &recorder.view.block);
        pass.set("Candidates", self.candidates);
        pass.set("Draws", self.draws);
        pass.set("Extents", self.extents);
        pass.set("Hidden", self.hidden);
        pass.set("Marks", self.marks);
        pass.set("Pyramid", self.pyramid);
        pass.set("Instances", self.kept.instances);
        pass.set("Arguments", self.kept.arguments);
        for step in steps {
            pass.set_pipeline(step);
            pass.dispatch_threads([self.count, 1, 1]);
        }
    }
}

/// The pre-pass costs a second run of the visible vertices. That pays where pixels would be shaded several times, or
/// where many triangles may lie behind a few.
fn pays(list: &DrawList) -> bool {
    let is_deep = list.coverage > 2.5;
    let may_hide = list.coverage > 1.0 && list.coverage - list.ground_coverage > 0.5;
    let is_heavy = may_hide && list.triangles > 500_000 && list.instances.len() >= 64;
    (is_deep || is_heavy) && list.instances.len() <= MOST_CANDIDATES
}
