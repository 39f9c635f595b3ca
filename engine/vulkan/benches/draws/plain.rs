//! The floor: the same draws as bare Vulkan calls, with nothing checked or tracked. The process frees all of it.

#![expect(unsafe_code, reason = "these are the calls that the device's cost is measured against")]

use std::error::Error;

use ash::prelude::VkResult;
use ash::vk;
use vulkiln_shader::Shader;

use crate::workload::{Api, COUNT, Changes, IN_FLIGHT, SIDE};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const AREA: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: SIDE, height: SIDE } };
const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

pub struct Plain {
    gpu: Gpu,
    frames: Vec<(vk::CommandPool, vk::CommandBuffer, vk::Fence)>,
    target: (vk::Image, vk::ImageView),
    layout: vk::PipelineLayout,
    pipelines: [vk::Pipeline; 2],
    materials: Vec<vk::DescriptorSet>,
    meshes: Vec<vk::Buffer>,
}

struct Gpu {
    device: ash::Device,
    queue: vk::Queue,
    memory: vk::PhysicalDeviceMemoryProperties,
}

impl Gpu {
    fn open(name: &str) -> Result<Self, Box<dyn Error>> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true).synchronization2(true);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        // SAFETY: the device has opened this GPU, so it has Vulkan 1.3, and the loader is never unloaded.
        unsafe {
            let entry = Box::leak(Box::new(ash::Entry::load()?));
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let is_named = |gpu: &vk::PhysicalDevice| {
                instance
                    .get_physical_device_properties(*gpu)
                    .device_name_as_c_str()
                    .is_ok_and(|it| it.to_bytes() == name.as_bytes())
            };
            let physical =
                instance.enumerate_physical_devices()?.into_iter().find(is_named).ok_or("the GPU is gone")?;
            if !instance.get_physical_device_queue_family_properties(physical)[0]
                .queue_flags
                .contains(vk::QueueFlags::GRAPHICS)
            {
                return Err("the GPU's first queue cannot draw".into());
            }
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut v13);
            let device = instance.create_device(physical, &info, None)?;
            let memory = instance.get_physical_device_memory_properties(physical);
            Ok(Self { queue: device.get_device_queue(0, 0), device, memory })
        }
    }

    fn allocate(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> VkResult<vk::DeviceMemory> {
        let mut types = (0..).zip(self.memory.memory_types_as_slice());
        let found =
            types.find(|(index, it)| needs.memory_type_bits >> index & 1 != 0 && it.property_flags.contains(flags));
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        // SAFETY: the type is one of the GPU's.
        unsafe { self.device.allocate_memory(&info.memory_type_index(found.ok_or(vk::Result::ERROR_UNKNOWN)?.0), None) }
    }

    fn zeros(&self, usage: vk::BufferUsageFlags) -> VkResult<vk::Buffer> {
        let host = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the memory meets the buffer's requirements, and is mapped for as many bytes as are written.
        unsafe {
            let buffer = self.device.create_buffer(&vk::BufferCreateInfo::default().size(64).usage(usage), None)?;
            let memory = self.allocate(self.device.get_buffer_memory_requirements(buffer), host)?;
            self.device.map_memory(memory, 0, 64, Default::default())?.write_bytes(0, 64);
            self.device.bind_buffer_memory(buffer, memory, 0).map(|()| buffer)
        }
    }

    fn target(&self) -> VkResult<(vk::Image, vk::ImageView)> {
        let info =
            vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(FORMAT).extent(AREA.extent.into());
        let info = info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1);
        let view = vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D).format(FORMAT);
        // SAFETY: every GPU can render to this format, and the memory meets the image's requirements.
        unsafe {
            let image = self.device.create_image(&info.usage(vk::ImageUsageFlags::COLOR_ATTACHMENT), None)?;
            let memory = self.allocate(self.device.get_image_memory_requirements(image), Default::default())?;
            self.device.bind_image_memory(image, memory, 0)?;
            Ok((image, self.device.create_image_view(&view.image(image).subresource_range(WHOLE), None)?))
        }
    }

    fn materials(&self) -> VkResult<(vk::PipelineLayout, Vec<vk::DescriptorSet>)> {
        let (device, kind) = (&self.device, vk::DescriptorType::UNIFORM_BUFFER);
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(1);
        let bindings = [binding.stage_flags(vk::ShaderStageFlags::FRAGMENT)];
        let sizes = [vk::DescriptorPoolSize { ty: kind, descriptor_count: COUNT as u32 }];
        // SAFETY: the pool has room for these sets, and each write fits their layout.
        unsafe {
            let layout = device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?;
            let pool = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(COUNT as u32).pool_sizes(&sizes),
                None,
            )?;
            let layouts = [layout; COUNT];
            let sets = device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
            )?;
            for &set in &sets {
                let block = [vk::DescriptorBufferInfo {
                    buffer: self.zeros(vk::BufferUsageFlags::UNIFORM_BUFFER)?,
                    offset: 0,
                    range: 16,
                }];
                device.update_descriptor_sets(
                    &[vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(kind).buffer_info(&block)],
                    &[],
                );
            }
            Ok((
                device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&[layout]), None)?,
                sets,
            ))
        }
    }

    fn pipeline(&self, layout: vk::PipelineLayout, shaders: &[Shader; 2], blended: bool) -> VkResult<vk::Pipeline> {
        let stage = |shader: &Shader, stage| {
            // SAFETY: the compiler makes valid modules.
            let module = unsafe {
                self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(shader.spirv()), None)
            };
            module.map(|module| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
        };
        let stages =
            [stage(&shaders[0], vk::ShaderStageFlags::VERTEX)?, stage(&shaders[1], vk::ShaderStageFlags::FRAGMENT)?];
        let buffers = [vk::VertexInputBindingDescription::default().stride(16)];
        let attributes = [vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32B32A32_SFLOAT)];
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewports = [vk::Viewport::default().width(SIDE as f32).height(SIDE as f32).max_depth(1.0)];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let colors = [vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(blended)
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&colors);
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut rendering);
        // SAFETY: the state is complete, and fits the shaders.
        let built = unsafe { self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        built.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)
    }

    fn commands(&self) -> VkResult<(vk::CommandPool, vk::CommandBuffer, vk::Fence)> {
        let info = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::TRANSIENT);
        // SAFETY: the first family has the queue.
        unsafe {
            let pool = self.device.create_command_pool(&info, None)?;
            let one = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let signalled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
            Ok((pool, self.device.allocate_command_buffers(&one)?[0], self.device.create_fence(&signalled, None)?))
        }
    }
}

