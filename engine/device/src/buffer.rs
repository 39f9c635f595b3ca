//! Buffers, and ranges of them.

use std::ops::{Bound, Range, RangeBounds};

use crate::driver::{Command, Object, RawBuffer, Uses};
use crate::error::ensure;
use crate::handle::{Key, stale};
use crate::{Device, Result, ShaderData, Shape};

/// A buffer in the GPU's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Buffer(pub(crate) Key);

impl Buffer {
    /// A range of its bytes.
    pub fn slice(self, range: impl RangeBounds<u64>) -> BufferSlice {
        let offset = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => Some(end.saturating_add(1)),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => None,
        };
        BufferSlice(Slice::Stored { buffer: self, offset, end })
    }
}

/// A range of a [`Buffer`], or data that lasts for one frame (see [`Device::transient`]).
#[derive(Clone, Copy, Debug)]
pub struct BufferSlice(pub(crate) Slice);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Slice {
    Stored { buffer: Buffer, offset: u64, end: Option<u64> },
    Transient { frame: u64, range: RawRange, shape: &'static Shape },
}

impl From<Buffer> for BufferSlice {
    fn from(buffer: Buffer) -> Self {
        buffer.slice(..)
    }
}

/// A checked range of a driver's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RawRange {
    pub buffer: RawBuffer,
    pub offset: u64,
    pub size: u64,
}

bitflags::bitflags! {
    /// What a buffer is used for. Any buffer can be written, copied and read back.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct BufferUsage: u8 {
        /// Vertex or instance attributes.
        const VERTEX = 1;
        /// Indices.
        const INDEX = 1 << 1;
        /// A `uniform` block.
        const UNIFORM = 1 << 2;
        /// A `buffer` block.
        const STORAGE = 1 << 3;
        /// The arguments of indirect draws and dispatches.
        const INDIRECT = 1 << 4;
        /// Transform feedback. [`Device::create_feedback`] makes such buffers.
        const FEEDBACK = 1 << 5;
    }
}

/// A buffer to be made.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct BufferDescription<'a> {
    name: &'a str,
    usage: BufferUsage,
    size: u64,
    shape: &'static Shape,
}

impl<'a> BufferDescription<'a> {
    /// A buffer of `size` plain bytes.
    pub fn new(name: &'a str, usage: BufferUsage, size: u64) -> Self {
        Self { name, usage, size, shape: <[u8]>::SHAPE }
    }

    /// A buffer for one `T`, whose layout is checked against each block that it is bound to.
    pub fn of<T: ShaderData>(name: &'a str, usage: BufferUsage) -> Self {
        Self { name, usage, size: size_of::<T>() as u64, shape: T::SHAPE }
    }

    /// A buffer for `length` values of `T`, checked against blocks whose only member is an array.
    pub fn array_of<T: ShaderData>(name: &'a str, usage: BufferUsage, length: usize) -> Self {
        Self { name, usage, size: (size_of::<T>() as u64).saturating_mul(length as u64), shape: <[T]>::SHAPE }
    }
}

pub(crate) struct BufferSlot {
    pub name: Box<str>,
    pub raw: RawBuffer,
    pub size: u64,
    pub usage: BufferUsage,
    pub shape: &'static Shape,
    /// The last write, or all reads since it.
    pub state: Uses,
    /// The uses in the pass being recorded.
    pub pending: Uses,
    /// Covers what has been copied into it since its last barrier.
    pub copied: Range<u64>,
}

/// A [`BufferSlice`] that has been looked up and checked.
pub(crate) struct ResolvedSlice {
    pub range: RawRange,
    pub shape: &'static Shape,
    /// Transient data needs no barrier, and so has no handle.
    pub tracked: Option<Buffer>,
}

impl Device {
    /// Makes a buffer full of zeros.
    pub fn create_buffer(&mut self, description: &BufferDescription<'_>) -> Result<Buffer> {
        let buffer = self.allocate_buffer(description)?;
        self.clear_buffer(buffer)?;
        Ok(buffer)
    }

    /// Makes a buffer that holds `data`, whose layout is checked against each block that it is bound to.
    pub fn create_buffer_with<T: ShaderData + ?Sized>(
        &mut self,
        name: &str,
        usage: BufferUsage,
        data: &T,
    ) -> Result<Buffer> {
        let size = size_of_val(data) as u64;
        let buffer = self.allocate_buffer(&BufferDescription { name, usage, size, shape: T::SHAPE })?;
        self.write_buffer(buffer, 0, data).inspect_err(|_| self.destroy_buffer(buffer))?;
        Ok(buffer)
    }

    pub(crate) fn allocate_buffer(&mut self, description: &BufferDescription<'_>) -> Result<Buffer> {
        let &BufferDescription { name, usage, size, shape } = description;
        let (capabilities, captures) = (self.capabilities(), usage.contains(BufferUsage::FEEDBACK));
        capabilities.check_feedback(captures)?;
        let limits = &capabilities.limits;
        let most = limits.buffer_size.min(if captures { limits.feedback_size } else { u64::MAX }) & !3;
        ensure!(size > 0, Misuse, "buffer `{name}` is empty");
        ensure!(size <= most, Unsupported, "buffer `{name}` has {size} bytes, but this GPU allows {most}");
        // Fills work in whole words.
        let raw = self.shared.driver.create_buffer(name, size.next_multiple_of(4), usage)?;
        let (state, pending) = (Uses::empty(), Uses::empty());
        let slot = BufferSlot { name: name.into(), raw, size, usage, shape, state, pending, copied: 0..0 };
        Ok(Buffer(self.buffers.insert(slot)))
    }

    /// Fills a buffer with zeros.
    pub fn clear_buffer(&mut self, buffer: Buffer) -> Result<()> {
        let slot = self.buffer(buffer)?;
        let (raw, size) = (slot.raw, slot.size);
        self.before_copy_into(buffer, 0..size)?;
        self.record(Command::ClearBuffer(raw));
        Ok(())
    }

    /// A buffer's size in bytes.
    pub fn buffer_size(&self, buffer: Buffer) -> Result<u64> {
        Ok(self.buffer(buffer)?.size)
    }

    /// Ends the handle now, and frees the memory once the frames that use it have finished.
    pub fn destroy_buffer(&mut self, buffer: Buffer) {
        if let Some(slot) = self.buffers.remove(buffer.0) {
            self.frame.garbage.push(Object::Buffer(slot.raw));
        }
    }

    #[inline]
    pub(crate) fn buffer(&self, buffer: Buffer) -> Result<&BufferSlot> {
        self.buffers.get(buffer.0).ok_or_else(|| stale("buffer"))
    }

    #[inline]
    pub(crate) fn resolve_slice(&self, slice: BufferSlice, usage: BufferUsage) -> Result<ResolvedSlice> {
        match slice.0 {
            Slice::Transient { frame, range, shape } => {
                ensure!(frame == self.frame.id, Misuse, "transient data was used after its frame was submitted");
                Ok(ResolvedSlice { range, shape, tracked: None })
            }
            Slice::Stored { buffer, offset, end } => {
                let BufferSlot { name, raw, size, usage: allowed, shape, .. } = self.buffer(buffer)?;
                let end = end.unwrap_or(*size);
                ensure!(allowed.contains(usage), Misuse, "buffer `{name}` was made without {usage:?}");
                ensure!(
                    offset <= end && end <= *size,
                    Misuse,
                    "bytes {offset}..{end} are outside buffer `{name}`, which has {size}"
                );
                let range = RawRange { buffer: *raw, offset, size: end - offset };
                Ok(ResolvedSlice { range, shape, tracked: Some(buffer) })
            }
        }
    }
}
