//! Copies a function through the [`Builder`], turning variables into values and inlining calls as it goes.

use smallvec::SmallVec;
use spirv::{Op as Core, StorageClass};

use super::builder::Builder;
use super::control::Breakable;
use super::effects::split_pointer;
use super::tally::Tally;
use super::usage::Usage;
use super::{Budget, Values};
use crate::arena::{Arena, Id, id};
use crate::ir::{Function, FunctionId, GlobalId, Instruction, InstructionId, LocalId, Op, Type, Value, ValueKind};

id!(
    /// A variable that is becoming values.
    Slot
);

pub(super) type Slots = SmallVec<[Slot; 8]>;
pub(super) type Types = SmallVec<[Type; 16]>;

/// How deep regions and inlined calls may nest before inlining stops. It bounds this pass's recursion.
pub(super) const MOST_DEPTH: u32 = 48;

pub(super) struct Rewriter<'a> {
    pub out: Builder<'a>,
    pub budget: Budget,
    /// Whether another round is likely to find more.
    pub progress: bool,
    pub breakables: Vec<Breakable>,
    pub depth: u32,
    /// Whether this is between `Continuing` and `Repeat`, which control must not leave.
    pub in_continuing: bool,
    sources: &'a Arena<FunctionId, Function>,
    usage: &'a Usage,
    kept: &'a mut Kept,
    slots: Arena<Slot, Value>,
    global_slots: Arena<GlobalId, Option<Slot>>,
}

/// The functions that stay, in their new order.
#[derive(Default)]
pub(super) struct Kept {
    pub order: Arena<FunctionId, FunctionId>,
    pub renumbered: Arena<FunctionId, Option<FunctionId>>,
}

/// A function being copied.
pub(super) struct Frame<'a> {
    pub source: &'a Function,
    pub tally: &'a Tally,
    pub is_inlined: bool,
    values: Arena<InstructionId, Value>,
    locals: Arena<LocalId, Home>,
}

#[derive(Clone, Copy)]
enum Home {
    Slot(Slot),
    Memory(LocalId),
}

/// How a region ended. The jump is not written yet, since what it means depends on what became of its construct.
pub(super) enum Exit {
    Yield(Values),
    Break(Values),
    Continue(Values),
    Repeat(Values),
    Return(Values),
    /// Its terminator is written.
    Done,
}

/// Where copying goes on after an instruction or construct.
pub(super) type Next = std::ops::ControlFlow<Exit, usize>;

impl Kept {
    pub fn keep(&mut self, old: FunctionId) -> FunctionId {
        *self.renumbered[old].get_or_insert_with(|| self.order.push(old))
    }
}

impl Frame<'_> {
    pub fn at(&self, index: usize) -> &Instruction {
        &self.source.instructions.values()[index]
    }

    pub fn operands(&self, index: usize) -> &[Value] {
        self.source.operands_of(self.at(index))
    }

    pub fn next_marker(&self, index: usize) -> usize {
        self.tally.next_marker[InstructionId::new(index)] as usize
    }

    pub fn join_types(&self, marker: usize) -> Types {
        self.source.run_of(Op::Join, marker + 1).iter().map(|join| join.ty).collect()
    }

    /// Gives the instructions from `first` on these values, and returns the index after them.
    pub fn bind(&mut self, first: usize, values: &[Value]) -> usize {
        (first..).zip(values).for_each(|(index, &value)| self.values[InstructionId::new(index)] = value);
        first + values.len()
    }

    #[inline]
    pub fn map(&self, value: Value) -> Value {
        match value.kind() {
            ValueKind::Instruction(id) => self.values[id],
            ValueKind::Local(id) => {
                if let Home::Memory(local) = self.locals[id] {
                    local.into()
                } else {
                    Value::NONE
                }
            }
            _ => value,
        }
    }

    pub fn map_all(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.map(value)).collect()
    }

    /// The types that a `Return` passes.
    pub fn result_types(&self) -> Types {
        Some(self.source.result)
            .filter(|&ty| ty != Type::VOID)
            .into_iter()
            .chain(self.source.outputs.iter().copied())
            .collect()
    }
}

impl<'a> Rewriter<'a> {
    pub fn new(
        out: Builder<'a>,
        sources: &'a Arena<FunctionId, Function>,
        usage: &'a Usage,
        kept: &'a mut Kept,
        budget: Budget,
    ) -> Self {
        let (slots, global_slots, breakables) = Default::default();
        Rewriter {
            out,
            budget,
            progress: false,
            breakables,
            depth: 0,
            in_continuing: false,
            sources,
            usage,
            kept,
            slots,
            global_slots,
        }
    }

