//! The names of types, and the declarations that they need.

use std::fmt::Write;

use super::{Namer, Writer};
use crate::extension::Extension;
use crate::ir::{Length, Role, StructId, Type, TypeKind};
use crate::reflect::Scalar;

impl Writer<'_, '_> {
    pub(super) fn type_name(&mut self, ty: Type) -> String {
        let (element, sizes) = self.split_type(ty);
        element + &sizes
    }

    /// `vec3 name[4]`
    pub(super) fn declarator(&mut self, ty: Type, name: &str) -> String {
        let (element, sizes) = self.split_type(ty);
        format!("{element} {name}{sizes}")
    }

    pub(super) fn sizes(&mut self, mut ty: Type) -> String {
        let mut sizes = String::new();
        while let Some((element, length)) = self.unit.module.types.as_array(ty) {
            _ = match length {
                Length::Fixed(length) => write!(sizes, "[{length}]"),
                Length::Specialized { constant, .. } => write!(sizes, "[{}]", self.constant(constant)),
                Length::Unsized => write!(sizes, "[]"),
            };
            ty = element;
        }
        sizes
    }

    fn split_type(&mut self, ty: Type) -> (String, String) {
        let types = &mut self.unit.module.types;
        let element = types.innermost(ty);
        let element = self.unit.shapes.of(types, element);
        let name = match types.kind(element) {
            TypeKind::Struct(id) => self.structure(id),
            TypeKind::Reference(id) => self.reference(id),
            kind => {
                self.require_for(element, kind);
                self.unit.module.types.name(element, self.unit.names)
            }
        };
        (name, self.sizes(ty))
    }

    pub(super) fn require_for(&mut self, ty: Type, kind: TypeKind) {
        let is_tracing = self.unit.module.stage >= crate::Stage::RayGeneration;
        let extension = match (kind, ty.scalar()) {
            (_, Some(Scalar::I8 | Scalar::U8)) => Extension::ExtShaderExplicitArithmeticTypesInt8,
            (_, Some(Scalar::I16 | Scalar::U16)) => Extension::ExtShaderExplicitArithmeticTypesInt16,
            (_, Some(Scalar::I64 | Scalar::U64)) => Extension::ExtShaderExplicitArithmeticTypesInt64,
            (_, Some(Scalar::F16)) => Extension::ExtShaderExplicitArithmeticTypesFloat16,
            (TypeKind::RayQuery, _) => Extension::ExtRayQuery,
            (TypeKind::AccelerationStructure, _) if !is_tracing => Extension::ExtRayQuery,
            (TypeKind::Image(image), _) if image.scalar.size() == 8 => {
                self.unit.require(Extension::ExtShaderExplicitArithmeticTypesInt64);
                Extension::ExtShaderImageInt64
            }
            _ => return,
        };
        self.unit.require(extension);
    }

    /// The names of a struct's members. Those of a block that has no instance name are taken among the globals.
    pub(super) fn name_members(&mut self, id: StructId, are_global: bool) -> &[String] {
        let Writer { unit, members, namer, .. } = self;
        let named = || {
            let mut own = Namer::default();
            let name = |(index, member): (usize, &crate::ir::Member)| {
                let (wanted, usual) = (unit.names.text(member.name), format!("m{index}"));
                if are_global { namer.take_global(wanted, &usual) } else { own.take(wanted, &[&usual]) }
            };
            unit.module.types[id].members.iter().enumerate().map(name).collect()
        };
        members.entry(id).or_insert_with(named)
    }

    /// A block that is used as a value gets a struct with the same members.
    fn structure(&mut self, id: StructId) -> String {
        if let Some(name) = self.structs.get(&id) {
            return name.clone();
        }
        let (own, mut lines) = (self.unit.module.types[id].clone(), String::new());
        for (member, name) in own.members.iter().zip(self.name_members(id, false).to_vec()) {
            _ = writeln!(lines, "    {};", self.declarator(member.stored, &name));
        }
        if own.members.is_empty() {
            lines += "    int unused;\n";
        }
        let suffix = if matches!(own.role, Role::Plain | Role::LaidOut) { "" } else { "Value" };
        let name = self.namer.take_global(&format!("{}{suffix}", self.unit.names.text(own.name)), "Struct");
        _ = write!(
            self.preamble,
            "{}struct {name} {{\n{lines}}};\n\n",
            if self.preamble.is_empty() { "" } else { "\n" }
        );
        self.structs.insert(id, name.clone());
        name
    }

    fn reference(&mut self, id: StructId) -> String {
        if !self.references.contains_key(&id) {
            self.unit.require(Extension::ExtBufferReference);
            let name = self.namer.take_global(self.unit.names.text(self.unit.module.types[id].name), "Reference");
            _ = writeln!(self.preamble, "layout(buffer_reference) buffer {name};");
            self.references.insert(id, name);
            self.undefined.push(id);
        }
        self.references[&id].clone()
    }
}
