//! A driver with no GPU behind it.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::device::lock;
use crate::driver::*;
use crate::{
    BufferUsage, Capabilities, Features, Format, FormatSupport, GpuInfo, ObjectCounts, Result, SamplerDescription,
    TextureInfo,
};

/// Keeps what it is given and draws nothing. It panics if an object is destroyed twice, or while unfinished work
/// refers to it. Clones share one record.
#[derive(Clone)]
pub struct RecordingDriver(Arc<Recorder>);

struct Recorder {
    capabilities: Capabilities,
    record: Mutex<Record>,
    progressed: Condvar,
}

#[derive(Default)]
struct Record {
    objects: HashMap<u64, Recorded>,
    created: u64,
    lists: Vec<CommandList>,
    signals: Vec<RawSemaphore>,
    submitted: u64,
    finished: u64,
    stalled: bool,
}

struct Recorded {
    kind: ObjectKind,
    name: String,
    bytes: u64,
    /// What it keeps in use: a view's texture, a set's layout and contents.
    needs: Vec<u64>,
    last_submission: u64,
}

impl Default for RecordingDriver {
    fn default() -> Self {
        Self::new(Self::least_capabilities())
    }
}

impl RecordingDriver {
    /// A driver that claims these capabilities.
    pub fn new(capabilities: Capabilities) -> Self {
        Self(Arc::new(Recorder { capabilities, record: Mutex::default(), progressed: Condvar::new() }))
    }

    /// The default capabilities: timestamps, the least limits that Vulkan allows, and the usual formats.
    pub fn least_capabilities() -> Capabilities {
        let gpu = GpuInfo { name: "the recording driver".into(), ..GpuInfo::default() };
        let mut capabilities = Capabilities::new(gpu, |format: Format| {
            let (plain, float) = (format.block_side() == 1, format.scalar() == vulkiln_shader::reflect::Scalar::F32);
            let color = plain && !format.has_depth();
            FormatSupport {
                sampled: true,
                filtered: float,
                storage: color && !format.is_srgb(),
                target: plain,
                blend: color && float,
                blit: plain,
                vertex: color,
                sample_counts: 1 + 4,
            }
        });
        capabilities.features = Features::TIMESTAMPS;
        capabilities.shader_capabilities.push(spirv::Capability::ImageQuery as u32);
        capabilities
    }

    /// A device over this driver.
    pub fn device(&self) -> crate::Device {
        crate::Device::new(Arc::new(self.clone()))
    }

    /// The lists submitted since the last call.
    pub fn take_submissions(&self) -> Vec<CommandList> {
        std::mem::take(&mut lock(&self.0.record).lists)
    }

    /// The semaphores that submissions have signalled, in order.
    pub fn signals(&self) -> Vec<RawSemaphore> {
        lock(&self.0.record).signals.clone()
    }

    /// While stalled, no submission finishes.
    pub fn stall(&self, stalled: bool) {
        let record = &mut *lock(&self.0.record);
        record.stalled = stalled;
        self.0.progressed.notify_all();
    }

    /// The name of the living object with this raw handle.
    pub fn name(&self, handle: u64) -> Option<String> {
        lock(&self.0.record).objects.get(&handle).map(|object| object.name.clone())
    }

    fn create(&self, kind: ObjectKind, name: &str, bytes: u64, needs: Vec<u64>) -> u64 {
        let record = &mut *lock(&self.0.record);
        record.created += 1;
        record.objects.insert(record.created, Recorded { kind, name: name.into(), bytes, needs, last_submission: 0 });
        record.created
    }
}

impl Record {
    /// Handles from a scripted surface are not ours, and lie above all that are.
    fn mark_used(&mut self, handle: u64) {
        if handle == 0 || handle > self.created {
            return;
        }
        let object = self.objects.get_mut(&handle).expect("a submission uses a destroyed object");
        object.last_submission = self.submitted;
        object.needs.clone().into_iter().for_each(|needed| self.mark_used(needed));
    }

    fn idle(&mut self, handle: u64) -> &mut Recorded {
        let object = self.objects.get_mut(&handle).expect("the object was destroyed already");
        assert!(object.last_submission <= self.finished, "`{}` is still in use on the GPU", object.name);
        object
    }
}

fn handles(list: &CommandList) -> impl Iterator<Item = u64> {
    let named = list.commands.iter().flat_map(|command| match *command {
        Command::BindPipeline { pipeline, .. } => [pipeline.pipeline, 0],
        Command::BindSet { set, .. } => [set.0, 0],
        Command::CopyBuffer { from, to, .. } => [from.0, to.0],
        Command::BindVertexBuffer { buffer, .. }
        | Command::BindIndexBuffer { buffer, .. }
        | Command::DrawIndirect { buffer, .. }
        | Command::DispatchIndirect { buffer, .. }
        | Command::DrawCaptured { counter: buffer, .. }
        | Command::ClearBuffer(buffer)
        | Command::CopyBufferToTexture { buffer, .. }
        | Command::CopyTextureToBuffer { buffer, .. } => [buffer.0, 0],
        _ => [0, 0],
    });
    let attachments = list.renderings.iter().flat_map(|rendering| rendering.colors.iter().chain([&rendering.depth]));
    let views = attachments.flatten().flat_map(|target| [target.view.0, target.resolve.unwrap_or_default().0]);
    let captured = list.captures.iter().flat_map(|capture| capture.targets).flatten();
    named
        .chain(captured.flat_map(|target| [target.vertices.0, target.counter.0]))
        .chain(views)
        .chain(list.regions.iter().map(|region| region.texture.0))
}

struct Memory {
    driver: RecordingDriver,
    raw: RawBuffer,
    bytes: Vec<u8>,
}