    pub fn function(&mut self, id: FunctionId) {
        let source = &self.sources[id];
        self.out.function.copy_head(source);
        if id.index() == 0 {
            self.promote_globals();
        }
        let mut frame = self.frame(id, false);
        let parameters: Values = source
            .parameters()
            .iter()
            .map(|it| self.out.function.push(Op::Parameter, it.ty, &[], it.span).into())
            .collect();
        let start = frame.bind(0, &parameters);
        let exit = self.region(&mut frame, start);
        self.finish(&frame, exit);
        let named = source.names.iter().filter_map(|&(id, name)| Some((frame.values[id].instruction()?, name)));
        let names = &mut self.out.function.names;
        names.extend(named);
        names.sort_by_key(|named| named.0);
        names.dedup_by_key(|named| named.0);
    }

    /// Globals that only the entry point uses are its locals in all but name.
    fn promote_globals(&mut self) {
        self.global_slots.reset(self.usage.globals.len(), None);
        for (id, usage) in self.usage.globals.iter() {
            let global = &self.out.module.globals[id];
            if global.storage == StorageClass::Private
                && usage.writes > 0
                && usage.is_promotable(self.out.module, global.ty)
            {
                let (initializer, ty) = (global.initializer, global.ty);
                self.global_slots[id] =
                    Some(self.slots.push(initializer.map_or_else(|| self.out.undefined(ty), Value::from)));
            }
        }
    }

