//! Reading buffers and textures back to the CPU.

use std::time::Duration;

use crate::buffer::RawRange;
use crate::driver::{Barrier, Command, Direction, HostBuffer, Region, Uses};
use crate::handle::{Key, stale};
use crate::tracking::Use;
use crate::{BufferSlice, BufferUsage, Device, Result, Texture, TextureView};

/// A read that is on its way. It ends when its bytes are taken, or when it is cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Readback(Key);

pub(crate) struct ReadbackSlot {
    pub buffer: Box<dyn HostBuffer>,
    size: usize,
    submission: u64,
}

/// Reads up to this size reuse their buffers, so that one in each frame makes no new object.
const SMALL: u64 = 1 << 18;
const MOST_SPARE: usize = 8;

impl Device {
    /// Submits the frame, waits for it, and returns a buffer's contents as values of `T`.
    pub fn read_buffer<T: bytemuck::Pod>(&mut self, slice: impl Into<BufferSlice>) -> Result<Vec<T>> {
        let readback = self.request_buffer(slice)?;
        Ok(bytemuck::pod_collect_to_vec(&self.wait_readback(readback)?))
    }

    /// Submits the frame, waits for it, and returns the view's first mip, tightly packed and without stencil.
    pub fn read_texture(&mut self, view: impl Into<TextureView>) -> Result<Vec<u8>> {
        let readback = self.request_texture(view)?;
        self.wait_readback(readback)
    }

    /// Starts reading a buffer as it is at this point of the frame.
    pub fn request_buffer(&mut self, slice: impl Into<BufferSlice>) -> Result<Readback> {
        let source = self.resolve_slice(slice.into(), BufferUsage::empty())?;
        let used = source.tracked.map(|buffer| Use::Buffer(buffer, Uses::COPY_FROM));
        self.request(source.range.size, used.as_slice(), |device, to| device.record_copy(source.range, to))
    }

    /// Starts reading a view's first mip as it is at this point of the frame.
    pub fn request_texture(&mut self, view: impl Into<TextureView>) -> Result<Readback> {
        let view = view.into();
        self.request_region(view.texture, self.region(view)?)
    }

    pub(crate) fn request_region(&mut self, texture: Texture, region: Region) -> Result<Readback> {
        self.request(region.bytes(), &[Use::Texture(texture, region.range, Uses::COPY_FROM)], |device, to| {
            let region = device.add_region(region);
            device.record(Command::CopyTextureToBuffer { buffer: to.buffer, offset: 0, region });
        })
    }

    fn request(&mut self, size: u64, uses: &[Use], copy: impl FnOnce(&mut Self, RawRange)) -> Result<Readback> {
        let spare = self.spare_downloads.iter_mut().position(|spare| spare.bytes().len() as u64 == room_for(size));
        let buffer = match spare {
            Some(index) => self.spare_downloads.remove(index),
            None => self.shared.driver.create_host_buffer(room_for(size), Direction::Download)?,
        };
        self.barrier_for(uses)?;
        copy(self, RawRange { buffer: buffer.raw(), offset: 0, size });
        let list = &mut self.frame.list;
        list.commands.push(Command::Barrier(list.barriers.len() as u32));
        list.barriers.push(Barrier { before: Uses::COPY_TO, after: Uses::HOST_READ, textures: 0..0 });
        Ok(Readback(self.readbacks.insert(ReadbackSlot { buffer, size: size as usize, submission: self.frame.number })))
    }

    /// The bytes, if their frame has been submitted and has finished. Never waits.
    pub fn poll_readback(&mut self, readback: Readback) -> Result<Option<Vec<u8>>> {
        self.poll_readback_with(readback, <[u8]>::to_vec)
    }

    /// Like [`poll_readback`](Self::poll_readback), but lends the bytes to `read` and so allocates nothing.
    pub fn poll_readback_with<T>(&mut self, readback: Readback, read: impl FnOnce(&[u8]) -> T) -> Result<Option<T>> {
        self.is_read_back(readback)?.then(|| self.take_bytes(readback, read)).transpose()
    }

    pub(crate) fn is_read_back(&mut self, readback: Readback) -> Result<bool> {
        let submission = self.submission_of(readback)?;
        Ok(submission < self.frame.number && self.wait_for(submission, Duration::ZERO)?)
    }

    /// Waits for the bytes, submitting their frame if need be.
    pub fn wait_readback(&mut self, readback: Readback) -> Result<Vec<u8>> {
        let submission = self.submission_of(readback)?;
        if submission == self.frame.number {
            self.submit()?;
        }
        while !self.wait_for(submission, Duration::MAX)? {}
        self.take_bytes(readback, <[u8]>::to_vec)
    }

    /// Gives up a read whose bytes are no longer wanted.
    pub fn cancel_readback(&mut self, readback: Readback) {
        self.frame.retired_downloads.extend(self.readbacks.remove(readback.0).map(|slot| slot.buffer));
    }

    fn submission_of(&self, readback: Readback) -> Result<u64> {
        Ok(self.readbacks.get(readback.0).ok_or_else(|| stale("readback"))?.submission)
    }

    fn take_bytes<T>(&mut self, readback: Readback, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let mut slot = self.readbacks.remove(readback.0).ok_or_else(|| stale("readback"))?;
        let value = read(&slot.buffer.bytes()[..slot.size]);
        if slot.size as u64 <= SMALL {
            if self.spare_downloads.len() == MOST_SPARE {
                self.spare_downloads.remove(0);
            }
            self.spare_downloads.push(slot.buffer);
        }
        Ok(value)
    }
}

fn room_for(size: u64) -> u64 {
    if size <= SMALL { size.max(256).next_power_of_two() } else { size }
}
