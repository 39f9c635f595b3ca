//! The interface between the device and a graphics API. Only authors of drivers need it.
//!
//! The device checks every argument before it reaches a driver, and destroys no object that the GPU may still use.
//! These types grow with the device, and make no promise of stability.

mod command;
mod surface;

use std::time::Duration;

pub use command::{
    Attachment, Barrier, Capture, CaptureTarget, Command, CommandList, Region, Rendering, TextureBarrier, Uses,
};
pub use surface::{Acquired, PresentMode, Presented, Surface, SurfaceCapabilities, SwapchainConfig, SwapchainImage};
use vulkiln_shader::Shader;

use crate::{
    Blend, BufferUsage, Capabilities, Compare, Cull, DepthBias, Format, FrontFace, ObjectCounts, Result,
    SamplerDescription, Stencil, TextureInfo, Topology,
};

/// A graphics API, reduced to what the device needs. Calls can come from any thread.
pub trait Driver: Send + Sync {
    fn capabilities(&self) -> &Capabilities;

    fn create_buffer(&self, name: &str, size: u64, usage: BufferUsage) -> Result<RawBuffer>;
    /// A buffer of any usage in coherent memory that the CPU can reach.
    fn create_host_buffer(&self, size: u64, direction: Direction) -> Result<Box<dyn HostBuffer>>;
    fn create_texture(&self, name: &str, info: &TextureInfo) -> Result<RawTexture>;
    fn create_view(&self, name: &str, texture: RawTexture, description: &ViewDescription) -> Result<RawView>;
    fn create_sampler(&self, description: &SamplerDescription) -> Result<RawSampler>;
    fn create_set_layout(&self, entries: &[SetEntry]) -> Result<RawSetLayout>;
    /// A descriptor set that lives until its layout is destroyed.
    fn create_set(&self, layout: RawSetLayout) -> Result<RawSet>;
    fn write_set(&self, set: RawSet, descriptors: &[Descriptor]);
    /// May take long, and must not hold up other calls meanwhile.
    fn create_pipeline(&self, description: &PipelineDescription<'_>) -> Result<RawPipeline>;
    /// Another pipeline that does the same as a living one that was linked quickly. May take long too.
    fn optimize_pipeline(&self, linked: RawPipeline) -> Result<RawPipeline>;
    fn destroy(&self, object: Object);

    /// Queues commands. It must not wait for a present that is blocked on another thread.
    fn submit(&self, submission: &Submission<'_>) -> Result<()>;
    /// Waits until the submission with this number has finished, and says whether it did so in time.
    fn wait(&self, number: u64, timeout: Duration) -> Result<bool>;
    /// The timestamps that the last, finished, submission in `slot` wrote, in nanoseconds from the first.
    fn read_timestamps(&self, slot: usize, nanoseconds: &mut [u64]) -> Result<()>;

    fn pipeline_cache(&self) -> Result<Vec<u8>>;
    /// Adds what `pipeline_cache` once returned, and says whether it was whole and meant for this driver.
    fn load_pipeline_cache(&self, data: &[u8]) -> Result<bool>;
    fn object_counts(&self) -> ObjectCounts;
}

/// A buffer that the CPU can reach. Dropping it destroys it.
pub trait HostBuffer: Send + Sync {
    fn raw(&self) -> RawBuffer;
    fn bytes(&mut self) -> &mut [u8];
}

/// Who writes a [`HostBuffer`], and what for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The CPU writes, and shaders read it in place.
    Transient,
    /// The CPU writes, and the GPU copies it away.
    Upload,
    /// The GPU writes, and the CPU reads.
    Download,
}

macro_rules! raw_handles {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub u64);
    )*};
}
raw_handles!(RawBuffer, RawTexture, RawView, RawSampler, RawSetLayout, RawSet, RawSemaphore);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RawPipeline {
    pub pipeline: u64,
    pub layout: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Buffer(RawBuffer),
    Texture(RawTexture),
    View(RawView),
    Sampler(RawSampler),
    SetLayout(RawSetLayout),
    Pipeline(RawPipeline),
}

/// The kinds of object that [`ObjectCounts`] tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Buffer,
    Texture,
    View,
    Sampler,
    SetLayout,
    Set,
    PipelineLibrary,
    Pipeline,
}

impl ObjectKind {
    pub const COUNT: usize = Self::Pipeline as usize + 1;
}