    fn frame(&mut self, id: FunctionId, is_inlined: bool) -> Frame<'a> {
        let (source, tally) = (&self.sources[id], &self.usage.tallies[id]);
        let mut frame = Frame { source, tally, is_inlined, values: Arena::default(), locals: Arena::default() };
        frame.values.reset(source.instructions.len(), Value::NONE);
        for (id, local) in source.locals.iter() {
            // An inlined function's variables die with its call, so the regions around the call need not carry them.
            frame.locals.push(if tally.locals[id].is_promotable(self.out.module, local.ty) {
                Home::Slot(self.slots.push(self.out.undefined(local.ty)))
            } else {
                Home::Memory(self.out.function.locals.push(*local))
            });
        }
        frame
    }

    /// Copies instructions from `index` to the end of their region.
    pub fn region(&mut self, frame: &mut Frame<'a>, mut index: usize) -> Exit {
        loop {
            match self.instruction(frame, index) {
                Next::Continue(next) => index = next,
                Next::Break(exit) => return exit,
            }
        }
    }

    fn instruction(&mut self, frame: &mut Frame<'a>, index: usize) -> Next {
        let instruction = *frame.at(index);
        self.out.span = instruction.span;
        let operands = frame.source.operands_of(&instruction);
        let exit = match instruction.op {
            Op::If => return self.nested(|rewriter| rewriter.branch(frame, index)),
            Op::Loop => return self.nested(|rewriter| rewriter.repeat(frame, index)),
            Op::Switch => return self.nested(|rewriter| rewriter.switch(frame, index)),
            Op::Call => return self.call(frame, index),
            Op::Yield => Exit::Yield,
            Op::Break => Exit::Break,
            Op::Continue => Exit::Continue,
            Op::Repeat => Exit::Repeat,
            Op::Return => Exit::Return,
            op => {
                let value = self.operation(frame, &instruction, operands);
                return if op.is_terminator() {
                    Next::Break(Exit::Done)
                } else {
                    Next::Continue(frame.bind(index, &[value]))
                };
            }
        };
        Next::Break(exit(frame.map_all(operands)))
    }

    pub fn nested<T>(&mut self, copy: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = copy(self);
        self.depth -= 1;
        result
    }

    fn slot_of(&self, frame: &Frame<'_>, base: Value) -> Option<Slot> {
        match base.kind() {
            ValueKind::Local(id) => {
                if let Home::Slot(slot) = frame.locals[id] {
                    Some(slot)
                } else {
                    None
                }
            }
            ValueKind::Global(id) => *self.global_slots.values().get(id.index())?,
            _ => None,
        }
    }

    fn operation(&mut self, frame: &Frame<'_>, instruction: &Instruction, operands: &[Value]) -> Value {
        if let Op::Core(op @ (Core::Load | Core::Store | Core::AccessChain)) = instruction.op {
            let (base, indices) = split_pointer(frame.source, operands[0]);
            let stored = operands.get(1).filter(|_| op == Core::Store).map(|&value| frame.map(value));
            if let Some(slot) = self.slot_of(frame, base) {
                return if op == Core::AccessChain { Value::NONE } else { self.access_slot(slot, indices, stored) };
            }
            let is_unread = matches!(base.kind(), ValueKind::Global(id)
                if self.out.module.globals[id].storage == StorageClass::Private && self.usage.globals[id].reads == 0);
            if stored.is_some_and(|value| {
                is_unread || self.out.is_undefined(value) && !matches!(base.kind(), ValueKind::Global(_))
            }) {
                return Value::NONE;
            }
        }
        self.out.build_marked(instruction.op, instruction.ty, &frame.map_all(operands), instruction.marks)
    }

    fn access_slot(&mut self, slot: Slot, indices: &[Value], stored: Option<Value>) -> Value {
        let mut path: Values =
            indices.iter().map(|&index| Value::literal(self.out.bits(index).unwrap_or(0) as u32)).collect();
        let whole = self.slots[slot];
        let Some(mut value) = stored else { return self.out.part(whole, &path) };
        if !path.is_empty() {
            path.insert_from_slice(0, &[value, whole]);
            value = self.out.build(Core::CompositeInsert, self.out.ty(whole), &path);
        }
        self.slots[slot] = value;
        Value::NONE
    }

    /// How many instructions a run becomes, counting calls that will be inlined, and loops as too many.
    pub fn size_of(&self, frame: &Frame<'_>, range: std::ops::Range<usize>) -> u32 {
        let size =
            |index: usize| match (frame.at(index).op, frame.operands(index).first().map(|operand| operand.kind())) {
                (Op::Call, Some(ValueKind::Function(callee))) if self.usage.functions[callee].inline => {
                    let callee = &self.usage.functions[callee];
                    if callee.may_stop { u32::MAX } else { callee.size }
                }
                // Unrolling a nest would multiply the budgets. Once the inner loop is gone, the next round may.
                (Op::Loop, _) if index != range.start => u32::MAX,
                _ => 1,
            };
        range.clone().map(size).fold(0, u32::saturating_add)
    }

    /// The variables that a run of instructions may write.
    pub fn written(&self, frame: &Frame<'_>, range: std::ops::Range<usize>) -> Slots {
        let mut slots = Slots::new();
        if self.slots.len() > 0 {
            let stores = range.filter(|&index| frame.at(index).op == Op::Core(Core::Store));
            slots.extend(
                stores.filter_map(|index| self.slot_of(frame, split_pointer(frame.source, frame.operands(index)[0]).0)),
            );
            slots.sort_unstable();
            slots.dedup();
        }
        slots
    }

    /// `values`, and then what the variables hold now.
    pub fn with_slots(&self, values: &[Value], slots: &[Slot]) -> Values {
        values.iter().copied().chain(slots.iter().map(|&slot| self.slots[slot])).collect()
    }

    pub fn with_slot_types(&self, mut types: Types, slots: &[Slot]) -> Types {
        types.extend(slots.iter().map(|&slot| self.out.ty(self.slots[slot])));
        types
    }

    /// Undoes [`Rewriter::with_slots`].
    pub fn take_slots(&mut self, mut values: Values, slots: &[Slot]) -> Values {
        let first = values.len() - slots.len();
        slots.iter().zip(values.drain(first..)).for_each(|(&slot, value)| self.slots[slot] = value);
        values
    }

    fn call(&mut self, frame: &mut Frame<'a>, index: usize) -> Next {
        let (instruction, mut operands) = (*frame.at(index), frame.map_all(frame.operands(index)));
        let ValueKind::Function(callee) = operands[0].kind() else { return Next::Continue(index + 1) };
        let usage = &self.usage.functions[callee];
        if !usage.inline
            || self.depth + self.usage.tallies[callee].depth >= MOST_DEPTH
            || self.in_continuing && usage.may_stop
        {
            operands[0] = self.kept.keep(callee).into();
            let mut results = Values::from_slice(&[self.out.push(Op::Call, instruction.ty, &operands).into()]);
            results.extend(self.sources[callee].outputs.iter().map(|&ty| self.out.push(Op::Output, ty, &[]).into()));
            return Next::Continue(frame.bind(index, &results));
        }
        self.progress = true;
        let mut inlined = self.frame(callee, true);
        let start = inlined.bind(0, &operands[1..]);
        match self.nested(|rewriter| rewriter.inline(&mut inlined, start)) {
            Some(results) => Next::Continue(frame.bind(index + usize::from(instruction.ty == Type::VOID), &results)),
            None => Next::Break(Exit::Done),
        }
    }
}
