//! Buffers and images, and the memory behind them.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk::{self, Handle};
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};
use vulkiln_device::driver::{Direction, HostBuffer, ObjectKind, RawBuffer};
use vulkiln_device::{BufferUsage, Error, Features, Result, TextureInfo, TextureKind};

use crate::context::Context;
use crate::convert::{self, Check};
use crate::instance::Instance;
use crate::lock;

pub(crate) struct Memory {
    allocator: Allocator,
    buffers: HashMap<vk::Buffer, Allocation>,
    images: HashMap<vk::Image, Allocation>,
    pub bytes: u64,
}

impl Memory {
    pub fn new(instance: &Instance, device: &ash::Device, physical_device: vk::PhysicalDevice) -> Result<Self> {
        // Blocks start small, so that a small program stays small, and double as more are needed.
        const MEGABYTE: u64 = 1 << 20;
        let allocation_sizes = AllocationSizes::new(16 * MEGABYTE, 8 * MEGABYTE)
            .with_max_device_memblock_size(256 * MEGABYTE)
            .with_max_host_memblock_size(64 * MEGABYTE);
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: device.clone(),
            physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes,
        });
        Ok(Self { allocator: allocator.map_err(error)?, buffers: HashMap::new(), images: HashMap::new(), bytes: 0 })
    }

    /// Allocates, and hands the memory and offset to `bind`.
    fn allocate(
        &mut self,
        description: &AllocationCreateDesc<'_>,
        bind: impl FnOnce(vk::DeviceMemory, u64) -> Result<()>,
    ) -> Result<Allocation> {
        let attempt = |location| self.allocator.allocate(&AllocationCreateDesc { location, ..description.clone() });
        let allocation = spilling(description.location, attempt)?;
        self.bytes += allocation.size();
        // SAFETY: the memory is only bound, within the allocation's range.
        match bind(unsafe { allocation.memory() }, allocation.offset()) {
            Ok(()) => Ok(allocation),
            Err(error) => {
                self.free(Some(allocation));
                Err(error)
            }
        }
    }

    fn free(&mut self, allocation: Option<Allocation>) {
        if let Some(allocation) = allocation {
            self.bytes -= allocation.size();
            // This fails only for an allocation of another allocator.
            let _ = self.allocator.free(allocation);
        }
    }
}

/// When a card's own memory is full, main memory is slower but still serves.
fn spilling<T>(
    location: MemoryLocation,
    mut attempt: impl FnMut(MemoryLocation) -> Result<T, AllocationError>,
) -> Result<T> {
    match attempt(location) {
        Err(AllocationError::OutOfMemory) if location == MemoryLocation::GpuOnly => {
            attempt(MemoryLocation::GpuToCpu).map_err(|_| Error::OutOfDeviceMemory)
        }
        outcome => outcome.map_err(error),
    }
}

fn error(error: AllocationError) -> Error {
    // The allocator passes on Vulkan's other errors only as text.
    let is = |result: vk::Result| error.to_string().contains(&format!("{result:?}"));
    match error {
        AllocationError::OutOfMemory => Error::OutOfDeviceMemory,
        _ if is(vk::Result::ERROR_OUT_OF_HOST_MEMORY) => Error::OutOfHostMemory,
        _ if is(vk::Result::ERROR_DEVICE_LOST) => Error::DeviceLost,
        other => Error::Driver(other.to_string()),
    }
}

impl Context {
    pub fn create_buffer(&self, name: &str, size: u64, usage: BufferUsage) -> Result<vk::Buffer> {
        let (buffer, allocation) = self.allocate_buffer(name, size, usage, MemoryLocation::GpuOnly)?;
        lock(&self.memory).buffers.insert(buffer, allocation);
        Ok(buffer)
    }

    fn allocate_buffer(
        &self,
        name: &str,
        size: u64,
        usage: BufferUsage,
        location: MemoryLocation,
    ) -> Result<(vk::Buffer, Allocation)> {
        let info = vk::BufferCreateInfo::default().size(size).usage(convert::buffer_usage(usage));
        // SAFETY: by the device's contract the size is within the limits.
        let buffer = unsafe { self.device.create_buffer(&info, None) }.check()?;
        self.counts.add(ObjectKind::Buffer);
        self.name(buffer, name);
        // SAFETY: the buffer is alive.
        let requirements = unsafe { self.device.get_buffer_memory_requirements(buffer) };
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let description = AllocationCreateDesc { name, requirements, location, linear: true, allocation_scheme };
        // SAFETY: the allocation meets the buffer's requirements.
        let bind = |memory, offset| unsafe { self.device.bind_buffer_memory(buffer, memory, offset) }.check();
        let allocation = lock(&self.memory).allocate(&description, bind);
        Ok((buffer, allocation.inspect_err(|_| self.destroy_buffer(buffer))?))
    }

    pub fn destroy_buffer(&self, buffer: vk::Buffer) {
        // Held throughout, or another thread could be given the same handle before its entry is gone.
        let mut memory = lock(&self.memory);
        // SAFETY: by the device's contract the GPU has finished with it.
        unsafe { self.device.destroy_buffer(buffer, None) };
        let allocation = memory.buffers.remove(&buffer);
        memory.free(allocation);
        self.counts.remove(ObjectKind::Buffer, 1);
    }

