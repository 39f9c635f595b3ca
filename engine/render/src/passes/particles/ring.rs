//! An emitter's particles on the GPU, in the order of their births.

use std::ops::Range;

use vulkiln_device::{Buffer, BufferDescription, BufferUsage, Device, Result};

/// See `particles/particle.glsl`.
const PARTICLE_BYTES: u64 = 80;
const SHORTEST: u64 = 256;
/// An empty ring up to this long is kept for the next burst.
const LONGEST_KEPT: u64 = 4096;

/// Particles are numbered as they are born, and lie at their number modulo the ring's length, a power of two. So a
/// birth needs no list of free places, and the order of drawing never changes.
#[derive(Default)]
pub(super) struct Ring {
    /// With its length in particles.
    buffer: Option<(Buffer, u64)>,
    /// The numbers of those that may be alive.
    pub numbers: Range<u64>,
}

impl Ring {
    /// The buffer, and the mask that turns a number into a place in it.
    pub fn buffer(&self) -> Option<(Buffer, u32)> {
        self.buffer.map(|(buffer, length)| (buffer, length as u32 - 1))
    }

    pub fn count(&self) -> u32 {
        (self.numbers.end - self.numbers.start) as u32
    }

    /// Makes room for new particles. The oldest give way to stay within the capacity.
    pub fn extend(&mut self, device: &mut Device, born: u64, capacity: u32) -> Result<()> {
        let end = self.numbers.end + born;
        let numbers = self.numbers.start.max(end.saturating_sub(capacity.into()))..end;
        if numbers.end - numbers.start > self.buffer.map_or(0, |(_, length)| length) {
            self.grow(device, (numbers.end - numbers.start).next_power_of_two().max(SHORTEST))?;
        }
        self.numbers = numbers;
        Ok(())
    }

    /// Forgets the particles before a number, which are known to be dead.
    pub fn retire(&mut self, before: u64) {
        self.numbers.start = before.clamp(self.numbers.start, self.numbers.end);
    }

    /// Frees a long ring that is empty.
    pub fn trim(&mut self, device: &mut Device) {
        if self.numbers.is_empty() && self.buffer.is_some_and(|(_, length)| length > LONGEST_KEPT) {
            self.destroy(device);
        }
    }

    pub fn destroy(&mut self, device: &mut Device) {
        if let Some((buffer, _)) = self.buffer.take() {
            device.destroy_buffer(buffer);
        }
    }

    fn grow(&mut self, device: &mut Device, length: u64) -> Result<()> {
        let description = BufferDescription::new("particles", BufferUsage::STORAGE, length * PARTICLE_BYTES);
        let new = device.create_buffer(&description)?;
        let Some((old, old_length)) = self.buffer.replace((new, length)) else { return Ok(()) };
        // The old length divides the new, so a piece that is whole in the old ring is whole in the new.
        let Range { start, end } = self.numbers;
        let wrap = start.next_multiple_of(old_length).min(end);
        let copied = [start..wrap, wrap..end].into_iter().filter(|piece| !piece.is_empty()).try_for_each(|piece| {
            let from = piece.start % old_length * PARTICLE_BYTES;
            let bytes = old.slice(from..from + (piece.end - piece.start) * PARTICLE_BYTES);
            device.copy_buffer(bytes, new, piece.start % length * PARTICLE_BYTES)
        });
        device.destroy_buffer(old);
        copied
    }
}
