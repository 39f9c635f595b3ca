//! Expressions.

use smallvec::SmallVec;
use spirv::{GlslStd450Op as Std, Op as Core};

use super::{Lowerer, Values};
use crate::arena::{Id, List};
use crate::ir::{InstructionId, Marks, Op, Type, Value};
use crate::names::Symbol;
use crate::reflect::{Precision, Scalar};
use crate::registers::code::NoteKind;
use crate::tree::{Direction, Node, NodeId, NodeKind, RoutineId};

impl Lowerer<'_> {
    /// Evaluates a node, unless that has been done.
    #[inline]
    pub(super) fn value(&mut self, id: NodeId) -> Value {
        let node = &self.tree.nodes[id];
        match node.kind {
            NodeKind::Value(value) => return value,
            // Like a constant, it may have users in several regions.
            NodeKind::Number { constant, mut start } => return self.live_number(constant, &mut start),
            _ => {}
        }
        self.memory.nodes[id].unwrap_or_else(|| {
            let value = self.evaluate(id, node);
            self.memory.nodes[id] = Some(value);
            if self.notes.traced || self.notes.asserting {
                self.note_evaluated(node, value);
            }
            value
        })
    }

    fn evaluate(&mut self, id: NodeId, node: &Node) -> Value {
        let tree = self.tree;
        match node.kind {
            NodeKind::Error | NodeKind::Value(_) | NodeKind::Number { .. } => Value::NONE,
            NodeKind::Message { site, operands } => {
                self.message(site, operands, node.span);
                Value::NONE
            }
            NodeKind::Variable(_)
            | NodeKind::Part { .. }
            | NodeKind::Index { .. }
            | NodeKind::Swizzle { .. }
            | NodeKind::Dereference(_) => {
                let place = self.place(id);
                self.span = node.span;
                self.load(place, node.ty)
            }
            NodeKind::Address(place) => {
                let place = self.place(place);
                self.pointer(&place)
            }
            NodeKind::Locate(place) => {
                self.place(place);
                Value::NONE
            }
            NodeKind::Operation { op, operands } => self.operation(op, &tree.node_lists[operands.range()], node),
            NodeKind::Equal(left, right) => {
                let (a, b) = (self.value(left), self.value(right));
                self.span = node.span;
                self.equal(a, b, tree.nodes[left].ty)
            }
            NodeKind::Call { routine, arguments } => self.call(routine, arguments, node),
            NodeKind::Output { call, index } => {
                let call = self.value(call).instruction();
                call.map_or(Value::NONE, |call| InstructionId::new(call.index() + 1 + index as usize).into())
            }
            NodeKind::Assign { target, value } => {
                let (place, value) = (self.place(target), self.value(value));
                self.span = node.span;
                self.store(place, value, node.ty);
                if self.notes.traced {
                    self.note_assignment(target, value);
                }
                value
            }
            NodeKind::Conditional { condition, arms, region } => {
                let condition = self.value(condition);
                self.span = node.span;
                self.branch(condition, 0, region, node.ty, &mut |lowerer, arm| lowerer.value(arms[arm]))
            }
            NodeKind::Sequence(steps) => {
                tree.node_lists[steps.range()].iter().fold(Value::NONE, |_, &step| self.value(step))
            }
            NodeKind::NonUniform(inner) => {
                let value = self.value(inner);
                self.nonuniform(value, node.ty)
            }
        }
    }

    pub(super) fn nonuniform(&mut self, value: Value, ty: Type) -> Value {
        if !self.module.types.contents(ty).opaque {
            let copy = if self.is_nonuniform(value) { value } else { self.emit(Core::CopyObject, ty, &[value]) };
            self.mark(copy, Marks::NONUNIFORM);
            return copy;
        }
        // A descriptor is marked all the way back to its address.
        let mut pending = Values::from_slice(&[value]);
        while let Some(value) = pending.pop() {
            self.mark(value, Marks::NONUNIFORM);
            let instruction = value.instruction().map(|id| self.function.instructions[id]);
            if let Some(instruction) =
                instruction.filter(|it| matches!(it.op, Op::Core(Core::SampledImage | Core::Load)))
            {
                pending.extend_from_slice(self.function.operands_of(&instruction));
            }
        }
        value
    }

    fn operation(&mut self, op: Op, operands: &[NodeId], node: &Node) -> Value {
        let first = operands.first().map(|&first| (first, self.tree.nodes[first].ty));
        // SPIR-V wants a sampled image made in the block that uses it, and the other operands may branch.
        let image = first.filter(|&(_, ty)| !ty.is_numeric() && self.module.types.as_image(ty).is_some());
        let mut values = Values::new();
        if let Some((image, _)) = image {
            self.locate_image(image);
            values.push(Value::NONE);
        }
        for &operand in &operands[values.len()..] {
            values.push(self.value(operand));
        }
        if let Some((image, _)) = image {
            values[0] = self.value(image);
        }
        self.span = node.span;
        if op == Op::Core(Core::EmitVertex) || op == Op::Core(Core::EmitStreamVertex) {
            self.invert_position();
        }
        if self.notes.traced
            && matches!(op, Op::Core(Core::Kill | Core::TerminateInvocation | Core::DemoteToHelperInvocation))
        {
            self.note_step(NoteKind::Discard, Symbol::EMPTY, None);
        }
        let value = self.adjusted_operation(op, node.ty, &mut values);
        if matches!(node.precision, Some(Precision::Low | Precision::Medium))
            && node.ty.scalar() == Some(Scalar::F32)
            && can_relax(op)
        {
            self.dependencies.precision = true;
            if !self.options.force_high_precision {
                self.mark(value, Marks::RELAXED);
            }
        }
        if self.precise && can_contract(op) {
            self.mark(value, Marks::PRECISE);
        }
        value
    }

    /// Evaluates the indices in an expression of image type, and nothing else.
    fn locate_image(&mut self, id: NodeId) {
        match self.tree.nodes[id].kind {
            NodeKind::Index { index, .. } => {
                self.value(index);
            }
            NodeKind::NonUniform(inner) => self.locate_image(inner),
            NodeKind::Operation { operands, .. } => {
                self.tree.node_lists[operands.range()].iter().for_each(|&operand| self.locate_image(operand));
            }
            _ => {}
        }
    }

    fn call(&mut self, routine: RoutineId, arguments: List, node: &Node) -> Value {
        let (tree, mut opaque) = (self.tree, SmallVec::new());
        let (parameters, mut operands) = (tree.parameters_of(routine), Values::from_slice(&[Value::NONE]));
        for (parameter, &argument) in parameters.iter().zip(&tree.node_lists[arguments.range()]) {
            let value = self.value(argument);
            if let Some((storage, pointee)) = self
                .module
                .pointer_of(&self.function, value)
                .filter(|_| self.module.types.contents(parameter.ty).opaque)
            {
                opaque.push(self.module.types.pointer(storage, pointee));
            }
            operands.extend((parameter.direction != Direction::Out).then_some(value));
        }
        if !self.reachable {
            return Value::NONE;
        }
        operands[0] = self.instance(routine, opaque).into();
        self.span = node.span;
        self.note_step(NoteKind::Call, tree.routines[routine].name, None);
        let call = self.emit(Op::Call, node.ty, &operands);
        for parameter in parameters.iter().filter(|parameter| parameter.direction != Direction::In) {
            self.function.push(Op::Output, parameter.ty, &[], node.span);
        }
        call
    }
}

/// Whether the result may have the precision of the operands. Those that work on bits need all of them.
fn can_relax(op: Op) -> bool {
    match op {
        Op::Core(op) => !matches!(op, Core::Bitcast | Core::AtomicLoad | Core::AtomicExchange | Core::AtomicFAddEXT),
        Op::Std(op) => !matches!(op, Std::Ldexp | Std::UnpackUnorm2x16 | Std::UnpackSnorm2x16),
        _ => false,
    }
}

fn can_contract(op: Op) -> bool {
    use Core::*;
    matches!(
        op,
        Op::Std(Std::Fma)
            | Op::Core(
                FAdd | FSub
                    | FMul
                    | FDiv
                    | FMod
                    | FNegate
                    | Dot
                    | VectorTimesScalar
                    | MatrixTimesScalar
                    | VectorTimesMatrix
                    | MatrixTimesVector
                    | MatrixTimesMatrix
                    | OuterProduct
            )
    )
}
