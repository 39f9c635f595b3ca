//! Turns regions into blocks, and joins into phis. Blocks come in the order of the source: each branch whole, then
//! the continue block, then the merge.

use smallvec::SmallVec;
use spirv::Op as Core;

use super::{Emitter, Operands, Word};
use crate::arena::{Id, List};
use crate::ir::{Function, Instruction, InstructionId, Marks, Op, split_counted};

#[derive(Default)]
pub(super) struct Flow {
    /// The label of the block being written.
    block: Word,
    open: Vec<Construct>,
    /// The branches whose targets have not been written yet.
    edges: Vec<Edge>,
    /// The labels of the open switches' cases that are still to come, last first.
    cases: Vec<Word>,
}

#[derive(Clone, Copy)]
struct Construct {
    op: Op,
    header: Word,
    merge: Word,
    /// The false branch of an `If`, or the continue block of a loop.
    second: Word,
    /// Where in the body there is something to fill in later: the false label, or the loop's phis.
    patch: usize,
    joins: usize,
    /// Earlier edges lead out of the construct.
    first_edge: usize,
}

#[derive(Clone, Copy)]
struct Edge {
    from: Word,
    to: Word,
    /// In the function's operands.
    arguments: List,
}

/// Words in a phi with two predecessors.
const LOOP_PHI: usize = 7;

impl Flow {
    pub fn begin(&mut self, entry: Word) {
        self.block = entry;
        self.open.clear();
        self.edges.clear();
        self.cases.clear();
    }

    fn nearest(&self, ops: &[Op]) -> Option<Construct> {
        self.open.iter().rev().find(|construct| ops.contains(&construct.op)).copied()
    }

    fn edge(&mut self, from: Word, to: Word, arguments: List) {
        self.edges.push(Edge { from, to, arguments });
    }
}

fn skip(list: List, count: usize) -> List {
    List { start: list.start + count as u32, length: list.length - count as u32 }
}

