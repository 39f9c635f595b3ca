//! Regions, and the moves that carry values out of them.

use super::{Outcome, Translator};
use crate::arena::{Arena, Id};
use crate::ir::{Function, Instruction, InstructionId, Marks, Module, Op, Value, split_counted};
use crate::optimize::{LoopFacts, loop_facts};
use crate::registers::code::{Arithmetic, Opcode};
use crate::registers::draft::{Word, Words};

/// A loop with more passes than this is not counted through.
const MOST_COUNTED: u32 = 4096;
/// What the cost model takes a loop for whose passes are not known.
const USUAL_PASSES: u32 = 16;

pub(super) struct Flow {
    markers: Arena<InstructionId, Marker>,
    /// Of the loops that have not begun, the last first.
    loops: Vec<LoopFacts>,
    open: Vec<Construct>,
    /// Instructions before this have been dealt with.
    skipped: usize,
}

#[derive(Clone, Default)]
struct Marker {
    /// For a marker, the one that closes its region; for a jump, its target.
    next: usize,
    /// How many jumps lead here.
    edges: u32,
    /// The words of its joins, from the first jump on.
    joins: Option<Words>,
}

struct Construct {
    start: usize,
    /// Whether it is a loop that all lanes leave together.
    is_fixed: bool,
    /// Whether its opening test is still to come.
    awaits_test: bool,
    /// How often its body runs in a call of the function.
    passes: u64,
    /// The conditions of the cases that have not begun, the last first.
    cases: Words,
}

impl Flow {
    pub fn new(module: &Module, function: &Function) -> Flow {
        let mut markers = Arena::<InstructionId, Marker>::default();
        markers.reset(function.instructions.len(), Marker::default());
        // For each construct: its op, its latest marker, and the jumps that wait for the next marker and for the end.
        let mut open: Vec<(Op, InstructionId, [Vec<InstructionId>; 2])> = Vec::new();
        for (id, &Instruction { op, .. }) in function.instructions.iter() {
            let is_target = |construct: &&mut (Op, _, _)| match op {
                Op::Break => construct.0 != Op::If,
                Op::Continue => construct.0 == Op::Loop,
                _ => true,
            };
            match (op, open.iter_mut().rev().find(is_target)) {
                (Op::If | Op::Loop | Op::Switch, _) => open.push((op, id, Default::default())),
                (Op::Yield | Op::Break | Op::Continue | Op::Repeat, Some((construct, _, waiting))) => {
                    let goes_on = op == Op::Continue || (op, *construct) == (Op::Yield, Op::Switch);
                    waiting[usize::from(!goes_on)].push(id);
                }
                (Op::Else | Op::Continuing | Op::Case | Op::End, Some((_, latest, waiting))) => {
                    markers[std::mem::replace(latest, id)].next = id.index();
                    for jump in waiting[usize::from(op == Op::End)].drain(..) {
                        markers[jump].next = id.index();
                        markers[id].edges += 1;
                    }
                    open.pop_if(|_| op == Op::End);
                }
                _ => {}
            }
        }
        let loops = loop_facts(module, function, MOST_COUNTED).into_iter().rev().collect();
        Flow { markers, loops, open: Vec::new(), skipped: 0 }
    }

    pub fn passes(&self) -> u64 {
        self.open.last().map_or(1, |construct| construct.passes)
    }

    fn marker(&mut self, index: usize) -> &mut Marker {
        &mut self.markers[InstructionId::new(index)]
    }

    fn begin(&mut self, start: usize, passes: u32, is_fixed: bool) {
        let passes = self.passes().saturating_mul(passes.into());
        self.open.push(Construct { start, is_fixed, awaits_test: is_fixed, passes, cases: Words::new() });
    }
}

impl Translator<'_, '_> {
    fn op_at(&self, index: usize) -> Op {
        self.function.instructions.values()[index].op
    }

    fn operands_at(&self, index: usize) -> &[Value] {
        self.function.operands_of(&self.function.instructions.values()[index])
    }

    fn joins(&mut self, marker: usize, count: usize) -> Words {
        if let Some(joins) = &self.flow.marker(marker).joins {
            return joins.clone();
        }
        let joins = self.out.fresh(count);
        self.settle(marker, joins.clone());
        joins
    }

    fn settle(&mut self, marker: usize, joins: Words) {
        self.define_run(marker + 1, Op::Join, &joins);
        self.flow.marker(marker).joins = Some(joins);
    }

    /// Passes a jump's values. If it is the only jump to its target and no lane can run its region again before
    /// they all arrive, they stay where they are.
    fn pass(&mut self, jump: usize, values: &[Value], may_stay: bool) -> Outcome {
        let (target, values) = (self.flow.marker(jump).next, self.all_words(values)?);
        if may_stay && self.flow.marker(target).edges == 1 && self.op_at(target) != Op::Case {
            self.settle(target, values);
        } else {
            let joins = self.joins(target, values.len());
            self.out.assign(&joins, &values, true);
        }
        Ok(())
    }

