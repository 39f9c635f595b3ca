//! Drawing.

use std::ops::Range;

use super::binder::no_pipeline;
use super::destination::Reader;
use super::{RenderTargets, TargetFormats, binding_methods};
use crate::buffer::RawRange;
use crate::driver::{Command, Uses};
use crate::error::ensure;
use crate::pipeline::{Graphics, PipelineKind};
use crate::tracking::Use;
use crate::{BufferSlice, BufferUsage, Cull, Device, Error, FrontFace, Pipeline, Result};

/// The size of an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndexFormat {
    /// Two bytes.
    U16,
    /// Four bytes.
    U32,
}

crate::shader_struct! {
    /// The arguments of one draw of [`RenderPass::draw_indirect`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[expect(missing_docs, reason = "the names say it all")]
    pub struct DrawIndirect {
        pub vertex_count: u32,
        pub instance_count: u32,
        pub first_vertex: u32,
        pub first_instance: u32,
    }

    /// The arguments of one draw of [`RenderPass::draw_indexed_indirect`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[expect(missing_docs, reason = "the names say it all")]
    pub struct DrawIndexedIndirect {
        pub index_count: u32,
        pub instance_count: u32,
        pub first_index: u32,
        pub base_vertex: i32,
        pub first_instance: u32,
    }
}

/// An open render pass. A draw that cannot work is left out, and [`Device::render_pass`] returns the first error.
pub struct RenderPass<'a> {
    pub(super) device: &'a mut Device,
    formats: TargetFormats,
    size: [u32; 2],
    read_only_depth: bool,
    reader: Reader,
    timed: bool,
    /// The index of the command that becomes the barrier, once all uses are known.
    barrier: usize,
    /// A bit for each vertex buffer that is bound, and for each that the pipeline reads.
    bound_slots: u32,
    wanted_slots: u32,
    index_count: Option<u64>,
    cull: Option<Cull>,
    front_face: Option<FrontFace>,
    /// The index of the capture that is open.
    pub(super) capture: Option<u32>,
}

impl Device {
    /// Records a render pass. The barriers before it follow from its targets and from what `record` binds.
    ///
    /// If the targets are at fault, nothing is recorded. After any other error the rest of the pass stands.
    pub fn render_pass(&mut self, targets: &RenderTargets<'_>, record: impl FnOnce(&mut RenderPass<'_>)) -> Result<()> {
        let result = self.timed(targets.name, |device| {
            let mut pass = RenderPass::begin(device, targets)?;
            record(&mut pass);
            pass.device.binder.end()
        });
        let probed =
            if self.prober.has_draws_in_pass() { self.end_probed_pass(targets.stored_depth()) } else { Ok(()) };
        result.and(probed).map_err(|error| error.within(format_args!("pass `{}`", targets.name)))
    }
}

impl<'a> RenderPass<'a> {
    fn begin(device: &'a mut Device, targets: &RenderTargets<'_>) -> Result<Self> {
        let (rendering, formats) = device.attach(targets).inspect_err(|_| device.abandon_scope())?;
        let (size @ [width, height], read_only_depth) =
            (rendering.size, rendering.depth.is_some_and(|depth| depth.read_only));
        let timed = device.frame.begin_pass(targets.name, device.timing.on_gpu);
        let reader = Reader::new(device, targets.color_views(), size);
        device.binder.target_size = Some(size);
        let list = &mut device.frame.list;
        let barrier = list.commands.len();
        list.commands.extend([
            Command::Nothing,
            Command::BeginRendering(list.renderings.len() as u32),
            Command::Viewport([0.0, 0.0, width as f32, height as f32]),
            Command::Scissor([0, 0, width, height]),
            Command::BlendConstant([0.0; 4]),
            Command::StencilReference { value: 0 },
        ]);
        list.renderings.push(rendering);
        let (bound_slots, wanted_slots, index_count, cull, front_face) = (0, 0, None, None, None);
        Ok(Self {
            device,
            formats,
            size,
            read_only_depth,
            reader,
            timed,
            barrier,
            bound_slots,
            wanted_slots,
            index_count,
            cull,
            front_face,
            capture: None,
        })
    }

    binding_methods!();

    /// The width and height of the targets.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Sets the pipeline of later draws, and its cull mode and front face. What is bound stays bound.
    pub fn set_pipeline(&mut self, pipeline: &Pipeline) {
        let result = self.try_set_pipeline(pipeline).inspect_err(|_| self.device.binder.pipeline = None);
        self.device.note(result);
    }

