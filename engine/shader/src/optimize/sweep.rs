//! Keeps only what an effect depends on, and moves what a loop does not change in front of it.
//!
//! Everything starts out dead. An effect brings its operands and its enclosing constructs to life; a construct brings
//! its markers and jumps; a join brings its column of each jump; a variable brings its stores.

use smallvec::SmallVec;
use spirv::Op as Core;

use super::Values;
use super::effects::{Effect, effect, split_pointer};
use super::tally::Tally;
use crate::arena::{Arena, Id};
use crate::ir::{Function, FunctionId, InstructionId, LocalId, Module, Op, Type, Value, ValueKind};

const NONE: u32 = u32::MAX;

/// Vectors that outlive a sweep.
#[derive(Default)]
pub(super) struct Sweep {
    notes: Vec<Note>,
    locals: Arena<LocalId, LocalNote>,
    /// For each operand, whether it goes to a join that is not known to be alive.
    dormant: Vec<bool>,
    /// Linked lists of the places where each marker's arguments start, among the operands.
    incoming: Vec<(u32, u32)>,
    pending: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Note {
    alive: bool,
    /// The construct that it is in; for a marker or join, the one that it belongs to.
    parent: u32,
    /// A linked list of what lives and dies with this construct, or with a variable.
    first_member: u32,
    next_member: u32,
    /// Of a marker, its list in `incoming`; of a join, its marker.
    link: u32,
    /// The loop that it moves in front of, or its own index.
    position: u32,
    copy: Value,
}

#[derive(Clone, Copy)]
struct LocalNote {
    first_store: u32,
    copy: Option<LocalId>,
}

/// An open construct, and the jumps that wait for its next marker and for its end.
struct Open {
    index: u32,
    op: Op,
    waiting: [u32; 2],
}

impl Sweep {
    /// Counts the copy in `tally`. `has_effects` answers for the functions that are called.
    pub fn run(
        &mut self,
        module: &mut Module,
        function: &Function,
        tally: &mut Tally,
        has_effects: impl Fn(FunctionId) -> bool,
    ) -> Function {
        let blank = Note {
            alive: false,
            parent: NONE,
            first_member: NONE,
            next_member: NONE,
            link: NONE,
            position: 0,
            copy: Value::NONE,
        };
        self.notes.clear();
        self.notes.extend((0..function.instructions.len() as u32).map(|position| Note { position, ..blank }));
        self.locals.reset(function.locals.len(), LocalNote { first_store: NONE, copy: None });
        self.dormant.clear();
        self.dormant.resize(function.operands.len(), false);
        self.incoming.clear();
        self.survey(module, function, has_effects);
        while let Some(index) = self.pending.pop() {
            self.spread(function, index as usize);
        }
        let hoisted = self.hoist(module, function);
        let copy = module.empty_function();
        self.copy(function, copy, &hoisted, |copy, id| tally.add(module, copy, id))
    }

    fn revive(&mut self, index: u32) {
        if index != NONE && !std::mem::replace(&mut self.notes[index as usize].alive, true) {
            self.pending.push(index);
        }
    }

    fn revive_all(&mut self, mut member: u32) {
        while member != NONE {
            self.revive(member);
            member = self.notes[member as usize].next_member;
        }
    }

    fn adopt(&mut self, construct: u32, member: usize) {
        self.notes[member].next_member =
            std::mem::replace(&mut self.notes[construct as usize].first_member, member as u32);
    }

    /// Adds the operands in `range` to a list of arguments, and returns the list.
    fn pass(&mut self, list: u32, range: std::ops::Range<usize>) -> u32 {
        self.incoming.push((range.start as u32, list));
        self.dormant[range].fill(true);
        self.incoming.len() as u32 - 1
    }

    /// Finds out what belongs to what, and revives the effects.
    fn survey(&mut self, module: &Module, function: &Function, has_effects: impl Fn(FunctionId) -> bool) {
        let (mut open, mut marker) = (SmallVec::<[Open; 16]>::new(), NONE);
        for (index, instruction) in function.instructions.values().iter().enumerate() {
            let (op, operands, range) =
                (instruction.op, function.operands_of(instruction), instruction.operands.range());
            self.notes[index].parent = open.last().map_or(NONE, |it| it.index);
            let counted = || range.start + 1 + operands[0].payload() as usize..range.end;
            match op {
                Op::Core(Core::Nop) => {}
                Op::Join | Op::Output => self.notes[index].link = marker,
                Op::If | Op::Loop | Op::Switch => {
                    marker = index as u32;
                    open.push(Open { index: marker, op, waiting: [NONE; 2] });
                    if op == Op::Loop {
                        self.notes[index].link = self.pass(NONE, counted());
                    }
                }
                Op::Else | Op::Continuing | Op::Case | Op::End => {
                    let Some(construct) = open.last_mut() else { continue };
                    marker = index as u32;
                    self.adopt(construct.index, index);
                    let waiting = std::mem::replace(&mut construct.waiting[usize::from(op == Op::End)], NONE);
                    self.notes[index].link = if op == Op::Case { self.pass(waiting, counted()) } else { waiting };
                    open.truncate(open.len() - usize::from(op == Op::End));
                }
                Op::Yield | Op::Break | Op::Continue | Op::Repeat => self.survey_jump(function, index, &mut open),
                Op::Call => {
                    marker = index as u32;
                    if matches!(operands[0].kind(), ValueKind::Function(callee) if has_effects(callee)) {
                        self.revive(marker);
                    }
                }
                Op::Core(Core::Store)
                    if let ValueKind::Local(local) = split_pointer(function, operands[0]).0.kind() =>
                {
                    self.notes[index].next_member =
                        std::mem::replace(&mut self.locals[local].first_store, index as u32);
                }
                // What comes before must stay, or control would arrive here.
                Op::Core(Core::Unreachable) => [index as u32, marker].into_iter().for_each(|it| self.revive(it)),
                _ if effect(module, function, op, instruction.ty, operands) == Effect::Writes => {
                    self.revive(index as u32)
                }
                _ => {}
            }
        }
    }