impl Emitter<'_> {
    /// Writes the marker or jump at `index`, and returns the index to go on from.
    pub(super) fn control(&mut self, function: &Function, index: usize) -> usize {
        let instruction = &function.instructions.values()[index];
        let (flow, innermost) = (&self.memory.flow, self.memory.flow.open.last().copied());
        let target = match (instruction.op, innermost) {
            (Op::If, _) => return self.open_if(function, index),
            (Op::Loop, _) => return self.open_loop(function, index),
            (Op::Switch, _) => return self.open_switch(function, index),
            (_, None) => return index + 1,
            (Op::Else, Some(open)) => return self.open_else(function, index, open),
            (Op::Continuing, Some(open)) => return self.join_at(function, index, open.second, open),
            (Op::Case, Some(open)) => {
                let label = self.memory.flow.cases.pop().unwrap_or(0);
                let labels = split_counted(function.operands_of(instruction)).0.len();
                self.memory.flow.edge(open.header, label, skip(instruction.operands, 1 + labels));
                return self.join_at(function, index, label, open);
            }
            (Op::End, Some(open)) => {
                self.memory.flow.open.pop();
                return self.join_at(function, index, open.merge, open);
            }
            (Op::Repeat, Some(open)) => {
                self.repeat(function, instruction, open);
                return index + 1;
            }
            (Op::Yield, Some(open)) if open.op == Op::Switch => flow.cases.last().copied(),
            (Op::Yield, Some(open)) => Some(open.merge),
            (Op::Break, _) => flow.nearest(&[Op::Loop, Op::Switch]).map(|it| it.merge),
            _ => flow.nearest(&[Op::Loop]).map(|it| it.second),
        };
        let (from, to) = (flow.block, target.unwrap_or(0));
        self.memory.flow.edge(from, to, instruction.operands);
        self.memory.body.add(Core::Branch, &[to]);
        index + 1
    }

    fn label(&mut self, label: Word) {
        self.memory.body.add(Core::Label, &[label]);
        self.memory.flow.block = label;
        self.debug.begin_block();
    }

    fn open(&mut self, op: Op, merge: Word, second: Word, patch: usize, joins: usize) {
        let flow = &mut self.memory.flow;
        flow.open.push(Construct { op, header: flow.block, merge, second, patch, joins, first_edge: flow.edges.len() });
    }

    /// Starts the block for the marker at `index`, with a phi for each of its joins.
    fn join_at(&mut self, function: &Function, index: usize, label: Word, open: Construct) -> usize {
        self.label(label);
        let edges = &mut self.memory.flow.edges;
        let incoming: SmallVec<[Edge; 4]> =
            edges.extract_if(open.first_edge.min(edges.len()).., |edge| edge.to == label).collect();
        let joins = function.run_of(Op::Join, index + 1);
        for (column, join) in joins.iter().enumerate() {
            let mut words = Operands::from_slice(&[self.ty(join.ty), 0]);
            for edge in &incoming {
                words.extend_from_slice(&[
                    self.word(function.operands[edge.arguments.start as usize + column]),
                    edge.from,
                ]);
            }
            if incoming.len() == 1 {
                words[1] = words[2];
            } else {
                words[1] = self.id();
                self.require_for_value(join.ty);
                self.memory.body.add(Core::Phi, &words);
            }
            self.memory.values[InstructionId::new(index + 1 + column)] = words[1];
        }
        index + 1 + joins.len()
    }

    fn open_if(&mut self, function: &Function, index: usize) -> usize {
        let instructions = &function.instructions.values()[index..];
        let operands = function.operands_of(&instructions[0]);
        let (condition, control) = (self.word(operands[0]), operands[1].payload());
        // A test that only leaves the loop needs no construct of its own.
        let breakable =
            self.memory.flow.nearest(&[Op::Loop, Op::Switch]).filter(|it| it.op == Op::Loop && control == 0);
        if let (Some(open), [_, first, Instruction { op: Op::Else, .. }, second, Instruction { op: Op::End, .. }, ..]) =
            (breakable, instructions)
        {
            let (leaving, staying) = if first.op == Op::Break { (first, second) } else { (second, first) };
            if leaving.op == Op::Break && staying.op == Op::Yield && staying.operands.length == 0 {
                let (from, next) = (self.memory.flow.block, self.id());
                let [when_true, when_false] =
                    if first.op == Op::Break { [open.merge, next] } else { [next, open.merge] };
                self.memory.flow.edge(from, open.merge, leaving.operands);
                self.memory.body.add(Core::BranchConditional, &[condition, when_true, when_false]);
                self.label(next);
                return index + 5;
            }
        }
        let (first, second, merge) = (self.id(), self.id(), self.id());
        self.memory.body.add(Core::SelectionMerge, &[merge, control]);
        // An empty arm needs no block, as long as the other has one.
        let is_empty = instructions[1].op == Op::Yield && instructions[3].op != Op::Yield;
        self.memory.body.add(Core::BranchConditional, &[condition, if is_empty { merge } else { first }, second]);
        self.open(Op::If, merge, second, self.memory.body.len() - 1, 0);
        if is_empty {
            let header = self.memory.flow.block;
            self.memory.flow.edge(header, merge, instructions[1].operands);
            return index + 2;
        }
        self.label(first);
        index + 1
    }

    fn open_else(&mut self, function: &Function, index: usize, open: Construct) -> usize {
        let next = &function.instructions.values()[index + 1];
        if next.op != Op::Yield {
            self.label(open.second);
            return index + 1;
        }
        self.memory.body[open.patch] = open.merge;
        self.memory.flow.edge(open.header, open.merge, next.operands);
        index + 2
    }

    fn open_loop(&mut self, function: &Function, index: usize) -> usize {
        let (control, initial) = split_counted(function.operands_of(&function.instructions.values()[index]));
        let (before, header) = (self.memory.flow.block, self.id());
        self.memory.body.add(Core::Branch, &[header]);
        self.label(header);
        let (joins, patch) = (function.run_of(Op::Join, index + 1), self.memory.body.len());
        for (column, (join, &initial)) in joins.iter().zip(initial).enumerate() {
            let words = [self.ty(join.ty), self.id(), self.word(initial), before, 0, 0];
            self.require_for_value(join.ty);
            self.memory.body.add(Core::Phi, &words);
            self.memory.values[InstructionId::new(index + 1 + column)] = words[1];
        }
        let (body, continuing, merge) = (self.id(), self.id(), self.id());
        let words: Operands =
            [merge, continuing].into_iter().chain(control.iter().map(|literal| literal.payload())).collect();
        self.memory.body.add(Core::LoopMerge, &words);
        self.memory.body.add(Core::Branch, &[body]);
        self.open(Op::Loop, merge, continuing, patch, joins.len());
        self.label(body);
        index + 1 + joins.len()
    }

    fn repeat(&mut self, function: &Function, instruction: &Instruction, open: Construct) {
        let (operands, from) = (function.operands_of(instruction), self.memory.flow.block);
        for (column, &value) in operands[1..=open.joins].iter().enumerate() {
            let (end, value) = (open.patch + (column + 1) * LOOP_PHI, self.word(value));
            self.memory.body[end - 2..end].copy_from_slice(&[value, from]);
        }
        if operands[0].constant().and_then(|condition| self.module.constants.bits(condition)) == Some(1) {
            return self.memory.body.add(Core::Branch, &[open.header]);
        }
        let condition = self.word(operands[0]);
        self.memory.flow.edge(from, open.merge, skip(instruction.operands, 1 + open.joins));
        self.memory.body.add(Core::BranchConditional, &[condition, open.header, open.merge]);
    }

    fn open_switch(&mut self, function: &Function, index: usize) -> usize {
        let instructions = &function.instructions.values()[index..];
        let operands = function.operands_of(&instructions[0]);
        let (mut words, first_case, mut depth) =
            (Operands::from_slice(&[self.word(operands[0]), 0]), self.memory.flow.cases.len(), 0);
        for instruction in instructions {
            match instruction.op {
                Op::If | Op::Loop | Op::Switch => depth += 1,
                Op::End if depth == 1 => break,
                Op::End => depth -= 1,
                Op::Case if depth == 1 => {
                    let label = self.id();
                    self.memory.flow.cases.push(label);
                    if instruction.marks.contains(Marks::DEFAULT) {
                        words[1] = label;
                    }
                    for value in split_counted(function.operands_of(instruction)).0 {
                        let bits = value.constant().and_then(|constant| self.module.constants.bits(constant));
                        words.extend_from_slice(&[bits.unwrap_or(0) as u32, label]);
                    }
                }
                _ => {}
            }
        }
        self.memory.flow.cases[first_case..].reverse();
        let merge = self.id();
        self.memory.body.add(Core::SelectionMerge, &[merge, operands[1].payload()]);
        self.memory.body.add(Core::Switch, &words);
        self.open(Op::Switch, merge, 0, 0, 0);
        index + 1
    }
}