impl HostBuffer for Memory {
    fn raw(&self) -> RawBuffer {
        self.raw
    }

    fn bytes(&mut self) -> &mut [u8] {
        &mut self.bytes
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.driver.destroy(Object::Buffer(self.raw));
    }
}

impl Driver for RecordingDriver {
    fn capabilities(&self) -> &Capabilities {
        &self.0.capabilities
    }

    fn create_buffer(&self, name: &str, size: u64, _: BufferUsage) -> Result<RawBuffer> {
        Ok(RawBuffer(self.create(ObjectKind::Buffer, name, size, Vec::new())))
    }

    fn create_host_buffer(&self, size: u64, _: Direction) -> Result<Box<dyn HostBuffer>> {
        let raw = self.create_buffer("host memory", size, BufferUsage::all())?;
        Ok(Box::new(Memory { driver: self.clone(), raw, bytes: vec![0; size as usize] }))
    }

    fn create_texture(&self, name: &str, info: &TextureInfo) -> Result<RawTexture> {
        let bytes: u64 = (0..info.mips).map(|mip| info.format.image_bytes(info.mip_size(mip))).sum();
        Ok(RawTexture(self.create(
            ObjectKind::Texture,
            name,
            bytes * u64::from(info.layers * info.samples),
            Vec::new(),
        )))
    }

    fn create_view(&self, name: &str, texture: RawTexture, _: &ViewDescription) -> Result<RawView> {
        Ok(RawView(self.create(ObjectKind::View, name, 0, vec![texture.0])))
    }

    fn create_sampler(&self, _: &SamplerDescription) -> Result<RawSampler> {
        Ok(RawSampler(self.create(ObjectKind::Sampler, "sampler", 0, Vec::new())))
    }

    fn create_set_layout(&self, _: &[SetEntry]) -> Result<RawSetLayout> {
        Ok(RawSetLayout(self.create(ObjectKind::SetLayout, "set layout", 0, Vec::new())))
    }

    fn create_set(&self, layout: RawSetLayout) -> Result<RawSet> {
        Ok(RawSet(self.create(ObjectKind::Set, "set", 0, vec![layout.0])))
    }

    fn write_set(&self, set: RawSet, descriptors: &[Descriptor]) {
        let mut record = lock(&self.0.record);
        let needs = &mut record.idle(set.0).needs;
        needs.truncate(1);
        needs.extend(descriptors.iter().flat_map(|descriptor| match descriptor.value {
            DescriptorValue::Buffer { buffer, .. } => [buffer.0, 0],
            DescriptorValue::Image { view, sampler, .. } => [view.0, sampler.0],
        }));
    }

    fn create_pipeline(&self, description: &PipelineDescription<'_>) -> Result<RawPipeline> {
        Ok(RawPipeline { pipeline: self.create(ObjectKind::Pipeline, description.name, 0, Vec::new()), layout: 0 })
    }

    fn optimize_pipeline(&self, linked: RawPipeline) -> Result<RawPipeline> {
        let name = format!("{}, optimised", self.name(linked.pipeline).expect("the pipeline is alive"));
        Ok(RawPipeline { pipeline: self.create(ObjectKind::Pipeline, &name, 0, Vec::new()), ..linked })
    }

    fn destroy(&self, object: Object) {
        let (Object::Buffer(RawBuffer(handle))
        | Object::Texture(RawTexture(handle))
        | Object::View(RawView(handle))
        | Object::Sampler(RawSampler(handle))
        | Object::SetLayout(RawSetLayout(handle))
        | Object::Pipeline(RawPipeline { pipeline: handle, .. })) = object;
        let mut record = lock(&self.0.record);
        if !std::thread::panicking() {
            record.idle(handle);
        }
        record
            .objects
            .retain(|&key, other| key != handle && !(other.kind == ObjectKind::Set && other.needs[0] == handle));
    }

    fn submit(&self, submission: &Submission<'_>) -> Result<()> {
        let mut record = lock(&self.0.record);
        assert!(submission.number <= record.finished + SLOTS as u64, "the submission's slot is still in use");
        record.submitted = submission.number;
        handles(submission.list).for_each(|handle| record.mark_used(handle));
        record.signals.extend(submission.signal);
        record.lists.push(submission.list.clone());
        self.0.progressed.notify_all();
        Ok(())
    }

    /// Work finishes as late as it can: when it is waited for.
    fn wait(&self, number: u64, timeout: Duration) -> Result<bool> {
        let blocked = |record: &mut Record| number > record.finished && (record.stalled || number > record.submitted);
        let waited = self.0.progressed.wait_timeout_while(lock(&self.0.record), timeout, blocked);
        let mut record = waited.unwrap_or_else(PoisonError::into_inner).0;
        if !blocked(&mut record) {
            record.finished = record.finished.max(number);
        }
        Ok(record.finished >= number)
    }

    /// Each timestamp is a microsecond after the one before.
    fn read_timestamps(&self, _: usize, nanoseconds: &mut [u64]) -> Result<()> {
        nanoseconds.iter_mut().zip(0..).for_each(|(time, index)| *time = index * 1000);
        Ok(())
    }

    fn pipeline_cache(&self) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }

    fn load_pipeline_cache(&self, data: &[u8]) -> Result<bool> {
        Ok(data.is_empty())
    }

    fn object_counts(&self) -> ObjectCounts {
        let record = lock(&self.0.record);
        let count = |kind| record.objects.values().filter(|object| object.kind == kind).count() as u64;
        ObjectCounts::new(count, record.objects.values().map(|object| object.bytes).sum(), record.created)
    }
}
