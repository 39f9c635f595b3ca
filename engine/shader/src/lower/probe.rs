//! The entry point of a probed shader, which records what `main` is given and what it writes.

use spirv::{BuiltIn, Op as Core, StorageClass};

use super::Lowerer;
use crate::arena::Id;
use crate::ir::{Decorations, FunctionId, GlobalId, Number, Op, Type, Value};
use crate::probe::Slot;
use crate::reflect::Scalar;
use crate::source::Span;
use crate::tree::ProbeRuntime;

const WORDS: Type = Type::vector(Scalar::U32, 4);

/// A scalar or vector of the interface.
#[derive(Clone, Copy)]
struct Leaf {
    value: Value,
    ty: Type,
    slot: Slot,
    first_component: u32,
}

impl Lowerer<'_> {
    /// Puts a new entry point around the old. It comes after all other code, since only then is it known which inputs
    /// are used, and the stage before need not write the others.
    pub(super) fn add_probe(&mut self, runtime: ProbeRuntime) {
        let (entry, main) = (FunctionId::new(0), self.module.functions.next_id());
        self.function = self.module.empty_function();
        let old = &self.module.functions[entry];
        (self.function.name, self.function.span) = (old.name, old.span);
        (self.reachable, self.span, self.scopes) = (true, Span::NONE, [Value::NONE; 2]);

        // Derivatives need the whole quad, so they come before any branch.
        let leaves = self.interface(StorageClass::Input);
        let inputs: Vec<_> = leaves.into_iter().map(|leaf| (leaf, self.with_derivatives(leaf))).collect();
        let record = self.call_runtime(runtime.begin, &[]);
        self.if_recorded(record, |lowerer| {
            inputs.iter().for_each(|(leaf, columns)| lowerer.keep(runtime, record, leaf, columns));
        });
        self.emit(Op::Call, Type::VOID, &[main.into()]);
        self.if_recorded(record, |lowerer| {
            for leaf in lowerer.interface(StorageClass::Output) {
                lowerer.keep(runtime, record, &leaf, &[leaf.value]);
            }
            lowerer.call_runtime(runtime.end, &[record]);
        });
        if self.watch().is_some() {
            self.call_runtime(runtime.paint, &[]);
        }
        self.emit(Op::Return, Type::VOID, &[]);
        let old = std::mem::replace(&mut self.module.functions[entry], std::mem::take(&mut self.function));
        self.module.functions.push(old);
    }

    /// Asks for the functions that [`Self::add_probe`] calls, so that they are lowered before it.
    pub(super) fn add_probe_roots(&mut self, runtime: ProbeRuntime) {
        let painter = self.watch().map(|_| runtime.paint);
        [runtime.begin, runtime.keep, runtime.end].into_iter().chain(painter).for_each(|root| self.add_root(root));
    }

    fn if_recorded(&mut self, record: Value, body: impl FnOnce(&mut Self)) {
        let zero = self.module.constants.uint(0).into();
        let is_recorded = self.emit(Core::INotEqual, Type::BOOL, &[record, zero]);
        self.emit(Op::If, Type::VOID, &[is_recorded, Value::literal(0)]);
        body(self);
        for marker in [Op::Else, Op::End] {
            self.function.push(Op::Yield, Type::VOID, &[], self.span);
            self.function.push(marker, Type::VOID, &[], self.span);
        }
    }

    /// Loads the inputs or the outputs that are used.
    fn interface(&mut self, storage: StorageClass) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        let is_wanted = |id: &GlobalId| self.module.globals[*id].used && self.module.globals[*id].storage == storage;
        for id in self.module.globals.ids().filter(is_wanted).collect::<Vec<_>>() {
            let (ty, decorations) = (self.module.globals[id].ty, self.module.globals[id].decorations);
            let slot = match decorations.builtin {
                Some(BuiltIn::FragCoord) => Slot::FragCoord,
                Some(BuiltIn::FrontFacing) => Slot::FrontFacing,
                Some(BuiltIn::PointCoord) => Slot::PointCoord,
                Some(_) => continue,
                None => {
                    let value = self.load_global(id);
                    let slot = if storage == StorageClass::Input { Slot::Input } else { Slot::Output };
                    self.flatten(value, ty, &decorations, (slot, &mut 0), &mut leaves);
                    continue;
                }
            };
            let value = self.load_global(id);
            let stored = if ty == Type::BOOL { Type::UINT } else { ty };
            leaves.push(Leaf { value: self.relayout(value, ty, stored), ty: stored, slot, first_component: 0 });
        }
        leaves
    }

    fn flatten(
        &mut self,
        value: Value,
        ty: Type,
        decorations: &Decorations,
        (slot, location): (fn(u32) -> Slot, &mut u32),
        leaves: &mut Vec<Leaf>,
    ) {
        *location = decorations.get(Number::Location).unwrap_or(*location);
        if ty.is_scalar_or_vector() {
            let first_component = decorations.get(Number::Component).unwrap_or(0);
            let leaf = Leaf { value, ty, slot: slot(*location), first_component };
            leaves.extend(ty.scalar().is_some_and(|scalar| scalar.size() == 4).then_some(leaf));
            *location += self.module.types.locations(ty);
            return;
        }
        let mut inherited = *decorations;
        inherited.take(Number::Location);
        for index in 0..self.module.types.part_count(ty).unwrap_or(0) {
            let types = &self.module.types;
            let own = types.as_struct(ty).map_or(inherited, |id| types[id].members[index as usize].decorations);
            let part_type = types.part(ty, index);
            let part = self.emit(Core::CompositeExtract, part_type, &[value, Value::literal(index)]);
            self.flatten(part, part_type, &own, (slot, location), leaves);
        }
    }

    fn with_derivatives(&mut self, Leaf { value, ty, .. }: Leaf) -> Vec<Value> {
        if ty.scalar() != Some(Scalar::F32) {
            return vec![value];
        }
        let [along_x, along_y] = [Core::DPdxFine, Core::DPdyFine].map(|op| self.emit(op, ty, &[value]));
        vec![value, along_x, along_y, self.emit(Core::DPdxFine, ty, &[along_y])]
    }

    /// Writes a row for each component, with a word from each of the `columns`.
    fn keep(&mut self, runtime: ProbeRuntime, record: Value, leaf: &Leaf, columns: &[Value]) {
        let scalar = leaf.ty.with_size(1);
        for component in 0..leaf.ty.rows() {
            let Some(row) = leaf.slot.row(leaf.first_component + component) else { continue };
            let mut words = [self.module.constants.uint(0).into(); 4];
            for (word, &column) in words.iter_mut().zip(columns) {
                let number = match leaf.ty.is_scalar() {
                    true => column,
                    false => self.emit(Core::CompositeExtract, scalar, &[column, Value::literal(component)]),
                };
                *word = if scalar == Type::UINT { number } else { self.emit(Core::Bitcast, Type::UINT, &[number]) };
            }
            let (row, words) =
                (self.module.constants.uint(row).into(), self.emit(Core::CompositeConstruct, WORDS, &words));
            self.call_runtime(runtime.keep, &[record, row, words]);
        }
    }
}
