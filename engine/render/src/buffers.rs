//! Buffers that grow with a scene.

use std::marker::PhantomData;
use std::ops::Range;

use vulkiln_device::{Buffer, BufferDescription, BufferUsage, Device, Result, ShaderData};

/// A buffer of `T` that is made anew, with room to spare, whenever it is too short.
pub(crate) struct Growing<T> {
    name: &'static str,
    usage: BufferUsage,
    /// With its length in values.
    buffer: Option<(Buffer, usize)>,
    values: PhantomData<T>,
}

impl<T: ShaderData> Growing<T> {
    pub fn new(name: &'static str, usage: BufferUsage) -> Self {
        Self { name, usage: usage | BufferUsage::STORAGE, buffer: None, values: PhantomData }
    }

    pub fn get(&self) -> Option<Buffer> {
        self.buffer.map(|(buffer, _)| buffer)
    }

    /// A buffer of at least this length. A new one is full of zeros.
    pub fn reserve(&mut self, device: &mut Device, length: usize) -> Result<Buffer> {
        if let Some((buffer, _)) = self.buffer.filter(|(_, capacity)| *capacity >= length) {
            return Ok(buffer);
        }
        let most = device.capabilities().limits.storage_range as usize / size_of::<T>();
        let doubled = self.buffer.map_or(0, |(_, capacity)| 2 * capacity);
        let capacity = doubled.max(64).min(most).max(length);
        self.destroy(device);
        let buffer = device.create_buffer(&BufferDescription::array_of::<T>(self.name, self.usage, capacity))?;
        self.buffer = Some((buffer, capacity));
        Ok(buffer)
    }

    pub fn destroy(&mut self, device: &mut Device) {
        if let Some((buffer, _)) = self.buffer.take() {
            device.destroy_buffer(buffer);
        }
    }
}

/// Rows in memory, and a copy of them on the GPU.
pub(crate) struct Table<T> {
    pub rows: Vec<T>,
    copy: Growing<T>,
}

impl<T: ShaderData> Table<T> {
    pub fn new(name: &'static str) -> Self {
        Self { rows: Vec::new(), copy: Growing::new(name, BufferUsage::empty()) }
    }

    pub fn buffer(&self) -> Option<Buffer> {
        self.copy.get()
    }

    /// Uploads these rows, or all of them if the copy has to grow.
    pub fn upload(&mut self, device: &mut Device, changed: &[Range<usize>]) -> Result<()> {
        let (before, buffer, all) = (self.copy.get(), self.copy.reserve(device, self.rows.len())?, 0..self.rows.len());
        let changed = if before == Some(buffer) { changed } else { std::slice::from_ref(&all) };
        changed.iter().try_for_each(|rows| {
            device.write_buffer(buffer, (rows.start * size_of::<T>()) as u64, &self.rows[rows.clone()])
        })
    }

    pub fn destroy(&mut self, device: &mut Device) {
        self.rows = Vec::new();
        self.copy.destroy(device);
    }
}
