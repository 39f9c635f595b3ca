//! The fixed-function state of a graphics pipeline.

use ash::vk;
use vulkiln_device::driver::{GraphicsDescription, RasterState};
use vulkiln_device::{Blend, Compare, Features, Stencil, Topology};

use crate::convert;

/// The last is only for pipelines that discard. Were that static, the others would count as static too.
const DYNAMIC: [vk::DynamicState; 7] = [
    vk::DynamicState::VIEWPORT,
    vk::DynamicState::SCISSOR,
    vk::DynamicState::CULL_MODE,
    vk::DynamicState::FRONT_FACE,
    vk::DynamicState::BLEND_CONSTANTS,
    vk::DynamicState::STENCIL_REFERENCE,
    vk::DynamicState::RASTERIZER_DISCARD_ENABLE,
];

/// Lends `create` all of a pipeline but its stages and layout.
pub(super) fn with_state<T>(
    graphics: &GraphicsDescription<'_>,
    features: Features,
    create: impl FnOnce(vk::GraphicsPipelineCreateInfo<'_>) -> T,
) -> T {
    let raster = &graphics.raster;
    let (bindings, attributes) = vertex_input(graphics);
    let vertex = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(convert::topology(raster.topology));
    let points = if let Topology::Patches(points) = raster.topology { points } else { 1 };
    let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(points);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let (rasterization, depth_stencil) = (rasterization(raster, features), depth_stencil(raster));
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(raster.samples))
        .alpha_to_coverage_enable(raster.alpha_to_coverage);
    let (formats, blends): (Vec<_>, Vec<_>) =
        graphics.colors.iter().map(|color| (convert::format(color.0), blend(color.1))).unzip();
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&DYNAMIC[..DYNAMIC.len() - usize::from(!raster.discard)]);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(raster.depth_format.map(convert::format).unwrap_or_default())
        .stencil_attachment_format(
            raster.depth_format.filter(|format| format.has_stencil()).map(convert::format).unwrap_or_default(),
        );
    let info = vk::GraphicsPipelineCreateInfo::default()
        .vertex_input_state(&vertex)
        .input_assembly_state(&assembly)
        .tessellation_state(&tessellation)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth_stencil)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .push_next(&mut rendering);
    create(info)
}

fn vertex_input(
    graphics: &GraphicsDescription<'_>,
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    let bindings = graphics.vertex_buffers.iter().map(|&(binding, stride, per_instance)| {
        let input_rate = if per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
        vk::VertexInputBindingDescription { binding, stride, input_rate }
    });
    let attributes = graphics.attributes.iter().map(|attribute| vk::VertexInputAttributeDescription {
        location: attribute.location,
        binding: attribute.slot,
        format: convert::format(attribute.format),
        offset: attribute.offset,
    });
    (bindings.collect(), attributes.collect())
}

fn rasterization(raster: &RasterState, features: Features) -> vk::PipelineRasterizationStateCreateInfo<'static> {
    let bias = raster.depth_bias.unwrap_or_default();
    vk::PipelineRasterizationStateCreateInfo::default()
        .polygon_mode(if raster.wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
        .line_width(1.0)
        .depth_clamp_enable(raster.depth_clamp)
        .depth_bias_enable(raster.depth_bias.is_some())
        .depth_bias_constant_factor(bias.constant)
        .depth_bias_slope_factor(bias.slope)
        .depth_bias_clamp(if features.contains(Features::DEPTH_BIAS_CLAMP) { bias.clamp } else { 0.0 })
}

fn depth_stencil(raster: &RasterState) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let face = |stencil: Stencil| vk::StencilOpState {
        fail_op: convert::stencil_operation(stencil.fail),
        pass_op: convert::stencil_operation(stencil.pass),
        depth_fail_op: convert::stencil_operation(stencil.depth_fail),
        compare_op: convert::compare(stencil.compare),
        compare_mask: 0xff,
        write_mask: 0xff,
        reference: 0,
    };
    let [front, back] = raster.stencil.map(|faces| faces.map(face)).unwrap_or_default();
    vk::PipelineDepthStencilStateCreateInfo::default()
        // Vulkan writes depth only while it tests it.
        .depth_test_enable(raster.depth_write || raster.depth_compare != Compare::Always)
        .depth_write_enable(raster.depth_write)
        .depth_compare_op(convert::compare(raster.depth_compare))
        .stencil_test_enable(raster.stencil.is_some())
        .front(front)
        .back(back)
}

fn blend(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    let ([source, destination], [source_alpha, destination_alpha]) =
        (blend.color.map(convert::blend_factor), blend.alpha.map(convert::blend_factor));
    vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(blend.is_enabled())
        .src_color_blend_factor(source)
        .dst_color_blend_factor(destination)
        .color_blend_op(convert::blend_operation(blend.operation))
        .src_alpha_blend_factor(source_alpha)
        .dst_alpha_blend_factor(destination_alpha)
        .alpha_blend_op(convert::blend_operation(blend.operation))
        .color_write_mask(vk::ColorComponentFlags::from_raw(blend.mask.bits().into()))
}
