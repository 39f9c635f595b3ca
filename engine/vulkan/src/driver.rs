//! The device's driver, on Vulkan.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ash::vk::{self, Handle};
use vulkiln_device::driver::*;
use vulkiln_device::{BufferUsage, Capabilities, Filter, ObjectCounts, Result, SamplerDescription, TextureInfo};

use crate::context::Context;
use crate::convert::{self, Check};
use crate::descriptors::{self, Descriptors};
use crate::lock;
use crate::memory::MappedBuffer;
use crate::pipeline::{Layout, Pipelines};
use crate::queue::Batch;
use crate::recording::Recording;

pub(crate) struct VulkanDriver {
    context: Arc<Context>,
    descriptors: Descriptors,
    pipelines: Pipelines,
    /// Its value is the number of the last finished submission.
    timeline: vk::Semaphore,
    /// Has only the range of push constants that all layouts share, so they can be pushed before a pipeline is bound.
    push_layout: Layout,
    slots: [Slot; SLOTS],
}

#[derive(Default)]
struct Slot {
    recording: Mutex<Recording>,
    queries: vk::QueryPool,
}

impl VulkanDriver {
    pub fn new(context: Arc<Context>) -> Result<Self> {
        // Destroying a null handle does nothing, so `drop` can clean up after a failure at any step.
        let mut driver = Self {
            pipelines: Pipelines::new(context.clone())?,
            push_layout: Layout::new(context.clone(), &[])?,
            context,
            descriptors: Descriptors::default(),
            timeline: vk::Semaphore::null(),
            slots: Default::default(),
        };
        let device = &driver.context.device;
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let queries =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MAX_TIMESTAMPS);
        // SAFETY: timeline semaphores are enabled.
        unsafe {
            driver.timeline =
                device.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut timeline), None).check()?;
            for slot in &mut driver.slots {
                lock(&slot.recording).create(&driver.context)?;
                slot.queries = device.create_query_pool(&queries, None).check()?;
            }
        }
        Ok(driver)
    }
}

impl Context {
    pub fn create_view(&self, name: &str, image: vk::Image, view: &ViewDescription) -> Result<vk::ImageView> {
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(convert::view_type(view.kind))
            .format(convert::format(view.format))
            .subresource_range(convert::subresources(view.range, view.format, view.stencil));
        // SAFETY: by the device's contract the view fits the image.
        let view = unsafe { self.device.create_image_view(&info, None) }.check()?;
        self.name(view, name);
        self.counts.add(ObjectKind::View);
        Ok(view)
    }

    pub fn destroy_view(&self, view: vk::ImageView) {
        // SAFETY: by the device's contract the GPU has finished with it.
        unsafe { self.device.destroy_image_view(view, None) };
        self.counts.remove(ObjectKind::View, 1);
    }
}

impl Driver for VulkanDriver {
    fn capabilities(&self) -> &Capabilities {
        &self.context.capabilities
    }

    fn create_buffer(&self, name: &str, size: u64, usage: BufferUsage) -> Result<RawBuffer> {
        Ok(RawBuffer(self.context.create_buffer(name, size, usage)?.as_raw()))
    }

    fn create_host_buffer(&self, size: u64, direction: Direction) -> Result<Box<dyn HostBuffer>> {
        Ok(Box::new(MappedBuffer::new(self.context.clone(), size, direction)?))
    }

    fn create_texture(&self, name: &str, info: &TextureInfo) -> Result<RawTexture> {
        Ok(RawTexture(self.context.create_image(name, info)?.as_raw()))
    }

    fn create_view(&self, name: &str, texture: RawTexture, description: &ViewDescription) -> Result<RawView> {
        Ok(RawView(self.context.create_view(name, vk::Image::from_raw(texture.0), description)?.as_raw()))
    }

