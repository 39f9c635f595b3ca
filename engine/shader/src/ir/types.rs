//! Interned types.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use spirv::{ImageFormat, StorageClass};

use super::{Constant, Decorations, Scalars};
use crate::arena::{Arena, id};
use crate::names::{Names, Symbol};
use crate::reflect::{Dimension, Scalar};
use crate::source::Span;

/// Equal types have equal ids. Scalars, vectors and matrices spell their shape in the id and need no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type(u32);

id!(StructId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeKind {
    Numeric,
    Void,
    /// The type of what had an error. It fits everywhere, so that one mistake gives one message.
    Error,
    String,
    Sampler {
        shadow: bool,
    },
    AccelerationStructure,
    RayQuery,
    Image(ImageType),
    /// The stride is 0 outside blocks in memory.
    Array {
        element: Type,
        length: Length,
        stride: u32,
    },
    Struct(StructId),
    /// A `buffer_reference` to this block.
    Reference(StructId),
    Pointer(StorageClass, Type),
    /// The two results of one instruction.
    Pair(Type, Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Fixed(u32),
    Specialized {
        constant: Constant,
        default: u32,
    },
    /// Not known yet, or only at run time.
    Unsized,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ImageType {
    pub class: ImageClass,
    pub scalar: Scalar,
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    pub shadow: bool,
    pub format: ImageFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImageClass {
    /// `sampler2D`
    Combined,
    /// `texture2D`
    Texture,
    /// `image2D` and `subpassInput`
    Storage,
}

#[derive(Clone, Debug)]
pub(crate) struct Struct {
    pub name: Symbol,
    pub span: Span,
    pub role: Role,
    pub members: Vec<Member>,
    pub ty: Type,
    /// Of a `buffer_reference` block: what its addresses are multiples of.
    pub alignment: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// A copy of a plain struct, with offsets.
    LaidOut,
    /// A block of stage inputs or outputs.
    InterfaceBlock,
    UniformBlock,
    BufferBlock,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub name: Symbol,
    pub span: Span,
    /// As expressions see it.
    pub ty: Type,
    /// As memory holds it: with strides and offsets, and bools as `uint`. The IR knows only this one.
    pub stored: Type,
    pub decorations: Decorations,
    pub offset: u32,
    pub size: u32,
    /// Not 0 if it holds matrices and has a layout.
    pub matrix_stride: u32,
    /// One past the largest constant index, which sizes an unsized array.
    pub indexed_length: u32,
    pub used: bool,
}

impl Member {
    pub fn new(name: Symbol, span: Span, ty: Type, decorations: Decorations) -> Member {
        let (offset, size, matrix_stride, indexed_length) = (0, 0, 0, 0);
        Member { name, span, ty, stored: ty, decorations, offset, size, matrix_stride, indexed_length, used: false }
    }
}

/// What a type holds, however deep. Kept per type, since nested structs can double in size with each line.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Contents {
    pub scalars: Scalars,
    pub array: bool,
    pub unsized_array: bool,
    pub specialized_array: bool,
    pub matrix: bool,
    pub opaque: bool,
    pub reference: bool,
    /// Whether any part has offsets or a stride.
    pub laid_out: bool,
    pub depth: u8,
    /// Saturates. An unsized array counts as one element.
    pub components: u32,
    /// Saturates. Like `components`, but a vector, a matrix and an array's elements count once.
    pub fields: u32,
}

#[derive(Default)]
pub(crate) struct Types {
    entries: Vec<(TypeKind, Contents)>,
    interned: FxHashMap<TypeKind, Type>,
    structs: Arena<StructId, Struct>,
}

const NUMERIC: u32 = Scalar::ALL.len() as u32 * 16;
const FIRST_INTERNED: u32 = NUMERIC + 3;

impl Type {
    pub const VOID: Type = Type(NUMERIC);
    pub const ERROR: Type = Type(NUMERIC + 1);
    pub const STRING: Type = Type(NUMERIC + 2);
    pub const RAY_QUERY: Type = Type(FIRST_INTERNED);
    pub const ACCELERATION_STRUCTURE: Type = Type(FIRST_INTERNED + 1);
    /// `vec3[3]`
    pub const TRIANGLE: Type = Type(FIRST_INTERNED + 2);
    pub const BOOL: Type = Type::of(Scalar::Bool);
    pub const INT: Type = Type::of(Scalar::I32);
    pub const UINT: Type = Type::of(Scalar::U32);
    pub const UINT64: Type = Type::of(Scalar::U64);
    pub const FLOAT: Type = Type::of(Scalar::F32);

    pub const fn of(scalar: Scalar) -> Type {
        Type::matrix(scalar, 1, 1)
    }

    /// A size of 1 gives the scalar.
    pub const fn vector(scalar: Scalar, size: u32) -> Type {
        Type::matrix(scalar, 1, size)
    }

    pub const fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Type {
        Type(scalar as u32 * 16 + (columns - 1) * 4 + rows - 1)
    }

    pub const fn is_numeric(self) -> bool {
        self.0 < NUMERIC
    }

    /// The component type of a scalar, vector or matrix.
    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        Scalar::ALL.get(self.0 as usize / 16).copied()
    }

    /// The size of a vector, or of a matrix's column. Like the next four, only for numeric types.
    pub const fn rows(self) -> u32 {
        self.0 % 4 + 1
    }

    pub const fn columns(self) -> u32 {
        self.0 / 4 % 4 + 1
    }

    pub const fn components(self) -> u32 {
        self.rows() * self.columns()
    }

    /// The same shape with other components.
    pub const fn with_scalar(self, scalar: Scalar) -> Type {
        Type(scalar as u32 * 16 + self.0 % 16)
    }

    /// The same components in a vector of this size.
    pub const fn with_size(self, size: u32) -> Type {
        Type(self.0 / 16 * 16 + size - 1)
    }

    pub const fn is_scalar(self) -> bool {
        self.is_numeric() && self.0.is_multiple_of(16)
    }

    pub const fn is_vector(self) -> bool {
        self.is_numeric() && self.columns() == 1 && self.rows() > 1
    }

    pub const fn is_matrix(self) -> bool {
        self.is_numeric() && self.columns() > 1
    }

    pub const fn is_scalar_or_vector(self) -> bool {
        self.is_numeric() && self.columns() == 1
    }

    pub fn is_integer_scalar(self) -> bool {
        self.is_scalar() && self.scalar().is_some_and(Scalar::is_integer)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Length {
    pub fn get(self) -> Option<u32> {
        match self {
            Length::Fixed(length) | Length::Specialized { default: length, .. } => Some(length),
            Length::Unsized => None,
        }
    }
}

impl Types {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.interned.clear();
        self.structs.clear();
        // The types that the table of built-ins names, in the order of their constants.
        self.intern(TypeKind::RayQuery);
        self.intern(TypeKind::AccelerationStructure);
        self.array(Type::vector(Scalar::F32, 3), Length::Fixed(3));
    }

    /// One past the largest [`Type::index`].
    pub fn count(&self) -> usize {
        FIRST_INTERNED as usize + self.entries.len()
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        match ty {
            _ if ty.is_numeric() => TypeKind::Numeric,
            Type::VOID => TypeKind::Void,
            Type::ERROR => TypeKind::Error,
            Type::STRING => TypeKind::String,
            _ => self.entries[(ty.0 - FIRST_INTERNED) as usize].0,
        }
    }

    /// In bytes: the least alignment that an access through an address may claim.
    pub fn widest_scalar(&self, ty: Type) -> u32 {
        let contents = self.contents(ty);
        let scalars = if contents.reference { Scalars::BITS_64 } else { contents.scalars };
        scalars.iter().map(Scalar::size).max().unwrap_or(1)
    }

    #[inline]
    pub fn contents(&self, ty: Type) -> Contents {
        match ty.scalar() {
            Some(scalar) => Contents {
                scalars: Scalars::only(scalar),
                matrix: ty.is_matrix(),
                components: ty.components(),
                fields: 1,
                ..Contents::default()
            },
            None if ty.0 < FIRST_INTERNED => Contents::default(),
            None => self.entries[(ty.0 - FIRST_INTERNED) as usize].1,
        }
    }

    pub fn intern(&mut self, kind: TypeKind) -> Type {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let ty = self.push(kind);
        self.interned.insert(kind, ty);
        ty
    }

    fn push(&mut self, kind: TypeKind) -> Type {
        let contents = self.measure(kind);
        self.entries.push((kind, contents));
        Type(self.count() as u32 - 1)
    }

    fn measure(&self, kind: TypeKind) -> Contents {
        let leaf = Contents { components: 1, fields: 1, ..Contents::default() };
        match kind {
            TypeKind::Array { element, length, stride } => {
                let inner = self.contents(element);
                Contents {
                    array: true,
                    laid_out: inner.laid_out || stride != 0,
                    unsized_array: inner.unsized_array || length == Length::Unsized,
                    specialized_array: inner.specialized_array || matches!(length, Length::Specialized { .. }),
                    depth: inner.depth.saturating_add(1),
                    components: inner.components.saturating_mul(length.get().unwrap_or(1)),
                    ..inner
                }
            }
            TypeKind::Struct(id) => self[id].members.iter().fold(Contents::default(), |sum, member| {
                let inner = self.contents(member.stored);
                Contents {
                    scalars: sum.scalars.or(inner.scalars),
                    array: sum.array || inner.array,
                    unsized_array: sum.unsized_array || inner.unsized_array,
                    specialized_array: sum.specialized_array || inner.specialized_array,
                    laid_out: inner.laid_out || sum.laid_out || self[id].role != Role::Plain,
                    matrix: sum.matrix || inner.matrix,
                    opaque: sum.opaque || inner.opaque,
                    reference: sum.reference || inner.reference,
                    depth: sum.depth.max(inner.depth.saturating_add(1)),
                    components: sum.components.saturating_add(inner.components),
                    fields: sum.fields.saturating_add(inner.fields),
                }
            }),
            TypeKind::Reference(_) => Contents { reference: true, ..leaf },
            TypeKind::Pair(first, _) => self.contents(first),
            TypeKind::Pointer(..) => leaf,
            _ => Contents { opaque: true, ..leaf },
        }
    }

    pub fn array(&mut self, element: Type, length: Length) -> Type {
        self.intern(TypeKind::Array { element, length, stride: 0 })
    }

    pub fn pointer(&mut self, storage: StorageClass, pointee: Type) -> Type {
        self.intern(TypeKind::Pointer(storage, pointee))
    }

    pub fn add_struct(&mut self, name: Symbol, span: Span, role: Role, members: Vec<Member>) -> StructId {
        let id = self.structs.push(Struct { name, span, role, members, ty: Type::VOID, alignment: 0 });
        self.structs[id].ty = self.push(TypeKind::Struct(id));
        id
    }

    /// Must follow any change to the types of a struct's members.
    pub fn remeasure(&mut self, id: StructId) {
        let index = (self[id].ty.0 - FIRST_INTERNED) as usize;
        self.entries[index].1 = self.measure(TypeKind::Struct(id));
    }

    pub fn struct_ids(&self) -> impl Iterator<Item = StructId> + use<> {
        self.structs.ids()
    }

    pub fn as_struct(&self, ty: Type) -> Option<StructId> {
        if let TypeKind::Struct(id) = self.kind(ty) { Some(id) } else { None }
    }

    pub fn as_array(&self, ty: Type) -> Option<(Type, Length)> {
        if let TypeKind::Array { element, length, .. } = self.kind(ty) { Some((element, length)) } else { None }
    }

    pub fn as_image(&self, ty: Type) -> Option<ImageType> {
        if let TypeKind::Image(image) = self.kind(ty) { Some(image) } else { None }
    }

    pub fn is_reference(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Reference(_))
    }

    /// The block that a type is, or is an array of.
    pub fn as_block(&self, ty: Type) -> Option<StructId> {
        self.as_struct(self.innermost(ty)).filter(|&id| !matches!(self[id].role, Role::Plain | Role::LaidOut))
    }

    /// The type without any of its array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some((element, _)) = self.as_array(ty) {
            ty = element;
        }
        ty
    }

    /// The same array dimensions around another type.
    pub fn with_innermost(&mut self, ty: Type, innermost: Type) -> Type {
        let Some((element, length)) = self.as_array(ty) else { return innermost };
        let element = self.with_innermost(element, innermost);
        self.array(element, length)
    }

    /// An array of the same elements and stride, with another length.
    pub fn with_length(&mut self, ty: Type, length: Length) -> Type {
        match self.kind(ty) {
            TypeKind::Array { element, stride, .. } => self.intern(TypeKind::Array { element, length, stride }),
            _ => ty,
        }
    }

    /// The stored type of a component, column, element or member.
    #[inline]
    pub fn part(&self, ty: Type, index: u32) -> Type {
        match self.kind(ty) {
            TypeKind::Numeric => ty.with_size(if ty.is_matrix() { ty.rows() } else { 1 }),
            TypeKind::Array { element, .. } => element,
            TypeKind::Struct(id) => self[id].members.get(index as usize).map_or(Type::ERROR, |member| member.stored),
            TypeKind::Pair(first, second) => [first, second][index.min(1) as usize],
            _ => Type::ERROR,
        }
    }

    /// How many components, columns, elements or members a type has, if that is fixed.
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Numeric if ty.is_matrix() => Some(ty.columns()),
            TypeKind::Numeric if ty.is_vector() => Some(ty.rows()),
            TypeKind::Array { length: Length::Fixed(length), .. } => Some(length),
            TypeKind::Struct(id) => Some(self[id].members.len() as u32),
            TypeKind::Pair(..) => Some(2),
            _ => None,
        }
    }

    /// How many locations a stage input or output of this type takes.
    pub fn locations(&self, ty: Type) -> u32 {
        match self.kind(ty) {
            TypeKind::Numeric => ty.columns() * (ty.scalar().map_or(4, Scalar::size) * ty.rows()).div_ceil(16),
            TypeKind::Array { element, length, .. } => {
                self.locations(element).saturating_mul(length.get().unwrap_or(1))
            }
            TypeKind::Struct(id) => {
                self[id].members.iter().fold(0, |sum, member| sum.saturating_add(self.locations(member.stored)))
            }
            _ => 1,
        }
    }

    /// The type as GLSL writes it.
    pub fn name(&self, ty: Type, names: &Names) -> String {
        match self.kind(ty) {
            TypeKind::Numeric => ty.numeric_name(),
            TypeKind::Void => "void".into(),
            TypeKind::Error => "?".into(),
            TypeKind::String => "string".into(),
            TypeKind::Sampler { shadow } => if shadow { "samplerShadow" } else { "sampler" }.into(),
            TypeKind::AccelerationStructure => "accelerationStructureEXT".into(),
            TypeKind::RayQuery => "rayQueryEXT".into(),
            TypeKind::Image(image) => image.name(),
            TypeKind::Array { .. } => {
                let (mut text, mut rest) = (self.name(self.innermost(ty), names), ty);
                while let Some((element, length)) = self.as_array(rest) {
                    text += &match length {
                        Length::Fixed(length) => format!("[{length}]"),
                        Length::Specialized { default, .. } => format!("[specialized, by default {default}]"),
                        Length::Unsized => "[]".into(),
                    };
                    rest = element;
                }
                text
            }
            TypeKind::Struct(id) | TypeKind::Reference(id) => match names.text(self[id].name) {
                "" => "struct".into(),
                name => name.into(),
            },
            TypeKind::Pointer(storage, pointee) => format!("*{storage:?} {}", self.name(pointee, names)),
            TypeKind::Pair(first, second) => format!("({}, {})", self.name(first, names), self.name(second, names)),
        }
    }
}