    fn try_set_pipeline(&mut self, pipeline: &Pipeline) -> Result<()> {
        let name = pipeline.name();
        let PipelineKind::Graphics(graphics) = &pipeline.0.kind else {
            return Err(Error::Misuse(format!("compute pipeline `{name}` cannot draw")));
        };
        if self.device.binder.pipeline.as_ref() != Some(pipeline) {
            let (built, found) = (&graphics.targets, &self.formats);
            ensure!(self.capture.is_none(), Misuse, "pipeline `{name}` cannot be set during a capture");
            ensure!(built == found, Mismatch, "pipeline `{name}` was built for {built}, but the pass has {found}");
            let clash = graphics.writes_depth && self.read_only_depth;
            ensure!(!clash, Mismatch, "pipeline `{name}` writes to the depth target, which is read-only");
            self.device.bind_pipeline(pipeline)?;
            if built.is_empty() {
                self.device.record(Command::DiscardPrimitives);
            }
            self.reader.set_pipeline(self.device, graphics.destinations)?;
            self.wanted_slots = graphics.vertex_slots;
        }
        self.set_cull(graphics.cull);
        self.set_front_face(graphics.front_face);
        Ok(())
    }

    /// Gives later draws a number of your own, which comes back with their [probed fragments](crate::ProbedFragment).
    #[doc(hidden)]
    pub fn tag_draws(&mut self, tag: u64) {
        self.device.prober.tag = tag;
    }

    /// Overrides the pipeline's cull mode, until a pipeline is set.
    #[inline]
    pub fn set_cull(&mut self, cull: Cull) {
        if self.cull.replace(cull) != Some(cull) {
            self.device.record(Command::Cull(cull));
        }
    }

    /// Overrides the pipeline's front face, until a pipeline is set.
    #[inline]
    pub fn set_front_face(&mut self, front_face: FrontFace) {
        if self.front_face.replace(front_face) != Some(front_face) {
            self.device.record(Command::FrontFace(front_face));
        }
    }

    /// Maps clip space to a rectangle: x, y, width and height in pixels. A negative height flips the picture.
    pub fn set_viewport(&mut self, rectangle @ [x, y, width, height]: [f32; 4]) {
        let [wide, high] = self.device.capabilities().limits.target_size.map(|side| side as f32);
        let inside = |start: f32, length: f32, most: f32| length.abs() <= most && start.abs() <= most;
        // A viewport may reach one short of twice the largest size, and these bounds keep it there.
        if width > 0.0
            && inside(x, width, wide)
            && inside(y, height, high)
            && x + width < 2.0 * wide - 1.0
            && y + height < 2.0 * high - 1.0
        {
            self.device.record(Command::Viewport(rectangle));
        } else {
            self.device.note(Err(Error::Misuse(format!("viewport {rectangle:?} is empty or too large"))));
        }
    }

    /// Draws only inside a rectangle: x, y, width and height in pixels, cut to the targets.
    pub fn set_scissor(&mut self, [x, y, width, height]: [u32; 4]) {
        let [wide, high] = self.size;
        let (x, y) = (x.min(wide), y.min(high));
        self.reader.scissor = [x, y, width.min(wide - x), height.min(high - y)];
        self.device.record(Command::Scissor(self.reader.scissor));
    }

    /// Sets the colour of [`BlendFactor::Constant`](crate::BlendFactor::Constant).
    pub fn set_blend_constant(&mut self, color: [f32; 4]) {
        self.device.record(Command::BlendConstant(color));
    }

    /// Sets the value that the stencil test compares and writes.
    pub fn set_stencil_reference(&mut self, value: u8) {
        self.device.record(Command::StencilReference { value: value.into() });
    }

    /// Binds the vertex buffer that the pipeline's layout number `slot` describes.
    #[inline]
    pub fn set_vertex_buffer(&mut self, slot: u32, slice: impl Into<BufferSlice>) {
        let result = self.try_set_vertex_buffer(slot, slice.into());
        self.device.note(result);
    }

    #[inline]
    fn try_set_vertex_buffer(&mut self, slot: u32, slice: BufferSlice) -> Result<()> {
        let most = self.device.capabilities().limits.vertex_buffers.min(u32::BITS);
        ensure!(slot < most, Unsupported, "there is no vertex buffer {slot}: this GPU has {most}");
        self.bound_slots &= !(1 << slot);
        let RawRange { buffer, offset, size } =
            self.device.read_slice(slice, BufferUsage::VERTEX, Uses::ATTRIBUTE, 4)?;
        ensure!(size > 0, Misuse, "vertex buffer {slot} is empty");
        self.device.record(Command::BindVertexBuffer { slot, buffer, offset });
        self.bound_slots |= 1 << slot;
        Ok(())
    }

    /// Binds the indices of later indexed draws.
    #[inline]
    pub fn set_index_buffer(&mut self, slice: impl Into<BufferSlice>, format: IndexFormat) {
        let width = if format == IndexFormat::U16 { 2 } else { 4 };
        self.index_count = None;
        let result = self.device.read_slice(slice.into(), BufferUsage::INDEX, Uses::INDEX, width).and_then(|range| {
            ensure!(range.size > 0, Misuse, "the index buffer is empty");
            self.index_count = Some(range.size / width);
            self.device.record(Command::BindIndexBuffer { format, buffer: range.buffer, offset: range.offset });
            Ok(())
        });
        self.device.note(result);
    }

