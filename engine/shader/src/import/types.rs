//! Types, with their layouts.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Dim, ImageFormat, Op as Core, StorageClass};

use super::variables::output_numbers;
use super::words::{Raw, Word};
use super::{Entity, Importer, Outcome, Required, ensure, refuse, unsupported};
use crate::builtins::are_alike;
use crate::ir::layout::end_of;
use crate::ir::{
    ConstantKind, Decorations, Flags, ImageClass, ImageType, Length, Member, Number, Role, StructId, Type, TypeKind,
};
use crate::reflect::{Dimension, Scalar};
use crate::source::Span;
use crate::{SpirvVersion, limits};

/// How each struct that is a whole variable, or that a physical pointer leads to, is stored.
pub(super) type Storages = FxHashMap<Word, StorageClass>;

/// What GLSL assumes of a reference.
const USUAL_ALIGNMENT: u32 = 16;

fn texel_of(format: ImageFormat) -> Scalar {
    match format {
        ImageFormat::R64i => Scalar::I64,
        ImageFormat::R64ui => Scalar::U64,
        _ if format as u32 >= ImageFormat::Rgba32ui as u32 => Scalar::U32,
        _ if format as u32 >= ImageFormat::Rgba32i as u32 => Scalar::I32,
        _ => Scalar::F32,
    }
}

