//! Transform feedback in a render pass.

use super::binder::no_pipeline;
use super::{Destinations, RenderPass, RenderTargets};
use crate::driver::{Capture, CaptureTarget, Command, Uses};
use crate::error::ensure;
use crate::pipeline::PipelineKind;
use crate::{BufferUsage, Device, Error, Features, Feedback, Result};

impl Device {
    /// Records a pass that draws no pixels, for pipelines that have no targets and only [capture](RenderPass::capture).
    pub fn capture_pass(&mut self, name: &str, record: impl FnOnce(&mut RenderPass<'_>)) -> Result<()> {
        self.render_pass(&RenderTargets::none(name), record)
    }
}

impl RenderPass<'_> {
    /// Captures the vertices of what `draw` draws with the pipeline that is set, which it cannot change. `buffers` has
    /// one for each that the shader writes, in the order of their numbers; what they held is replaced.
    ///
    /// Strips are captured as separate primitives. Once a buffer has no room for one, nothing more goes into any.
    pub fn capture(&mut self, buffers: &[Feedback], draw: impl FnOnce(&mut Self)) {
        self.capturing(buffers, false, draw);
    }

    /// The same, after the vertices that the buffers have from earlier passes.
    pub fn capture_more(&mut self, buffers: &[Feedback], draw: impl FnOnce(&mut Self)) {
        self.capturing(buffers, true, draw);
    }

    /// Draws as many vertices as the buffer holds, with no read-back. Set it as a vertex buffer too, for its contents.
    pub fn draw_captured(&mut self, feedback: Feedback, instances: std::ops::Range<u32>) {
        let result = self.try_draw_captured(feedback, instances);
        self.device.note(result);
    }

    fn try_draw_captured(&mut self, feedback: Feedback, instances: std::ops::Range<u32>) -> Result<()> {
        let (capabilities, stride) = (self.device.capabilities(), feedback.stride);
        let most = capabilities.limits.feedback_stride;
        ensure!(
            capabilities.features.contains(Features::FEEDBACK_DRAW),
            Unsupported,
            "this GPU cannot draw by a captured count"
        );
        ensure!(stride <= most, Unsupported, "captured vertices have {stride} bytes, but this GPU allows {most}");
        let counter =
            self.device.read_slice(feedback.counter.into(), BufferUsage::FEEDBACK, Uses::CAPTURED_COUNT, 4)?.buffer;
        self.prepare(1)?;
        let (instances, first_instance) = (instances.len() as u32, instances.start);
        self.device.record(Command::DrawCaptured { counter, stride, instances, first_instance });
        Ok(())
    }

    fn capturing(&mut self, buffers: &[Feedback], resumes: bool, draw: impl FnOnce(&mut Self)) {
        match self.begin_capture(buffers, resumes) {
            Ok(()) => {
                draw(self);
                self.end_capture();
            }
            Err(error) => self.device.note(Err(error)),
        }
    }

    fn begin_capture(&mut self, buffers: &[Feedback], resumes: bool) -> Result<()> {
        ensure!(self.capture.is_none(), Misuse, "a capture cannot begin inside another");
        let pipeline = self.device.binder.pipeline.clone().ok_or_else(no_pipeline)?;
        let PipelineKind::Graphics(graphics) = &pipeline.0.kind else { return Err(no_pipeline()) };
        let (name, wanted, given) = (pipeline.name(), graphics.captured.len(), buffers.len());
        ensure!(
            wanted > 0,
            Mismatch,
            "pipeline `{name}` captures nothing: give it `xfb_offset` qualifiers or a feedback layout"
        );
        ensure!(wanted == given, Mismatch, "pipeline `{name}` writes {wanted} feedback buffers, but {given} are given");
        ensure!(
            graphics.destinations == Destinations::default(),
            Unsupported,
            "pipeline `{name}` cannot both capture and read its targets"
        );
        let mut capture = Capture { resumes, ..Capture::default() };
        for (feedback, written) in buffers.iter().zip(&graphics.captured) {
            feedback.check(written).map_err(|error| pipeline.0.blame(error))?;
            let counter = self.device.buffer(feedback.counter)?;
            // A second capture would need a barrier, which cannot stand inside a pass.
            if counter.pending.contains(Uses::CAPTURE) {
                let name = &self.device.buffer(feedback.vertices)?.name;
                return Err(Error::Misuse(format!("buffer `{name}` is captured into twice in one pass")));
            }
            let [vertices, counter] = [feedback.vertices, feedback.counter]
                .map(|buffer| self.device.read_slice(buffer.into(), BufferUsage::FEEDBACK, Uses::CAPTURE, 4));
            let (vertices, counter) = (vertices?, counter?.buffer);
            capture.targets[written.index as usize] =
                Some(CaptureTarget { vertices: vertices.buffer, size: vertices.size, counter });
        }
        let list = &mut self.device.frame.list;
        let index = list.captures.len() as u32;
        list.captures.push(capture);
        list.commands.push(Command::BeginCapture(index));
        self.capture = Some(index);
        Ok(())
    }

    pub(super) fn end_capture(&mut self) {
        self.capture.take().into_iter().for_each(|index| self.device.record(Command::EndCapture(index)));
    }
}