    pub fn create_image(&self, name: &str, texture: &TextureInfo) -> Result<vk::Image> {
        let info = image_info(texture, self.capabilities.features);
        self.check_image(name, &info)?;
        // SAFETY: the driver has just confirmed this combination.
        let image = unsafe { self.device.create_image(&info, None) }.check()?;
        self.counts.add(ObjectKind::Texture);
        self.name(image, name);
        let mut dedicated = vk::MemoryDedicatedRequirements::default();
        let mut chain = vk::MemoryRequirements2::default().push_next(&mut dedicated);
        // SAFETY: the image is alive.
        unsafe {
            self.device
                .get_image_memory_requirements2(&vk::ImageMemoryRequirementsInfo2::default().image(image), &mut chain)
        };
        let (requirements, location) = (chain.memory_requirements, MemoryLocation::GpuOnly);
        let allocation_scheme = match dedicated.prefers_dedicated_allocation | dedicated.requires_dedicated_allocation {
            vk::FALSE => AllocationScheme::GpuAllocatorManaged,
            _ => AllocationScheme::DedicatedImage(image),
        };
        let description = AllocationCreateDesc { name, requirements, location, linear: false, allocation_scheme };
        // SAFETY: the allocation meets the image's requirements.
        let bind = |memory, offset| unsafe { self.device.bind_image_memory(image, memory, offset) }.check();
        let allocation = lock(&self.memory).allocate(&description, bind);
        let allocation = allocation.inspect_err(|_| self.destroy_image(image))?;
        lock(&self.memory).images.insert(image, allocation);
        Ok(image)
    }

    /// A format's features do not promise every shape, such as a 3D depth texture.
    fn check_image(&self, name: &str, info: &vk::ImageCreateInfo<'_>) -> Result<()> {
        let &vk::ImageCreateInfo { format, image_type, tiling, usage, flags, extent, .. } = info;
        // SAFETY: the instance listed this device.
        let most = unsafe {
            self.instance.raw.get_physical_device_image_format_properties(
                self.physical,
                format,
                image_type,
                tiling,
                usage,
                flags,
            )
        };
        let fits = most.is_ok_and(|most| {
            let size = most.max_extent;
            (extent.width <= size.width && extent.height <= size.height && extent.depth <= size.depth)
                && (info.mip_levels <= most.max_mip_levels && info.array_layers <= most.max_array_layers)
                && most.sample_counts.contains(info.samples)
        });
        let refusal =
            || Error::Unsupported(format!("this GPU cannot make texture `{name}` with its format, shape and usage"));
        fits.then_some(()).ok_or_else(refusal)
    }

    pub fn destroy_image(&self, image: vk::Image) {
        let mut memory = lock(&self.memory);
        // SAFETY: by the device's contract the GPU has finished with it.
        unsafe { self.device.destroy_image(image, None) };
        let allocation = memory.images.remove(&image);
        memory.free(allocation);
        self.counts.remove(ObjectKind::Texture, 1);
    }
}

fn image_info(texture: &TextureInfo, features: Features) -> vk::ImageCreateInfo<'static> {
    let cube = texture.kind == TextureKind::Cube;
    vk::ImageCreateInfo::default()
        .flags(if cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() })
        .image_type(if texture.kind == TextureKind::D3 { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
        .format(convert::format(texture.format))
        .extent(convert::extent(texture.mip_size(0)))
        .mip_levels(texture.mips)
        .array_layers(texture.layers)
        .samples(vk::SampleCountFlags::from_raw(texture.samples))
        .usage(convert::image_usage(texture, features))
}

pub(crate) struct MappedBuffer {
    context: Arc<Context>,
    buffer: vk::Buffer,
    allocation: Allocation,
}

impl MappedBuffer {
    /// The allocator picks only coherent memory for the host, so nothing needs flushing.
    pub fn new(context: Arc<Context>, size: u64, direction: Direction) -> Result<Self> {
        let (name, usage, location) = match direction {
            Direction::Transient => ("transient data", !BufferUsage::FEEDBACK, MemoryLocation::CpuToGpu),
            // `CpuToGpu` would spend the card's small mappable window on data that is only copied away.
            Direction::Upload => ("uploads", BufferUsage::empty(), MemoryLocation::GpuToCpu),
            Direction::Download => ("read-back", BufferUsage::empty(), MemoryLocation::GpuToCpu),
        };
        let (buffer, allocation) = context.allocate_buffer(name, size, usage, location)?;
        Ok(Self { context, buffer, allocation })
    }
}

impl HostBuffer for MappedBuffer {
    fn raw(&self) -> RawBuffer {
        RawBuffer(self.buffer.as_raw())
    }

    fn bytes(&mut self) -> &mut [u8] {
        self.allocation.mapped_slice_mut().expect("host memory is always mapped")
    }
}

impl Drop for MappedBuffer {
    fn drop(&mut self) {
        self.context.destroy_buffer(self.buffer);
        lock(&self.context.memory).free(Some(std::mem::take(&mut self.allocation)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_card_spills_into_main_memory_where_the_resource_allows() {
        let on_a_full_card = |in_main_memory: Result<(), AllocationError>| {
            let mut answers = [Err(AllocationError::OutOfMemory), in_main_memory].into_iter();
            spilling(MemoryLocation::GpuOnly, |location| answers.next().unwrap().map(|()| location))
        };
        assert_eq!(on_a_full_card(Ok(())), Ok(MemoryLocation::GpuToCpu));
        assert_eq!(on_a_full_card(Err(AllocationError::NoCompatibleMemoryTypeFound)), Err(Error::OutOfDeviceMemory));
    }

    #[test]
    fn errors_that_the_allocator_gives_as_text_keep_their_kind() {
        let passed_on =
            |result: vk::Result| error(AllocationError::Internal(format!("in vkAllocateMemory: {result:?}")));
        assert_eq!(passed_on(vk::Result::ERROR_OUT_OF_HOST_MEMORY), Error::OutOfHostMemory);
        assert!(matches!(passed_on(vk::Result::ERROR_TOO_MANY_OBJECTS), Error::Driver(_)));
    }
}
