//! Statements, and the joins that carry variables out of regions.
//!
//! The checker has recorded which variables each region may write. Every jump out of a region passes their values;
//! at its target, those on which the jumps disagree become joins, and the rest are dropped from the jumps again.

use smallvec::SmallVec;
use spirv::Op as Core;

use super::{Lowerer, Values};
use crate::arena::List;
use crate::ir::{Edge, Edges, InstructionId, Marks, Op, Type, Value};
use crate::names::Symbol;
use crate::registers::code::NoteKind;
use crate::tree::{Loop, NodeId, RegionId, RoutineId, StatementId, StatementKind, VariableId};

type Carried = SmallVec<[VariableId; 8]>;

pub(super) struct Breakable {
    carried: Carried,
    breaks: Edges,
    /// `None` for a switch.
    continues: Option<Edges>,
}

impl Lowerer<'_> {
    /// The statements of a block, in the scope that is open.
    pub(super) fn statements_of(&mut self, block: StatementId) {
        let StatementKind::Block(list) = self.tree.statements[block].kind else { return self.statement(block) };
        for &statement in &self.tree.statement_lists[list.range()] {
            self.statement(statement);
        }
    }

    fn statement(&mut self, id: StatementId) {
        let statement = &self.tree.statements[id];
        if !self.reachable {
            return;
        }
        self.span = statement.span;
        match statement.kind {
            StatementKind::Expression(node) => {
                self.value(node);
            }
            StatementKind::Declare(variable, initializer) => {
                let value = initializer.map(|node| self.value(node));
                self.span = statement.span;
                self.declare(variable, value, None);
                self.note_declaration(NoteKind::Declaration, variable, value);
            }
            StatementKind::Block(list) if self.has_debug_variables() && list.length > 0 => {
                let outer = self.scopes[0];
                self.scopes = [self.emit(Op::EnterScope, Type::VOID, &[outer]); 2];
                self.statements_of(id);
                self.scopes[0] = outer;
            }
            StatementKind::Block(_) => self.in_scope(|lowerer| lowerer.statements_of(id)),
            StatementKind::If { condition, arms, control, region } => {
                let condition = self.condition(condition);
                self.span = statement.span;
                self.branch(condition, control, region, Type::VOID, &mut |lowerer, arm| {
                    lowerer.statement(arms[arm]);
                    Value::NONE
                });
            }
            StatementKind::Loop(ref it) => self.guarding(it.site, |lowerer, guard| lowerer.loop_statement(it, guard)),
            StatementKind::Switch { selector, body, control, region } => self.switch(selector, body, control, region),
            StatementKind::Case(_) => {}
            StatementKind::Break => self.leave(Op::Break),
            StatementKind::Continue => self.leave(Op::Continue),
            StatementKind::Return(value) => {
                let value = value.map(|node| self.value(node));
                self.span = statement.span;
                self.leave_function(value);
            }
        }
    }

    fn condition(&mut self, node: NodeId) -> Value {
        let value = self.value(node);
        self.note_condition(node, value);
        value
    }

    /// The variables from outside a region that it may change.
    fn carried(&mut self, region: RegionId) -> Carried {
        let (region, mut carried) = (self.tree.regions[region], Carried::new());
        for &variable in &self.tree.writes[region.writes.range()] {
            if variable < region.first_inner && !self.memory.seen[variable] && !self.is_in_memory(variable) {
                self.memory.seen[variable] = true;
                carried.push(variable);
            }
        }
        carried.iter().for_each(|&variable| self.memory.seen[variable] = false);
        carried
    }

    fn snapshot(&mut self, carried: &[VariableId]) -> Values {
        carried.iter().map(|&variable| self.current(variable)).collect()
    }

    fn restore(&mut self, carried: &[VariableId], values: &[Value]) {
        carried.iter().zip(values).for_each(|(&variable, &value)| self.memory.variables[variable] = Some(value));
    }

    fn jump(&mut self, op: Op, prefix: &[Value], carried: &[VariableId], result: Option<Value>) -> Option<Edge> {
        let mut operands = Values::from_slice(prefix);
        operands.extend(carried.iter().map(|&variable| self.current(variable)).chain(result));
        let instruction = self.emit(op, Type::VOID, &operands).instruction()?;
        Some(Edge { instruction, prefix: prefix.len() as u32 })
    }

    /// `break` or `continue`
    fn leave(&mut self, op: Op) {
        let fits = |breakable: &Breakable| op == Op::Break || breakable.continues.is_some();
        let Some(index) = self.memory.breakables.iter().rposition(fits) else { return };
        let carried = self.memory.breakables[index].carried.clone();
        let edge = self.jump(op, &[], &carried, None);
        match &mut self.memory.breakables[index] {
            Breakable { continues: Some(edges), .. } if op == Op::Continue => edges.extend(edge),
            Breakable { breaks, .. } => breaks.extend(edge),
        }
    }

    /// Opens or closes a region.
    fn marker(&mut self, op: Op, operands: &[Value]) -> InstructionId {
        self.reachable = true;
        self.function.push(op, Type::VOID, operands, self.span)
    }

    /// Adds the joins for the marker just added. Values from `inside` on are no longer visible. Returns the result.
    fn join(&mut self, edges: &[Edge], carried: &[VariableId], result: Type, inside: InstructionId) -> Value {
        let variables = &self.tree.variables;
        let columns =
            carried.iter().map(|&variable| variables[variable].ty).chain(Some(result).filter(|&ty| ty != Type::VOID));
        let values = self.function.join(&self.module.constants, edges, columns, inside, self.span);
        carried.iter().zip(&values).for_each(|(&variable, &value)| self.write_variable(variable, value));
        values.last().copied().unwrap_or(Value::NONE)
    }

    /// Closes the construct that `opening` began.
    fn end(&mut self, edges: &[Edge], carried: &[VariableId], result: Type, opening: InstructionId) -> Value {
        self.marker(Op::End, &[]);
        if edges.is_empty() {
            self.emit(Core::Unreachable, Type::VOID, &[]);
            return Value::NONE;
        }
        self.join(edges, carried, result, opening)
    }

    /// An `if` or a `?:`. `arm` lowers the arm with an index.
    pub(super) fn branch(
        &mut self,
        condition: Value,
        control: u32,
        region: RegionId,
        result: Type,
        arm: &mut dyn FnMut(&mut Self, usize) -> Value,
    ) -> Value {
        if let Some(known) = condition.constant().and_then(|constant| self.module.constants.bits(constant)) {
            return arm(self, usize::from(known == 0));
        }
        let Some(opening) = self.emit(Op::If, Type::VOID, &[condition, Value::literal(control)]).instruction() else {
            return Value::NONE;
        };
        let (carried, span, mut edges) = (self.carried(region), self.span, Edges::new());
        let entry = self.snapshot(&carried);
        for index in 0..2 {
            if index == 1 {
                self.marker(Op::Else, &[]);
                self.restore(&carried, &entry);
            }
            let value = arm(self, index);
            edges.extend(self.jump(Op::Yield, &[], &carried, (result != Type::VOID).then_some(value)));
        }
        self.span = span;
        self.end(&edges, &carried, result, opening)
    }

    fn loop_statement(&mut self, it: &Loop, guard: Option<RoutineId>) {
        let (carried, span) = (self.carried(it.region), self.span);
        let note = self.note_step(NoteKind::Loop, Symbol::EMPTY, None);
        let mut prefix = Values::from_slice(&[Value::literal(it.control.length)]);
        prefix.extend_from_slice(&self.tree.literals[it.control.range()]);
        let Some(Edge { instruction: opening, .. }) = self.jump(Op::Loop, &prefix, &carried, None) else { return };
        for &variable in &carried {
            let join = self.function.push(Op::Join, self.tree.variables[variable].ty, &[], span);
            self.write_variable(variable, join.into());
        }
        let (header, body) = (self.snapshot(&carried), self.next_instruction());
        self.memory.breakables.push(Breakable { carried, breaks: Edges::new(), continues: Some(Edges::new()) });
        if let Some(condition) = it.condition {
            let condition = self.condition(condition);
            self.break_unless(condition);
        }
        if let Some(guard) = guard {
            let may_go_on = self.call_runtime(guard, &[]);
            self.break_unless(may_go_on);
        }
        self.note_pass(note);
        self.statement(it.body);
        self.leave(Op::Continue);
        let Some(Breakable { carried, mut breaks, continues: Some(continues) }) = self.memory.breakables.pop() else {
            return;
        };

        self.span = span;
        self.marker(Op::Continuing, &[]);
        let always = Value::from(self.module.constants.bool(true));
        let mut repeats = always;
        if continues.is_empty() {
            self.restore(&carried, &header);
        } else {
            self.join(&continues, &carried, Type::VOID, body);
            if let Some(step) = it.step {
                self.value(step);
            }
            repeats = it.repeat_if.map_or(always, |condition| self.condition(condition));
        }
        if !self.reachable {
            self.reports.error(span, "the step or condition of a loop cannot end the shader");
        }
        let mut prefix = Values::from_slice(&[repeats]);
        prefix.extend(self.snapshot(&carried));
        if repeats == always {
            self.emit(Op::Repeat, Type::VOID, &prefix);
        } else {
            breaks.extend(self.jump(Op::Repeat, &prefix, &carried, None));
        }
        self.end(&breaks, &carried, Type::VOID, opening);
    }

    fn break_unless(&mut self, condition: Value) {
        if condition == self.module.constants.bool(true).into() || !self.reachable {
            return;
        }
        self.emit(Op::If, Type::VOID, &[condition, Value::literal(0)]);
        self.emit(Op::Yield, Type::VOID, &[]);
        self.marker(Op::Else, &[]);
        self.leave(Op::Break);
        self.marker(Op::End, &[]);
    }

    fn switch(&mut self, selector: NodeId, body: List, control: u32, region: RegionId) {
        let (tree, span) = (self.tree, self.span);
        let selector = self.condition(selector);
        self.span = span;
        let Some(opening) = self.emit(Op::Switch, Type::VOID, &[selector, Value::literal(control)]).instruction()
        else {
            return;
        };
        let carried = self.carried(region);
        let entry = self.snapshot(&carried);
        self.memory.breakables.push(Breakable { carried: carried.clone(), breaks: Edges::new(), continues: None });
        self.reachable = false;
        let label = |&statement: &StatementId| {
            if let StatementKind::Case(label) = tree.statements[statement].kind { Some(label) } else { None }
        };
        let mut has_default = false;
        // Runs of labels and runs of statements take turns.
        for run in tree.statement_lists[body.range()].chunk_by(|a, b| label(a).is_some() == label(b).is_some()) {
            if label(&run[0]).is_none() {
                run.iter().for_each(|&statement| self.statement(statement));
                continue;
            }
            let labels: Values = run.iter().filter_map(label).flatten().map(Value::from).collect();
            let is_default = labels.len() < run.len();
            has_default |= is_default;
            self.case(&labels, is_default, &carried, &entry, opening);
        }
        self.leave(Op::Break);
        if !has_default {
            self.case(&[], true, &carried, &entry, opening);
            self.leave(Op::Break);
        }
        let breaks = self.memory.breakables.pop().map(|breakable| breakable.breaks).unwrap_or_default();
        self.span = span;
        self.end(&breaks, &carried, Type::VOID, opening);
    }

    fn case(
        &mut self,
        labels: &[Value],
        is_default: bool,
        carried: &[VariableId],
        entry: &[Value],
        opening: InstructionId,
    ) {
        let fallen = self.jump(Op::Yield, &[], carried, None);
        let mut operands = Values::from_slice(&[Value::literal(labels.len() as u32)]);
        operands.extend_from_slice(labels);
        operands.extend_from_slice(if fallen.is_some() { entry } else { &[] });
        let instruction = self.marker(Op::Case, &operands);
        self.function.instructions[instruction].marks.set(Marks::DEFAULT, is_default);
        match fallen {
            Some(fallen) => {
                self.join(
                    &[Edge { instruction, prefix: labels.len() as u32 + 1 }, fallen],
                    carried,
                    Type::VOID,
                    opening,
                );
            }
            None => self.restore(carried, entry),
        }
    }

    /// Runs `body` for each `uint` index below `count`, which is at least 1. `body` must not write variables.
    pub(super) fn counted_loop(&mut self, count: Value, body: impl FnOnce(&mut Self, Value)) {
        let [zero, one] = [0, 1].map(|number| Value::from(self.module.constants.uint(number)));
        if self.emit(Op::Loop, Type::VOID, &[Value::literal(1), Value::literal(0), zero]) == Value::NONE {
            return;
        }
        let index = self.function.push(Op::Join, Type::UINT, &[], self.span).into();
        body(self, index);
        self.emit(Op::Continue, Type::VOID, &[]);
        self.marker(Op::Continuing, &[]);
        let next = self.emit(Core::IAdd, Type::UINT, &[index, one]);
        let repeats = self.emit(Core::ULessThan, Type::BOOL, &[next, count]);
        self.emit(Op::Repeat, Type::VOID, &[repeats, next]);
        self.marker(Op::End, &[]);
    }
}
