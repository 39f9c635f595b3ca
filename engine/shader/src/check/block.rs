//! Declarations of blocks.

use spirv::StorageClass;

use super::scope::Binding;
use super::{Checker, Declarator, Field, Qualifiers, Storage};
use crate::SpirvVersion;
use crate::extension::{Extension, Extensions};
use crate::ir::layout::{Misplaced, Packing};
use crate::ir::{Decorations, Flags, Length, Number, Role, Scalars, StructId, Type, TypeKind};
use crate::names::Symbol;
use crate::source::Span;

/// What a buffer reference is aligned to unless it says otherwise.
const REFERENCE_ALIGNMENT: u32 = 16;

impl Checker<'_> {
    /// Makes the block's type before its members are read, since a buffer reference can name itself.
    pub fn begin_block(&mut self, qualifiers: &Qualifiers, name: Symbol, span: Span) -> StructId {
        let is_reference = qualifiers.decorations.flags.contains(Flags::BUFFER_REFERENCE);
        if let Some(TypeKind::Reference(id)) = self.named_type(name).map(|ty| self.module.types.kind(ty))
            && is_reference
            && self.module.types[id].members.is_empty()
        {
            self.module.types[id].span = span;
            return id;
        }
        let role = match qualifiers.storage {
            Some(Storage::Uniform) => Role::UniformBlock,
            Some(Storage::Buffer) => Role::BufferBlock,
            _ => Role::InterfaceBlock,
        };
        let id = self.module.types.add_struct(name, span, role, Vec::new());
        if is_reference {
            self.module.types[id].alignment = REFERENCE_ALIGNMENT;
            let reference = self.module.types.intern(TypeKind::Reference(id));
            self.declare(name, span, Binding::Type(reference));
        } else if !matches!(self.binding(name), Binding::Block) {
            self.declare(name, span, Binding::Block);
        }
        id
    }

    pub fn block(&mut self, qualifiers: &Qualifiers, id: StructId, fields: Vec<Field>, instance: Option<Declarator>) {
        let (name, span, ty) = (self.module.types[id].name, self.module.types[id].span, self.module.types[id].ty);
        if !self.memory.scopes.is_global() {
            self.error(span, "a block cannot be declared in a function");
        }
        self.declare_modes(qualifiers, Some(name));
        let mut storage = self.storage_class(qualifiers, true);
        let mut decorations = qualifiers.decorations;
        self.block_members(id, qualifiers, &fields);
        if self.module.types[id].role != Role::InterfaceBlock {
            self.lay_out_block(id, qualifiers, storage);
        }
        self.module.types.remeasure(id);
        let is_broken = self.within_limits(ty, span) == Type::ERROR;
        if decorations.flags.contains(Flags::BUFFER_REFERENCE) {
            self.module.types[id].alignment = decorations.get(Number::ReferenceAlign).unwrap_or(REFERENCE_ALIGNMENT);
            if instance.is_none() {
                return;
            }
        }
        let instance = instance.unwrap_or(Declarator { name: Symbol::EMPTY, span, ty });
        let shown = if instance.name == Symbol::EMPTY { Declarator { name, ..instance } } else { instance };
        let is_stage = matches!(storage, StorageClass::Input | StorageClass::Output);
        if self.names.text(name).starts_with("gl_") {
            if let Some(block) = self.redeclared_block(id, storage, instance) {
                self.capture_block(id, &mut decorations, span);
                self.add_builtin_block(block, id, instance, decorations);
            }
            return;
        }
        if let Some(earlier) = self.interface.block_names.insert((name, qualifiers.storage), span) {
            self.error(span, format!("there are two blocks named `{}`", self.text(name)))
                .related(earlier, "first declared here");
        }
        match storage {
            _ if is_broken || instance.ty == Type::ERROR => {}
            _ if is_stage => self.stage_block(storage, id, shown, &mut decorations),
            StorageClass::Uniform | StorageClass::StorageBuffer => self.check_resource(shown, &decorations),
            StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR if instance.ty != ty => {
                self.error(instance.span, "this kind of block cannot be an array");
            }
            _ => self.payload(storage, span, &decorations),
        }
        if storage == StorageClass::StorageBuffer {
            storage = self.buffer_storage(ty);
        }
        self.bind_block(id, storage, instance, decorations);
    }

    /// Before SPIR-V 1.3 buffers were a kind of uniform, which cannot hold bytes.
    pub(super) fn buffer_storage(&self, ty: Type) -> StorageClass {
        let has_bytes = self.module.types.contents(ty).scalars.meets(Scalars::BITS_8);
        let modern = self.options.spirv() >= SpirvVersion::V1_3 || self.interface.storage_buffer_class || has_bytes;
        if modern { StorageClass::StorageBuffer } else { StorageClass::Uniform }
    }

    fn bind_block(&mut self, id: StructId, storage: StorageClass, instance: Declarator, mut decorations: Decorations) {
        // The members have these now.
        decorations.flags &=
            Flags::PATCH | Flags::PER_PRIMITIVE | Flags::PER_VERTEX | Flags::NONUNIFORM | Flags::MEMORY;
        let variable = self.add_global(instance, storage, decorations);
        if instance.name != Symbol::EMPTY {
            self.check_not_reserved(instance.name, instance.span);
            return self.declare(instance.name, instance.span, Binding::Variable(variable));
        }
        for index in 0..self.module.types[id].members.len() {
            let member = self.module.types[id].members[index];
            self.check_not_reserved(member.name, member.span);
            self.declare(member.name, member.span, Binding::Member(variable, index as u32));
        }
    }

    fn block_members(&mut self, id: StructId, block: &Qualifiers, fields: &[Field]) {
        let role = self.module.types[id].role;
        let mut members = self.members(fields, self.module.types[id].span);
        for (member, Field { qualifiers, .. }) in members.iter_mut().zip(fields) {
            let (own, contents) = (qualifiers.decorations, self.module.types.contents(member.ty));
            let any = |numbers: &[Number]| numbers.iter().any(|&number| own.has(number));
            let is_interface = role == Role::InterfaceBlock;
            let rules = [
                (
                    qualifiers.storage.is_some() && qualifiers.storage != block.storage,
                    "a member cannot change the block's storage qualifier",
                ),
                (own.flags.contains(Flags::CONST), "a member cannot be `const`"),
                (contents.opaque, "a block cannot hold a sampler, image or other opaque type"),
                (
                    any(&[Number::Set, Number::Binding])
                        || qualifiers.packing.is_some()
                        || !qualifiers.modes.is_empty(),
                    "this layout applies to a whole block",
                ),
                (
                    !is_interface && (own.flags.intersects(Flags::INTERFACE) || any(&[Number::Location])),
                    "only members of input and output blocks take this qualifier",
                ),
                (
                    is_interface && any(&[Number::Offset, Number::Align]),
                    "only uniform and buffer blocks have a memory layout",
                ),
                (
                    role != Role::BufferBlock && own.flags.intersects(Flags::MEMORY) && !contents.reference,
                    "only members of buffer blocks take memory qualifiers",
                ),
            ];
            if let Some((_, message)) = rules.into_iter().find(|rule| rule.0) {
                self.error(member.span, message);
                (member.ty, member.stored) = (Type::ERROR, Type::ERROR);
            }
            let mut inherited = block.decorations.flags & (Flags::INTERFACE | Flags::MEMORY | Flags::PRECISE);
            if own.flags.intersects(Flags::INTERPOLATION) {
                inherited -= Flags::INTERPOLATION;
            }
            member.decorations.flags |= inherited;
            if !own.has(Number::Align) {
                member.decorations.set(Number::Align, block.decorations.get(Number::Align));
            }
        }
        self.module.types[id].members = members;
    }

    fn lay_out_block(&mut self, id: StructId, qualifiers: &Qualifiers, storage: StorageClass) {
        let is_buffer = self.module.types[id].role == Role::BufferBlock;
        let (default_packing, default_row_major) = self.interface.block_defaults[usize::from(is_buffer)];
        let usual = if is_buffer || storage == StorageClass::PushConstant { Packing::Std430 } else { Packing::Std140 };
        let packing =
            qualifiers.packing.or(default_packing.filter(|_| storage != StorageClass::PushConstant)).unwrap_or(usual);
        if packing == Packing::Std430 && storage == StorageClass::Uniform {
            self.require(Extensions::of(&[Extension::ExtScalarBlockLayout]), qualifiers.span, || {
                "`std430` on a uniform block".into()
            });
        }
        let flags = qualifiers.decorations.flags;
        let row_major = flags.contains(Flags::ROW_MAJOR) || default_row_major && !flags.contains(Flags::COLUMN_MAJOR);
        let (mut members, mut misplaced) = (std::mem::take(&mut self.module.types[id].members), Vec::new());
        self.memory.layouts.place(&mut self.module.types, &mut members, packing, row_major, &mut misplaced);
        for Misplaced { member, alignment, overlaps } in misplaced {
            let (name, span) = (self.text(members[member].name), members[member].span);
            match overlaps {
                Some(other) => self
                    .error(span, format!("the offset of `{name}` overlaps another member"))
                    .related(members[other].span, "this one"),
                None => self.error(span, format!("the offset of `{name}` must be a multiple of {alignment}")),
            };
        }
        for (index, member) in members.iter().enumerate() {
            let is_unsized = matches!(self.module.types.as_array(member.ty), Some((_, Length::Unsized)));
            if is_unsized && index + 1 != members.len() {
                self.error(member.span, "only the last member of a block can be an array without a size");
            } else if is_unsized && storage == StorageClass::ShaderRecordBufferKHR {
                self.error(member.span, "an array in a shader record needs a size");
            } else if member.offset.checked_add(member.size).is_none_or(|end| end == u32::MAX) {
                self.error(member.span, "this member ends past 4 GiB");
            }
        }
        self.module.types[id].members = members;
    }
}