    fn create_sampler(&self, sampler: &SamplerDescription) -> Result<RawSampler> {
        let [u, v, w] = sampler.wrap.map(convert::wrap);
        let (white, black) = (vk::BorderColor::FLOAT_OPAQUE_WHITE, vk::BorderColor::FLOAT_TRANSPARENT_BLACK);
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(convert::filter(sampler.magnify))
            .min_filter(convert::filter(sampler.minify))
            .mipmap_mode(convert::mip_filter(sampler.mip.unwrap_or(Filter::Nearest)))
            // A quarter rounds to the first mip, yet still tells minifying from magnifying.
            .max_lod(if sampler.mip.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 })
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .border_color(if sampler.white_border { white } else { black })
            .anisotropy_enable(sampler.anisotropy > 1)
            .max_anisotropy(sampler.anisotropy as f32)
            .compare_enable(sampler.compare.is_some())
            .compare_op(sampler.compare.map(convert::compare).unwrap_or_default());
        // SAFETY: by the device's contract the anisotropy and the number of samplers are within the limits.
        let sampler = unsafe { self.context.device.create_sampler(&info, None) }.check()?;
        self.context.counts.add(ObjectKind::Sampler);
        Ok(RawSampler(sampler.as_raw()))
    }

    fn create_set_layout(&self, entries: &[SetEntry]) -> Result<RawSetLayout> {
        Ok(RawSetLayout(self.descriptors.create_layout(&self.context, entries)?.as_raw()))
    }

    fn create_set(&self, layout: RawSetLayout) -> Result<RawSet> {
        Ok(RawSet(self.descriptors.create_set(&self.context, Handle::from_raw(layout.0))?.as_raw()))
    }

    fn write_set(&self, set: RawSet, descriptors: &[Descriptor]) {
        descriptors::write_set(&self.context.device, Handle::from_raw(set.0), descriptors);
    }

    fn create_pipeline(&self, description: &PipelineDescription<'_>) -> Result<RawPipeline> {
        self.pipelines.create(description)
    }

    fn optimize_pipeline(&self, linked: RawPipeline) -> Result<RawPipeline> {
        self.pipelines.optimize(linked)
    }

    fn destroy(&self, object: Object) {
        let context = &self.context;
        match object {
            Object::Buffer(raw) => context.destroy_buffer(Handle::from_raw(raw.0)),
            Object::Texture(raw) => context.destroy_image(Handle::from_raw(raw.0)),
            Object::View(raw) => context.destroy_view(Handle::from_raw(raw.0)),
            Object::SetLayout(raw) => self.descriptors.destroy_layout(context, Handle::from_raw(raw.0)),
            Object::Pipeline(raw) => self.pipelines.destroy(raw),
            Object::Sampler(raw) => {
                // SAFETY: by the device's contract the GPU has finished with it.
                unsafe { context.device.destroy_sampler(Handle::from_raw(raw.0), None) };
                context.counts.remove(ObjectKind::Sampler, 1);
            }
        }
    }

    fn submit(&self, submission: &Submission<'_>) -> Result<()> {
        let (device, Slot { recording, queries }) = (&self.context.device, &self.slots[submission.slot]);
        // SAFETY: by the device's contract the slot's last submission has finished and the list is valid.
        let commands =
            unsafe { lock(recording).record(&self.context, *queries, self.push_layout.raw, submission.list) }?;
        let signal = submission.signal.map(|raw| Handle::from_raw(raw.0));
        self.context
            .queues
            .submit(device, Batch { commands, timeline: self.timeline, number: submission.number, signal })
    }

    fn wait(&self, number: u64, timeout: Duration) -> Result<bool> {
        let (semaphores, values, started) = ([self.timeline], [number], Instant::now());
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // In slices, since a submission that is made late can fail and so never finish.
        loop {
            self.context.queues.check()?;
            let slice = timeout.saturating_sub(started.elapsed()).min(Duration::from_millis(100));
            // SAFETY: the semaphore is alive, and the host may wait for a value whose signal is not yet submitted.
            match unsafe { self.context.device.wait_semaphores(&info, slice.as_nanos() as u64) } {
                Err(vk::Result::TIMEOUT) if started.elapsed() >= timeout => return Ok(false),
                Err(vk::Result::TIMEOUT) => {}
                other => return other.check().map(|()| true),
            }
        }
    }

    fn read_timestamps(&self, slot: usize, nanoseconds: &mut [u64]) -> Result<()> {
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: by the device's contract a finished submission wrote these queries.
        unsafe { self.context.device.get_query_pool_results(self.slots[slot].queries, 0, nanoseconds, flags) }
            .check()?;
        // The counter may have fewer than 64 bits, and may wrap within a frame.
        let (first, mask) = (nanoseconds[0], u64::MAX >> (u64::BITS - self.context.timestamp_bits));
        for time in nanoseconds {
            *time = ((time.wrapping_sub(first) & mask) as f64 * f64::from(self.context.timestamp_period)) as u64;
        }
        Ok(())
    }

    fn pipeline_cache(&self) -> Result<Vec<u8>> {
        self.pipelines.cache.save(&self.context)
    }

    fn load_pipeline_cache(&self, data: &[u8]) -> Result<bool> {
        self.pipelines.cache.load(&self.context, data)
    }

    fn object_counts(&self) -> ObjectCounts {
        self.context.counts.read(lock(&self.context.memory).bytes)
    }
}

impl Drop for VulkanDriver {
    fn drop(&mut self) {
        let device = &self.context.device;
        // SAFETY: by the device's contract every submission has finished.
        unsafe {
            for slot in &self.slots {
                lock(&slot.recording).destroy(&self.context);
                device.destroy_query_pool(slot.queries, None);
            }
            device.destroy_semaphore(self.timeline, None);
        }
    }
}
