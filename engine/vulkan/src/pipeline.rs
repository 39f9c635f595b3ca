//! Graphics and compute pipelines.

use ash::vk::{self, Handle};
use vulkiln_device::driver::{
    GraphicsDescription, ObjectKind, PipelineDescription, PipelineStage, RasterState, RawPipeline, RawSetLayout,
};
use vulkiln_device::{Blend, Compare, Features, Result, Stencil, Topology};

use crate::context::Context;
use crate::convert::{self, Check};

pub(crate) fn create_layout(context: &Context, sets: &[RawSetLayout]) -> Result<vk::PipelineLayout> {
    let sets: Vec<_> = sets.iter().map(|set| Handle::from_raw(set.0)).collect();
    // One range for all pipelines keeps their layouts compatible, so sets and constants survive a change of pipeline.
    let size = context.capabilities.limits.push_constant_size;
    let ranges = [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size }];
    let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
    // SAFETY: by the device's contract the layouts are alive and within the limits.
    unsafe { context.device.create_pipeline_layout(&info, None) }.check()
}

pub(crate) fn create(
    context: &Context,
    cache: vk::PipelineCache,
    description: &PipelineDescription<'_>,
) -> Result<RawPipeline> {
    let modules = description.stages.iter().map(|stage| Module::new(context, stage)).collect::<Result<Vec<_>>>()?;
    let specializations: Vec<_> = modules
        .iter()
        .map(|module| vk::SpecializationInfo::default().map_entries(&module.entries).data(&module.data))
        .collect();
    let stage = |(module, specialization): (&Module<'_>, _)| {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(module.stage)
            .module(module.raw)
            .name(c"main")
            .specialization_info(specialization)
    };
    let stages: Vec<_> = modules.iter().zip(&specializations).map(stage).collect();

    let layout = create_layout(context, &description.sets)?;
    let created = match &description.graphics {
        Some(graphics) => create_graphics(context, cache, layout, &stages, graphics),
        None => {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
            // SAFETY: by the device's contract the shader fits the layout and the GPU.
            unsafe { context.device.create_compute_pipelines(cache, &[info], None) }
        }
    };
    // SAFETY: nothing else knows the layout.
    let discard_layout = |_: &_| unsafe { context.device.destroy_pipeline_layout(layout, None) };
    let pipeline = created.map_err(|(_, result)| convert::error(result)).inspect_err(discard_layout)?[0];
    context.name(pipeline, description.name);
    context.counts.add(ObjectKind::Pipeline);
    Ok(RawPipeline { pipeline: pipeline.as_raw(), layout: layout.as_raw() })
}

pub(crate) fn destroy(context: &Context, raw: RawPipeline) {
    // SAFETY: by the device's contract the GPU has finished with it.
    unsafe {
        context.device.destroy_pipeline(Handle::from_raw(raw.pipeline), None);
        context.device.destroy_pipeline_layout(Handle::from_raw(raw.layout), None);
    }
    context.counts.remove(ObjectKind::Pipeline, 1);
}

struct Module<'a> {
    device: &'a ash::Device,
    raw: vk::ShaderModule,
    stage: vk::ShaderStageFlags,
    entries: Vec<vk::SpecializationMapEntry>,
    data: Vec<u8>,
}

impl<'a> Module<'a> {
    fn new(context: &'a Context, stage: &PipelineStage<'_>) -> Result<Self> {
        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for &(constant_id, size, bits) in &stage.constants {
            entries.push(vk::SpecializationMapEntry { constant_id, offset: data.len() as u32, size });
            match size {
                8 => data.extend(bits.to_ne_bytes()),
                _ => data.extend((bits as u32).to_ne_bytes()),
            }
        }
        let info = vk::ShaderModuleCreateInfo::default().code(stage.shader.spirv());
        // SAFETY: only our compiler makes a `Shader`, and by the device's contract the GPU has its capabilities.
        let raw = unsafe { context.device.create_shader_module(&info, None) }.check()?;
        Ok(Self {
            device: &context.device,
            raw,
            stage: vk::ShaderStageFlags::from_raw(stage.stage.bits().into()),
            entries,
            data,
        })
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is made.
        unsafe { self.device.destroy_shader_module(self.raw, None) };
    }
}

const DYNAMIC: [vk::DynamicState; 6] = [
    vk::DynamicState::VIEWPORT,
    vk::DynamicState::SCISSOR,
    vk::DynamicState::CULL_MODE,
    vk::DynamicState::FRONT_FACE,
    vk::DynamicState::BLEND_CONSTANTS,
    vk::DynamicState::STENCIL_REFERENCE,
];

fn create_graphics(
    context: &Context,
    cache: vk::PipelineCache,
    layout: vk::PipelineLayout,
    stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    graphics: &GraphicsDescription<'_>,
) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
    let raster = &graphics.raster;
    let (bindings, attributes) = vertex_input(graphics);
    let vertex = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(convert::topology(raster.topology));
    let points = if let Topology::Patches(points) = raster.topology { points } else { 1 };
    let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(points);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let (rasterization, depth_stencil) = (rasterization(raster, context.capabilities.features), depth_stencil(raster));
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(raster.samples))
        .alpha_to_coverage_enable(raster.alpha_to_coverage);
    let (formats, blends): (Vec<_>, Vec<_>) =
        graphics.colors.iter().map(|color| (convert::format(color.0), blend(color.1))).unzip();
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&DYNAMIC);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(raster.depth_format.map(convert::format).unwrap_or_default())
        .stencil_attachment_format(
            raster.depth_format.filter(|format| format.has_stencil()).map(convert::format).unwrap_or_default(),
        );
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .layout(layout)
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
    // SAFETY: by the device's contract the stages fit each other, the layout, the state and the GPU.
    unsafe { context.device.create_graphics_pipelines(cache, &[info], None) }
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
