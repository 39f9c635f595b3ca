//! Task and mesh shaders, through plain Vulkan.

#![expect(clippy::undocumented_unsafe_blocks, reason = "the validation layer checks each of these calls")]

use ash::{ext, vk};
use vulkiln_testing::{DriverKind, with_driver};

use crate::plain::{Binding, Vulkan};
use crate::stage;

const WIDTH: u32 = 4;

const PAYLOAD: &str = "#extension GL_EXT_mesh_shader : require
    struct Work { uint columns[4]; float shade; };
    taskPayloadSharedEXT Work work;";

/// Keeps the columns whose word is not zero, and starts a mesh workgroup for each.
const TASK: &str = "layout(local_size_x = 4) in;
    layout(binding = 0) readonly buffer Visible { uint visible[]; };
    shared uint count;
    void main() {
        if (gl_LocalInvocationIndex == 0u) { count = 0u; work.shade = 0.5; }
        barrier();
        if (visible[gl_LocalInvocationID.x] != 0u) work.columns[atomicAdd(count, 1u)] = gl_LocalInvocationID.x;
        barrier();
        EmitMeshTasksEXT(count, 1u, 1u);
    }";

/// Draws a column twice over, and culls the second triangle everywhere but in the last column. The flag is set in
/// branches because lavapipe aborts on a computed one, whichever compiler made the shader.
const MESH: &str = "layout(local_size_x = 3) in;
    layout(triangles, max_vertices = 3, max_primitives = 2) out;
    layout(location = 0) out Vertex { float shade; } vertices[];
    layout(location = 1) perprimitiveEXT flat out uint label[];
    void main() {
        uint column = work.columns[gl_WorkGroupID.x], i = gl_LocalInvocationIndex;
        SetMeshOutputsEXT(3u, 2u);
        gl_MeshVerticesEXT[i].gl_Position = vec4(0.5 * (column + (i & 1u)) - 1.0, i == 2u ? 9.0 : -1.0, 0.0, 1.0);
        vertices[i].shade = work.shade + gl_NumWorkGroups.x;
        if (i < 2u) {
            gl_PrimitiveTriangleIndicesEXT[i] = uvec3(0, 1, 2);
            gl_MeshPrimitivesEXT[i].gl_PrimitiveID = int(column);
            if (i == 1u && column != 3u) gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = true;
            else gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = false;
            label[i] = 100u * (i + 1u);
        }
    }";

const FRAGMENT: &str = "#extension GL_EXT_mesh_shader : require
    layout(location = 0) in Vertex { float shade; };
    layout(location = 1) perprimitiveEXT flat in uint label;
    layout(location = 0) out float color;
    void main() { color = label + 10 * gl_PrimitiveID + shade; }";

const AREA: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: WIDTH, height: 1 } };

fn pipeline(vulkan: &Vulkan, layout: vk::PipelineLayout) -> vk::Pipeline {
    let stages = [
        vulkan.stage(vk::ShaderStageFlags::TASK_EXT, stage("task", &format!("{PAYLOAD}\n{TASK}")).spirv()),
        vulkan.stage(vk::ShaderStageFlags::MESH_EXT, stage("mesh", &format!("{PAYLOAD}\n{MESH}")).spirv()),
        vulkan.stage(vk::ShaderStageFlags::FRAGMENT, stage("frag", FRAGMENT).spirv()),
    ];
    let viewports = [vk::Viewport::default().width(WIDTH as f32).height(1.0).max_depth(1.0)];
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let multisample =
        vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let blends = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::R)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[vk::Format::R32_SFLOAT]);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .layout(layout)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .color_blend_state(&blend)
        .push_next(&mut rendering);
    unsafe { vulkan.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }.unwrap()[0]
}

#[test]
fn a_task_shader_picks_what_mesh_shaders_draw() {
    with_driver(DriverKind::NewLavapipe, || {
        let Some(vulkan) = Vulkan::open_with(ext::mesh_shader::NAME) else { return };
        let (device, general) = (&vulkan.device, vk::ImageLayout::GENERAL);
        let (visible, pixels) = (vulkan.buffer(&[1u32, 0, 1, 1]), vulkan.buffer(&[0f32; WIDTH as usize]));
        let bound = vulkan.bind(&[(0, vk::DescriptorType::STORAGE_BUFFER, vec![Binding::Buffer(visible.buffer)])]);
        let picture = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(vk::Format::R32_SFLOAT)
            .extent(AREA.extent.into())
            .mip_levels(1)
            .array_layers(1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        let (image, view) = vulkan.image(picture, vk::ImageViewType::TYPE_2D, |_, _| vec![0; WIDTH as usize]);
        let colors = [vk::RenderingAttachmentInfo::default().image_view(view).image_layout(general)];
        vulkan.run(|commands| unsafe {
            device.cmd_begin_rendering(
                commands,
                &vk::RenderingInfo::default().render_area(AREA).layer_count(1).color_attachments(&colors),
            );
            vulkan.use_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline(&vulkan, bound.layout), bound);
            ext::mesh_shader::Device::new(&vulkan.instance, device).cmd_draw_mesh_tasks(commands, 1, 1, 1);
            device.cmd_end_rendering(commands);
        });
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let copy = vk::BufferImageCopy::default().image_subresource(layer).image_extent(picture.extent);
        vulkan.run(|commands| unsafe {
            device.cmd_copy_image_to_buffer(commands, image, general, pixels.buffer, &[copy])
        });
        crate::assert_near(&pixels.read(), &[103.5, 0.0, 123.5, 233.5], 0.001);
    });
}
