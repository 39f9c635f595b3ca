//! Graphics and compute pipelines, made whole or linked from libraries.

mod graphics;
mod library;
mod module;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use ash::vk::{self, Handle};
use vulkiln_device::driver::{ObjectKind, PipelineDescription, PipelineSet, RawPipeline};
use vulkiln_device::{Linking, Result};

use self::library::{Libraries, Library};
use crate::cache::PipelineCache;
use crate::context::Context;
use crate::convert::{self, Check};
use crate::{lock, quirks};

pub(crate) struct Pipelines {
    context: Arc<Context>,
    pub cache: PipelineCache,
    libraries: Libraries,
    alive: Mutex<HashMap<vk::Pipeline, Holds>>,
}

/// What must outlive a pipeline.
#[derive(Clone)]
struct Holds {
    name: Arc<str>,
    layout: Arc<Layout>,
    libraries: Vec<Arc<Library>>,
}

impl Pipelines {
    pub fn new(context: Arc<Context>) -> Result<Self> {
        let cache = PipelineCache::new(&context)?;
        Ok(Self { context, cache, libraries: Libraries::default(), alive: Mutex::default() })
    }

    pub fn create(&self, description: &PipelineDescription<'_>) -> Result<RawPipeline> {
        let context = &self.context;
        let layout = Arc::new(Layout::new(context.clone(), &description.sets)?);
        let mut holds = Holds { name: description.name.into(), layout, libraries: Vec::new() };
        let layout = holds.layout.raw;
        let is_whole = context.capabilities.linking == Linking::Whole
            || quirks::must_be_whole(&context.capabilities, &description.stages);
        let pipeline = match &description.graphics {
            Some(graphics) if !is_whole => {
                holds.libraries = self.find_libraries(description, graphics, &holds.layout)?;
                self.link(&holds, vk::PipelineCreateFlags::empty())
            }
            Some(graphics) => module::with_stages(context, &description.stages, |stages| {
                graphics::with_state(graphics, context.capabilities.features, |info| {
                    self.create_graphics(info.stages(stages).layout(layout))
                })
            }),
            None => module::with_stages(context, &description.stages, |stages| {
                let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
                // SAFETY: by the device's contract the shader fits the layout and the GPU.
                only(self.cache.with(|cache| unsafe { context.device.create_compute_pipelines(cache, &[info], None) }))
            }),
        };
        Ok(self.adopt(pipeline?, holds))
    }

    /// Links a linked pipeline's libraries again, with optimisation across them.
    pub fn optimize(&self, linked: RawPipeline) -> Result<RawPipeline> {
        let holds = lock(&self.alive)[&Handle::from_raw(linked.pipeline)].clone();
        let pipeline = self.link(&holds, vk::PipelineCreateFlags::LINK_TIME_OPTIMIZATION_EXT)?;
        Ok(self.adopt(pipeline, holds))
    }

    pub fn destroy(&self, raw: RawPipeline) {
        let pipeline = Handle::from_raw(raw.pipeline);
        // Taken first, since the driver may give the handle out again at once.
        let _holds = lock(&self.alive).remove(&pipeline);
        // SAFETY: by the device's contract the GPU has finished with it.
        unsafe { self.context.device.destroy_pipeline(pipeline, None) };
        self.context.counts.remove(ObjectKind::Pipeline, 1);
    }

    fn create_graphics(&self, info: vk::GraphicsPipelineCreateInfo<'_>) -> Result<vk::Pipeline> {
        // SAFETY: by the device's contract the stages fit each other, the layout, the state and the GPU. Libraries are
        // used only where their extension is on, and are linked with the layout and state that they were made for.
        only(self.cache.with(|cache| unsafe { self.context.device.create_graphics_pipelines(cache, &[info], None) }))
    }

    fn adopt(&self, pipeline: vk::Pipeline, holds: Holds) -> RawPipeline {
        self.context.name(pipeline, &holds.name);
        self.context.counts.add(ObjectKind::Pipeline);
        let raw = RawPipeline { pipeline: pipeline.as_raw(), layout: holds.layout.raw.as_raw() };
        lock(&self.alive).insert(pipeline, holds);
        raw
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        // SAFETY: nothing is being built, since that borrows us.
        self.cache.with(|cache| unsafe { self.context.device.destroy_pipeline_cache(cache, None) });
    }
}

fn only(created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>) -> Result<vk::Pipeline> {
    created.map(|pipelines| pipelines[0]).map_err(|(_, result)| convert::error(result))
}

pub(crate) struct Layout {
    context: Arc<Context>,
    pub raw: vk::PipelineLayout,
}

impl Layout {
    pub fn new(context: Arc<Context>, sets: &[PipelineSet]) -> Result<Self> {
        let sets: Vec<_> = sets.iter().map(|set| Handle::from_raw(set.layout.0)).collect();
        // One range for all pipelines keeps their layouts compatible, so sets and constants survive a change of pipeline.
        let size = context.capabilities.limits.push_constant_size;
        let ranges = [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
        // SAFETY: by the device's contract the layouts are alive and within the limits.
        let raw = unsafe { context.device.create_pipeline_layout(&info, None) }.check()?;
        Ok(Self { context, raw })
    }
}

impl Drop for Layout {
    fn drop(&mut self) {
        // SAFETY: each pipeline and library that was made with it held it, so no commands that use it are being recorded.
        unsafe { self.context.device.destroy_pipeline_layout(self.raw, None) };
    }
}