impl Importer<'_> {
    pub(super) fn ty(&self, id: Word) -> Outcome<Type> {
        match self.entity(id)? {
            Entity::Type(ty) => Ok(ty),
            Entity::Pointer(..) => unsupported("a pointer that is stored, chosen or returned"),
            _ => refuse(format!("%{id} is not a type")),
        }
    }

    /// A type that a variable or a composite can hold.
    pub(super) fn data_type(&self, id: Word) -> Outcome<Type> {
        let ty = self.ty(id)?;
        let contents = self.module.types.contents(ty);
        ensure(ty != Type::VOID && !contents.unsized_array, "a value needs a type with a size")?;
        if contents.opaque { unsupported("an image or a sampler that is stored, chosen or returned") } else { Ok(ty) }
    }

    /// The type as a function's variable can have it: from SPIR-V 1.5 on, with no offsets or strides.
    pub(super) fn plain_type(&mut self, ty: Type) -> Type {
        if self.options.spirv() < SpirvVersion::V1_5 || !self.module.types.contents(ty).laid_out {
            return ty;
        } else if let Some(&known) = self.plain_types.get(&ty) {
            return known;
        }
        let plain = match self.module.types.kind(ty) {
            TypeKind::Array { element, length, .. } => {
                let element = self.plain_type(element);
                self.module.types.array(element, length)
            }
            TypeKind::Struct(id) => {
                let (name, members) = (self.module.types[id].name, self.module.types[id].members.clone());
                let plain = |it: Member| Member::new(it.name, it.span, self.plain_type(it.ty), Decorations::NONE);
                let members = members.into_iter().map(plain).collect();
                let id = self.module.types.add_struct(name, Span::NONE, Role::Plain, members);
                self.module.types[id].ty
            }
            _ => ty,
        };
        self.plain_types.insert(ty, plain);
        plain
    }

    pub(super) fn block_storages(&self) -> Storages {
        let element = |&id: &Word| {
            self.binary
                .definition(id)
                .filter(|it| matches!(it.op, Core::TypeArray | Core::TypeRuntimeArray))
                .map(|it| it.operands[0])
        };
        let innermost = |id| std::iter::successors(Some(id), element).take(limits::TYPE_DEPTH.into()).last();
        let variables = self.binary.all(Core::Variable).filter_map(|variable| self.binary.definition(variable.ty));
        let physical = self
            .binary
            .all(Core::TypePointer)
            .filter(|it| it.operands[0] == StorageClass::PhysicalStorageBuffer as u32);
        // A storage buffer's block may be a reference's too.
        let (buffers, others): (Vec<_>, _) =
            variables.partition(|it| it.operands.first() == Some(&(StorageClass::StorageBuffer as u32)));
        let pointers =
            buffers.into_iter().chain(physical).chain(others).filter(|pointer| pointer.op == Core::TypePointer);
        let storages =
            pointers.filter_map(|it| Some((innermost(it.operands[1])?, StorageClass::from_u32(it.operands[0])?)));
        storages.filter(|(_, storage)| *storage != StorageClass::Private).collect()
    }

    pub(super) fn declare_type(&mut self, raw: &Raw<'_>, storages: &Storages) -> Outcome<Entity> {
        let ty = match (raw.op, raw.operands) {
            (Core::TypeVoid, _) => Type::VOID,
            (Core::TypeBool, _) => Type::BOOL,
            (Core::TypeInt, &[width @ (8 | 16 | 32 | 64), signed]) => Type::of(Scalar::integer(width / 8, signed != 0)),
            (Core::TypeFloat, [16]) => Type::of(Scalar::F16),
            (Core::TypeFloat, [32]) => Type::FLOAT,
            (Core::TypeFloat, [64]) => Type::of(Scalar::F64),
            (Core::TypeVector, &[part, size @ 2..=4]) => {
                Some(self.ty(part)?).filter(|it| it.is_scalar()).or_refuse("a vector holds scalars")?.with_size(size)
            }
            (Core::TypeMatrix, &[column, count @ 2..=4]) => {
                let column = self.ty(column)?;
                let scalar = column.scalar().filter(|it| it.is_float() && column.is_vector());
                Type::matrix(scalar.or_refuse("a matrix holds vectors of floats")?, count, column.rows())
            }
            (Core::TypeImage, operands) => self.image_type(operands)?,
            (Core::TypeSampledImage, &[image]) => {
                let texture = self.module.types.as_image(self.ty(image)?).filter(|it| it.class == ImageClass::Texture);
                let (texture, shadow) =
                    (texture.or_refuse("this cannot be sampled")?, self.definition(image)?.operands[2] == 1);
                self.module.types.intern(TypeKind::Image(ImageType { class: ImageClass::Combined, shadow, ..texture }))
            }
            (Core::TypeSampler, _) => self.module.types.intern(TypeKind::Sampler { shadow: false }),
            (Core::TypeAccelerationStructureKHR, _) => Type::ACCELERATION_STRUCTURE,
            (Core::TypeRayQueryKHR, _) => Type::RAY_QUERY,
            (Core::TypeArray | Core::TypeRuntimeArray, _) => self.array_type(raw)?,
            (Core::TypeStruct, _) => self.struct_type(raw, storages.get(&raw.id).copied())?,
            (Core::TypePointer, &[storage, pointee]) => {
                match StorageClass::from_u32(storage).or_refuse("unknown storage")? {
                    StorageClass::PhysicalStorageBuffer => self.reference_to(pointee),
                    storage => return Ok(Entity::Pointer(storage, pointee)),
                }
            }
            (Core::TypeInt | Core::TypeFloat | Core::TypeVector | Core::TypeMatrix, _) => {
                return unsupported(format!("an Op{:?} of this size", raw.op));
            }
            (op, _) => return unsupported(format!("Op{op:?}")),
        };
        let contents = self.module.types.contents(ty);
        let fits = contents.depth <= limits::TYPE_DEPTH
            && contents.components <= limits::COMPONENTS
            && contents.fields <= limits::FIELDS;
        ensure(fits, "this type is too large, or nests too deep").map(|()| Entity::Type(ty))
    }

    /// The type of an element or a member, which may be a pointer that is declared later.
    fn part_type(&mut self, id: Word) -> Outcome<Type> {
        match self.definition(id)? {
            Raw { op: Core::TypePointer, operands: [storage, pointee], .. }
                if *storage == StorageClass::PhysicalStorageBuffer as u32 =>
            {
                Ok(self.reference_to(*pointee))
            }
            _ => Some(self.ty(id)?).filter(|&ty| ty != Type::VOID).or_refuse("nothing can hold a void"),
        }
    }

    fn image_type(&mut self, operands: &[Word]) -> Outcome<Type> {
        let texel = self.ty(operands[0])?;
        let scalar =
            texel.scalar().filter(|it| texel.is_scalar() && (it.size() == 4 || it.size() == 8 && it.is_integer()));
        let Some(scalar) = scalar else { return unsupported("an image of such texels") };
        let dimension = match Dim::from_u32(operands[1]).or_refuse("unknown dimensions")? {
            Dim::Dim1D => Dimension::D1,
            Dim::Dim2D => Dimension::D2,
            Dim::Dim3D => Dimension::D3,
            Dim::DimCube => Dimension::Cube,
            Dim::DimBuffer => Dimension::Buffer,
            Dim::DimSubpassData => Dimension::Subpass,
            other => return unsupported(format!("an image of {other:?}")),
        };
        let (arrayed, multisampled) = (operands[3] != 0, operands[4] != 0);
        let (class, format) = match operands[5] {
            2 => (ImageClass::Storage, ImageFormat::from_u32(operands[6]).or_refuse("unknown format")?),
            _ => (ImageClass::Texture, ImageFormat::Unknown),
        };
        let exists = (!arrayed || matches!(dimension, Dimension::D1 | Dimension::D2 | Dimension::Cube))
            && (!multisampled || matches!(dimension, Dimension::D2 | Dimension::Subpass))
            && (dimension != Dimension::Subpass || class == ImageClass::Storage);
        ensure(exists, "Vulkan has no such image")?;
        let stored = if format == ImageFormat::Unknown { scalar } else { texel_of(format) };
        let suits =
            are_alike(texel, Type::of(stored)) && (format == ImageFormat::Unknown || dimension != Dimension::Subpass);
        ensure(suits, "an image's format does not suit its texels")?;
        let image = ImageType { class, scalar: stored, dimension, arrayed, multisampled, shadow: false, format };
        Ok(self.module.types.intern(TypeKind::Image(image)))
    }

    fn array_type(&mut self, raw: &Raw<'_>) -> Outcome<Type> {
        let (element, mut length) = (self.part_type(raw.operands[0])?, Length::Unsized);
        if let Some(&id) = raw.operands.get(1) {
            let (constant, constants) = (self.constant(id)?, &mut self.module.constants);
            let default = Some(constants.default_of(constant)).filter(|&it| constants.ty(it).is_integer_scalar());
            let default = default.and_then(|it| u32::try_from(constants.bits(it)?).ok()).filter(|&it| it > 0);
            let default = default.or_refuse("an array's length is a positive integer")?;
            length = match constants.kind(constant) {
                ConstantKind::Scalar(_) => Length::Fixed(default),
                _ => Length::Specialized { constant, default },
            };
        }
        ensure(!matches!(self.module.types.as_array(element), Some((_, Length::Unsized))), "an element needs a size")?;
        let stride = self.annotations.get((raw.id, None), Decoration::ArrayStride).unwrap_or(0);
        Ok(self.module.types.intern(TypeKind::Array { element, length, stride }))
    }

    fn struct_type(&mut self, raw: &Raw<'_>, storage: Option<StorageClass>) -> Outcome<Type> {
        use StorageClass::*;
        ensure(raw.operands.len() <= limits::MEMBERS, "a struct has too many members")?;
        let has = |member, decoration| self.annotations.get((raw.id, member), decoration).is_some();
        let role = match storage.filter(|_| has(None, Decoration::Block)) {
            _ if has(None, Decoration::BufferBlock) => Role::BufferBlock,
            Some(Input | Output) => Role::InterfaceBlock,
            Some(Uniform | PushConstant) => Role::UniformBlock,
            Some(StorageBuffer | PhysicalStorageBuffer | ShaderRecordBufferKHR) => Role::BufferBlock,
            _ if has(Some(0), Decoration::Offset) => Role::LaidOut,
            _ => Role::Plain,
        };
        ensure(!raw.operands.is_empty() || !has(None, Decoration::Block), "a block needs a member")?;
        let members = (0..).zip(raw.operands).map(|(index, &ty)| self.member((raw.id, Some(index)), ty, role));
        let (members, name) = (members.collect::<Outcome<Vec<_>>>()?, self.annotations.name((raw.id, None)));
        let id = match storage {
            Some(PhysicalStorageBuffer) if role == Role::BufferBlock => self.referent(raw.id),
            _ => self.module.types.add_struct(name, Span::NONE, role, Vec::new()),
        };
        (self.module.types[id].name, self.module.types[id].members) = (name, members);
        self.module.types.remeasure(id);
        Ok(self.module.types[id].ty)
    }

    fn member(&mut self, target: (Word, Option<u32>), ty: Word, role: Role) -> Outcome<Member> {
        let (mut ty, mut decorations) = (self.part_type(ty)?, self.annotations.decorations(target)?);
        let mut name = self.annotations.name(target);
        if self.module.types.contents(ty).opaque {
            return unsupported("a struct that holds an image or a sampler");
        } else if let Some(builtin) = decorations.builtin {
            ensure(role == Role::InterfaceBlock, "only an input or an output can be built in")?;
            (name, ty) = self.builtin_variable(builtin, ty, true)?;
        }
        let offset = if role == Role::InterfaceBlock { None } else { decorations.take(Number::XfbOffset) };
        let kept = if role == Role::InterfaceBlock { output_numbers(self.module.stage, &decorations) } else { &[] };
        decorations.keep_only(kept);
        decorations.take(Number::Index);
        if decorations.builtin.is_some() {
            decorations.flags &= Flags::INVARIANT | Flags::PER_PRIMITIVE;
        }
        let mut member = Member::new(name, Span::NONE, ty, decorations);
        if !matches!(role, Role::Plain | Role::InterfaceBlock) {
            member.offset = offset.or_refuse("a member of a block needs an offset")?;
            let has_matrices = self.module.types.innermost(ty).is_matrix();
            member.matrix_stride =
                self.annotations.get(target, Decoration::MatrixStride).filter(|_| has_matrices).unwrap_or(0);
            member.size = self.size_of(ty, &member);
        }
        Ok(member)
    }

    fn size_of(&self, ty: Type, member: &Member) -> u32 {
        let is_row_major = member.decorations.flags.contains(Flags::ROW_MAJOR);
        match (self.module.types.kind(ty), ty.scalar()) {
            _ if ty.is_matrix() => {
                member.matrix_stride.saturating_mul(if is_row_major { ty.rows() } else { ty.columns() })
            }
            (_, Some(scalar)) => scalar.size() * ty.rows(),
            (TypeKind::Array { length, stride, .. }, _) => stride.saturating_mul(length.get().unwrap_or(0)),
            (TypeKind::Struct(id), _) => end_of(&self.module.types[id].members),
            _ => 8,
        }
    }

    fn referent(&mut self, pointee: Word) -> StructId {
        let (types, name) = (&mut self.module.types, self.annotations.name((pointee, None)));
        *self.referents.entry(pointee).or_insert_with(|| {
            let id = types.add_struct(name, Span::NONE, Role::BufferBlock, Vec::new());
            types[id].alignment = USUAL_ALIGNMENT;
            id
        })
    }

    fn reference_to(&mut self, pointee: Word) -> Type {
        let block = self.referent(pointee);
        self.module.types.intern(TypeKind::Reference(block))
    }

    /// Whether a reference's block was made up, to hold what the module points to directly.
    pub(super) fn is_wrapper(&self, block: StructId) -> bool {
        self.module.types[block].members.first().is_some_and(|it| it.decorations.flags.contains(Flags::ADDED))
    }

    pub(super) fn fill_referents(&mut self) -> Outcome {
        let mut referents: Vec<_> = self.referents.iter().map(|(&pointee, &block)| (pointee, block)).collect();
        referents.sort_unstable();
        for (pointee, block) in referents {
            let ty = self.ty(pointee)?;
            ensure(
                ty != Type::VOID && !self.module.types.contents(ty).opaque,
                "a pointer leads to what has no address",
            )?;
            if ty != self.module.types[block].ty {
                let mut member = Member::new(self.names.intern("value"), Span::NONE, ty, Decorations::NONE);
                let column = self.module.types.innermost(ty);
                member.matrix_stride =
                    column.scalar().filter(|_| column.is_matrix()).map_or(0, |it| it.size() * column.rows());
                (member.size, member.decorations.flags) = (self.size_of(ty, &member), Flags::ADDED);
                let name = format!("{}_pointer", self.module.types.name(column, self.names));
                (self.module.types[block].name, self.module.types[block].members) =
                    (self.names.intern(&name), vec![member]);
                self.module.types.remeasure(block);
            }
        }
        Ok(())
    }
}