    pub(super) fn control(&mut self, id: InstructionId, instruction: &Instruction, operands: &[Value]) -> Outcome {
        let index = id.index();
        if index < self.flow.skipped {
            return Ok(());
        }
        let is_fixed = self.flow.open.last().is_some_and(|construct| construct.is_fixed);
        let is_last = self.function.instructions.values().get(index + 1).is_none_or(|next| next.op == Op::Continuing);
        let opcode = match instruction.op {
            Op::If if self.flow.open.last_mut().is_some_and(|it| std::mem::take(&mut it.awaits_test)) => {
                // The test is `if, yield, else, break, end`.
                self.flow.skipped = index + 5;
                let (stay, leave) = (self.operands_at(index + 1).to_vec(), self.operands_at(index + 3).to_vec());
                self.pass(index + 1, &stay, true)?;
                let leaving = self.all_words(&leave)?;
                let end = self.flow.marker(index + 3).next;
                self.settle(end, leaving);
                Opcode::Until
            }
            Op::If => {
                let condition = self.words(operands[0])?;
                self.flow.begin(index, 1, false);
                self.out.effect(Opcode::If, &condition);
                return Ok(());
            }
            Op::Loop => self.begin_loop(index, operands)?,
            Op::Switch => self.begin_switch(index, operands[0])?,
            Op::Case => {
                let condition = self.flow.open.last_mut().and_then(|switch| switch.cases.pop());
                self.out.effect(Opcode::Case, condition.as_slice());
                return Ok(());
            }
            Op::Else => Opcode::Else,
            Op::Continuing if is_fixed => return Ok(()),
            Op::Continuing => Opcode::Continuing,
            Op::End => match self.flow.open.pop().map(|construct| self.op_at(construct.start)) {
                Some(Op::Loop) if is_fixed => Opcode::EndRepeat,
                Some(Op::Loop) => Opcode::EndLoop,
                Some(Op::Switch) => Opcode::EndSwitch,
                _ => {
                    self.out.list.pop_if(|last| last.opcode == Opcode::Else);
                    Opcode::EndIf
                }
            },
            Op::Yield => return self.pass(index, operands, true),
            Op::Break => {
                self.pass(index, operands, false)?;
                Opcode::Break
            }
            Op::Continue => {
                self.pass(index, operands, true)?;
                if is_last {
                    return Ok(());
                }
                Opcode::Continue
            }
            Op::Repeat => return self.repeat(index, operands, is_fixed),
            Op::Return => {
                let (results, values) = (self.own.results.clone(), self.all_words(operands)?);
                self.out.assign(&results, &values, true);
                Opcode::Return
            }
            op => unreachable!("{op:?} is no marker or jump"),
        };
        self.out.effect(opcode, &[]);
        Ok(())
    }

    fn begin_loop(&mut self, index: usize, operands: &[Value]) -> Outcome<Opcode> {
        let facts = self.flow.loops.pop().expect("each loop has its facts");
        let fixed = facts.trips.filter(|_| !facts.varies);
        let first = self.all_words(split_counted(operands).1)?;
        let joins = self.joins(index, first.len());
        self.out.assign(&joins, &first, false);
        self.flow.begin(index, facts.trips.unwrap_or(USUAL_PASSES), fixed.is_some());
        Ok(fixed.map_or(Opcode::Loop, |passes| Opcode::Repeat { passes }))
    }

    fn repeat(&mut self, index: usize, operands: &[Value], is_fixed: bool) -> Outcome {
        let start = self.flow.open.last().map_or(0, |construct| construct.start);
        let (again, leaving) = operands[1..].split_at(self.function.run_of(Op::Join, start + 1).len());
        let condition = self.words(operands[0])?;
        if condition[0] != Word::TRUE {
            self.out.effect(Opcode::If, &condition);
            self.out.effect(Opcode::Else, &[]);
            self.pass(index, leaving, false)?;
            self.out.effect(Opcode::Break, &[]);
            self.out.effect(Opcode::EndIf, &[]);
        }
        // Lanes that have left do not read these again. The mask keeps their numbers from drifting into denormals,
        // which are slow.
        let values = self.all_words(again)?;
        let joins = self.joins(start, values.len());
        self.out.assign_at_once(&joins, &values, !is_fixed);
        Ok(())
    }

    /// Works out which lanes each case takes, and gives them the values that they enter it with.
    fn begin_switch(&mut self, index: usize, selector: Value) -> Outcome<Opcode> {
        let (selector, function) = (self.words(selector)?, self.function);
        let (mut conditions, mut default, mut any) = (Words::new(), None, Word::ZERO);
        let mut case = index + 1;
        while self.op_at(case) == Op::Case {
            let instruction = &function.instructions.values()[case];
            let (labels, entering) = split_counted(function.operands_of(instruction));
            let mut condition = Word::ZERO;
            for label in self.all_words(labels)? {
                let equal = self.out.arithmetic(Arithmetic::IntegerEqual, &[&selector, &[label]])[0];
                condition = self.either(condition, equal);
            }
            if instruction.marks.contains(Marks::DEFAULT) {
                default = Some(conditions.len());
            } else {
                any = self.either(any, condition);
            }
            conditions.push(condition);
            let entering = self.all_words(entering)?;
            let joins = self.joins(case, entering.len());
            self.out.assign(&joins, &entering, false);
            case = self.flow.marker(case).next;
        }
        if let Some(default) = default {
            conditions[default] = self.out.arithmetic(Arithmetic::Xor, &[&[any], &[Word::TRUE]])[0];
        }
        self.flow.begin(index, 1, false);
        self.flow
            .open
            .iter_mut()
            .rev()
            .take(1)
            .for_each(|switch| switch.cases = conditions.iter().rev().copied().collect());
        Ok(Opcode::Switch)
    }

    fn either(&mut self, first: Word, second: Word) -> Word {
        if first == Word::ZERO { second } else { self.out.arithmetic(Arithmetic::Or, &[&[first], &[second]])[0] }
    }
}
