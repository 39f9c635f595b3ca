//! Vertices and indices, in a few large buffers that all meshes share.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use range_alloc::RangeAllocator;
use vulkiln_device::{Buffer, BufferDescription, BufferUsage, Device, IndexFormat, Result};
use vulkiln_scene::Geometry;

use super::{Attributes, pack_vertices};

/// Each new buffer is as large as all before it, within these bounds.
const BUFFER_BYTES: Range<u64> = 4 << 20..64 << 20;

#[derive(Default)]
pub(super) struct Meshes {
    buffers: Vec<(Buffer, RangeAllocator<u64>)>,
    /// By the geometry's address, which nothing else can have while the entry holds it.
    stored: HashMap<usize, Stored>,
}

#[derive(Clone)]
pub(crate) struct Mesh {
    pub buffer: Buffer,
    pub base_vertex: i32,
    pub index_format: IndexFormat,
    /// The full shape first, and then ever simpler ones.
    pub levels: Vec<Level>,
}

#[derive(Clone)]
pub(crate) struct Level {
    pub indices: Range<u32>,
    pub error: f32,
}

struct Stored {
    mesh: Mesh,
    bytes: Range<u64>,
    _geometry: Arc<Geometry>,
}

impl Meshes {
    pub fn get(&mut self, device: &mut Device, geometry: &Arc<Geometry>) -> Result<Mesh> {
        let address = Arc::as_ptr(geometry).addr();
        if !self.stored.contains_key(&address) {
            let (vertices, (indices, index_format)) = (pack_vertices(geometry), pack_indices(geometry));
            let (stride, vertex_bytes) = (u64::from(Attributes::of(geometry).stride()), 4 * vertices.len() as u64);
            // With room to start at a whole number of vertices, since the buffer is bound from its start.
            let (buffer, bytes) = allocate(&mut self.buffers, device, stride + vertex_bytes + indices.len() as u64)?;
            let start = bytes.start.next_multiple_of(stride);
            device.write_buffer(buffer, start, &vertices[..])?;
            device.write_buffer(buffer, start + vertex_bytes, &indices[..])?;
            let mut end = ((start + vertex_bytes) / if index_format == IndexFormat::U16 { 2 } else { 4 }) as u32;
            let levels = levels(geometry).map(|(indices, error)| {
                end += indices.len() as u32;
                Level { indices: end - indices.len() as u32..end, error }
            });
            let mesh = Mesh { buffer, base_vertex: (start / stride) as i32, index_format, levels: levels.collect() };
            self.stored.insert(address, Stored { mesh, bytes, _geometry: geometry.clone() });
        }
        Ok(self.stored[&address].mesh.clone())
    }

    pub fn retain(&mut self, device: &mut Device, is_used: impl Fn(usize) -> bool) {
        for (_, Stored { mesh, bytes, .. }) in self.stored.extract_if(|&address, _| !is_used(address)) {
            if let Some((_, space)) = self.buffers.iter_mut().find(|(buffer, _)| *buffer == mesh.buffer) {
                space.free_range(bytes);
            }
        }
        self.buffers
            .extract_if(.., |(_, space)| space.is_empty())
            .for_each(|(buffer, _)| device.destroy_buffer(buffer));
    }
}

fn levels(geometry: &Geometry) -> impl Iterator<Item = (&[u32], f32)> {
    [(geometry.indices(), 0.0)].into_iter().chain(geometry.levels().iter().map(|it| (&it.indices[..], it.error)))
}

fn pack_indices(geometry: &Geometry) -> (Vec<u8>, IndexFormat) {
    let indices = levels(geometry).flat_map(|(indices, _)| indices);
    match u16::try_from(geometry.positions().len()) {
        Ok(_) => (indices.flat_map(|&index| (index as u16).to_ne_bytes()).collect(), IndexFormat::U16),
        Err(_) => (indices.flat_map(|index| index.to_ne_bytes()).collect(), IndexFormat::U32),
    }
}

fn allocate(
    buffers: &mut Vec<(Buffer, RangeAllocator<u64>)>,
    device: &mut Device,
    bytes: u64,
) -> Result<(Buffer, Range<u64>)> {
    loop {
        if let Some(found) =
            buffers.iter_mut().find_map(|(buffer, space)| Some((*buffer, space.allocate_range(bytes).ok()?)))
        {
            return Ok(found);
        }
        let held: u64 = buffers.iter().map(|(_, space)| space.initial_range().end).sum();
        let size = held.clamp(BUFFER_BYTES.start, BUFFER_BYTES.end).max(bytes);
        let buffer =
            device.create_buffer(&BufferDescription::new("meshes", BufferUsage::VERTEX | BufferUsage::INDEX, size))?;
        buffers.push((buffer, RangeAllocator::new(0..size)));
    }
}