impl Type {
    pub fn numeric_name(self) -> String {
        let (scalar, prefix) = self.scalar().map_or(("?", "?"), Scalar::names);
        match (self.columns(), self.rows()) {
            (1, 1) => scalar.into(),
            (1, size) => format!("{prefix}vec{size}"),
            (columns, rows) if columns == rows => format!("{prefix}mat{columns}"),
            (columns, rows) => format!("{prefix}mat{columns}x{rows}"),
        }
    }
}

impl ImageType {
    /// How many coordinates pick a texel of one layer.
    pub fn coordinates(self) -> u32 {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2 | Dimension::Rectangle | Dimension::Subpass => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    pub fn has_levels(self) -> bool {
        self.class != ImageClass::Storage
            && !self.multisampled
            && !matches!(self.dimension, Dimension::Buffer | Dimension::Rectangle)
    }

    pub fn name(self) -> String {
        let class = match self.class {
            _ if self.dimension == Dimension::Subpass => "subpassInput",
            ImageClass::Combined => "sampler",
            ImageClass::Texture => "texture",
            ImageClass::Storage => "image",
        };
        let dimension = ["1D", "2D", "3D", "Cube", "2DRect", "Buffer", ""][self.dimension as usize];
        let suffixes = [(self.multisampled, "MS"), (self.arrayed, "Array"), (self.shadow, "Shadow")];
        let suffixes = suffixes.into_iter().filter_map(|(present, suffix)| present.then_some(suffix));
        [self.scalar.names().1, class, dimension].into_iter().chain(suffixes).collect()
    }
}

impl Index<StructId> for Types {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id]
    }
}

impl IndexMut<StructId> for Types {
    fn index_mut(&mut self, id: StructId) -> &mut Struct {
        &mut self.structs[id]
    }
}
