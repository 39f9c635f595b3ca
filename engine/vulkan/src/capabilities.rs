//! Translates a GPU's properties into the device's capabilities.

use ash::vk;
use vulkiln_device::{Capabilities, Features, Format, FormatSupport, GpuInfo, GpuKind, Limits, Linking};

use crate::convert;
use crate::features::{Selection, other_capabilities};
use crate::gpu::Candidate;
use crate::instance::Instance;
use crate::quirks;

/// Also returns the nanoseconds in a timestamp's tick.
pub(crate) fn query(
    instance: &Instance,
    candidate: &Candidate,
    selection: &Selection,
    family: usize,
    linking: Option<Linking>,
) -> (Capabilities, f32) {
    let (mut v11, mut v13) =
        (vk::PhysicalDeviceVulkan11Properties::default(), vk::PhysicalDeviceVulkan13Properties::default());
    let mut libraries = vk::PhysicalDeviceGraphicsPipelineLibraryPropertiesEXT::default();
    let mut feedback = vk::PhysicalDeviceTransformFeedbackPropertiesEXT::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut v13);
    let has_libraries = selection.features.contains(&Features::PIPELINE_LIBRARIES);
    if has_libraries {
        chain = chain.push_next(&mut libraries);
    }
    let has_feedback = selection.features.contains(&Features::FEEDBACK);
    if has_feedback {
        chain = chain.push_next(&mut feedback);
    }
    // SAFETY: the instance listed this device, whose version and extensions have these structures.
    unsafe { instance.raw.get_physical_device_properties2(candidate.raw, &mut chain) };
    let native = chain.properties.limits;

    let mut capabilities = Capabilities::new(candidate.gpu.info.clone(), |format| {
        format_support(instance, candidate.raw, &native, format)
    });
    capabilities.features = selection.features.iter().copied().collect();
    capabilities.features.set(Features::TIMESTAMPS, candidate.families[family].timestamp_valid_bits > 0);
    capabilities.limits = limits(&native, capabilities.features);
    capabilities.limits.buffer_size = v13.max_buffer_size.min(v11.max_memory_allocation_size);
    capabilities.limits.subgroup_size = v11.subgroup_size;
    if has_feedback {
        capabilities.features.set(Features::FEEDBACK_DRAW, feedback.transform_feedback_draw == vk::TRUE);
        let limits = &mut capabilities.limits;
        limits.feedback_buffers = feedback.max_transform_feedback_buffers;
        limits.feedback_stride = feedback.max_transform_feedback_buffer_data_stride;
        limits.feedback_data =
            [feedback.max_transform_feedback_buffer_data_size, feedback.max_transform_feedback_stream_data_size];
        // The counter is one word.
        limits.feedback_size = feedback.max_transform_feedback_buffer_size.min(u32::MAX.into());
    }
    if has_libraries {
        let quick = libraries.graphics_pipeline_library_fast_linking == vk::TRUE;
        capabilities.linking = linking.unwrap_or(best_linking(&candidate.gpu.info, quick));
    }
    let shaders = selection.capabilities.iter().copied().chain(other_capabilities(v11.subgroup_supported_operations));
    capabilities.shader_capabilities.extend(shaders.map(|capability| capability as u32));
    (capabilities, native.timestamp_period)
}

/// A software driver makes its machine code at the first draw, for the whole pipeline, so libraries save it no time.
fn best_linking(gpu: &GpuInfo, links_quickly: bool) -> Linking {
    if quirks::leaks_whole_pipelines(gpu) {
        return Linking::Quick;
    }
    if links_quickly && gpu.kind != GpuKind::Software { Linking::QuickThenOptimized } else { Linking::Whole }
}

