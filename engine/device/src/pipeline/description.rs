//! What a pipeline is made from, besides its shaders.

use vulkiln_shader::reflect::Scalar;

use crate::driver::RasterState;
use crate::{Blend, Compare, Cull, DepthBias, Format, FrontFace, ShaderData, Shape, Stencil, Topology};

/// All of a graphics pipeline but its shaders.
///
/// Unless changed, it draws a list of triangles with one sample, no culling, no targets and no vertex buffers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct GraphicsState {
    pub(crate) constants: Vec<(String, Constant)>,
    pub(crate) vertex_buffers: Vec<VertexLayout>,
    pub(crate) colors: Vec<(Format, Blend)>,
    pub(crate) raster: RasterState,
}

impl Default for GraphicsState {
    fn default() -> Self {
        Self::new()
    }
}

impl GraphicsState {
    /// The default state.
    pub fn new() -> Self {
        Self {
            constants: Vec::new(),
            vertex_buffers: Vec::new(),
            colors: Vec::new(),
            raster: RasterState {
                topology: Topology::Triangles,
                cull: Cull::None,
                front_face: FrontFace::CounterClockwise,
                wireframe: false,
                discard: false,
                samples: 1,
                alpha_to_coverage: false,
                depth_format: None,
                depth_compare: Compare::Always,
                depth_write: false,
                depth_clamp: false,
                depth_bias: None,
                stencil: None,
            },
        }
    }

    /// Sets a specialization constant in each stage that declares it. A name that none declares is ignored, so that
    /// a state outlives edits to its shaders.
    pub fn constant(mut self, name: impl Into<String>, value: impl Into<Constant>) -> Self {
        self.constants.push((name.into(), value.into()));
        self
    }

    /// Adds the next vertex buffer. The vertex shader's inputs are looked up in these by name.
    pub fn vertex_buffer(mut self, layout: VertexLayout) -> Self {
        self.vertex_buffers.push(layout);
        self
    }

    /// Adds the next colour target.
    pub fn color(mut self, format: Format, blend: Blend) -> Self {
        self.colors.push((format, blend));
        self
    }

    /// Adds a depth target. A fragment passes if `its depth OP stored depth`.
    pub fn depth(mut self, format: Format, compare: Compare, write: bool) -> Self {
        (self.raster.depth_format, self.raster.depth_compare, self.raster.depth_write) = (Some(format), compare, write);
        self
    }

    /// Offsets depth, as for shadow maps.
    pub fn depth_bias(mut self, bias: DepthBias) -> Self {
        self.raster.depth_bias = Some(bias);
        self
    }

    /// Clamps depth in place of clipping at the near and far planes.
    pub fn depth_clamp(mut self, enabled: bool) -> Self {
        self.raster.depth_clamp = enabled;
        self
    }

    /// Tests stencil, which the depth target must have.
    pub fn stencil(mut self, front: Stencil, back: Stencil) -> Self {
        self.raster.stencil = Some([front, back]);
        self
    }

    /// Sets how vertices form primitives.
    pub fn topology(mut self, topology: Topology) -> Self {
        self.raster.topology = topology;
        self
    }

    /// Sets which faces are not drawn. A pass can change it without another pipeline.
    pub fn cull(mut self, cull: Cull) -> Self {
        self.raster.cull = cull;
        self
    }

    /// Sets which faces are the front. A pass can change it without another pipeline.
    pub fn front_face(mut self, front_face: FrontFace) -> Self {
        self.raster.front_face = front_face;
        self
    }

    /// Draws the edges of triangles only.
    pub fn wireframe(mut self, enabled: bool) -> Self {
        self.raster.wireframe = enabled;
        self
    }

    /// Sets the number of samples that the targets have.
    pub fn samples(mut self, samples: u32) -> Self {
        self.raster.samples = samples;
        self
    }

    /// Lets the first output's alpha decide how many samples are covered.
    pub fn alpha_to_coverage(mut self, enabled: bool) -> Self {
        self.raster.alpha_to_coverage = enabled;
        self
    }
}

/// All of a compute pipeline but its shader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct ComputeState {
    pub(crate) constants: Vec<(String, Constant)>,
}

impl ComputeState {
    /// The default state.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a specialization constant. A name that the shader does not declare is ignored.
    pub fn constant(mut self, name: impl Into<String>, value: impl Into<Constant>) -> Self {
        self.constants.push((name.into(), value.into()));
        self
    }
}

/// The value of a specialization constant: a `bool` or a number, of the type that the shader declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub(crate) scalar: Scalar,
    pub(crate) bits: u64,
}

macro_rules! constants {
    ($($type:ty: $scalar:ident $bits:expr),*) => {$(
        impl From<$type> for Constant {
            fn from(value: $type) -> Self {
                Self { scalar: Scalar::$scalar, bits: $bits(value).into() }
            }
        }
    )*};
}
constants!(bool: Bool u8::from, u32: U32 u32::from, i32: I32 i32::cast_unsigned, f32: F32 f32::to_bits);
constants!(u64: U64 u64::from, i64: I64 i64::cast_unsigned, f64: F64 f64::to_bits);

/// The attributes in a vertex buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct VertexLayout {
    pub(crate) stride: u32,
    pub(crate) per_instance: bool,
    /// Name, format and offset.
    pub(crate) attributes: Vec<(String, Format, u32)>,
}

impl VertexLayout {
    /// A buffer whose vertices lie `stride` bytes apart.
    pub fn new(stride: u32) -> Self {
        Self { stride, per_instance: false, attributes: Vec::new() }
    }

    /// A buffer of structs, with an attribute for each field of 32-bit numbers, vectors or matrices. `[u8; 4]` is
    /// taken as a normalised colour; add others with [`attribute`](Self::attribute).
    pub fn of<T: ShaderData>() -> Self {
        let fields = if let Shape::Struct { fields, .. } = T::SHAPE { *fields } else { &[] };
        let attribute =
            |field: &crate::Field| Some((field.name.to_owned(), format_of(field.shape)?, field.offset as u32));
        Self { attributes: fields.iter().filter_map(attribute).collect(), ..Self::new(size_of::<T>() as u32) }
    }

    /// Adds or replaces the attribute for the shader input called `name`. For a matrix, give its first column.
    pub fn attribute(mut self, name: impl Into<String>, format: Format, offset: u32) -> Self {
        let name = name.into();
        self.attributes.retain(|attribute| attribute.0 != name);
        self.attributes.push((name, format, offset));
        self
    }

    /// Steps once for each instance, not for each vertex.
    pub fn per_instance(mut self) -> Self {
        self.per_instance = true;
        self
    }
}

fn format_of(shape: &Shape) -> Option<Format> {
    use Format::*;
    let Some((scalar, count)) = shape.vector() else {
        let &Shape::Array { element, stride, .. } = shape else { return None };
        return format_of(element).filter(|column| column.block_bytes() as usize == stride);
    };
    let formats = match scalar {
        Scalar::F32 => [R32Float, Rg32Float, Rgb32Float, Rgba32Float],
        Scalar::U32 => [R32Uint, Rg32Uint, Rgb32Uint, Rgba32Uint],
        Scalar::I32 => [R32Sint, Rg32Sint, Rgb32Sint, Rgba32Sint],
        Scalar::U8 if count == 4 => return Some(Rgba8Unorm),
        _ => return None,
    };
    formats.get(count.checked_sub(1)?).copied()
}
