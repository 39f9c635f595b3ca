//! Types as GLSL tells them apart: without their layouts.

use rustc_hash::FxHashMap;

use crate::ir::{Role, Type, TypeKind, Types};
use crate::names::Symbol;

#[derive(Default)]
pub(super) struct Shapes {
    known: FxHashMap<Type, Type>,
    structs: FxHashMap<(Symbol, Vec<(Symbol, Type)>), Type>,
}

impl Shapes {
    /// The one type that stands for all with this shape. Each block stands for itself.
    pub fn of(&mut self, types: &mut Types, ty: Type) -> Type {
        if let Some(&shape) = self.known.get(&ty).or(ty.is_numeric().then_some(&ty)) {
            return shape;
        }
        let shape = match types.kind(ty) {
            TypeKind::Array { element, length, .. } => {
                let element = self.of(types, element);
                types.array(element, length)
            }
            TypeKind::Pointer(_, pointee) => self.of(types, pointee),
            TypeKind::Struct(id) if matches!(types[id].role, Role::Plain | Role::LaidOut) => {
                let members =
                    types[id].members.clone().into_iter().map(|it| (it.name, self.of(types, it.stored))).collect();
                *self.structs.entry((types[id].name, members)).or_insert(ty)
            }
            _ => ty,
        };
        self.known.insert(ty, shape);
        shape
    }
}
