//! Translates a list of commands into a command buffer.

use std::ffi::CStr;
use std::ops::Range;

use ash::vk::{self, Handle};
use vulkiln_device::driver::{
    Attachment, Barrier, Capture, CaptureTarget, Command, CommandList, RawBuffer, Region, Rendering, Uses,
};
use vulkiln_device::{DrawIndexedIndirect, DrawIndirect, Filter, Load};
use vulkiln_shader::reflect::Scalar;
use vulkiln_shader::settings::FEEDBACK_BUFFERS;

use crate::context::Context;
use crate::convert;

const SOURCE: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
const DESTINATION: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
/// Each counter is at the start of its buffer.
const STARTS: [u64; FEEDBACK_BUFFERS] = [0; FEEDBACK_BUFFERS];

/// Vectors that are reused between submissions.
#[derive(Default)]
pub(crate) struct Scratch {
    barriers: Vec<vk::ImageMemoryBarrier2<'static>>,
    copies: Vec<vk::BufferCopy>,
}

pub(crate) struct Encoder<'a> {
    context: &'a Context,
    device: &'a ash::Device,
    out: vk::CommandBuffer,
    queries: vk::QueryPool,
    list: &'a CommandList,
    /// Of the pipeline bound last. Any layout serves for push constants.
    layout: vk::PipelineLayout,
    bind_point: vk::PipelineBindPoint,
}

impl<'a> Encoder<'a> {
    /// # Safety
    /// `out` must be recording, and belong to this thread for the encoder's life. `list` must keep the device's contract.
    pub unsafe fn new(
        context: &'a Context,
        out: vk::CommandBuffer,
        queries: vk::QueryPool,
        layout: vk::PipelineLayout,
        list: &'a CommandList,
    ) -> Self {
        Self {
            context,
            device: &context.device,
            out,
            queries,
            list,
            layout,
            bind_point: vk::PipelineBindPoint::GRAPHICS,
        }
    }

    /// `range` must start and end outside any pass.
    pub fn encode(mut self, range: Range<usize>, scratch: &mut Scratch) {
        if range.start == 0 && self.list.timestamps > 0 {
            // SAFETY: see `new`; the pool has at least this many queries.
            unsafe { self.device.cmd_reset_query_pool(self.out, self.queries, 0, self.list.timestamps) };
        }
        let mut commands = self.list.commands[range].iter();
        while let Some(command) = commands.next() {
            self.command(command, commands.as_slice(), scratch);
        }
    }

