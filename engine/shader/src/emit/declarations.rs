//! Types, constants and global variables.

use smallvec::SmallVec;
use spirv::{BuiltIn, Capability, Decoration, Dim, Op as Core, StorageClass};

use super::{Emitter, Operands, Word};
use crate::evaluate::scalar::to_signed;
use crate::ir::{
    Class, Constant, ConstantKind, GlobalId, ImageClass, ImageType, Length, Scalars, StructId, Type, TypeKind, Value,
    ValueKind,
};
use crate::reflect::{Dimension, Scalar};
use crate::{DebugInfo, SpirvVersion};

impl Emitter<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Word {
        match self.memory.types[ty.index()] {
            0 => self.new_type(ty),
            id => id,
        }
    }

    fn new_type(&mut self, ty: Type) -> Word {
        let id = self.nested_type(ty);
        // References can form cycles and long chains, so their blocks are declared from a list.
        while let Some(block) = self.memory.forwarded.pop() {
            let block_id = self.nested_type(self.module.types[block].ty);
            let reference = self.reference(block);
            self.memory
                .declarations
                .add(Core::TypePointer, &[reference, StorageClass::PhysicalStorageBuffer as u32, block_id]);
        }
        id
    }

    fn nested_type(&mut self, ty: Type) -> Word {
        if self.memory.types[ty.index()] == 0 {
            self.memory.types[ty.index()] = self.declare_type(ty);
        }
        self.memory.types[ty.index()]
    }

    /// A declaration whose first operand is its id.
    fn declare(&mut self, op: Core, operands: &[Word]) -> Word {
        let id = self.id();
        let mut all = Operands::from_slice(&[id]);
        all.extend_from_slice(operands);
        self.memory.declarations.add(op, &all);
        id
    }

    /// Makes something once for each key.
    pub(super) fn once(&mut self, op: Core, key: &[Word], make: impl FnOnce(&mut Self) -> Word) -> Word {
        let mut words = SmallVec::from_slice(key);
        words.push(op as u32);
        self.memory.shared.get(&words).copied().unwrap_or_else(|| {
            let id = make(self);
            self.memory.shared.insert(words, id);
            id
        })
    }

    pub(super) fn declare_once(&mut self, op: Core, operands: &[Word]) -> Word {
        self.once(op, operands, |emitter| emitter.declare(op, operands))
    }

    pub(super) fn pointer_type(&mut self, storage: StorageClass, pointee: Type) -> Word {
        let pointee = self.ty(pointee);
        self.declare_once(Core::TypePointer, &[storage as u32, pointee])
    }

    fn reference(&mut self, block: StructId) -> Word {
        self.once(Core::TypeForwardPointer, &[self.module.types[block].ty.index() as u32], |emitter| {
            emitter.require(Capability::PhysicalStorageBufferAddresses);
            emitter.require_for_storage(StorageClass::PhysicalStorageBuffer, emitter.module.types[block].ty);
            emitter.memory.forwarded.push(block);
            emitter.declare(Core::TypeForwardPointer, &[StorageClass::PhysicalStorageBuffer as u32])
        })
    }

    fn declare_type(&mut self, ty: Type) -> Word {
        match self.module.types.kind(ty) {
            TypeKind::Numeric => self.numeric_type(ty),
            TypeKind::Void | TypeKind::Error | TypeKind::String => self.declare_once(Core::TypeVoid, &[]),
            TypeKind::Sampler { .. } => self.declare_once(Core::TypeSampler, &[]),
            TypeKind::AccelerationStructure => {
                if self.module.stage < crate::Stage::RayGeneration {
                    self.require(Capability::RayQueryKHR);
                }
                self.declare(Core::TypeAccelerationStructureKHR, &[])
            }
            TypeKind::RayQuery => {
                self.require(Capability::RayQueryKHR);
                self.declare(Core::TypeRayQueryKHR, &[])
            }
            TypeKind::Image(image) => self.image_type(image),
            TypeKind::Array { element, length, stride } => {
                let element = self.nested_type(element);
                let length = match length {
                    Length::Fixed(length) => Some(self.uint(length)),
                    Length::Specialized { constant, .. } => Some(self.constant(constant)),
                    Length::Unsized => None,
                };
                let id = match length {
                    Some(length) => self.declare(Core::TypeArray, &[element, length]),
                    None => self.declare(Core::TypeRuntimeArray, &[element]),
                };
                if stride != 0 {
                    self.decorate(id, None, Decoration::ArrayStride, Some(stride));
                }
                id
            }
            TypeKind::Struct(structure) => {
                let members: Operands =
                    self.module.types[structure].members.iter().map(|it| self.nested_type(it.stored)).collect();
                let id = self.declare(Core::TypeStruct, &members);
                self.decorate_struct(id, structure);
                id
            }
            TypeKind::Reference(block) => self.reference(block),
            TypeKind::Pointer(storage, pointee) => self.pointer_type(storage, pointee),
            TypeKind::Pair(first, second) => {
                let members = [first, second].map(|member| self.nested_type(member));
                self.declare(Core::TypeStruct, &members)
            }
        }
    }

    fn numeric_type(&mut self, ty: Type) -> Word {
        let Some(scalar) = ty.scalar().filter(|_| ty.is_scalar()) else {
            let part = self.nested_type(self.module.types.part(ty, 0));
            let (op, count) =
                if ty.is_matrix() { (Core::TypeMatrix, ty.columns()) } else { (Core::TypeVector, ty.rows()) };
            return self.declare(op, &[part, count]);
        };
        self.small_types = self.small_types.or(Scalars::only(scalar).and(Scalars::SMALL));
        self.require_arithmetic(Scalars::only(scalar).and(Scalars::BITS_64));
        match scalar.class() {
            Class::Bool => self.declare(Core::TypeBool, &[]),
            Class::Float => self.declare(Core::TypeFloat, &[scalar.bits()]),
            Class::Signed | Class::Unsigned => self.declare(Core::TypeInt, &[scalar.bits(), scalar.is_signed().into()]),
        }
    }

    fn image_type(&mut self, image: ImageType) -> Word {
        self.require_for_image(image);
        let dimension = match image.dimension {
            Dimension::D1 => Dim::Dim1D,
            Dimension::D2 => Dim::Dim2D,
            Dimension::D3 => Dim::Dim3D,
            Dimension::Cube => Dim::DimCube,
            Dimension::Rectangle => Dim::DimRect,
            Dimension::Buffer => Dim::DimBuffer,
            Dimension::Subpass => Dim::DimSubpassData,
        };
        let (texel, sampled) =
            (self.nested_type(Type::of(image.scalar)), 1 + u32::from(image.class == ImageClass::Storage));
        let [depth, arrayed, multisampled] = [image.shadow, image.arrayed, image.multisampled].map(u32::from);
        let id = self.declare_once(
            Core::TypeImage,
            &[texel, dimension as u32, depth, arrayed, multisampled, sampled, image.format as u32],
        );
        if image.class == ImageClass::Combined && image.dimension != Dimension::Buffer {
            self.declare_once(Core::TypeSampledImage, &[id])
        } else {
            id
        }
    }

    /// A declaration whose first operands are its type and id.
    pub(super) fn declare_value(&mut self, op: Core, ty: Word, operands: &[Word]) -> Word {
        let id = self.id();
        let mut all = Operands::from_slice(&[ty, id]);
        all.extend_from_slice(operands);
        self.memory.declarations.add(op, &all);
        id
    }

    pub(super) fn uint(&mut self, value: u32) -> Word {
        let ty = self.nested_type(Type::UINT);
        self.once(Core::Constant, &[value], |emitter| emitter.declare_value(Core::Constant, ty, &[value]))
    }

    #[inline]
    pub(super) fn constant(&mut self, constant: Constant) -> Word {
        if self.memory.constants[constant] == 0 {
            self.declare_constants(constant);
        }
        self.memory.constants[constant]
    }

    /// Declares a constant after its operands. Specialization constants can chain without limit, hence the list.
    fn declare_constants(&mut self, wanted: Constant) {
        let (constants, mut pending) = (&self.module.constants, SmallVec::<[Constant; 8]>::from_slice(&[wanted]));
        while let Some(&constant) = pending.last() {
            let operands = match constants.kind(constant) {
                ConstantKind::Composite(operands) | ConstantKind::Operation { operands, .. } => {
                    constants.operands(operands)
                }
                _ => &[],
            };
            let waiting = pending.len();
            pending.extend(
                operands.iter().rev().filter_map(|it| it.constant()).filter(|&it| self.memory.constants[it] == 0),
            );
            if pending.len() == waiting {
                pending.pop();
                if self.memory.constants[constant] == 0 {
                    self.memory.constants[constant] = self.declare_constant(constant, operands);
                }
            }
        }
    }

    fn declare_constant(&mut self, constant: Constant, operands: &[Value]) -> Word {
        let (constants, ty) = (&self.module.constants, self.module.constants.ty(constant));
        let type_id = self.ty(ty);
        self.require_for_value(ty);
        let word = |operand: &Value| {
            if let ValueKind::Constant(it) = operand.kind() { self.memory.constants[it] } else { operand.payload() }
        };
        let mut words: Operands = operands.iter().map(word).collect();
        match constants.kind(constant) {
            ConstantKind::Scalar(bits) if ty == Type::UINT => self.uint(bits as u32),
            ConstantKind::Scalar(bits) => {
                self.scalar(ty, bits, [Core::Constant, Core::ConstantFalse, Core::ConstantTrue])
            }
            ConstantKind::Specialization { id, bits } => {
                let result =
                    self.scalar(ty, bits, [Core::SpecConstant, Core::SpecConstantFalse, Core::SpecConstantTrue]);
                self.decorate(result, None, Decoration::SpecId, Some(id));
                result
            }
            ConstantKind::Null => self.declare_value(Core::ConstantNull, type_id, &[]),
            ConstantKind::Undefined => self.declare_value(Core::Undef, type_id, &[]),
            ConstantKind::Composite(_) if constants.is_known(constant) => {
                self.declare_value(Core::ConstantComposite, type_id, &words)
            }
            ConstantKind::Composite(_) => self.declare_value(Core::SpecConstantComposite, type_id, &words),
            ConstantKind::Operation { op: Core::UConvert, .. } if self.target < SpirvVersion::V1_4 => {
                self.zero_extension(ty, operands[0], words[0])
            }
            ConstantKind::Operation { op, .. } => {
                words.insert(0, op as u32);
                self.declare_value(Core::SpecConstantOp, type_id, &words)
            }
        }
    }

    /// `ops` are for a number, false and true.
    fn scalar(&mut self, ty: Type, bits: u64, ops: [Core; 3]) -> Word {
        let (type_id, scalar) = (self.ty(ty), ty.scalar().unwrap_or(Scalar::U32));
        let bits = if scalar.is_signed() { to_signed(scalar, bits) as u64 } else { bits };
        match scalar {
            Scalar::Bool => self.declare_value(ops[1 + usize::from(bits != 0)], type_id, &[]),
            _ => self.declare_value(
                ops[0],
                type_id,
                &[bits as u32, (bits >> 32) as u32][..scalar.size().div_ceil(4) as usize],
            ),
        }
    }

    /// `UConvert` as older SPIR-V can specialize it: extend the sign, then mask it off.
    fn zero_extension(&mut self, ty: Type, operand: Value, operand_id: Word) -> Word {
        let width = |ty: Option<Type>| ty.and_then(Type::scalar).map_or(32, Scalar::bits);
        let kept = width(operand.constant().map(|it| self.module.constants.ty(it))).min(width(Some(ty)));
        let (type_id, mut mask) =
            (self.ty(ty), self.scalar(ty.with_size(1), u64::MAX >> (64 - kept), [Core::Constant; 3]));
        if ty.is_vector() {
            mask = self.declare_value(Core::ConstantComposite, type_id, &[mask; 4][..ty.rows() as usize]);
        }
        let extended = self.declare_value(Core::SpecConstantOp, type_id, &[Core::SConvert as u32, operand_id]);
        self.declare_value(Core::SpecConstantOp, type_id, &[Core::BitwiseAnd as u32, extended, mask])
    }

    /// Uses the built-in, which every version of Vulkan takes; `LocalSizeId` needs a device feature.
    pub(super) fn specialized_workgroup_size(&mut self, size: Constant) {
        let id = self.constant(size);
        self.decorate(id, None, Decoration::BuiltIn, Some(BuiltIn::WorkgroupSize as u32));
    }

    #[inline]
    pub(super) fn global(&mut self, id: GlobalId) -> Word {
        if self.memory.globals[id] == 0 {
            self.memory.globals[id] = self.declare_global(id);
        }
        self.memory.globals[id]
    }

    fn declare_global(&mut self, id: GlobalId) -> Word {
        let global = &self.module.globals[id];
        self.require_for_global(global);
        let ty = self.pointer_type(global.storage, global.ty);
        let operands = [global.storage as u32, global.initializer.map_or(0, |constant| self.constant(constant))];
        let variable =
            self.declare_value(Core::Variable, ty, &operands[..1 + usize::from(global.initializer.is_some())]);
        self.name(variable, global.name);
        self.decorate_global(variable, global);
        if self.has_debug(DebugInfo::Variables) {
            self.describe_global(variable, global);
        }
        variable
    }
}
