//! Names and decorations.

use spirv::{Decoration, Op as Core, StorageClass};

use super::{Emitter, Word};
use crate::Stage;
use crate::ir::{Decorations, Flags, Global, Number, Role, StructId, Type};
use crate::names::Symbol;

pub(crate) const INTERFACE_FLAGS: [(Flags, Decoration); 8] = [
    (Flags::FLAT, Decoration::Flat),
    (Flags::NOPERSPECTIVE, Decoration::NoPerspective),
    (Flags::CENTROID, Decoration::Centroid),
    (Flags::SAMPLE, Decoration::Sample),
    (Flags::PATCH, Decoration::Patch),
    (Flags::INVARIANT, Decoration::Invariant),
    (Flags::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
    (Flags::PER_VERTEX, Decoration::PerVertexKHR),
];

pub(crate) const MEMORY_FLAGS: [(Flags, Decoration); 5] = [
    (Flags::READONLY, Decoration::NonWritable),
    (Flags::WRITEONLY, Decoration::NonReadable),
    (Flags::RESTRICT, Decoration::Restrict),
    (Flags::VOLATILE, Decoration::Volatile),
    (Flags::COHERENT, Decoration::Coherent),
];

pub(crate) const NUMBERS: [(Number, Decoration); 10] = [
    (Number::Location, Decoration::Location),
    (Number::Component, Decoration::Component),
    (Number::Index, Decoration::Index),
    (Number::Set, Decoration::DescriptorSet),
    (Number::Binding, Decoration::Binding),
    (Number::InputAttachmentIndex, Decoration::InputAttachmentIndex),
    (Number::XfbOffset, Decoration::Offset),
    (Number::XfbBuffer, Decoration::XfbBuffer),
    (Number::XfbStride, Decoration::XfbStride),
    (Number::Stream, Decoration::Stream),
];

impl Emitter<'_> {
    pub(super) fn name(&mut self, id: Word, name: Symbol) {
        if name != Symbol::EMPTY {
            self.memory.names.add_with_text(Core::Name, &[id], self.names.text(name), &[]);
        }
    }

    #[inline]
    pub(super) fn decorate(&mut self, id: Word, member: Option<u32>, decoration: Decoration, operand: Option<u32>) {
        let (annotations, decoration) = (&mut self.memory.annotations, decoration as u32);
        match (member, operand) {
            (None, None) => annotations.add(Core::Decorate, &[id, decoration]),
            (None, Some(operand)) => annotations.add(Core::Decorate, &[id, decoration, operand]),
            (Some(member), None) => annotations.add(Core::MemberDecorate, &[id, member, decoration]),
            (Some(member), Some(operand)) => annotations.add(Core::MemberDecorate, &[id, member, decoration, operand]),
        }
    }

    fn apply(&mut self, id: Word, member: Option<u32>, decorations: &Decorations, mut flags: Flags) {
        if decorations.is_relaxed() {
            self.decorate(id, member, Decoration::RelaxedPrecision, None);
        }
        if let Some(builtin) = decorations.builtin {
            self.decorate(id, member, Decoration::BuiltIn, Some(builtin as u32));
        }
        if self.module.vulkan_memory_model {
            // Each access says so instead.
            flags -= Flags::VOLATILE | Flags::COHERENT;
        } else if flags.contains(Flags::VOLATILE) && decorations.builtin.is_none() {
            flags |= Flags::COHERENT;
        }
        if flags.intersects(Flags::INTERFACE | Flags::MEMORY) {
            self.require_for_flags(flags);
            for (_, decoration) in INTERFACE_FLAGS.into_iter().chain(MEMORY_FLAGS).filter(|row| flags.contains(row.0)) {
                self.decorate(id, member, decoration, None);
            }
        }
        if decorations.has_numbers() {
            for (number, decoration) in NUMBERS {
                if let Some(value) = decorations.get(number).filter(|&value| number != Number::Stream || value != 0) {
                    self.decorate(id, member, decoration, Some(value));
                    match number {
                        Number::Stream => self.require(spirv::Capability::GeometryStreams),
                        Number::XfbBuffer | Number::XfbStride => self.require(spirv::Capability::TransformFeedback),
                        _ => {}
                    }
                }
            }
        }
    }

    pub(super) fn decorate_struct(&mut self, id: Word, structure: StructId) {
        let types = &self.module.types;
        let (role, members) = (types[structure].role, &types[structure].members);
        self.name(id, types[structure].name);
        let is_uniform =
            |global: &Global| global.storage == StorageClass::Uniform && types.as_block(global.ty) == Some(structure);
        match role {
            Role::Plain | Role::LaidOut => {}
            Role::BufferBlock if self.module.globals.values().iter().any(is_uniform) => {
                self.decorate(id, None, Decoration::BufferBlock, None)
            }
            _ => self.decorate(id, None, Decoration::Block, None),
        }
        for (index, member) in (0..).zip(members) {
            self.memory.names.add_with_text(Core::MemberName, &[id, index], self.names.text(member.name), &[]);
            let allowed = match role {
                Role::InterfaceBlock => Flags::INTERFACE - Flags::PER_VERTEX,
                Role::BufferBlock => Flags::MEMORY,
                _ => Flags::empty(),
            };
            self.apply(id, Some(index), &member.decorations, member.decorations.flags & allowed);
            if let Some(builtin) = member.decorations.builtin {
                self.require_for_builtin(builtin, member.used);
            }
            if matches!(role, Role::Plain | Role::InterfaceBlock) {
                continue;
            }
            self.decorate(id, Some(index), Decoration::Offset, Some(member.offset));
            if member.matrix_stride != 0 {
                let order = if member.decorations.flags.contains(Flags::ROW_MAJOR) {
                    Decoration::RowMajor
                } else {
                    Decoration::ColMajor
                };
                self.decorate(id, Some(index), order, None);
                self.decorate(id, Some(index), Decoration::MatrixStride, Some(member.matrix_stride));
            }
        }
    }

    pub(super) fn decorate_global(&mut self, id: Word, global: &Global) {
        let mut decorations = global.decorations;
        let allowed = match global.storage {
            StorageClass::Input if self.module.stage == Stage::Vertex => Flags::VOLATILE,
            // The members say so.
            _ if self.module.types.as_block(global.ty).is_some() => Flags::PER_VERTEX | Flags::PER_PRIMITIVE,
            StorageClass::Input | StorageClass::Output => Flags::INTERFACE | Flags::VOLATILE,
            StorageClass::UniformConstant => Flags::MEMORY,
            _ => Flags::empty(),
        };
        // Payloads are matched by address, not by location, and other storage has none.
        if !matches!(global.storage, StorageClass::Input | StorageClass::Output) {
            decorations.take(Number::Location);
        }
        self.apply(id, None, &decorations, decorations.flags & allowed);
        self.decorate_aliasing(id, global.ty, Decoration::AliasedPointer);
    }

    /// SPIR-V wants to be told whether the references that something holds may alias.
    #[inline]
    pub(super) fn decorate_aliasing(&mut self, id: Word, ty: Type, decoration: Decoration) {
        if !ty.is_numeric() && self.module.types.is_reference(self.module.types.innermost(ty)) {
            self.decorate(id, None, decoration, None);
        }
    }
}