    #[inline]
    fn command(&mut self, command: &Command, rest: &[Command], scratch: &mut Scratch) {
        let (device, out, list) = (self.device, self.out, self.list);
        // SAFETY: see `new`.
        unsafe {
            match *command {
                Command::Nothing => {}
                Command::Barrier(index) => self.barrier(&list.barriers[index as usize], &mut scratch.barriers),
                Command::BeginLabel(start) => {
                    self.label(CStr::from_bytes_until_nul(&list.bytes[start as usize..]).ok())
                }
                Command::EndLabel => self.label(None),
                Command::Timestamp { index } => {
                    device.cmd_write_timestamp2(out, vk::PipelineStageFlags2::ALL_COMMANDS, self.queries, index);
                }
                Command::BeginRendering(index) => self.begin_rendering(&list.renderings[index as usize]),
                Command::EndRendering => device.cmd_end_rendering(out),
                Command::LocalReadBarrier => {
                    let memory = [dependency(Uses::COLOR_TARGET, Uses::LOCAL_READ)];
                    let info = vk::DependencyInfo::default().dependency_flags(vk::DependencyFlags::BY_REGION);
                    device.cmd_pipeline_barrier2(out, &info.memory_barriers(&memory));
                }
                Command::BindPipeline { pipeline, compute } => {
                    self.layout = Handle::from_raw(pipeline.layout);
                    self.bind_point =
                        if compute { vk::PipelineBindPoint::COMPUTE } else { vk::PipelineBindPoint::GRAPHICS };
                    device.cmd_bind_pipeline(out, self.bind_point, Handle::from_raw(pipeline.pipeline));
                }
                Command::BindSet { index, set } => {
                    device.cmd_bind_descriptor_sets(
                        out,
                        self.bind_point,
                        self.layout,
                        index,
                        &[Handle::from_raw(set.0)],
                        &[],
                    );
                }
                Command::PushConstants { start, size } => {
                    let bytes = &list.bytes[start as usize..][..size as usize];
                    device.cmd_push_constants(out, self.layout, vk::ShaderStageFlags::ALL, 0, bytes);
                }
                Command::BindVertexBuffer { slot, buffer, offset } => {
                    device.cmd_bind_vertex_buffers(out, slot, &[raw(buffer)], &[offset])
                }
                Command::BindIndexBuffer { format, buffer, offset } => {
                    device.cmd_bind_index_buffer(out, raw(buffer), offset, convert::index_type(format));
                }
                Command::Viewport([x, y, width, height]) => {
                    device.cmd_set_viewport(
                        out,
                        0,
                        &[vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }],
                    );
                }
                Command::Scissor(rectangle) => device.cmd_set_scissor(out, 0, &[convert::rectangle(rectangle)]),
                Command::Cull(cull) => device.cmd_set_cull_mode(out, convert::cull(cull)),
                Command::FrontFace(face) => device.cmd_set_front_face(out, convert::front_face(face)),
                Command::DiscardPrimitives => device.cmd_set_rasterizer_discard_enable(out, true),
                Command::BlendConstant(color) => device.cmd_set_blend_constants(out, &color),
                Command::StencilReference { value } => {
                    device.cmd_set_stencil_reference(out, vk::StencilFaceFlags::FRONT_AND_BACK, value)
                }
                Command::Draw { vertices, instances, first_vertex, first_instance } => {
                    device.cmd_draw(out, vertices, instances, first_vertex, first_instance);
                }
                Command::DrawIndexed { indices, instances, first_index, base_vertex, first_instance } => {
                    device.cmd_draw_indexed(out, indices, instances, first_index, base_vertex, first_instance);
                }
                Command::DrawIndirect { indexed: false, count, buffer, offset } => {
                    device.cmd_draw_indirect(out, raw(buffer), offset, count, size_of::<DrawIndirect>() as u32);
                }
                Command::DrawIndirect { indexed: true, count, buffer, offset } => {
                    device.cmd_draw_indexed_indirect(
                        out,
                        raw(buffer),
                        offset,
                        count,
                        size_of::<DrawIndexedIndirect>() as u32,
                    );
                }
                Command::BeginCapture(index) => self.begin_capture(&list.captures[index as usize]),
                Command::EndCapture(index) => {
                    let (counters, count) = counters(&list.captures[index as usize]);
                    let end = self.context.feedback.fp().cmd_end_transform_feedback_ext;
                    end(out, 0, count, counters.as_ptr(), STARTS.as_ptr());
                }
                Command::DrawCaptured { counter, stride, instances, first_instance } => {
                    let draw = self.context.feedback.fp().cmd_draw_indirect_byte_count_ext;
                    draw(out, instances, first_instance, raw(counter), 0, 0, stride);
                }
                Command::Dispatch([x, y, z]) => device.cmd_dispatch(out, x, y, z),
                Command::DispatchIndirect { buffer, offset } => device.cmd_dispatch_indirect(out, raw(buffer), offset),
                Command::ClearBuffer(buffer) => device.cmd_fill_buffer(out, raw(buffer), 0, vk::WHOLE_SIZE, 0),
                Command::CopyBuffer { from, from_offset, to, to_offset, size } => {
                    let copy = vk::BufferCopy { src_offset: from_offset, dst_offset: to_offset, size: size.into() };
                    scratch.copies.push(copy);
                    // With no barrier between them, the parts that they write are apart.
                    if !matches!(rest, [Command::CopyBuffer { from: a, to: b, .. }, ..] if (*a, *b) == (from, to)) {
                        device.cmd_copy_buffer(out, raw(from), raw(to), &scratch.copies);
                        scratch.copies.clear();
                    }
                }
                Command::CopyBufferToTexture { buffer, offset, region } => {
                    let region = &list.regions[region as usize];
                    device.cmd_copy_buffer_to_image(
                        out,
                        raw(buffer),
                        image(region),
                        DESTINATION,
                        &[packed(region, offset)],
                    );
                }
                Command::CopyTextureToBuffer { buffer, offset, region } => {
                    let region = &list.regions[region as usize];
                    device.cmd_copy_image_to_buffer(out, image(region), SOURCE, raw(buffer), &[packed(region, offset)]);
                }
                Command::CopyTexture { region } => self.copy_texture(region as usize, None),
                Command::Blit { region, filter } => self.copy_texture(region as usize, Some(filter)),
                Command::ClearTexture { region, value } => self.clear_texture(&list.regions[region as usize], value),
            }
        }
    }

    /// Opens a label, or with no name closes one.
    fn label(&self, name: Option<&CStr>) {
        let Some(debug) = &self.context.debug else { return };
        // SAFETY: see `new`.
        unsafe {
            match name {
                Some(name) => {
                    debug.cmd_begin_debug_utils_label(self.out, &vk::DebugUtilsLabelEXT::default().label_name(name))
                }
                None => debug.cmd_end_debug_utils_label(self.out),
            }
        }
    }

    fn barrier(&self, barrier: &Barrier, images: &mut Vec<vk::ImageMemoryBarrier2<'static>>) {
        images.clear();
        images.extend(self.list.texture_barriers[barrier.textures.clone()].iter().map(|texture| {
            let (masks, depth) = (dependency(texture.before, texture.after), texture.format.has_depth());
            vk::ImageMemoryBarrier2::default()
                .src_stage_mask(masks.src_stage_mask)
                .src_access_mask(masks.src_access_mask)
                .dst_stage_mask(masks.dst_stage_mask)
                .dst_access_mask(masks.dst_access_mask)
                .old_layout(convert::layout(texture.before, depth))
                .new_layout(convert::layout(texture.after, depth))
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .image(Handle::from_raw(texture.texture.0))
                .subresource_range(convert::subresources(texture.range, texture.format, true))
        }));
        let memory = [dependency(barrier.before, barrier.after)];
        let info = vk::DependencyInfo::default()
            .memory_barriers(&memory[..usize::from(!barrier.before.is_empty())])
            .image_memory_barriers(images);
        // SAFETY: see `new`.
        unsafe { self.device.cmd_pipeline_barrier2(self.out, &info) };
    }

    fn begin_rendering(&self, rendering: &Rendering) {
        let colors = rendering.colors.map(|color| color.map(attachment).unwrap_or_default());
        let depth = rendering.depth.map(attachment).unwrap_or_default();
        let mut info = vk::RenderingInfo::default()
            .render_area(convert::rectangle([0, 0, rendering.size[0], rendering.size[1]]))
            .layer_count(rendering.layers)
            .color_attachments(&colors[..rendering.colors.iter().flatten().count()]);
        if let Some(target) = rendering.depth {
            info = info.depth_attachment(&depth);
            if target.format.has_stencil() {
                info = info.stencil_attachment(&depth);
            }
        }
        // SAFETY: see `new`.
        unsafe { self.device.cmd_begin_rendering(self.out, &info) };
    }

    fn begin_capture(&self, capture: &Capture) {
        let (functions, (counters, count)) = (self.context.feedback.fp(), counters(capture));
        let targets = (0..).zip(capture.targets).filter_map(|(index, target)| Some((index, target?)));
        // SAFETY: see `new`; each pointer leads to as many values as are counted.
        unsafe {
            for (index, CaptureTarget { vertices, size, .. }) in targets {
                (functions.cmd_bind_transform_feedback_buffers_ext)(self.out, index, 1, &raw(vertices), &0, &size);
            }
            let count = if capture.resumes { count } else { 0 };
            (functions.cmd_begin_transform_feedback_ext)(self.out, 0, count, counters.as_ptr(), STARTS.as_ptr());
        }
    }

    fn copy_texture(&self, region: usize, filter: Option<Filter>) {
        let (from, to) = (&self.list.regions[region], &self.list.regions[region + 1]);
        let (src_subresource, dst_subresource) = (layers(from, true), layers(to, true));
        if let Some(filter) = filter.map(convert::filter) {
            let [src_offsets, dst_offsets] = [from, to].map(|region| [[0; 3], region.size].map(convert::offset));
            let blit = vk::ImageBlit { src_subresource, src_offsets, dst_subresource, dst_offsets };
            // SAFETY: see `new`.
            unsafe {
                self.device.cmd_blit_image(self.out, image(from), SOURCE, image(to), DESTINATION, &[blit], filter)
            };
        } else {
            let copy = vk::ImageCopy {
                src_subresource,
                dst_subresource,
                src_offset: convert::offset(from.origin),
                dst_offset: convert::offset(to.origin),
                extent: convert::extent(from.size),
            };
            // SAFETY: see `new`.
            unsafe { self.device.cmd_copy_image(self.out, image(from), SOURCE, image(to), DESTINATION, &[copy]) };
        }
    }

    fn clear_texture(&self, region: &Region, value: [f32; 4]) {
        let ranges = [convert::subresources(region.range, region.format, true)];
        // SAFETY: see `new`.
        unsafe {
            if region.format.has_depth() {
                let value = vk::ClearDepthStencilValue { depth: value[0], stencil: 0 };
                self.device.cmd_clear_depth_stencil_image(self.out, image(region), DESTINATION, &value, &ranges);
            } else {
                let value = convert::clear_color(value, region.format);
                self.device.cmd_clear_color_image(self.out, image(region), DESTINATION, &value, &ranges);
            }
        }
    }
}

