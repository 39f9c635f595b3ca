//! Hands the value that a debugger watches to the probe.

use spirv::Op as Core;

use super::{Lowerer, Values};
use crate::ir::{Class, Name, Note, Type, Value};
use crate::probe::Watch;
use crate::reflect::Scalar;
use crate::registers::code::NoteKind;
use crate::registers::{place, spelling};
use crate::tree::{Home, VariableId};

impl<'a> Lowerer<'a> {
    pub(super) fn watch(&self) -> Option<&'a Watch> {
        self.tree.extras.probe.and(self.options.probe.as_ref()?.watch.as_ref())
    }

    /// Follows each step of a shader that watches a value.
    pub(super) fn watch_step(&mut self, note: &Note, value: Option<(Value, Type)>) -> Option<()> {
        let (watch, runtime) = (self.watch()?, self.tree.extras.probe?);
        // A loop has the place and the name of its passes.
        if note.kind == NoteKind::Loop || !self.reachable || place(self.sources, note.span) != watch.place {
            return None;
        }
        let name = match note.name {
            Name::Symbol(symbol) => self.names.text(symbol).into(),
            Name::Text(span) => spelling(self.sources, span),
        };
        if *name != *watch.step {
            return None;
        }
        let mut path = watch.variable.iter().flat_map(|variable| variable.split('.'));
        let declares = matches!(note.kind, NoteKind::Declaration | NoteKind::Parameter);
        // What a step declares is not in scope yet.
        let mut found = match path.next().filter(|root| !declares || *root != watch.step) {
            Some(root) => self.variable_named(root)?,
            None => value?,
        };
        for name in path {
            let members = &self.module.types[self.module.types.as_struct(found.1)?].members;
            found =
                self.inner(found, members.iter().position(|member| self.names.text(member.name) == name)? as u32)?;
        }
        let mut element = watch.element;
        while !found.1.is_scalar_or_vector() {
            found = self.inner(found, std::mem::take(&mut element))?;
        }
        let (value, ty) = found;
        let (color, size) = (self.as_color(value, ty)?, self.module.constants.uint(ty.rows()).into());
        self.call_runtime(runtime.watch, &[color, size]);
        Some(())
    }

    fn variable_named(&mut self, name: &str) -> Option<(Value, Type)> {
        let (tree, names) = (self.tree, self.names);
        let is_named = |id: &VariableId| names.text(tree.variables[*id].name) == name;
        if let Some(local) = self.variables_in_scope().into_iter().rfind(is_named) {
            return Some((self.read_variable(local), tree.variables[local].ty));
        }
        // A guest's globals come after the host's, which may have the same names.
        tree.variables.ids().rev().filter(is_named).find_map(|id| match tree.variables[id].home {
            Home::Global(global) => Some((self.load_global(global), self.module.globals[global].ty)),
            _ => None,
        })
    }

    fn inner(&mut self, (value, ty): (Value, Type), index: u32) -> Option<(Value, Type)> {
        self.module.types.part_count(ty).filter(|&count| index < count)?;
        let ty = self.module.types.part(ty, index);
        Some((self.compute(Core::CompositeExtract, ty, &[value, Value::literal(index)]), ty))
    }

    /// A scalar or vector as a `vec4`, filled up with zeros.
    fn as_color(&mut self, value: Value, ty: Type) -> Option<Value> {
        let (scalar, floats) = (ty.scalar().filter(|_| ty.is_scalar_or_vector())?, ty.with_scalar(Scalar::F32));
        let converted = match scalar.class() {
            Class::Float if scalar == Scalar::F32 => value,
            Class::Float => self.compute(Core::FConvert, floats, &[value]),
            Class::Signed => self.compute(Core::ConvertSToF, floats, &[value]),
            Class::Unsigned => self.compute(Core::ConvertUToF, floats, &[value]),
            Class::Bool => {
                let constants = &mut self.module.constants;
                let [one, zero] = [1f32, 0.0].map(|it| constants.numeric(floats, &[it.to_bits().into(); 4]).into());
                self.compute(Core::Select, floats, &[value, one, zero])
            }
        };
        let mut parts = Values::from_slice(&[converted]);
        parts.extend((ty.rows()..4).map(|_| self.module.constants.zero(Type::FLOAT).into()));
        Some(if ty.rows() == 4 { converted } else { self.emit(Core::CompositeConstruct, floats.with_size(4), &parts) })
    }
}
