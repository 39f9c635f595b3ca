//! What a GPU can do.

use std::fmt;

use vulkiln_shader::Options;
use vulkiln_shader::settings::{Capability, DestinationRead};

use crate::error::ensure;
use crate::{Format, Result};

/// What a device can do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// The GPU and its driver.
    pub gpu: GpuInfo,
    /// The optional features that it has.
    pub features: Features,
    /// Its limits.
    pub limits: Limits,
    /// How its graphics pipelines are made.
    pub linking: Linking,
    /// The SPIR-V capabilities that its shaders may declare, by their numbers in the specification.
    pub shader_capabilities: Vec<u32>,
    formats: Vec<FormatSupport>,
}

impl Capabilities {
    /// For drivers: a device with no optional feature, and the least limits that Vulkan 1.3 allows.
    #[doc(hidden)]
    pub fn new(gpu: GpuInfo, formats: impl FnMut(Format) -> FormatSupport) -> Self {
        Self {
            gpu,
            features: Features::empty(),
            limits: Limits::default(),
            linking: Linking::Whole,
            shader_capabilities: vec![spirv::Capability::Matrix as u32, spirv::Capability::Shader as u32],
            formats: Format::ALL.iter().copied().map(formats).collect(),
        }
    }

    /// What a format can be used for.
    pub fn format(&self, format: Format) -> FormatSupport {
        self.formats[format as usize]
    }

    /// What a shader reads under a capability's name; a flag is 0 or 1. It says what this device can run, so it is 0
    /// for the kinds of shader and resource that the device has no calls for.
    pub fn value(&self, capability: Capability) -> u32 {
        let has = |needed: spirv::Capability| self.shader_capabilities.contains(&(needed as u32)).into();
        match capability {
            Capability::Float16 => has(spirv::Capability::Float16),
            Capability::Float64 => has(spirv::Capability::Float64),
            Capability::Int8 => has(spirv::Capability::Int8),
            Capability::Int16 => has(spirv::Capability::Int16),
            Capability::Int64 => has(spirv::Capability::Int64),
            Capability::LocalRead => self.features.contains(Features::LOCAL_READ).into(),
            Capability::Software => (self.gpu.kind == GpuKind::Software).into(),
            Capability::SubgroupSize => self.limits.subgroup_size,
            Capability::MaxTextureSize => self.limits.texture_size,
            Capability::MaxSharedMemory => self.limits.shared_memory,
            Capability::MaxWorkgroupInvocations => self.limits.workgroup_invocations,
            _ => 0,
        }
    }

    /// `options`, made to compile for this device alone: each capability is folded, and `inout` outputs are read in the
    /// best way that it has. Shaders compiled without this work too, since pipelines fill in the capabilities.
    pub fn shader_options(&self, options: Options) -> Options {
        let local = self.features.contains(Features::LOCAL_READ);
        let options = options.destination_read(if local { DestinationRead::Attachment } else { DestinationRead::Copy });
        Capability::ALL
            .iter()
            .fold(options, |options, &capability| options.capability(capability, self.value(capability)))
    }

    pub(crate) fn check_feedback(&self, is_wanted: bool) -> Result<()> {
        let (gpu, has) = (&self.gpu.name, self.features.contains(Features::FEEDBACK));
        ensure!(has || !is_wanted, Unsupported, "{gpu} has no transform feedback (VK_EXT_transform_feedback)");
        Ok(())
    }

    /// The highest sample count, up to `wanted`, at which all of `formats` can be rendered to.
    pub fn best_samples(&self, formats: &[Format], wanted: u32) -> u32 {
        let fits = |&count: &u32| count <= wanted && formats.iter().all(|&format| self.format(format).samples(count));
        [16, 8, 4, 2].into_iter().find(fits).unwrap_or(1)
    }
}

/// The ways of making a graphics pipeline. All draw the same picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linking {
    /// In one piece, which any GPU can do.
    Whole,
    /// From two libraries, parted at the rasteriser. One that a living pipeline already has is not compiled again.
    Quick,
    /// The same, and once no pipeline has been built for half a second, a thread of the device's links them again with
    /// optimisation. The result takes over unseen.
    QuickThenOptimized,
}

