//! Pipelines, made from compiled shaders on any thread.

mod build;
mod counts;
mod description;
mod layout;
mod module;
mod optimizer;
mod state;
mod validate;
mod vertex;

use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

pub use build::PipelineBuilder;
pub use description::{ComputeState, Constant, GraphicsState, VertexLayout};
pub(crate) use layout::{Entry, LayoutUse, SetLayout};
pub(crate) use optimizer::Optimizer;
pub use state::{
    Blend, BlendFactor, BlendOperation, ColorMask, Compare, Cull, DepthBias, FrontFace, Stencil, StencilOperation,
    Topology,
};
use vulkiln_shader::probe::Nearer;
use vulkiln_shader::reflect::{Block, CapturedBuffer};

use crate::data::{CheckedShape, check_block};
use crate::device::Shared;
use crate::driver::{Object, RawPipeline};
use crate::pass::{Destinations, TargetFormats};
use crate::{Error, Name, Result, ShaderData};

/// A graphics or compute pipeline. Clones share it, and it is destroyed once the last clone and the last frame that
/// uses it are gone.
#[derive(Clone)]
pub struct Pipeline(pub(crate) Arc<PipelineData>);

pub(crate) struct PipelineData {
    pub shared: Arc<Shared>,
    pub name: Box<str>,
    pub raw: RawPipeline,
    /// Takes the place of `raw`, which frames in flight may still use.
    pub optimized: OnceLock<RawPipeline>,
    pub sets: Vec<LayoutUse>,
    /// A bit for each set that has resources.
    pub used_sets: u32,
    /// One for each stage that reads push constants.
    pub push_blocks: Vec<(Block, CheckedShape)>,
    pub kind: PipelineKind,
    /// The last frame that holds a clone.
    pub frame: AtomicU64,
}

pub(crate) enum PipelineKind {
    Graphics(Graphics),
    Compute { workgroup_size: [u32; 3] },
}

pub(crate) struct Graphics {
    pub targets: TargetFormats,
    pub writes_depth: bool,
    pub destinations: Destinations,
    pub captured: Vec<CapturedBuffer>,
    /// A bit for each vertex buffer that is read.
    pub vertex_slots: u32,
    /// How its fragments are ranked, if its fragment shader has a probe.
    pub probed: Option<Nearer>,
    pub cull: Cull,
    pub front_face: FrontFace,
}

impl Pipeline {
    /// The name that it was built with.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The resources that its shaders use and that it is for the caller to bind: each one's set and name.
    pub fn resource_names(&self) -> impl Iterator<Item = (u32, &str)> {
        let sets = self.0.sets.iter().zip(0..);
        sets.flat_map(|(layout, set)| {
            layout.entries.iter().filter(|entry| !entry.is_served()).map(move |entry| (set, entry.text.as_str()))
        })
    }

    /// The size of a compute pipeline's workgroups, after specialization.
    pub fn workgroup_size(&self) -> Option<[u32; 3]> {
        match self.0.kind {
            PipelineKind::Compute { workgroup_size } => Some(workgroup_size),
            PipelineKind::Graphics(_) => None,
        }
    }

    /// Checks `T` against the push constants, as a draw would.
    pub fn check_push_constants<T: ShaderData + ?Sized>(&self) -> Result<()> {
        self.0
            .push_blocks
            .iter()
            .try_for_each(|(block, _)| check_block(T::SHAPE, block))
            .map_err(|error| self.0.blame(error))
    }

    /// Checks `T` against the block with this name, as a draw would. A block that no shader uses fits anything.
    pub fn check_block<T: ShaderData + ?Sized>(&self, name: impl Into<Name>) -> Result<()> {
        let name = name.into();
        let entries = self.0.sets.iter().flat_map(|layout| &layout.entries).filter(|entry| entry.names.contains(&name));
        entries
            .filter_map(Entry::block)
            .try_for_each(|block| check_block(T::SHAPE, block))
            .map_err(|error| self.0.blame(error))
    }
}

impl PipelineData {
    #[cold]
    pub fn blame(&self, error: Error) -> Error {
        error.within(format_args!("pipeline `{}`", self.name))
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Pipeline").field(&self.0.name).finish()
    }
}

impl PartialEq for Pipeline {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Pipeline {}

impl Drop for PipelineData {
    fn drop(&mut self) {
        for raw in self.optimized.take().into_iter().chain([self.raw]) {
            self.shared.driver.destroy(Object::Pipeline(raw));
        }
    }
}
