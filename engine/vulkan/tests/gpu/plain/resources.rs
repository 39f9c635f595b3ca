//! Buffers, images and descriptors.

use ash::{khr, vk};

use super::Vulkan;

/// A mapped buffer that serves any use.
#[derive(Clone, Copy)]
pub struct Memory {
    pub buffer: vk::Buffer,
    pub address: u64,
    mapped: *const [u8],
}

impl Memory {
    pub fn read<T: bytemuck::Pod>(&self) -> Vec<T> {
        bytemuck::pod_collect_to_vec(unsafe { &*self.mapped })
    }
}

/// What one descriptor holds.
#[derive(Clone, Copy)]
pub enum Binding {
    Buffer(vk::Buffer),
    Image(vk::ImageView, vk::Sampler),
    Texels(vk::BufferView),
    Scene(vk::AccelerationStructureKHR),
}

#[derive(Clone, Copy)]
pub struct Bound {
    pub layout: vk::PipelineLayout,
    pub set: vk::DescriptorSet,
}

impl Vulkan {
    fn allocate(&self, needs: vk::MemoryRequirements, properties: vk::MemoryPropertyFlags) -> vk::DeviceMemory {
        let (index, _) = (0..)
            .zip(self.memory.memory_types_as_slice())
            .find(|(index, kind)| needs.memory_type_bits >> index & 1 != 0 && kind.property_flags.contains(properties))
            .expect("Vulkan promises such memory");
        let flags =
            if self.has_addresses { vk::MemoryAllocateFlags::DEVICE_ADDRESS } else { vk::MemoryAllocateFlags::empty() };
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(flags);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        unsafe { self.device.allocate_memory(&info.push_next(&mut flags), None) }.unwrap()
    }

    pub fn buffer<T: bytemuck::Pod>(&self, contents: &[T]) -> Memory {
        use vk::BufferUsageFlags as Usage;
        let (device, bytes) = (&self.device, bytemuck::cast_slice::<T, u8>(contents));
        let mut usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER;
        usage |= Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        if self.has_addresses {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        if self.extensions.contains(&khr::acceleration_structure::NAME) {
            usage |=
                Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR | Usage::ACCELERATION_STRUCTURE_STORAGE_KHR;
        }
        if self.extensions.contains(&khr::ray_tracing_pipeline::NAME) {
            usage |= Usage::SHADER_BINDING_TABLE_KHR;
        }
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        unsafe {
            let buffer = device
                .create_buffer(&vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage), None)
                .unwrap();
            let memory = self.allocate(device.get_buffer_memory_requirements(buffer), mappable);
            device.bind_buffer_memory(buffer, memory, 0).unwrap();
            let start = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()).unwrap().cast::<u8>();
            start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            let query = vk::BufferDeviceAddressInfo::default().buffer(buffer);
            let address = if self.has_addresses { device.get_buffer_device_address(&query) } else { 0 };
            Memory { buffer, address, mapped: std::ptr::slice_from_raw_parts(start, bytes.len()) }
        }
    }

    /// An image in the general layout, and its view. `texels` gives each mip from its number and size.
    pub fn image(
        &self,
        info: vk::ImageCreateInfo<'_>,
        kind: vk::ImageViewType,
        texels: impl Fn(u32, [u32; 3]) -> Vec<u32>,
    ) -> (vk::Image, vk::ImageView) {
        let device = &self.device;
        let info = info.samples(vk::SampleCountFlags::TYPE_1).usage(info.usage | vk::ImageUsageFlags::TRANSFER_DST);
        let aspect_mask = if info.format == vk::Format::D32_SFLOAT {
            vk::ImageAspectFlags::DEPTH
        } else {
            vk::ImageAspectFlags::COLOR
        };
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect_mask)
            .level_count(info.mip_levels)
            .layer_count(info.array_layers);
        let image = unsafe { device.create_image(&info, None) }.unwrap();
        let needs = unsafe { device.get_image_memory_requirements(image) };
        let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL);
        unsafe { device.bind_image_memory(image, memory, 0) }.unwrap();
        let barriers = [vk::ImageMemoryBarrier2::default()
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .new_layout(vk::ImageLayout::GENERAL)
            .image(image)
            .subresource_range(range)];
        self.run(|commands| unsafe {
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barriers));
            for mip_level in 0..info.mip_levels {
                let size @ [width, height, depth] =
                    [info.extent.width, info.extent.height, info.extent.depth].map(|side| (side >> mip_level).max(1));
                let layers = vk::ImageSubresourceLayers {
                    aspect_mask,
                    mip_level,
                    base_array_layer: 0,
                    layer_count: info.array_layers,
                };
                let copy = vk::BufferImageCopy::default().image_subresource(layers).image_extent(vk::Extent3D {
                    width,
                    height,
                    depth,
                });
                device.cmd_copy_buffer_to_image(
                    commands,
                    self.buffer(&texels(mip_level, size)).buffer,
                    image,
                    vk::ImageLayout::GENERAL,
                    &[copy],
                );
            }
        });
        let view = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(kind)
            .format(info.format)
            .subresource_range(range);
        (image, unsafe { device.create_image_view(&view, None) }.unwrap())
    }

    /// A layout with eight bytes of push constants and one set: each binding's number, type and elements.
    pub fn bind(&self, bindings: &[(u32, vk::DescriptorType, Vec<Binding>)]) -> Bound {
        let (device, stage_flags) = (&self.device, vk::ShaderStageFlags::ALL);
        let entry = |&(binding, kind, ref elements): &(_, _, Vec<_>)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(kind)
                .descriptor_count(elements.len() as u32)
                .stage_flags(stage_flags)
        };
        let entries: Vec<_> = bindings.iter().map(entry).collect();
        let sizes: Vec<_> = entries
            .iter()
            .map(|entry| vk::DescriptorPoolSize { ty: entry.descriptor_type, descriptor_count: entry.descriptor_count })
            .collect();
        let ranges = [vk::PushConstantRange { stage_flags, offset: 0, size: 8 }];
        let bound = unsafe {
            let layouts = [device
                .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries), None)
                .unwrap()];
            let pool = device
                .create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes), None)
                .unwrap();
            let sets = device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
            );
            let layout = device.create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&ranges),
                None,
            );
            Bound { layout: layout.unwrap(), set: sets.unwrap()[0] }
        };
        for (binding, kind, elements) in bindings {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(bound.set)
                .dst_binding(*binding)
                .descriptor_type(*kind)
                .descriptor_count(1);
            elements.iter().zip(0..).for_each(|(&element, index)| self.write(write.dst_array_element(index), element));
        }
        bound
    }

    fn write(&self, write: vk::WriteDescriptorSet<'_>, binding: Binding) {
        let update = |write: vk::WriteDescriptorSet<'_>| unsafe { self.device.update_descriptor_sets(&[write], &[]) };
        match binding {
            Binding::Buffer(buffer) => {
                update(write.buffer_info(&[vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }]))
            }
            Binding::Image(image_view, sampler) => {
                update(write.image_info(&[vk::DescriptorImageInfo {
                    sampler,
                    image_view,
                    image_layout: vk::ImageLayout::GENERAL,
                }]));
            }
            Binding::Texels(view) => update(write.texel_buffer_view(&[view])),
            Binding::Scene(scene) => update(write.push_next(
                &mut vk::WriteDescriptorSetAccelerationStructureKHR::default().acceleration_structures(&[scene]),
            )),
        }
    }
}
