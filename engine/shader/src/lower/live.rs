//! What live editing adds to the code: numbers read from the parameter block, messages, and the loop guard.

use smallvec::SmallVec;
use spirv::Op as Core;

use super::{Lowerer, Values};
use crate::arena::{Id, List};
use crate::ir::{Constant, ConstantKind, InstructionId, Op, Value};
use crate::program::MessageKind;
use crate::reflect::Scalar;
use crate::source::Span;
use crate::tree::{NumberCursor, RoutineId, SiteId};

impl Lowerer<'_> {
    /// A constant whose floats are in the parameter block.
    pub(super) fn live_number(&mut self, constant: Constant, cursor: &mut NumberCursor) -> Value {
        let (ty, Some((block, member))) = (self.module.constants.ty(constant), self.tree.extras.numbers) else {
            return constant.into();
        };
        match (cursor.claim(ty), self.module.constants.kind(constant)) {
            (Some(start), _) if ty.is_scalar() => self.load_member(block, &[member, start / 4, start % 4], ty),
            (Some(start), _) => {
                let row = self.load_member(block, &[member, start / 4], ty.with_size(4));
                self.components(row, ty, start % 4)
            }
            (None, ConstantKind::Composite(parts)) if self.module.types.contents(ty).scalars.contains(Scalar::F32) => {
                let mut parts = Values::from_slice(self.module.constants.operands(parts));
                for part in &mut parts {
                    *part = part.constant().map_or(*part, |part| self.live_number(part, cursor));
                }
                self.emit(Core::CompositeConstruct, ty, &parts)
            }
            _ => constant.into(),
        }
    }

    pub(super) fn call_runtime(&mut self, routine: RoutineId, arguments: &[Value]) -> Value {
        if !self.reachable {
            return Value::NONE;
        }
        let mut operands = Values::from_slice(&[self.instance(routine, SmallVec::new()).into()]);
        operands.extend_from_slice(arguments);
        self.emit(Op::Call, self.tree.routines[routine].result, &operands)
    }

    fn uint(&mut self, number: usize) -> Value {
        self.module.constants.uint(number as u32).into()
    }

    pub(super) fn message(&mut self, site: SiteId, operands: List, span: Span) {
        let Some(runtime) = self.tree.extras.runtime else { return self.note_message(site, operands, span) };
        let (tree, site) = (self.tree, &self.tree.extras.sites[site]);
        let values: Values = tree.node_lists[operands.range()].iter().map(|&operand| self.value(operand)).collect();
        let id = self.uint(site.id as usize);
        self.span = span;
        if site.kind == MessageKind::Assertion {
            self.call_runtime(runtime.check, &[id, values[0]]);
            return;
        }
        let count = self.uint(values.len());
        let start = self.call_runtime(runtime.begin_print, &[id, count]);
        for (index, word) in values.into_iter().enumerate() {
            let index = self.uint(index);
            self.call_runtime(runtime.print_word, &[start, index, word]);
        }
    }

    /// Lowers a loop with `lower`, which is given the function to ask before each pass if the loop is guarded.
    pub(super) fn guarding(&mut self, site: Option<SiteId>, lower: impl FnOnce(&mut Self, Option<RoutineId>)) {
        let (Some(site), Some(runtime)) = (site, self.tree.extras.runtime) else { return lower(self, None) };
        if self.memory.guarded.binary_search(&site).is_err() {
            self.memory.unguarded.push((self.next_instruction(), site));
            return lower(self, None);
        }
        let may_give_up = self.module.constants.bool(runtime.may_give_up).into();
        let had_budget = self.call_runtime(runtime.begin_loop, &[may_give_up]);
        lower(self, Some(runtime.may_go_on));
        let id = self.uint(self.tree.extras.sites[site].id as usize);
        self.call_runtime(runtime.end_loop, &[id, had_budget]);
    }

    /// Picks the loops of the function just lowered that have no proven bound. Returns whether there are any, in which
    /// case it must be lowered again.
    pub(super) fn choose_guards(&mut self) -> bool {
        let memory = &mut *self.memory;
        if memory.unguarded.is_empty() {
            return false;
        }
        let unbounded = crate::optimize::unbounded_loops(self.module, &self.function);
        // Before the `Loop` there may be a marker for debuggers.
        let instructions = &self.function.instructions;
        let loop_from = |start: InstructionId| {
            (start.index()..instructions.len()).map(InstructionId::new).find(|&id| instructions[id].op == Op::Loop)
        };
        let is_unbounded =
            |&(start, _): &(_, SiteId)| loop_from(start).is_some_and(|id| unbounded.binary_search(&id).is_ok());
        memory.guarded = memory.unguarded.drain(..).filter(is_unbounded).map(|it| it.1).collect();
        memory.guarded.sort_unstable();
        !memory.guarded.is_empty()
    }
}
