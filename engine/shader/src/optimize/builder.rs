//! Appends to a function, folding, simplifying and sharing computations on the way.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use spirv::Op as Core;

use super::Values;
use super::effects::{Effect, effect};
use super::usage::is_splittable;
use crate::arena::Id;
use crate::evaluate;
use crate::ir::{ConstantKind, Edge, Function, Instruction, InstructionId, Marks, Module, Op, Type, Value};
use crate::source::Span;

/// Vectors that outlive a function.
#[derive(Default)]
pub(super) struct Memory {
    /// The computations that can be shared, each with its hash. Some are no longer visible.
    shared: HashTable<(u64, InstructionId)>,
    /// Those that are visible, in order.
    visible: Vec<InstructionId>,
}

pub(super) struct Builder<'a> {
    pub module: &'a mut Module,
    pub function: Function,
    pub span: Span,
    memory: &'a mut Memory,
}

impl<'a> Builder<'a> {
    pub fn new(module: &'a mut Module, memory: &'a mut Memory) -> Self {
        memory.shared.clear();
        memory.visible.clear();
        Builder { function: module.empty_function(), module, span: Span::NONE, memory }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.module.type_of(&self.function, value)
    }

    /// The instruction that a value comes from, and its operands.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<(&Instruction, &[Value])> {
        let instruction = &self.function.instructions[value.instruction()?];
        Some((instruction, self.function.operands_of(instruction)))
    }

    /// The operands of the instruction that a value comes from, if it is `op`.
    #[inline]
    pub fn made_by(&self, value: Value, op: Core) -> Option<&[Value]> {
        self.definition(value).filter(|found| found.0.op == Op::Core(op)).map(|found| found.1)
    }

    pub fn bits(&self, value: Value) -> Option<u64> {
        self.module.constants.bits(value.constant()?)
    }

    pub fn is_undefined(&self, value: Value) -> bool {
        value.constant().is_some_and(|it| self.module.constants.kind(it) == ConstantKind::Undefined)
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.module.constants.undefined(ty).into()
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.module.constants.bool(value).into()
    }

    /// Adds an instruction as it is.
    pub fn push(&mut self, op: impl Into<Op>, ty: Type, operands: &[Value]) -> InstructionId {
        self.function.push(op.into(), ty, operands, self.span)
    }

    pub fn next(&self) -> InstructionId {
        self.function.instructions.next_id()
    }

    /// Blanks an instruction. The sweep removes it.
    pub fn erase(&mut self, id: InstructionId) {
        self.function.instructions[id].op = Core::Nop.into();
    }

    /// Ends the visibility of all that was computed from `inside` on.
    pub fn hide(&mut self, inside: InstructionId) {
        let kept = self.memory.visible.partition_point(|&id| id < inside);
        self.memory.visible.truncate(kept);
    }

    pub fn build(&mut self, op: Core, ty: Type, operands: &[Value]) -> Value {
        self.build_marked(op.into(), ty, operands, Marks::empty())
    }

    pub fn build_marked(&mut self, op: Op, ty: Type, operands: &[Value], marks: Marks) -> Value {
        // A shader may store 8- and 16-bit numbers on a device that can have no constants of them.
        let narrows = matches!(op, Op::Core(Core::FConvert | Core::SConvert | Core::UConvert))
            && ty.scalar().is_some_and(|it| it.size() < 4);
        let folded = if narrows { None } else { evaluate::fold_known(self.module, op, ty, operands) };
        let simpler = folded.or_else(|| self.simplify(op, ty, operands, marks));
        simpler.unwrap_or_else(|| self.share(op, ty, operands, marks))
    }

    /// Adds an instruction, unless an equal one is visible and gives the same result.
    pub fn share(&mut self, op: Op, ty: Type, operands: &[Value], marks: Marks) -> Value {
        let mut ordered = [Value::NONE; 2];
        let operands = match operands {
            &[a, b]
                if is_commutative(op)
                    && (a.constant().is_some(), a.payload()) > (b.constant().is_some(), b.payload()) =>
            {
                ordered.copy_from_slice(&[b, a]);
                &ordered
            }
            _ => operands,
        };
        // A sampled image belongs to the block that makes it.
        let is_shareable = effect(self.module, &self.function, op, ty, operands) <= Effect::Anchored
            && op != Op::Core(Core::SampledImage);
        let hash = FxBuildHasher.hash_one((op, ty, operands));
        let (function, Memory { shared, visible }) = (&mut self.function, &mut *self.memory);
        let is_equal = |&(_, id): &(u64, InstructionId)| {
            let other = &function.instructions[id];
            (other.op, other.ty, other.marks) == (op, ty, marks) && function.operands_of(other) == operands
        };
        let entry = is_shareable.then(|| shared.entry(hash, is_equal, |entry| entry.0));
        if let Some(hashbrown::hash_table::Entry::Occupied(found)) = &entry
            && visible.binary_search(&found.get().1).is_ok()
        {
            return found.get().1.into();
        }
        let id = function.push(op, ty, operands, self.span);
        function.instructions[id].marks = marks;
        if let Some(entry) = entry {
            entry.insert((hash, id));
            visible.push(id);
        }
        id.into()
    }

    pub fn extract(&mut self, whole: Value, index: u32) -> Value {
        let ty = self.module.types.part(self.ty(whole), index);
        self.build(Core::CompositeExtract, ty, &[whole, Value::literal(index)])
    }

    /// The values themselves, with each small struct or array replaced by its scalars, vectors and matrices.
    pub fn leaves(&mut self, values: &[Value]) -> Values {
        let mut leaves = Values::new();
        values.iter().for_each(|&value| self.add_leaves(value, &mut leaves));
        leaves
    }

    fn add_leaves(&mut self, value: Value, leaves: &mut Values) {
        let ty = self.ty(value);
        if !is_splittable(self.module, ty) {
            return leaves.push(value);
        }
        for index in 0..self.module.types.part_count(ty).unwrap_or(0) {
            let part = self.extract(value, index);
            self.add_leaves(part, leaves);
        }
    }

    /// Undoes [`Builder::leaves`].
    pub fn assemble(&mut self, types: &[Type], leaves: &[Value]) -> Values {
        let mut leaves = leaves.iter().copied();
        types.iter().map(|&ty| self.assemble_one(ty, &mut leaves)).collect()
    }

    fn assemble_one(&mut self, ty: Type, leaves: &mut dyn Iterator<Item = Value>) -> Value {
        if !is_splittable(self.module, ty) {
            return leaves.next().unwrap_or(Value::NONE);
        }
        let count = self.module.types.part_count(ty).unwrap_or(0);
        let parts: Values =
            (0..count).map(|index| self.assemble_one(self.module.types.part(ty, index), leaves)).collect();
        self.build(Core::CompositeConstruct, ty, &parts)
    }

    /// Adds a jump that passes the leaves of `values`.
    pub fn jump(&mut self, op: Op, prefix: &[Value], values: &[Value]) -> Edge {
        let mut operands = self.leaves(values);
        operands.insert_from_slice(0, prefix);
        Edge { instruction: self.push(op, Type::VOID, &operands), prefix: prefix.len() as u32 }
    }

    /// The values, of these types, that the jumps bring to the marker just added.
    pub fn join(&mut self, edges: &[Edge], types: &[Type], inside: InstructionId) -> Values {
        let columns: smallvec::SmallVec<[Type; 16]> =
            self.function.arguments(edges[0]).iter().map(|&leaf| self.ty(leaf)).collect();
        let leaves = self.function.join(&self.module.constants, edges, columns.into_iter(), inside, self.span);
        self.assemble(types, &leaves)
    }

    /// The instructions after `first`.
    pub fn since(&self, first: InstructionId) -> impl Iterator<Item = (InstructionId, &Instruction)> {
        (first.index() + 1..self.function.instructions.len())
            .map(InstructionId::new)
            .map(|id| (id, &self.function.instructions[id]))
    }
}

fn is_commutative(op: Op) -> bool {
    use Core::*;
    matches!(
        op,
        Op::Core(
            IAdd | IMul
                | FAdd
                | FMul
                | Dot
                | BitwiseAnd
                | BitwiseOr
                | BitwiseXor
                | LogicalAnd
                | LogicalOr
                | LogicalEqual
                | LogicalNotEqual
                | IEqual
                | INotEqual
                | FOrdEqual
                | FUnordNotEqual
        )
    )
}
