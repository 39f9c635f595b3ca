//! What a compiled shader shows to the outside: stage variables, resources and their memory layout.

mod build;
mod link;

pub(crate) use build::{data_type, image, reflect, workgroup_size};
pub use link::Mismatch;

use crate::Stage;

/// The interface of one stage. Lists are in order of declaration and leave out built-in variables.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Reflection {
    /// The stage.
    pub stage: Stage,
    /// Inputs. A block or struct appears member by member, as `name.member`.
    pub inputs: Vec<StageVariable>,
    /// Outputs, listed like the inputs.
    pub outputs: Vec<StageVariable>,
    /// Everything that takes a descriptor.
    pub resources: Vec<Resource>,
    /// The `push_constant` block.
    pub push_constants: Option<PushConstants>,
    /// Constants that a pipeline can replace.
    pub specialization_constants: Vec<SpecializationConstant>,
    /// The workgroup's size in compute, task and mesh shaders.
    pub workgroup_size: Option<[WorkgroupDimension; 3]>,
    /// The SPIR-V capabilities that the module declares, by their numbers in the specification.
    pub capabilities: Vec<u32>,
    /// The buffers that transform feedback writes, in the order of their numbers.
    pub feedback: Vec<CapturedBuffer>,
}

/// What transform feedback writes to one buffer.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CapturedBuffer {
    /// Its `xfb_buffer`.
    pub index: u32,
    /// Bytes from one vertex to the next.
    pub stride: u32,
    /// The geometry shader's stream that it takes its vertices from; else 0.
    pub stream: u32,
    /// In the order of their offsets, built-in ones too.
    pub outputs: Vec<CapturedOutput>,
}

/// An output in a [`CapturedBuffer`]. Its numbers are packed with no padding but for alignment.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CapturedOutput {
    /// Its name, as among the outputs.
    pub name: String,
    /// Bytes from the start of the vertex.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// Its type.
    pub data_type: DataType,
}

/// An input or output of a stage.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct StageVariable {
    /// Its name in the source.
    pub name: String,
    /// The first location that it takes.
    pub location: u32,
    /// The first component that it takes.
    pub component: u32,
    /// Its type, without the outer per-vertex array that some stages add.
    pub data_type: DataType,
    /// Its precision.
    pub precision: Precision,
    /// Whether code that `main` reaches refers to it.
    pub used: bool,
}

/// A buffer, texture, sampler or the like, bound through a descriptor.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Resource {
    /// The variable's name; for a block without an instance name, the block's.
    pub name: String,
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// How many descriptors it takes: 1 unless it is an array, and `None` for an array sized at run time.
    pub count: Option<u32>,
    /// What kind of resource it is.
    pub kind: ResourceKind,
    /// Its precision.
    pub precision: Precision,
    /// Whether code that `main` reaches refers to it. An unused resource needs no descriptor.
    pub used: bool,
}

/// The kinds of [`Resource`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ResourceKind {
    /// A `uniform` block.
    UniformBuffer(Block),
    /// A `buffer` block.
    StorageBuffer(Block, Access),
    /// `sampler2D` and its kin. With [`Dimension::Buffer`], a uniform texel buffer.
    CombinedImageSampler(Image),
    /// `texture2D` and its kin. With [`Dimension::Buffer`], a uniform texel buffer.
    SampledImage(Image),
    /// `image2D` and its kin. With [`Dimension::Buffer`], a storage texel buffer.
    StorageImage(Image, Access),
    /// `sampler`.
    Sampler,
    /// `samplerShadow`.
    ComparisonSampler,
    /// `subpassInput`, with its attachment index.
    InputAttachment(Image, u32),
    /// `accelerationStructureEXT`.
    AccelerationStructure,
}

/// What a resource's qualifiers allow the shader to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub enum Access {
    /// `readonly`
    Read,
    /// `writeonly`
    Write,
    /// Neither qualifier.
    ReadWrite,
}

/// The shape of a texture or image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Image {
    /// Its dimensions.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples a texel.
    pub multisampled: bool,
    /// Whether lookups compare with a depth.
    pub shadow: bool,
    /// The type of a texel's components in the shader.
    pub texel: Scalar,
    /// The format qualifier as GLSL writes it, such as `rgba16f`.
    #[cfg_attr(feature = "store", serde(deserialize_with = "crate::store::format"))]
    pub format: Option<FormatName>,
}

/// The dimensions of an [`Image`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
    Rectangle,
    Buffer,
    Subpass,
}

/// The push constants of a stage.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PushConstants {
    /// The instance name, or else the block's name.
    pub name: String,
    /// The layout.
    pub block: Block,
    /// Whether code that `main` reaches refers to it.
    pub used: bool,
}

/// A block or struct, and its layout in memory.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Block {
    /// The name of the block or struct itself.
    pub name: String,
    /// Where the last member ends, in bytes. An array sized at run time counts as empty.
    pub size: u32,
    /// The members, in order.
    pub members: Vec<Member>,
}

/// A member of a [`Block`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Bytes from the start of the enclosing block or struct.
    pub offset: u32,
    /// Its size in bytes; 0 for an array sized at run time.
    pub size: u32,
    /// Its type.
    pub data_type: DataType,
    /// Its precision.
    pub precision: Precision,
    /// Whether code that `main` reaches refers to it. Members of nested structs follow their parent.
    pub used: bool,
}

/// The type of a variable or member. Strides are in bytes, and 0 outside blocks in memory.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum DataType {
    /// One number or bool. A bool takes four bytes in a block.
    Scalar(Scalar),
    /// Two to four scalars.
    Vector(Scalar, #[cfg_attr(feature = "store", serde(deserialize_with = "crate::store::size"))] u8),
    /// A matrix. `stride` lies between columns, or between rows if `row_major`.
    Matrix {
        scalar: Scalar,
        #[cfg_attr(feature = "store", serde(deserialize_with = "crate::store::size"))]
        columns: u8,
        #[cfg_attr(feature = "store", serde(deserialize_with = "crate::store::size"))]
        rows: u8,
        stride: u32,
        row_major: bool,
    },
    /// An array; with no `length`, one sized at run time. A specialization constant counts as its default.
    Array { element: Box<DataType>, length: Option<u32>, stride: u32 },
    /// A struct.
    Struct(Block),
    /// The 64-bit address of a `buffer_reference` block, with that block's name.
    Reference(String),
}

/// The type of a single number or bool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

/// A precision qualifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub enum Precision {
    /// `lowp`
    Low,
    /// `mediump`
    Medium,
    /// `highp`, and whatever has no precision.
    High,
}

/// A constant that a pipeline can replace.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SpecializationConstant {
    /// Its name; `gl_WorkGroupSize.x` and so on for those declared by `local_size_x_id`.
    pub name: String,
    /// Its `constant_id`.
    pub id: u32,
    /// Its type.
    pub scalar: Scalar,
    /// The bits of its default value, extended with zeros.
    pub default_bits: u64,
}

/// The size of a workgroup along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct WorkgroupDimension {
    /// The size, or its default.
    pub size: u32,
    /// The specialization constant that can replace it.
    pub constant_id: Option<u32>,
}

/// Hides the lifetime from serde's derive, which would borrow the name from its input.
type FormatName = &'static str;