/// A GPU and its driver.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuInfo {
    /// The GPU's name.
    pub name: String,
    /// What kind of GPU it is.
    pub kind: GpuKind,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version that it supports: major, minor and patch.
    pub api_version: [u32; 3],
    /// Bytes of memory local to the GPU.
    pub memory: u64,
    /// Changes whenever stored pipeline caches stop being valid.
    pub pipeline_cache_id: [u8; 16],
}

/// The kinds of GPU, the usually fastest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum GpuKind {
    /// A card with its own memory.
    Discrete,
    /// Part of the processor.
    Integrated,
    /// Passed into a virtual machine.
    Virtual,
    /// None of the other kinds.
    #[default]
    Other,
    /// A driver that draws on the CPU.
    Software,
}

impl fmt::Display for GpuKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(["discrete", "integrated", "virtual", "other", "software"][*self as usize])
    }
}

bitflags::bitflags! {
    /// Optional features. All that a GPU has are turned on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u32 {
        /// Geometry shaders, and topologies with adjacency.
        const GEOMETRY = 1;
        /// Tessellation shaders.
        const TESSELLATION = 1 << 1;
        /// Anisotropic filtering.
        const ANISOTROPY = 1 << 2;
        /// Clamping depth in place of clipping.
        const DEPTH_CLAMP = 1 << 3;
        /// A bound on depth bias.
        const DEPTH_BIAS_CLAMP = 1 << 4;
        /// Drawing triangles as lines.
        const WIREFRAME = 1 << 5;
        /// Arrays of cube textures.
        const CUBE_ARRAYS = 1 << 6;
        /// Different blending for each colour target.
        const INDEPENDENT_BLEND = 1 << 7;
        /// Several indirect draws in one command. Without it the device issues them one by one.
        const MULTI_DRAW_INDIRECT = 1 << 8;
        /// A first instance other than 0 in indirect draws.
        const INDIRECT_FIRST_INSTANCE = 1 << 9;
        /// Writing to storage resources before rasterisation.
        const VERTEX_STORES = 1 << 10;
        /// Writing to storage resources in fragment shaders.
        const FRAGMENT_STORES = 1 << 11;
        /// Timing of passes.
        const TIMESTAMPS = 1 << 12;
        /// Linking graphics pipelines from shared parts; see [`Linking`].
        const PIPELINE_LIBRARIES = 1 << 13;
        /// Reading a colour target in the pass that draws to it. Without it `inout` outputs read a copy.
        const LOCAL_READ = 1 << 14;
        /// Transform feedback: capturing vertices into buffers.
        const FEEDBACK = 1 << 15;
        /// Drawing as many vertices as were captured, with no read-back.
        const FEEDBACK_DRAW = 1 << 16;
    }
}

/// What a format can be used for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormatSupport {
    /// Sampling in a shader.
    pub sampled: bool,
    /// Sampling with linear filtering.
    pub filtered: bool,
    /// Use as a storage image.
    pub storage: bool,
    /// Use as a colour or depth target.
    pub target: bool,
    /// Blending, as a colour target.
    pub blend: bool,
    /// Scaled copies, and so [`Device::generate_mips`](crate::Device::generate_mips).
    pub blit: bool,
    /// Use as a vertex attribute.
    pub vertex: bool,
    /// The sum of the sample counts that a target can have.
    pub sample_counts: u32,
}

impl FormatSupport {
    /// Whether a target can have this many samples.
    pub fn samples(&self, count: u32) -> bool {
        count.is_power_of_two() && self.sample_counts & count != 0
    }
}

