//! The Vulkan features that are turned on where offered, and what each gives the device and its shaders.

use std::ffi::CStr;

use ash::{ext, khr, vk};
use spirv::Capability;
use vulkiln_device::Features;

use crate::instance::{Instance, lists};

#[derive(Clone, Copy, Default)]
pub(crate) struct FeatureSet {
    pub v10: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
    pub libraries: vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT<'static>,
    pub local_read: vk::PhysicalDeviceDynamicRenderingLocalReadFeaturesKHR<'static>,
    pub feedback: vk::PhysicalDeviceTransformFeedbackFeaturesEXT<'static>,
}

#[derive(Default)]
pub(crate) struct Selection {
    pub enabled: FeatureSet,
    pub features: Vec<Features>,
    pub capabilities: Vec<Capability>,
}

impl FeatureSet {
    /// The device must support Vulkan 1.3.
    pub fn query(instance: &Instance, device: vk::PhysicalDevice) -> Self {
        let mut set = Self::default();
        // SAFETY: the instance listed this device.
        let offered = unsafe { instance.raw.enumerate_device_extension_properties(device) }.unwrap_or_default();
        let mut chain = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut set.v11)
            .push_next(&mut set.v12)
            .push_next(&mut set.v13);
        if lists(&offered, ext::graphics_pipeline_library::NAME) {
            chain = chain.push_next(&mut set.libraries);
        }
        if lists(&offered, ext::transform_feedback::NAME) {
            chain = chain.push_next(&mut set.feedback);
        }
        // A validation layer that is older than the extension objects to it, and a copy does the same job.
        let known = instance.layer_version.is_none_or(|version| version >= vk::make_api_version(0, 1, 3, 280));
        if known && lists(&offered, khr::dynamic_rendering_local_read::NAME) {
            chain = chain.push_next(&mut set.local_read);
        }
        // SAFETY: the instance listed this device, whose version and extensions have these structures.
        unsafe { instance.raw.get_physical_device_features2(device, &mut chain) };
        set.v10 = chain.features;
        set
    }

    /// A request for these features. The extensions that they need are added to `extensions`.
    pub fn enable<'a>(&'a mut self, extensions: &mut Vec<&CStr>) -> vk::DeviceCreateInfo<'a> {
        let mut info = vk::DeviceCreateInfo::default()
            .enabled_features(&self.v10)
            .push_next(&mut self.v11)
            .push_next(&mut self.v12)
            .push_next(&mut self.v13);
        if self.libraries.graphics_pipeline_library == vk::TRUE {
            extensions.extend([khr::pipeline_library::NAME, ext::graphics_pipeline_library::NAME]);
            info = info.push_next(&mut self.libraries);
        }
        if self.feedback.transform_feedback == vk::TRUE {
            extensions.push(ext::transform_feedback::NAME);
            info = info.push_next(&mut self.feedback);
        }
        if self.local_read.dynamic_rendering_local_read == vk::TRUE {
            extensions.push(khr::dynamic_rendering_local_read::NAME);
            info = info.push_next(&mut self.local_read);
        }
        info
    }

    pub fn missing(&self) -> Option<&'static str> {
        let needed = [
            (self.v10.robust_buffer_access, "robustBufferAccess"),
            (self.v12.timeline_semaphore, "timelineSemaphore"),
            (self.v13.dynamic_rendering, "dynamicRendering"),
            (self.v13.synchronization2, "synchronization2"),
        ];
        needed.into_iter().find(|feature| feature.0 == vk::FALSE).map(|feature| feature.1)
    }

    /// Buffer device addresses stay off: through them a shader could reach any memory.
    pub fn select(&self) -> Selection {
        let mut selection = Selection::default();
        macro_rules! take {
            ($($version:ident.$field:ident $(=> $feature:ident)? $([$($capability:ident),*])?,)*) => {$(
                if self.$version.$field == vk::TRUE {
                    selection.enabled.$version.$field = vk::TRUE;
                    $(selection.features.push(Features::$feature);)?
                    $(selection.capabilities.extend([$(Capability::$capability),*]);)?
                }
            )*};
        }
        take! {
            v10.robust_buffer_access,
            v10.full_draw_index_uint32,
            v10.geometry_shader => GEOMETRY [Geometry],
            v10.tessellation_shader => TESSELLATION [Tessellation],
            v10.sampler_anisotropy => ANISOTROPY,
            v10.depth_clamp => DEPTH_CLAMP,
            v10.depth_bias_clamp => DEPTH_BIAS_CLAMP,
            v10.fill_mode_non_solid => WIREFRAME,
            v10.image_cube_array => CUBE_ARRAYS [ImageCubeArray, SampledCubeArray],
            v10.independent_blend => INDEPENDENT_BLEND,
            v10.multi_draw_indirect => MULTI_DRAW_INDIRECT,
            v10.draw_indirect_first_instance => INDIRECT_FIRST_INSTANCE,
            v10.vertex_pipeline_stores_and_atomics => VERTEX_STORES,
            v10.fragment_stores_and_atomics => FRAGMENT_STORES,
            v10.large_points,
            v10.texture_compression_bc,
            v10.texture_compression_etc2,
            v10.texture_compression_astc_ldr,
            v10.sample_rate_shading [SampleRateShading, InterpolationFunction],
            v10.shader_tessellation_and_geometry_point_size [TessellationPointSize, GeometryPointSize],
            v10.shader_image_gather_extended [ImageGatherExtended],
            v10.shader_storage_image_extended_formats,
            v10.shader_storage_image_read_without_format [StorageImageReadWithoutFormat],
            v10.shader_storage_image_write_without_format [StorageImageWriteWithoutFormat],
            v10.shader_uniform_buffer_array_dynamic_indexing [UniformBufferArrayDynamicIndexing],
            v10.shader_sampled_image_array_dynamic_indexing [SampledImageArrayDynamicIndexing],
            v10.shader_storage_buffer_array_dynamic_indexing [StorageBufferArrayDynamicIndexing],
            v10.shader_storage_image_array_dynamic_indexing [StorageImageArrayDynamicIndexing],
            v10.shader_clip_distance [ClipDistance],
            v10.shader_cull_distance [CullDistance],
            v10.shader_float64 [Float64],
            v10.shader_int64 [Int64],
            v10.shader_int16 [Int16],
            v10.shader_resource_min_lod [MinLod],
            v11.storage_buffer16_bit_access [StorageBuffer16BitAccess],
            v11.uniform_and_storage_buffer16_bit_access [UniformAndStorageBuffer16BitAccess],
            v11.storage_push_constant16 [StoragePushConstant16],
            v11.storage_input_output16 [StorageInputOutput16],
            v11.shader_draw_parameters [DrawParameters],
            v12.timeline_semaphore,
            v12.scalar_block_layout,
            v12.uniform_buffer_standard_layout,
            v12.shader_subgroup_extended_types,
            v12.subgroup_broadcast_dynamic_id,
            v12.storage_buffer8_bit_access [StorageBuffer8BitAccess],
            v12.uniform_and_storage_buffer8_bit_access [UniformAndStorageBuffer8BitAccess],
            v12.storage_push_constant8 [StoragePushConstant8],
            v12.shader_buffer_int64_atomics [Int64Atomics],
            v12.shader_shared_int64_atomics,
            v12.shader_float16 [Float16],
            v12.shader_int8 [Int8],
            v12.shader_uniform_buffer_array_non_uniform_indexing [UniformBufferArrayNonUniformIndexing],
            v12.shader_sampled_image_array_non_uniform_indexing [SampledImageArrayNonUniformIndexing],
            v12.shader_storage_buffer_array_non_uniform_indexing [StorageBufferArrayNonUniformIndexing],
            v12.shader_storage_image_array_non_uniform_indexing [StorageImageArrayNonUniformIndexing],
            v12.runtime_descriptor_array [RuntimeDescriptorArray],
            v12.shader_output_layer [ShaderLayer],
            v12.vulkan_memory_model [VulkanMemoryModel],
            v12.vulkan_memory_model_device_scope [VulkanMemoryModelDeviceScope],
            v13.dynamic_rendering,
            v13.synchronization2,
            v13.maintenance4,
            v13.robust_image_access,
            v13.shader_terminate_invocation,
            v13.shader_zero_initialize_workgroup_memory,
            v13.shader_demote_to_helper_invocation [DemoteToHelperInvocation],
            v13.shader_integer_dot_product [DotProduct, DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked],
            libraries.graphics_pipeline_library => PIPELINE_LIBRARIES,
            local_read.dynamic_rendering_local_read => LOCAL_READ,
            feedback.transform_feedback => FEEDBACK [TransformFeedback],
        }
        selection
    }
}

/// What every Vulkan 1.3 device has, and the subgroup operations that this one has.
pub(crate) fn other_capabilities(subgroups: vk::SubgroupFeatureFlags) -> impl Iterator<Item = Capability> {
    use Capability::*;
    use vk::SubgroupFeatureFlags as Flags;
    let operations = [
        (Flags::BASIC, GroupNonUniform),
        (Flags::VOTE, GroupNonUniformVote),
        (Flags::ARITHMETIC, GroupNonUniformArithmetic),
        (Flags::BALLOT, GroupNonUniformBallot),
        (Flags::SHUFFLE, GroupNonUniformShuffle),
        (Flags::SHUFFLE_RELATIVE, GroupNonUniformShuffleRelative),
        (Flags::CLUSTERED, GroupNonUniformClustered),
        (Flags::QUAD, GroupNonUniformQuad),
    ];
    let always = [InputAttachment, Sampled1D, Image1D, SampledBuffer, ImageBuffer, ImageQuery, DerivativeControl];
    let offered = operations.into_iter().filter(move |row| subgroups.contains(row.0)).map(|row| row.1);
    always.into_iter().chain([StorageImageExtendedFormats, DeviceGroup, ShaderNonUniform]).chain(offered)
}
