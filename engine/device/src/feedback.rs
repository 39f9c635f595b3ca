//! Buffers that transform feedback fills.

use vulkiln_shader::reflect::CapturedBuffer;

use crate::error::ensure;
use crate::{Buffer, BufferDescription, BufferSlice, BufferUsage, Device, Error, Result, ShaderData, Shape};

/// A buffer of vertices that a [capture](crate::RenderPass::capture) fills, with a count that stays on the GPU.
#[derive(Clone, Copy, Debug)]
pub struct Feedback {
    pub(crate) vertices: Buffer,
    /// The bytes that were captured, as one word.
    pub(crate) counter: Buffer,
    pub(crate) stride: u32,
    shape: &'static Shape,
}

impl From<Feedback> for BufferSlice {
    fn from(feedback: Feedback) -> Self {
        feedback.vertices.into()
    }
}

impl Feedback {
    /// The vertices, for use as a vertex buffer or as a `buffer` block.
    pub fn buffer(self) -> Buffer {
        self.vertices
    }

    /// One `u32`: the bytes that have been captured. It can be read back without waiting, or read by a shader.
    pub fn counter(self) -> Buffer {
        self.counter
    }

    /// Whether what a shader writes to a buffer is laid out as these vertices are.
    pub(crate) fn check(&self, written: &CapturedBuffer) -> Result<()> {
        let (index, wanted, own) = (written.index, written.stride, self.stride);
        ensure!(
            wanted == own,
            Mismatch,
            "feedback buffer {index} has vertices of {own} bytes, but {wanted} are written"
        );
        let Shape::Struct { name, fields } = self.shape else { return Ok(()) };
        for output in &written.outputs {
            let short = output.name.rsplit('.').next().unwrap_or_default();
            if let Some(field) = fields.iter().find(|it| it.name == short && it.offset != output.offset as usize) {
                let (captured, own) = (output.offset, field.offset);
                return Err(Error::Mismatch(format!(
                    "`{short}` is captured at offset {captured}, but `{name}` has it at {own}"
                )));
            }
        }
        Ok(())
    }
}

impl Device {
    /// Makes room to capture `capacity` vertices of type `T`. It starts with none.
    pub fn create_feedback<T: ShaderData>(&mut self, name: &str, capacity: usize) -> Result<Feedback> {
        let usage = BufferUsage::FEEDBACK | BufferUsage::STORAGE;
        let vertices =
            self.create_buffer(&BufferDescription::array_of::<T>(name, usage | BufferUsage::VERTEX, capacity))?;
        let counter = self
            .create_buffer(&BufferDescription::of::<u32>(&format!("count of {name}"), usage | BufferUsage::INDIRECT));
        let counter = counter.inspect_err(|_| self.destroy_buffer(vertices))?;
        Ok(Feedback { vertices, counter, stride: size_of::<T>().try_into().unwrap_or(u32::MAX), shape: T::SHAPE })
    }

    /// Submits the frame, waits for it, and returns how many vertices the buffer holds.
    pub fn captured_count(&mut self, feedback: Feedback) -> Result<u32> {
        let bytes = u64::from(self.read_buffer::<u32>(feedback.counter)?[0]).min(self.buffer_size(feedback.vertices)?);
        Ok(bytes as u32 / feedback.stride)
    }

    /// Submits the frame, waits for it, and returns the captured vertices as values of `T`.
    pub fn read_captured<T: bytemuck::Pod>(&mut self, feedback: Feedback) -> Result<Vec<T>> {
        match u64::from(self.captured_count(feedback)?) * u64::from(feedback.stride) {
            0 => Ok(Vec::new()),
            bytes => self.read_buffer(feedback.vertices.slice(..bytes)),
        }
    }

    /// Ends the handle now, and frees the memory once the frames that use it have finished.
    pub fn destroy_feedback(&mut self, feedback: Feedback) {
        self.destroy_buffer(feedback.vertices);
        self.destroy_buffer(feedback.counter);
    }
}
