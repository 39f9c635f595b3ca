//! Descriptor sets. Each layout has pools of its own, so that none can fragment.

use std::collections::HashMap;
use std::sync::Mutex;

use ash::vk::{self, Handle};
use vulkiln_device::Result;
use vulkiln_device::driver::{Descriptor, DescriptorKind, DescriptorValue, ObjectKind, SetEntry, Uses};

use crate::context::Context;
use crate::convert::{self, Check};
use crate::lock;

#[derive(Default)]
pub(crate) struct Descriptors(Mutex<HashMap<vk::DescriptorSetLayout, Pools>>);

#[derive(Default)]
struct Pools {
    /// What one set takes.
    sizes: Vec<vk::DescriptorPoolSize>,
    pools: Vec<vk::DescriptorPool>,
    sets: u32,
    capacity: u32,
}

impl Descriptors {
    pub fn create_layout(&self, context: &Context, entries: &[SetEntry]) -> Result<vk::DescriptorSetLayout> {
        let binding = |entry: &SetEntry| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(entry.binding)
                .descriptor_type(convert::descriptor_type(entry.kind))
                .descriptor_count(entry.count)
                .stage_flags(vk::ShaderStageFlags::from_raw(entry.stages.bits().into()))
        };
        let bindings: Vec<_> = entries.iter().map(binding).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: by the device's contract the bindings are distinct and within the limits.
        let layout = unsafe { context.device.create_descriptor_set_layout(&info, None) }.check()?;
        let size = |binding: &vk::DescriptorSetLayoutBinding<'_>| vk::DescriptorPoolSize {
            ty: binding.descriptor_type,
            descriptor_count: binding.descriptor_count,
        };
        lock(&self.0).insert(layout, Pools { sizes: bindings.iter().map(size).collect(), ..Pools::default() });
        context.counts.add(ObjectKind::SetLayout);
        Ok(layout)
    }

    pub fn destroy_layout(&self, context: &Context, layout: vk::DescriptorSetLayout) {
        let pools = lock(&self.0).remove(&layout).unwrap_or_default();
        // SAFETY: by the device's contract the GPU has finished with every set of this layout.
        unsafe {
            pools.pools.iter().for_each(|&pool| context.device.destroy_descriptor_pool(pool, None));
            context.device.destroy_descriptor_set_layout(layout, None);
        }
        context.counts.remove(ObjectKind::Set, pools.sets.into());
        context.counts.remove(ObjectKind::SetLayout, 1);
    }

    pub fn create_set(&self, context: &Context, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet> {
        let mut all = lock(&self.0);
        let pools = all.get_mut(&layout).expect("the layout is alive");
        if pools.sets == pools.capacity {
            let count = pools.capacity.clamp(8, 512);
            let sizes: Vec<_> =
                pools.sizes.iter().map(|size| size.descriptor_count(size.descriptor_count * count)).collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
            // SAFETY: no count is zero.
            pools.pools.push(unsafe { context.device.create_descriptor_pool(&info, None) }.check()?);
            pools.capacity += count;
        }
        let layouts = [layout];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pools.pools[pools.pools.len() - 1])
            .set_layouts(&layouts);
        // SAFETY: the pool has room, and the lock keeps other threads off it.
        let sets = unsafe { context.device.allocate_descriptor_sets(&info) }.check()?;
        pools.sets += 1;
        context.counts.add(ObjectKind::Set);
        Ok(sets[0])
    }
}

/// Works in batches on the stack, since it runs in steady frames.
pub(crate) fn write_set(device: &ash::Device, set: vk::DescriptorSet, descriptors: &[Descriptor]) {
    const BATCH: usize = 8;
    for batch in descriptors.chunks(BATCH) {
        let mut infos = [(vk::DescriptorBufferInfo::default(), vk::DescriptorImageInfo::default()); BATCH];
        let mut writes = [vk::WriteDescriptorSet::default(); BATCH];
        for ((descriptor, (buffer_info, image_info)), write) in batch.iter().zip(&mut infos).zip(&mut writes) {
            let common = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(descriptor.binding)
                .dst_array_element(descriptor.element)
                .descriptor_type(convert::descriptor_type(descriptor.kind));
            *write = match descriptor.value {
                DescriptorValue::Buffer { buffer, offset, size } => {
                    *buffer_info =
                        vk::DescriptorBufferInfo { buffer: vk::Buffer::from_raw(buffer.0), offset, range: size };
                    common.buffer_info(std::slice::from_ref(buffer_info))
                }
                DescriptorValue::Image { view, sampler, depth } => {
                    let uses = match descriptor.kind {
                        DescriptorKind::StorageImage => Uses::STORE,
                        DescriptorKind::InputAttachment => Uses::LOCAL_READ,
                        _ => Uses::SAMPLED,
                    };
                    *image_info = vk::DescriptorImageInfo {
                        sampler: vk::Sampler::from_raw(sampler.0),
                        image_view: vk::ImageView::from_raw(view.0),
                        image_layout: convert::layout(uses, depth),
                    };
                    common.image_info(std::slice::from_ref(image_info))
                }
            };
        }
        // SAFETY: by the device's contract the set is idle, and each descriptor fits its binding.
        unsafe { device.update_descriptor_sets(&writes[..batch.len()], &[]) };
    }
}
