//! A canvas's quads, and the draws that they make up.
//!
//! Each quad has four vertices of its own, and all share one buffer of indices: software drivers shade one small
//! instance at a time, but many vertices at once.

use std::mem::offset_of;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use vulkiln_device::{Buffer, BufferSlice, BufferUsage, Device, Format, Result, Texture, VertexLayout};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Vertex {
    /// In pixels.
    pub position: Vec2,
    pub uv: Vec2,
    pub color: [u8; 4],
}

/// See `canvas/bounded.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Bounded {
    pub bounds: [f32; 4],
    pub footprint: Vec2,
}

/// What a user's program is told besides.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Hosted {
    pub tint: [u8; 4],
    pub instance: [f32; 4],
    /// The corner and size, in the vertices' `uv`, of what the program sees as 0 to 1.
    pub region: [f32; 4],
    /// The same in its own units, from its anchor.
    pub extent: [f32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BoundedVertex(Vertex, Bounded);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct HostedVertex(BoundedVertex, Hosted);

/// What colours a quad.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shading {
    /// A whole picture, a glyph or a polygon.
    Plain,
    /// A part of a picture.
    Region,
    /// A rounded box.
    Shape,
    /// One of the canvas's shaders.
    Hosted(u32),
}

impl Shading {
    /// Which of the three kinds of vertex it takes.
    pub fn stream(self) -> usize {
        match self {
            Self::Plain => 0,
            Self::Region | Self::Shape => 1,
            Self::Hosted(_) => 2,
        }
    }

    pub fn layout(self) -> VertexLayout {
        let strides = [size_of::<Vertex>(), size_of::<BoundedVertex>(), size_of::<HostedVertex>()];
        let attributes = [
            ("position", Format::Rg32Float, offset_of!(Vertex, position)),
            ("uv", Format::Rg32Float, offset_of!(Vertex, uv)),
            ("color", Format::Rgba8Unorm, offset_of!(Vertex, color)),
            ("bounds", Format::Rgba32Float, offset_of!(BoundedVertex, 1.bounds)),
            ("footprint", Format::Rg32Float, offset_of!(BoundedVertex, 1.footprint)),
            ("tint", Format::Rgba8Unorm, offset_of!(HostedVertex, 1.tint)),
            ("instance", Format::Rgba32Float, offset_of!(HostedVertex, 1.instance)),
            ("region", Format::Rgba32Float, offset_of!(HostedVertex, 1.region)),
            ("extent", Format::Rgba32Float, offset_of!(HostedVertex, 1.extent)),
        ];
        let stride = strides[self.stream()];
        let within = attributes.into_iter().filter(|&(_, _, offset)| offset < stride);
        within.fold(VertexLayout::new(stride as u32), |layout, (name, format, offset)| {
            layout.attribute(name, format, offset as u32)
        })
    }
}

/// What quads must have in common to share a draw.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub shading: Shading,
    pub texture: Texture,
    pub crisp: bool,
}

/// All about a quad but its corners.
pub(super) struct Paint {
    pub key: Key,
    pub minified: bool,
    /// Whether a part of a picture would stay within its bounds even if they were ignored.
    pub aligned: bool,
    pub bounded: Bounded,
    pub hosted: Hosted,
}

pub(super) struct Batch {
    pub key: Key,
    /// Whether any of its quads needs mips, which cost a software driver dearly.
    pub minified: bool,
    /// Whether all its quads are [aligned](Paint::aligned), so that the plain shader will do.
    pub aligned: bool,
    /// For parts of a picture: whether any has a colour to multiply by.
    pub tinted: bool,
    /// In its kind of vertex.
    pub quads: Range<u32>,
}

#[derive(Default)]
pub(super) struct Batches {
    pub draws: Vec<Batch>,
    plain: Vec<[Vertex; 4]>,
    bounded: Vec<[BoundedVertex; 4]>,
    hosted: Vec<[HostedVertex; 4]>,
    /// With its length in quads.
    indices: Option<(Buffer, u32)>,
}

impl Batches {
    pub fn clear(&mut self) {
        self.draws.clear();
        self.plain.clear();
        self.bounded.clear();
        self.hosted.clear();
    }

    /// The corners go around the quad. For a triangle, the last two are the same.
    #[inline(always)]
    pub fn push(&mut self, paint: &Paint, corners: [Vertex; 4]) {
        fn add<T>(quads: &mut Vec<T>, quad: T) -> u32 {
            quads.push(quad);
            quads.len() as u32
        }
        // `array::map` is not inlined, and shows in a frame of many sprites.
        #[inline(always)]
        fn each<T>([first, second, third, fourth]: [Vertex; 4], make: impl Fn(Vertex) -> T) -> [T; 4] {
            [make(first), make(second), make(third), make(fourth)]
        }
        let bounded = |corner| BoundedVertex(corner, paint.bounded);
        let end = match paint.key.shading {
            Shading::Plain => add(&mut self.plain, corners),
            Shading::Region | Shading::Shape => add(&mut self.bounded, each(corners, bounded)),
            Shading::Hosted(_) => add(&mut self.hosted, each(corners, |it| HostedVertex(bounded(it), paint.hosted))),
        };
        let Paint { key, minified, aligned, .. } = *paint;
        let tinted = corners[0].color != [255; 4];
        match self.draws.last_mut() {
            Some(last) if last.key == key => {
                last.quads.end = end;
                last.minified |= minified;
                last.aligned &= aligned;
                last.tinted |= tinted;
            }
            _ => self.draws.push(Batch { key, minified, aligned, tinted, quads: end - 1..end }),
        }
    }

    /// Returns the indices, and the vertices of each kind.
    pub fn upload(&mut self, device: &mut Device) -> Result<(Buffer, [BufferSlice; 3])> {
        let longest = self.draws.iter().map(|batch| batch.quads.len() as u32).max().unwrap_or(0);
        let indices = match self.indices {
            Some((buffer, quads)) if quads >= longest => buffer,
            _ => {
                self.destroy(device);
                let quads = longest.next_power_of_two().max(1024);
                let indices: Vec<u32> =
                    (0..quads).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|at| 4 * quad + at)).collect();
                let buffer = device.create_buffer_with("quad indices", BufferUsage::INDEX, &indices[..])?;
                self.indices.insert((buffer, quads)).0
            }
        };
        let mut upload = |bytes: &[u8]| device.transient(bytes);
        let vertices = [
            upload(bytemuck::cast_slice(&self.plain))?,
            upload(bytemuck::cast_slice(&self.bounded))?,
            upload(bytemuck::cast_slice(&self.hosted))?,
        ];
        Ok((indices, vertices))
    }

    pub fn destroy(&mut self, device: &mut Device) {
        if let Some((buffer, _)) = self.indices.take() {
            device.destroy_buffer(buffer);
        }
    }
}