/// A GPU's limits. The default is the least that Vulkan 1.3 allows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// The side of a 2D texture.
    pub texture_size: u32,
    /// The side of a 3D texture.
    pub texture_size_3d: u32,
    /// The side of a cube texture.
    pub texture_size_cube: u32,
    /// Layers in a texture.
    pub texture_layers: u32,
    /// The width and height of a render target.
    pub target_size: [u32; 2],
    /// Layers rendered in one pass.
    pub target_layers: u32,
    /// Colour targets in a pass.
    pub color_targets: u32,
    /// Bytes in a buffer.
    pub buffer_size: u64,
    /// Bytes bound as a uniform block.
    pub uniform_range: u64,
    /// Bytes bound as a storage block.
    pub storage_range: u64,
    /// What the offset of a uniform block must be a multiple of.
    pub uniform_alignment: u64,
    /// What the offset of a storage block must be a multiple of.
    pub storage_alignment: u64,
    /// Bytes of push constants.
    pub push_constant_size: u32,
    /// Descriptor sets in a pipeline.
    pub sets: u32,
    /// Uniform blocks in a stage.
    pub stage_uniform_buffers: u32,
    /// Storage blocks in a stage.
    pub stage_storage_buffers: u32,
    /// Sampled textures in a stage.
    pub stage_textures: u32,
    /// Samplers in a stage.
    pub stage_samplers: u32,
    /// Storage images in a stage.
    pub stage_storage_images: u32,
    /// Colour targets that a fragment shader reads in place.
    pub stage_input_attachments: u32,
    /// All of those and colour targets together, in a stage. Samplers alone do not count.
    pub stage_resources: u32,
    /// Colour targets, storage blocks and storage images of a fragment shader together.
    pub fragment_outputs: u32,
    /// Uniform blocks, storage blocks, sampled textures, samplers and storage images in all stages of a pipeline.
    pub pipeline_resources: [u32; 5],
    /// Different samplers on a device.
    pub samplers: u32,
    /// Anisotropy of a sampler.
    pub anisotropy: u32,
    /// Vertex buffers in a pipeline.
    pub vertex_buffers: u32,
    /// Vertex attributes in a pipeline.
    pub vertex_attributes: u32,
    /// Bytes between vertices.
    pub vertex_stride: u32,
    /// Locations passed from one stage to the next.
    pub varyings: u32,
    /// Control points in a patch.
    pub patch_size: u32,
    /// Vertices that one invocation of a geometry shader emits.
    pub geometry_vertices: u32,
    /// Numbers in all of those vertices.
    pub geometry_components: u32,
    /// Invocations of a geometry shader for each primitive.
    pub geometry_invocations: u32,
    /// A workgroup's size along each axis.
    pub workgroup_size: [u32; 3],
    /// Invocations in a workgroup.
    pub workgroup_invocations: u32,
    /// Invocations in a subgroup.
    pub subgroup_size: u32,
    /// Bytes of `shared` variables in a workgroup.
    pub shared_memory: u32,
    /// Workgroups in a dispatch, along each axis.
    pub workgroups: [u32; 3],
    /// Draws in one indirect command.
    pub indirect_draws: u32,
    /// Buffers that one capture fills.
    pub feedback_buffers: u32,
    /// Bytes in a captured vertex, in one buffer.
    pub feedback_stride: u32,
    /// Bytes of a captured vertex that outputs may reach in one buffer, and in all buffers together.
    pub feedback_data: [u32; 2],
    /// Bytes in a buffer that is captured into.
    pub feedback_size: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            texture_size: 4096,
            texture_size_3d: 256,
            texture_size_cube: 4096,
            texture_layers: 256,
            target_size: [4096; 2],
            target_layers: 256,
            color_targets: 4,
            buffer_size: 1 << 30,
            uniform_range: 16384,
            storage_range: 1 << 27,
            uniform_alignment: 256,
            storage_alignment: 256,
            push_constant_size: 128,
            sets: 4,
            stage_uniform_buffers: 12,
            stage_storage_buffers: 4,
            stage_textures: 16,
            stage_samplers: 16,
            stage_storage_images: 4,
            stage_input_attachments: 4,
            stage_resources: 44,
            fragment_outputs: 4,
            pipeline_resources: [72, 24, 96, 96, 24],
            samplers: 4000,
            anisotropy: 1,
            vertex_buffers: 16,
            vertex_attributes: 16,
            vertex_stride: 2048,
            varyings: 16,
            patch_size: 32,
            geometry_vertices: 256,
            geometry_components: 1024,
            geometry_invocations: 32,
            shared_memory: 16384,
            workgroup_size: [128, 128, 64],
            workgroup_invocations: 128,
            subgroup_size: 1,
            workgroups: [65535; 3],
            indirect_draws: 1,
            feedback_buffers: 1,
            feedback_stride: 512,
            feedback_data: [512; 2],
            feedback_size: 1 << 27,
        }
    }
}
