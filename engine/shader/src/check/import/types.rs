//! Imports types and constants.

use smallvec::SmallVec;

use super::LibraryId;
use crate::check::{Checker, Declarator};
use crate::evaluate;
use crate::ir::{Constant, ConstantKind, Length, Member, StructId, Type, TypeKind, Value};
use crate::settings::Capability;
use crate::source::Span;

impl Checker<'_> {
    #[inline]
    pub(super) fn import_type(&mut self, library: LibraryId, ty: Type) -> Type {
        if ty.is_numeric() || ty == Type::VOID {
            return ty;
        }
        let ty = self.import_shell(library, ty);
        // References can form cycles and chains of any length, so what they point at is copied from a list.
        while let Some(block) = self.imports.unfilled.pop() {
            self.fill_struct(block);
        }
        ty
    }

    /// Recurses no deeper than types nest.
    fn import_shell(&mut self, library: LibraryId, ty: Type) -> Type {
        let kind = match self.imports.module(library).0.ir.types.kind(ty) {
            TypeKind::Numeric | TypeKind::Void | TypeKind::Error | TypeKind::String => return ty,
            TypeKind::Array { element, length, stride } => TypeKind::Array {
                element: self.import_shell(library, element),
                length: self.import_length(library, length),
                stride,
            },
            TypeKind::Struct(id) => {
                let (id, is_new) = self.import_struct(library, id);
                if is_new {
                    self.fill_struct(id);
                }
                return self.module.types[id].ty;
            }
            TypeKind::Reference(id) => {
                let (id, is_new) = self.import_struct(library, id);
                self.imports.unfilled.extend(is_new.then_some(id));
                TypeKind::Reference(id)
            }
            TypeKind::Pointer(storage, pointee) => TypeKind::Pointer(storage, self.import_shell(library, pointee)),
            TypeKind::Pair(first, second) => {
                TypeKind::Pair(self.import_shell(library, first), self.import_shell(library, second))
            }
            kind @ (TypeKind::Sampler { .. }
            | TypeKind::AccelerationStructure
            | TypeKind::RayQuery
            | TypeKind::Image(_)) => kind,
        };
        self.module.types.intern(kind)
    }

    fn import_length(&mut self, library: LibraryId, length: Length) -> Length {
        let Length::Specialized { constant, default } = length else { return length };
        let constant = self.import_constant(library, constant);
        // A capability that the module left open may be known here.
        match self.module.constants.bits(constant).map(u32::try_from) {
            None => Length::Specialized { constant, default },
            Some(Ok(length @ 1..=crate::limits::COMPONENTS)) => Length::Fixed(length),
            Some(_) => {
                self.error(Span::NONE, "with these capabilities an array in a module has no valid size");
                Length::Fixed(1)
            }
        }
    }

    /// The struct, and whether its members are still to be copied.
    fn import_struct(&mut self, library: LibraryId, id: StructId) -> (StructId, bool) {
        let (library, id) = match self.imports.find(|it| &it.structs, library, id) {
            Ok(copy) => return (copy, false),
            Err(origin) => origin,
        };
        let module = self.imports.module(library);
        let original = &module.0.ir.types[id];
        let Declarator { name, span, .. } = self.import_declarator(library, original.name, original.span, Type::VOID);
        let copy = self.module.types.add_struct(name, span, original.role, Vec::new());
        self.module.types[copy].alignment = original.alignment;
        (self.imports.structs.add((library, id), copy), true)
    }

    fn fill_struct(&mut self, copy: StructId) {
        let (library, id) = self.imports.structs.origins[&copy];
        let module = self.imports.module(library);
        let member = |it: &Member| Member {
            name: self.import_symbol(&module.0, it.name),
            span: self.import_span(library, it.span),
            ty: self.import_shell(library, it.ty),
            stored: self.import_shell(library, it.stored),
            ..*it
        };
        let members = module.0.ir.types[id].members.iter().map(member).collect();
        self.module.types[copy].members = members;
        self.module.types.remeasure(copy);
    }

    pub(super) fn import_constant(&mut self, library: LibraryId, wanted: Constant) -> Constant {
        let module = self.imports.module(library);
        let constants = &module.0.ir.constants;
        if let (ty, kind @ ConstantKind::Scalar(_)) = (constants.ty(wanted), constants.kind(wanted)) {
            return self.module.constants.leaf(ty, kind);
        }
        // Specialization constants can build on each other without end, so this keeps its own stack.
        let mut pending = SmallVec::<[Constant; 8]>::from_slice(&[wanted]);
        while let Some(&constant) = pending.last() {
            let operands = match constants.kind(constant) {
                ConstantKind::Composite(list) | ConstantKind::Operation { operands: list, .. } => {
                    constants.operands(list)
                }
                _ => &[],
            };
            let (copies, waiting) = (&self.imports.constants, pending.len());
            pending.extend(
                operands.iter().filter_map(|it| it.constant()).filter(|&it| !copies.contains_key(&(library, it))),
            );
            if pending.len() == waiting {
                let copied = |&operand: &Value| operand.constant().map_or(operand, |it| copies[&(library, it)].into());
                let operands: SmallVec<[Value; 8]> = operands.iter().map(copied).collect();
                let copy = self.copy_constant(library, constant, &operands);
                self.imports.constants.insert((library, constant), copy);
                pending.pop();
            }
        }
        self.imports.constants[&(library, wanted)]
    }

    fn copy_constant(&mut self, library: LibraryId, constant: Constant, operands: &[Value]) -> Constant {
        let module = self.imports.module(library);
        let (ty, kind) =
            (self.import_type(library, module.0.ir.constants.ty(constant)), module.0.ir.constants.kind(constant));
        match kind {
            ConstantKind::Composite(_) => self.module.constants.composite(ty, operands),
            ConstantKind::Operation { op, default, .. } => {
                let folded = evaluate::fold(&mut self.module.constants, &self.module.types, op.into(), ty, operands);
                folded.unwrap_or_else(|| self.import_constant(library, default))
            }
            ConstantKind::Specialization { id, .. } => {
                let name = module.0.ir.specializations.iter().find(|named| named.1 == constant).map(|named| named.0);
                let name = self.import_symbol(&module.0, name.unwrap_or(crate::names::Symbol::EMPTY));
                if let Some(capability) = Capability::from_name(self.names.text(name)) {
                    return self.capability(capability);
                }
                let copy = self.module.constants.leaf(ty, kind);
                if !self.module.specializations.contains(&(name, copy)) {
                    self.add_specialization(name, Span::NONE, id, copy);
                }
                copy
            }
            _ => self.module.constants.leaf(ty, kind),
        }
    }
}