/// The counter of each buffer, and how many there are up to the last.
fn counters(capture: &Capture) -> ([vk::Buffer; FEEDBACK_BUFFERS], u32) {
    let count = capture.targets.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1);
    (capture.targets.map(|target| target.map(|target| raw(target.counter)).unwrap_or_default()), count)
}

/// Only writes need to be made available; for reads it is enough that they have finished.
fn dependency(before: Uses, after: Uses) -> vk::MemoryBarrier2<'static> {
    let (stages, accesses) = convert::scope(after);
    vk::MemoryBarrier2::default()
        .src_stage_mask(convert::scope(before).0)
        .src_access_mask(convert::scope(before & Uses::WRITE).1)
        .dst_stage_mask(stages)
        .dst_access_mask(accesses)
}

fn attachment(target: Attachment) -> vk::RenderingAttachmentInfo<'static> {
    let depth = target.format.has_depth();
    let (uses, store) = match (depth, target.read_only) {
        (true, true) => (Uses::DEPTH_READ, vk::AttachmentStoreOp::NONE),
        (true, false) => (Uses::DEPTH_TARGET, vk::AttachmentStoreOp::STORE),
        (false, _) => (Uses::COLOR_TARGET, vk::AttachmentStoreOp::STORE),
    };
    let layout = convert::layout(uses, depth);
    let mut info = vk::RenderingAttachmentInfo::default()
        .image_view(Handle::from_raw(target.view.0))
        .image_layout(if target.local_read { convert::layout(Uses::LOCAL_READ, depth) } else { layout })
        .store_op(if target.store || target.read_only { store } else { vk::AttachmentStoreOp::DONT_CARE });
    info = match target.load {
        Load::Keep => info.load_op(vk::AttachmentLoadOp::LOAD),
        Load::Discard => info.load_op(vk::AttachmentLoadOp::DONT_CARE),
        Load::Clear(value) => info.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(match depth {
            true => vk::ClearValue {
                depth_stencil: vk::ClearDepthStencilValue { depth: value[0], stencil: value[1] as u32 },
            },
            false => vk::ClearValue { color: convert::clear_color(value, target.format) },
        }),
    };
    let Some(resolve) = target.resolve else { return info };
    let averaged = !depth && target.format.scalar() == Scalar::F32;
    info.resolve_image_view(Handle::from_raw(resolve.0)).resolve_image_layout(layout).resolve_mode(if averaged {
        vk::ResolveModeFlags::AVERAGE
    } else {
        vk::ResolveModeFlags::SAMPLE_ZERO
    })
}

fn raw(buffer: RawBuffer) -> vk::Buffer {
    Handle::from_raw(buffer.0)
}

fn image(region: &Region) -> vk::Image {
    Handle::from_raw(region.texture.0)
}

fn layers(region: &Region, with_stencil: bool) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers {
        aspect_mask: convert::subresources(region.range, region.format, with_stencil).aspect_mask,
        mip_level: region.range.first_mip,
        base_array_layer: region.range.first_layer,
        layer_count: region.range.layers,
    }
}

fn packed(region: &Region, offset: u64) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .buffer_offset(offset)
        .image_subresource(layers(region, false))
        .image_offset(convert::offset(region.origin))
        .image_extent(convert::extent(region.size))
}
