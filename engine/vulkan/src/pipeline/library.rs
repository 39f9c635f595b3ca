//! Pipeline libraries: the two halves of a graphics pipeline, each shared by the pipelines that agree on it.
//!
//! Vulkan would also part the vertex input and the outputs from the shaders. They cost nothing to make again, and a
//! driver that sees them with their shader need not add glue code when it links.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use ash::vk::{self, GraphicsPipelineLibraryFlagsEXT as Parts};
use vulkiln_device::driver::*;
use vulkiln_device::{Blend, Format, Linking, Result};

use super::{Holds, Layout, Pipelines, graphics, module};
use crate::context::Context;
use crate::lock;

/// A library lasts as long as the pipelines that were linked from it, so nothing here needs evicting.
#[derive(Default)]
pub(super) struct Libraries(Mutex<Vec<Weak<Library>>>);

pub(super) struct Library {
    key: Key,
    /// A thread that needs it while another is making it waits for that one.
    raw: OnceLock<Result<vk::Pipeline>>,
    layout: Arc<Layout>,
    context: Arc<Context>,
}

/// All that a library is made from. What belongs to the other half is left empty.
#[derive(PartialEq)]
struct Key {
    parts: Parts,
    raster: RasterState,
    colors: Vec<(Format, Blend)>,
    vertex_buffers: Vec<(u32, u32, bool)>,
    attributes: Vec<VertexAttribute>,
    /// By content, since layouts that are defined alike are interchangeable.
    sets: Vec<Vec<SetEntry>>,
    constants: Vec<Vec<(u32, usize, u64)>>,
    code: Vec<Vec<u32>>,
}

impl Key {
    fn new(parts: Parts, stages: &[PipelineStage<'_>], sets: &[PipelineSet], raster: RasterState) -> Self {
        Self {
            parts,
            raster,
            colors: Vec::new(),
            vertex_buffers: Vec::new(),
            attributes: Vec::new(),
            sets: sets.iter().map(|set| set.entries.clone()).collect(),
            constants: stages.iter().map(|stage| stage.constants.clone()).collect(),
            code: stages.iter().map(|stage| stage.shader.spirv().to_vec()).collect(),
        }
    }
}

impl Pipelines {
    /// The libraries of a pipeline, of which only those that no living pipeline has are made.
    pub(super) fn find_libraries(
        &self,
        description: &PipelineDescription<'_>,
        graphics: &GraphicsDescription<'_>,
        layout: &Arc<Layout>,
    ) -> Result<Vec<Arc<Library>>> {
        let PipelineDescription { stages, sets, .. } = description;
        let (before, after) = stages.split_at(stages.partition_point(|stage| stage.stage != Stages::FRAGMENT));
        // Vulkan would ignore the targets in the first half, but older validation layers object to them.
        let untargeted = RasterState { depth_format: None, ..graphics.raster };
        let first = Key {
            vertex_buffers: graphics.vertex_buffers.clone(),
            attributes: graphics.attributes.clone(),
            ..Key::new(Parts::VERTEX_INPUT_INTERFACE | Parts::PRE_RASTERIZATION_SHADERS, before, sets, untargeted)
        };
        let second = Key {
            colors: graphics.colors.to_vec(),
            ..Key::new(Parts::FRAGMENT_SHADER | Parts::FRAGMENT_OUTPUT_INTERFACE, after, sets, graphics.raster)
        };
        let find = |(key, stages)| {
            let library = self.share(key, layout);
            library.raw.get_or_init(|| self.create_library(&library, stages)).clone()?;
            Ok(library)
        };
        [(first, before), (second, after)].into_iter().map(find).collect()
    }

    fn share(&self, key: Key, layout: &Arc<Layout>) -> Arc<Library> {
        let mut known = lock(&self.libraries.0);
        known.retain(|library| library.strong_count() > 0);
        known.iter().filter_map(Weak::upgrade).find(|library| library.key == key).unwrap_or_else(|| {
            let (layout, context) = (layout.clone(), self.context.clone());
            let library = Arc::new(Library { key, raw: OnceLock::new(), layout, context });
            known.push(Arc::downgrade(&library));
            library
        })
    }

    fn create_library(&self, library: &Library, stages: &[PipelineStage<'_>]) -> Result<vk::Pipeline> {
        let capabilities = &self.context.capabilities;
        let mut flags = vk::PipelineCreateFlags::LIBRARY_KHR;
        if capabilities.linking == Linking::QuickThenOptimized {
            flags |= vk::PipelineCreateFlags::RETAIN_LINK_TIME_OPTIMIZATION_INFO_EXT;
        }
        let Key { parts, raster, colors, vertex_buffers, attributes, .. } = &library.key;
        let (vertex_buffers, attributes) = (vertex_buffers.clone(), attributes.clone());
        let graphics = GraphicsDescription { vertex_buffers, attributes, colors, raster: *raster };
        let raw = module::with_stages(&self.context, stages, |stages| {
            graphics::with_state(&graphics, capabilities.features, |info| {
                let mut parts = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(*parts);
                self.create_graphics(info.flags(flags).stages(stages).layout(library.layout.raw).push_next(&mut parts))
            })
        })?;
        self.context.counts.add(ObjectKind::PipelineLibrary);
        Ok(raw)
    }

    pub(super) fn link(&self, holds: &Holds, flags: vk::PipelineCreateFlags) -> Result<vk::Pipeline> {
        let parts: Vec<_> = holds.libraries.iter().filter_map(|library| library.made()).collect();
        let mut parts = vk::PipelineLibraryCreateInfoKHR::default().libraries(&parts);
        let info = vk::GraphicsPipelineCreateInfo::default().flags(flags).layout(holds.layout.raw);
        self.create_graphics(info.push_next(&mut parts))
    }
}

impl Library {
    fn made(&self) -> Option<vk::Pipeline> {
        self.raw.get()?.as_ref().ok().copied()
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        if let Some(raw) = self.made() {
            // SAFETY: each pipeline that was linked from it held it.
            unsafe { self.context.device.destroy_pipeline(raw, None) };
            self.context.counts.remove(ObjectKind::PipelineLibrary, 1);
        }
    }
}