    fn survey_jump(&mut self, function: &Function, index: usize, open: &mut [Open]) {
        let instruction = &function.instructions.values()[index];
        let (op, mut range) = (instruction.op, instruction.operands.range());
        let is_target = |it: &&mut Open| match op {
            Op::Break => it.op != Op::If,
            Op::Continue => it.op == Op::Loop,
            _ => true,
        };
        let Some(target) = open.iter_mut().rev().find(is_target) else { return };
        self.adopt(target.index, index);
        if op == Op::Repeat {
            let (header, first) = (target.index as usize, range.start + 1);
            range.start = first + function.run_of(Op::Join, header + 1).len();
            self.notes[header].link = self.pass(self.notes[header].link, first..range.start);
            if range.is_empty() {
                return;
            }
        }
        let to_end = usize::from(op != Op::Continue && (op, target.op) != (Op::Yield, Op::Switch));
        target.waiting[to_end] = self.pass(target.waiting[to_end], range);
    }

    fn spread(&mut self, function: &Function, index: usize) {
        let (instruction, note) = (&function.instructions.values()[index], self.notes[index]);
        self.revive(note.parent);
        self.revive_all(note.first_member);
        for operand in instruction.operands.range() {
            if !self.dormant[operand] {
                self.revive_value(function.operands[operand]);
            }
        }
        if matches!(instruction.op, Op::Join | Op::Output) {
            self.revive(note.link);
        }
        if instruction.op == Op::Join {
            let (column, mut list) = (index - note.link as usize - 1, self.notes[note.link as usize].link);
            while let Some(&(start, next)) = self.incoming.get(list as usize) {
                self.dormant[start as usize + column] = false;
                self.revive_value(function.operands[start as usize + column]);
                list = next;
            }
        }
        if instruction.op == Op::Call {
            (1..=function.run_of(Op::Output, index + 1).len()).for_each(|offset| self.revive((index + offset) as u32));
        }
    }

    fn revive_value(&mut self, value: Value) {
        match value.kind() {
            ValueKind::Instruction(id) => self.revive(id.index() as u32),
            ValueKind::Local(local) => {
                let stores = std::mem::replace(&mut self.locals[local].first_store, NONE);
                self.revive_all(stores);
            }
            _ => {}
        }
    }

    /// Returns each instruction that moves, after the loop that it moves in front of, in order.
    fn hoist(&mut self, module: &Module, function: &Function) -> Vec<(u32, u32)> {
        let (instructions, mut hoisted) = (function.instructions.values(), Vec::new());
        let is_loop = |index: u32| instructions.get(index as usize).is_some_and(|it| it.op == Op::Loop);
        for (index, instruction) in instructions.iter().enumerate() {
            let (note, operands) = (self.notes[index], function.operands_of(instruction));
            if !note.alive
                || !is_loop(note.parent)
                || instruction.ty == Type::VOID
                || effect(module, function, instruction.op, instruction.ty, operands) != Effect::None
            {
                continue;
            }
            let latest = operands
                .iter()
                .filter_map(|operand| operand.instruction())
                .map(|id| self.notes[id.index()].position)
                .max();
            let loops = std::iter::successors(Some(note.parent), |&inner| Some(self.notes.get(inner as usize)?.parent));
            if let Some(outermost) =
                loops.take_while(|&it| is_loop(it) && latest.is_none_or(|latest| latest <= it)).last()
            {
                self.notes[index].position = outermost;
                hoisted.push((outermost, index as u32));
            }
        }
        hoisted.sort_unstable();
        hoisted
    }

    fn copy(
        &mut self,
        function: &Function,
        mut copy: Function,
        mut hoisted: &[(u32, u32)],
        mut count: impl FnMut(&Function, InstructionId),
    ) -> Function {
        copy.copy_head(function);
        for index in 0..function.instructions.len() as u32 {
            while let [(before, moved), rest @ ..] = hoisted
                && *before == index
            {
                let id = self.copy_instruction(function, &mut copy, *moved as usize);
                count(&copy, id);
                hoisted = rest;
            }
            let note = &self.notes[index as usize];
            if note.alive && note.position == index {
                let id = self.copy_instruction(function, &mut copy, index as usize);
                count(&copy, id);
            }
        }
        copy.names.extend(
            function.names.iter().filter_map(|&(id, name)| Some((self.notes[id.index()].copy.instruction()?, name))),
        );
        copy.names.sort_by_key(|named| named.0);
        copy
    }

    fn copy_instruction(&mut self, function: &Function, copy: &mut Function, index: usize) -> InstructionId {
        let instruction = &function.instructions[InstructionId::new(index)];
        let kept = instruction
            .operands
            .range()
            .filter(|&operand| !self.dormant[operand])
            .map(|operand| function.operands[operand]);
        let operands: Values = kept
            .map(|operand| match operand.kind() {
                ValueKind::Instruction(id) => self.notes[id.index()].copy,
                ValueKind::Local(id) => {
                    (*self.locals[id].copy.get_or_insert_with(|| copy.locals.push(function.locals[id]))).into()
                }
                _ => operand,
            })
            .collect();
        let id = copy.push(instruction.op, instruction.ty, &operands, instruction.span);
        copy.instructions[id].marks = instruction.marks;
        self.notes[index].copy = id.into();
        id
    }
}
