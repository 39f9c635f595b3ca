//! Global variables.

use rustc_hash::FxHashSet;
use spirv::{BuiltIn, Op as Core, StorageClass};

use super::words::{Raw, Word};
use super::{Entity, Importer, Outcome, Required, ensure, refuse, unsupported};
use crate::builtins::{Shape, are_alike, variables_for};
use crate::ir::{Decorations, Flags, Global, GlobalId, ImageClass, ImageType, Number, Role, Scalars, Type, TypeKind};
use crate::names::Symbol;
use crate::reflect::Dimension;
use crate::source::Span;
use crate::{SpirvVersion, Stage};

pub(super) fn output_numbers(stage: Stage, decorations: &Decorations) -> &'static [Number] {
    use Number::*;
    let all = &[Location, Component, XfbOffset, XfbBuffer, XfbStride, Stream];
    let first = if decorations.builtin.is_some() { 2 } else { 0 };
    match stage {
        Stage::Fragment if first == 0 => &[Location, Component, Index],
        Stage::Geometry => &all[first..],
        Stage::Vertex | Stage::TessellationEvaluation => &all[first..5],
        _ => &all[first..2],
    }
}

impl Importer<'_> {
    /// Declares the variables that belong to the entry point, in their order. Any other is declared when it is used.
    pub(super) fn declare_interface(&mut self) -> Outcome {
        let (binary, listed) = (self.binary, FxHashSet::from_iter(self.entry.interface));
        for raw in binary.all(Core::Variable) {
            let is_stage_variable =
                [StorageClass::Input, StorageClass::Output].iter().any(|&it| it as u32 == raw.operands[0]);
            if listed.contains(&raw.id) || self.entry.is_alone && !is_stage_variable {
                self.global(raw)?;
            }
        }
        Ok(())
    }

    pub(super) fn global(&mut self, raw: &Raw<'_>) -> Outcome<GlobalId> {
        if !self.entities.contains_key(&raw.id) {
            let user = std::mem::replace(&mut self.at, raw.offset);
            let global = self.declare_global(raw).map(|global| Entity::Global(self.module.globals.push(global)));
            self.global_offsets.resize(self.module.globals.len(), raw.offset);
            self.define(raw.id, global);
            self.at = user;
        }
        if let Entity::Global(id) = self.entity(raw.id)? { Ok(id) } else { refuse("this is not a variable") }
    }

    pub(super) fn pointee(&self, pointer: Word) -> Outcome<(StorageClass, Word)> {
        match self.entity(pointer)? {
            Entity::Pointer(storage, pointee) => Ok((storage, pointee)),
            _ => refuse("a variable's type is a pointer"),
        }
    }

    fn declare_global(&mut self, raw: &Raw<'_>) -> Outcome<Global> {
        use StorageClass::*;
        let ((mut storage, pointee), mut decorations) =
            (self.pointee(raw.ty)?, self.annotations.decorations((raw.id, None))?);
        let mut ty = self.ty(pointee)?;
        let (types, block) = (&self.module.types, self.module.types.as_block(ty));
        let (element, role) = (types.innermost(ty), block.map(|block| types[block].role));
        let fits = match storage {
            Uniform | StorageBuffer => {
                role == Some(Role::BufferBlock) || role == Some(Role::UniformBlock) && storage == Uniform
            }
            PushConstant | ShaderRecordBufferKHR => role.is_some_and(|it| it != Role::InterfaceBlock) && element == ty,
            UniformConstant => types.contents(ty).opaque && element != Type::RAY_QUERY,
            Private | Function if element == Type::RAY_QUERY => true,
            Input | Output => self.data_type(pointee).map(|_| role.is_none_or(|it| it == Role::InterfaceBlock))?,
            Private
            | Workgroup
            | TaskPayloadWorkgroupEXT
            | RayPayloadKHR
            | IncomingRayPayloadKHR
            | HitAttributeKHR
            | CallableDataKHR
            | IncomingCallableDataKHR => self.data_type(pointee).map(|_| true)?,
            _ => return unsupported(format!("a variable in {storage:?} storage")),
        };
        ensure(fits, "this variable's type does not suit its storage")?;
        match storage {
            Function => storage = Private,
            Uniform if role == Some(Role::BufferBlock) && self.options.spirv() >= SpirvVersion::V1_3 => {
                storage = StorageBuffer
            }
            UniformConstant if self.calls.compared.contains(&raw.id) => ty = self.comparing(ty),
            _ => {}
        }
        let mut name = self.annotations.name((raw.id, None));
        if let Some(builtin) = decorations.builtin {
            ensure(matches!(storage, Input | Output), "only an input or an output can be built in")?;
            (name, ty) = self.builtin_variable(builtin, ty, false)?;
            let varies = builtin == BuiltIn::HelperInvocation && self.options.spirv() >= SpirvVersion::V1_6;
            decorations.flags |=
                if varies && !self.module.vulkan_memory_model { Flags::VOLATILE } else { Flags::empty() };
        }
        self.tidy(&mut decorations, storage, ty);
        // The IR has a block's qualifiers on its members.
        for member in block.map_or(&mut [][..], |block| &mut self.module.types[block].members) {
            member.decorations.flags |= decorations.flags & (Flags::MEMORY | Flags::INTERFACE);
            decorations.flags |= member.decorations.flags & (Flags::PATCH | Flags::PER_PRIMITIVE);
        }
        let initializer = match raw.operands.get(1) {
            Some(&id) => self.value_as(id, ty)?.constant().or_refuse("an initialiser is a constant").map(Some)?,
            None => None,
        };
        let global = Global { name, ty, storage, decorations, initializer, span: Span::NONE, used: false };
        self.check_global(&global).map(|()| global)
    }

    /// Drops the decorations that mean nothing here, and adds those that follow from a built-in.
    fn tidy(&self, decorations: &mut Decorations, storage: StorageClass, ty: Type) {
        use Number::*;
        let (stage, is_input) = (self.module.stage, storage == StorageClass::Input);
        decorations.keep_only(match storage {
            StorageClass::Input if decorations.builtin.is_some() => &[],
            StorageClass::Input => &[Location, Component],
            StorageClass::Output => output_numbers(stage, decorations),
            StorageClass::Uniform | StorageClass::StorageBuffer => &[Set, Binding],
            StorageClass::UniformConstant => &[Set, Binding, InputAttachmentIndex],
            _ => &[Location],
        });
        if let Some(builtin) = decorations.builtin {
            let has_integers = self.module.types.contents(ty).scalars.meets(Scalars::INTEGERS);
            let kept = if stage == Stage::Fragment && is_input { Flags::INTERFACE } else { Flags::INVARIANT };
            decorations.flags &= (kept | Flags::VOLATILE | Flags::PER_PRIMITIVE) - Flags::PATCH - Flags::PER_VERTEX;
            decorations.flags.set(Flags::FLAT, stage == Stage::Fragment && is_input && has_integers);
            decorations.flags.set(Flags::PATCH, matches!(builtin, BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
        } else if (stage, is_input) == (Stage::Vertex, true) || (stage, is_input) == (Stage::Fragment, false) {
            decorations.flags -= Flags::INTERPOLATION | Flags::AUXILIARY;
        }
    }

    fn check_global(&self, global: &Global) -> Outcome {
        let (types, has) = (&self.module.types, |number| global.decorations.has(number));
        let is_subpass =
            types.as_image(types.innermost(global.ty)).is_some_and(|it| it.dimension == Dimension::Subpass);
        ensure(
            !global.is_resource() || has(Number::Set) && has(Number::Binding),
            "a resource needs a set and a binding",
        )?;
        ensure(
            is_subpass == has(Number::InputAttachmentIndex),
            "an input attachment needs an index, and nothing else has one",
        )?;
        ensure(!is_subpass || self.module.stage == Stage::Fragment, "only a fragment shader has input attachments")?;
        let is_array = types.as_array(global.ty).is_some();
        ensure(is_array || !global.is_per_vertex(self.module.stage), "this variable needs an element for each vertex")
    }

    /// The type as GLSL has it for a sampler that is used to compare.
    fn comparing(&mut self, ty: Type) -> Type {
        let types = &mut self.module.types;
        let element = match types.kind(types.innermost(ty)) {
            TypeKind::Sampler { .. } => TypeKind::Sampler { shadow: true },
            TypeKind::Image(image) if image.class == ImageClass::Combined => {
                TypeKind::Image(ImageType { shadow: true, ..image })
            }
            other => other,
        };
        let element = types.intern(element);
        types.with_innermost(ty, element)
    }

    /// The name that GLSL gives this built-in, and the type with its sign.
    pub(super) fn builtin_variable(&mut self, builtin: BuiltIn, ty: Type, is_member: bool) -> Outcome<(Symbol, Type)> {
        let known = variables_for(builtin).find(|it| is_member || it.stages.contains(self.module.stage));
        let Some(known) = known else {
            return unsupported(format!("the built-in {builtin:?}, in a {} shader,", self.module.stage));
        };
        let (Shape::Plain(element) | Shape::Array(element, _) | Shape::Unsized(element)) = known.shape;
        ensure(are_alike(self.module.types.innermost(ty), element), "this built-in has the wrong type")?;
        Ok((self.names.intern(known.name), self.module.types.with_innermost(ty, element)))
    }
}