impl ObjectCounts {
    /// For drivers: the counts that `alive` gives.
    #[doc(hidden)]
    pub fn new(alive: impl Fn(ObjectKind) -> u64, bytes: u64, created: u64) -> Self {
        Self {
            buffers: alive(ObjectKind::Buffer),
            textures: alive(ObjectKind::Texture),
            views: alive(ObjectKind::View),
            samplers: alive(ObjectKind::Sampler),
            set_layouts: alive(ObjectKind::SetLayout),
            sets: alive(ObjectKind::Set),
            pipelines: alive(ObjectKind::Pipeline),
            pipeline_libraries: alive(ObjectKind::PipelineLibrary),
            bytes,
            created,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subresources {
    pub first_mip: u32,
    pub mips: u32,
    pub first_layer: u32,
    pub layers: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewKind {
    D2,
    D2Array,
    Cube,
    CubeArray,
    D3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViewDescription {
    pub kind: ViewKind,
    pub format: Format,
    pub range: Subresources,
    /// Whether it shows stencil beside depth.
    pub stencil: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DescriptorKind {
    UniformBuffer,
    StorageBuffer,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    Sampler,
    InputAttachment,
}

bitflags::bitflags! {
    /// Shader stages, with Vulkan's bits.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Stages: u8 {
        const VERTEX = 1;
        const TESSELLATION_CONTROL = 2;
        const TESSELLATION_EVALUATION = 4;
        const GEOMETRY = 8;
        const FRAGMENT = 16;
        const COMPUTE = 32;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetEntry {
    pub binding: u32,
    pub kind: DescriptorKind,
    pub count: u32,
    pub stages: Stages,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub binding: u32,
    pub element: u32,
    pub kind: DescriptorKind,
    pub value: DescriptorValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DescriptorValue {
    Buffer {
        buffer: RawBuffer,
        offset: u64,
        size: u64,
    },
    /// The handle that the descriptor's kind does not need is zero.
    Image {
        view: RawView,
        sampler: RawSampler,
        depth: bool,
    },
}

/// A checked pipeline. All share one range of push constants, of the size in the limits and for all stages.
pub struct PipelineDescription<'a> {
    pub name: &'a str,
    /// In the order that they run.
    pub stages: Vec<PipelineStage<'a>>,
    pub sets: Vec<PipelineSet>,
    pub graphics: Option<GraphicsDescription<'a>>,
}

pub struct PipelineSet {
    pub layout: RawSetLayout,
    pub entries: Vec<SetEntry>,
}

pub struct PipelineStage<'a> {
    pub shader: &'a Shader,
    pub stage: Stages,
    /// Each constant's id, size in bytes, and bits.
    pub constants: Vec<(u32, usize, u64)>,
}

/// Viewport, scissor, cull mode, front face, blend constant and stencil reference are dynamic.
pub struct GraphicsDescription<'a> {
    /// Each buffer's slot, stride, and whether it steps per instance.
    pub vertex_buffers: Vec<(u32, u32, bool)>,
    pub attributes: Vec<VertexAttribute>,
    pub colors: &'a [(Format, Blend)],
    pub raster: RasterState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexAttribute {
    pub location: u32,
    pub slot: u32,
    pub format: Format,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RasterState {
    pub topology: Topology,
    pub cull: Cull,
    pub front_face: FrontFace,
    pub wireframe: bool,
    /// Whether nothing is rasterised, since there is no target.
    pub discard: bool,
    pub samples: u32,
    pub alpha_to_coverage: bool,
    pub depth_format: Option<Format>,
    pub depth_compare: Compare,
    pub depth_write: bool,
    pub depth_clamp: bool,
    pub depth_bias: Option<DepthBias>,
    /// Front, then back.
    pub stencil: Option<[Stencil; 2]>,
}

/// How many submissions can be unfinished at once, and so how many slots a driver needs.
pub const SLOTS: usize = crate::FRAMES_IN_FLIGHT + 1;

/// The most timestamps in one submission.
pub const MAX_TIMESTAMPS: u32 = 512;

pub struct Submission<'a> {
    /// Counts up from 1.
    pub number: u64,
    /// Below [`SLOTS`]. The last submission with this slot has finished.
    pub slot: usize,
    pub list: &'a CommandList,
    /// Signalled at the end, for a present to wait on.
    pub signal: Option<RawSemaphore>,
}