impl Plain {
    pub fn new(gpu_name: &str, shaders: &[Shader; 2]) -> Result<Self, Box<dyn Error>> {
        let gpu = Gpu::open(gpu_name)?;
        let (layout, materials) = gpu.materials()?;
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::INDEX_BUFFER;
        Ok(Self {
            frames: (0..=IN_FLIGHT).map(|_| gpu.commands()).collect::<VkResult<_>>()?,
            target: gpu.target()?,
            pipelines: [gpu.pipeline(layout, shaders, false)?, gpu.pipeline(layout, shaders, true)?],
            meshes: (0..COUNT).map(|_| gpu.zeros(usage)).collect::<VkResult<_>>()?,
            layout,
            materials,
            gpu,
        })
    }

    fn try_frame(&mut self, changes: Changes) -> VkResult<()> {
        self.frames.rotate_left(1);
        let (device, (pool, out, done), graphics) = (&self.gpu.device, self.frames[0], vk::PipelineBindPoint::GRAPHICS);
        let drawn = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
        let barrier =
            vk::ImageMemoryBarrier2::default().image(self.target.0).subresource_range(WHOLE).new_layout(drawn);
        let output = vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT;
        let barrier = barrier
            .src_stage_mask(output)
            .src_access_mask(vk::AccessFlags2::COLOR_ATTACHMENT_WRITE)
            .dst_stage_mask(output);
        let barriers =
            [barrier
                .dst_access_mask(vk::AccessFlags2::COLOR_ATTACHMENT_WRITE | vk::AccessFlags2::COLOR_ATTACHMENT_READ)];
        let color = vk::RenderingAttachmentInfo::default().image_view(self.target.1).image_layout(drawn);
        let colors = [color.load_op(vk::AttachmentLoadOp::CLEAR)];
        // SAFETY: the pool's last frame is waited for, and each draw has all that its pipeline reads.
        unsafe {
            device.wait_for_fences(&[done], true, u64::MAX)?;
            device.reset_fences(&[done])?;
            device.reset_command_pool(pool, Default::default())?;
            device.begin_command_buffer(
                out,
                &vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT),
            )?;
            device.cmd_pipeline_barrier2(out, &vk::DependencyInfo::default().image_memory_barriers(&barriers));
            device.cmd_begin_rendering(
                out,
                &vk::RenderingInfo::default().render_area(AREA).layer_count(1).color_attachments(&colors),
            );
            for step in changes.steps() {
                if let Some(pipeline) = step.pipeline {
                    device.cmd_bind_pipeline(out, graphics, self.pipelines[pipeline]);
                }
                if let Some(material) = step.material {
                    device.cmd_bind_descriptor_sets(out, graphics, self.layout, 0, &[self.materials[material]], &[]);
                }
                if let Some(mesh) = step.mesh {
                    device.cmd_bind_vertex_buffers(out, 0, &[self.meshes[mesh]], &[0]);
                    device.cmd_bind_index_buffer(out, self.meshes[mesh], 0, vk::IndexType::UINT16);
                }
                device.cmd_draw_indexed(out, 3, 1, 0, 0, 0);
            }
            device.cmd_end_rendering(out);
            device.end_command_buffer(out)?;
            device.queue_submit(self.gpu.queue, &[vk::SubmitInfo::default().command_buffers(&[out])], done)
        }
    }
}

impl Api for Plain {
    fn frame(&mut self, changes: Changes) {
        self.try_frame(changes).expect("the GPU works");
    }
}

impl Drop for Plain {
    fn drop(&mut self) {
        // SAFETY: no other thread has the queue.
        let _ = unsafe { self.gpu.device.queue_wait_idle(self.gpu.queue) };
    }
}