fn limits(native: &vk::PhysicalDeviceLimits, features: Features) -> Limits {
    let mut limits = Limits::default();
    limits.texture_size = native.max_image_dimension2_d;
    limits.texture_size_3d = native.max_image_dimension3_d;
    limits.texture_size_cube = native.max_image_dimension_cube;
    limits.texture_layers = native.max_image_array_layers;
    limits.target_size = [native.max_framebuffer_width, native.max_framebuffer_height];
    limits.target_layers = native.max_framebuffer_layers;
    limits.color_targets = native.max_color_attachments;
    limits.uniform_range = native.max_uniform_buffer_range.into();
    limits.storage_range = native.max_storage_buffer_range.into();
    limits.uniform_alignment = native.min_uniform_buffer_offset_alignment;
    limits.storage_alignment = native.min_storage_buffer_offset_alignment;
    // Every pipeline declares the whole range, and no desktop GPU offers more than this.
    limits.push_constant_size = native.max_push_constants_size.min(256);
    limits.sets = native.max_bound_descriptor_sets;
    limits.stage_uniform_buffers = native.max_per_stage_descriptor_uniform_buffers;
    limits.stage_storage_buffers = native.max_per_stage_descriptor_storage_buffers;
    limits.stage_textures = native.max_per_stage_descriptor_sampled_images;
    limits.stage_samplers = native.max_per_stage_descriptor_samplers;
    limits.stage_storage_images = native.max_per_stage_descriptor_storage_images;
    limits.stage_input_attachments = native.max_per_stage_descriptor_input_attachments;
    limits.stage_resources = native.max_per_stage_resources;
    limits.fragment_outputs = native.max_fragment_combined_output_resources;
    limits.pipeline_resources = [
        native.max_descriptor_set_uniform_buffers,
        native.max_descriptor_set_storage_buffers,
        native.max_descriptor_set_sampled_images,
        native.max_descriptor_set_samplers,
        native.max_descriptor_set_storage_images,
    ];
    limits.samplers = native.max_sampler_allocation_count;
    limits.vertex_buffers = native.max_vertex_input_bindings;
    limits.vertex_attributes = native.max_vertex_input_attributes;
    limits.vertex_stride =
        native.max_vertex_input_binding_stride.min(native.max_vertex_input_attribute_offset.saturating_add(1));
    limits.varyings = native.max_vertex_output_components.min(native.max_fragment_input_components) / 4;
    limits.patch_size = native.max_tessellation_patch_size;
    limits.geometry_vertices = native.max_geometry_output_vertices;
    limits.geometry_components = native.max_geometry_total_output_components;
    limits.geometry_invocations = native.max_geometry_shader_invocations;
    limits.shared_memory = native.max_compute_shared_memory_size;
    limits.workgroup_size = native.max_compute_work_group_size;
    limits.workgroup_invocations = native.max_compute_work_group_invocations;
    limits.workgroups = native.max_compute_work_group_count;
    if features.contains(Features::ANISOTROPY) {
        limits.anisotropy = (native.max_sampler_anisotropy as u32).max(1);
    }
    if features.contains(Features::MULTI_DRAW_INDIRECT) {
        limits.indirect_draws = native.max_draw_indirect_count.max(1);
    }
    limits
}

fn format_support(
    instance: &Instance,
    device: vk::PhysicalDevice,
    limits: &vk::PhysicalDeviceLimits,
    format: Format,
) -> FormatSupport {
    use vk::FormatFeatureFlags as Flags;
    // SAFETY: the instance listed this device, and every format of ours is in Vulkan 1.0.
    let properties = unsafe { instance.raw.get_physical_device_format_properties(device, convert::format(format)) };
    let has = |flags| properties.optimal_tiling_features.contains(flags | Flags::TRANSFER_SRC | Flags::TRANSFER_DST);
    let mut support = FormatSupport::default();
    support.sampled = has(Flags::SAMPLED_IMAGE);
    support.filtered = has(Flags::SAMPLED_IMAGE_FILTER_LINEAR);
    support.storage = has(Flags::STORAGE_IMAGE);
    support.target = has(if format.has_depth() { Flags::DEPTH_STENCIL_ATTACHMENT } else { Flags::COLOR_ATTACHMENT });
    support.blend = has(Flags::COLOR_ATTACHMENT_BLEND);
    support.blit = has(Flags::BLIT_SRC | Flags::BLIT_DST);
    support.vertex = properties.buffer_features.contains(Flags::VERTEX_BUFFER);
    if support.target {
        let (kind, tiling, flags) = (vk::ImageType::TYPE_2D, vk::ImageTiling::OPTIMAL, vk::ImageCreateFlags::empty());
        // A target that is also sampled may have fewer samples.
        let sampled = if support.sampled { vk::ImageUsageFlags::SAMPLED } else { vk::ImageUsageFlags::empty() };
        let usage = convert::target_usage(format) | sampled;
        // SAFETY: as above.
        let image = unsafe {
            instance.raw.get_physical_device_image_format_properties(
                device,
                convert::format(format),
                kind,
                tiling,
                usage,
                flags,
            )
        };
        let allowed = if format.has_depth() {
            limits.framebuffer_depth_sample_counts
        } else {
            limits.framebuffer_color_sample_counts
        };
        support.sample_counts = image.map_or(1, |image| (image.sample_counts & allowed).as_raw());
    }
    support
}