    /// Draws a range of vertices, once for each of a range of instances.
    #[inline]
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        let result = self.prepare(1).map(|()| {
            self.device.record(Command::Draw {
                vertices: vertices.len() as u32,
                instances: instances.len() as u32,
                first_vertex: vertices.start,
                first_instance: instances.start,
            });
        });
        self.device.note(result);
    }

    /// Draws a range of indices, with `base_vertex` added to each, once for each of a range of instances.
    #[inline]
    pub fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) {
        let result = self.check_indices(indices.start.max(indices.end)).and_then(|()| self.prepare(1)).map(|()| {
            self.device.record(Command::DrawIndexed {
                indices: indices.len() as u32,
                instances: instances.len() as u32,
                first_index: indices.start,
                base_vertex,
                first_instance: instances.start,
            });
        });
        self.device.note(result);
    }

    /// Draws `count` times, with [`DrawIndirect`] arguments that lie one after another in a buffer.
    pub fn draw_indirect(&mut self, arguments: impl Into<BufferSlice>, count: u32) {
        let result = self.try_draw_indirect(arguments.into(), count, false);
        self.device.note(result);
    }

    /// Draws `count` times, with [`DrawIndexedIndirect`] arguments that lie one after another in a buffer.
    pub fn draw_indexed_indirect(&mut self, arguments: impl Into<BufferSlice>, count: u32) {
        let result = self.check_indices(0).and_then(|()| self.try_draw_indirect(arguments.into(), count, true));
        self.device.note(result);
    }

    fn try_draw_indirect(&mut self, arguments: BufferSlice, count: u32, indexed: bool) -> Result<()> {
        let stride = if indexed { size_of::<DrawIndexedIndirect>() } else { size_of::<DrawIndirect>() } as u64;
        let RawRange { buffer, offset, size } =
            self.device.read_slice(arguments, BufferUsage::INDIRECT, Uses::INDIRECT, 4)?;
        ensure!(u64::from(count) * stride <= size, Misuse, "{size} bytes cannot hold the arguments of {count} draws");
        self.prepare(count)?;
        let most = self.device.capabilities().limits.indirect_draws;
        for done in (0..count).step_by(most as usize) {
            let (count, offset) = ((count - done).min(most), offset + u64::from(done) * stride);
            self.device.record(Command::DrawIndirect { indexed, count, buffer, offset });
        }
        Ok(())
    }

    #[inline]
    fn check_indices(&self, end: u32) -> Result<()> {
        let count = self.index_count.ok_or_else(|| Error::Misuse("no index buffer is set".into()))?;
        ensure!(u64::from(end) <= count, Misuse, "a draw reads up to index {end}, but the index buffer has {count}");
        Ok(())
    }

    #[inline]
    pub(super) fn prepare(&mut self, draws: u32) -> Result<()> {
        if !self.device.binder.ready {
            self.make_ready()?;
        }
        self.reader.before_draw(self.device)?;
        self.device.frame.draws += u64::from(draws);
        Ok(())
    }

    fn make_ready(&mut self) -> Result<()> {
        let pipeline = self.device.binder.pipeline.as_ref().ok_or_else(no_pipeline)?;
        let (name, missing) = (pipeline.name(), self.wanted_slots & !self.bound_slots);
        ensure!(
            missing == 0,
            Mismatch,
            "pipeline `{name}` reads vertex buffer {}, which is not set",
            missing.trailing_zeros()
        );
        // Each draw of a probed pipeline has an aim of its own, so the binder stays unready.
        if let PipelineKind::Graphics(Graphics { probed: Some(nearer), .. }) = pipeline.0.kind {
            return self.device.make_current_with_probe(self.size, nearer);
        }
        self.device.make_current()?;
        self.device.binder.ready = true;
        Ok(())
    }
}

/// Closing the pass here keeps the frame valid even if the caller's closure panics.
impl Drop for RenderPass<'_> {
    fn drop(&mut self) {
        self.end_capture();
        let _ = self.device.binder.end();
        self.reader.end(self.device);
        self.device.frame.list.commands[self.barrier] = self.device.close_scope();
        self.device.record(Command::EndRendering);
        self.device.frame.end_pass(self.timed);
    }
}

impl Device {
    /// Checks a range that the fixed stages read, and adds it to the scope.
    #[inline]
    pub(super) fn read_slice(
        &mut self,
        slice: BufferSlice,
        usage: BufferUsage,
        uses: Uses,
        alignment: u64,
    ) -> Result<RawRange> {
        let slice = self.resolve_slice(slice, usage)?;
        let offset = slice.range.offset;
        ensure!(
            offset.is_multiple_of(alignment),
            Misuse,
            "{usage:?} starts at offset {offset}, not a multiple of {alignment}"
        );
        slice.tracked.map_or(Ok(()), |buffer| self.add_use(Use::Buffer(buffer, uses)))?;
        Ok(slice.range)
    }
}
