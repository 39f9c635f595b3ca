//! How often a loop runs.

use super::tally::Tally;
use crate::arena::Id;
use crate::evaluate::scalar;
use crate::ir::{Function, Instruction, InstructionId, Module, Op, Value, split_counted};
use crate::reflect::Scalar;

/// The most passes of one loop, and of loops inside each other, that count as a bound.
const MOST_PASSES: u32 = 1 << 16;
const MOST_NESTED_PASSES: u32 = 1 << 24;

/// The loops of a function that may run for ever or nearly so, in order.
pub(crate) fn unbounded_loops(module: &Module, function: &Function) -> Vec<InstructionId> {
    let (mut tally, mut unbounded) = (Tally::default(), Vec::new());
    tally.add_all(module, function);
    // The end of each loop that is open, and how often its body runs in all.
    let mut open: Vec<(usize, u32)> = Vec::new();
    for (id, _) in function.instructions.iter().filter(|(_, instruction)| instruction.op == Op::Loop) {
        let start = id.index();
        while open.pop_if(|outer| outer.0 < start).is_some() {}
        let outer = open.last().map_or(1, |outer| outer.1);
        let passes = LoopAnalysis { module, function, tally: &tally, start }.most_trips();
        let passes = passes.map(|passes| passes.saturating_mul(outer)).filter(|&passes| passes <= MOST_NESTED_PASSES);
        unbounded.extend(passes.is_none().then_some(id));
        open.push((tally.end_of(function, start), passes.unwrap_or(outer)));
    }
    unbounded
}

/// What is known of each loop of a function, in order. It counts up to `most` trips.
pub(crate) fn loop_facts(module: &Module, function: &Function, most: u32) -> Vec<LoopFacts> {
    let mut tally = Tally::default();
    tally.add_all(module, function);
    let known = |value: Value| module.constants.bits(value.constant()?);
    let starts = function.instructions.iter().filter(|(_, instruction)| instruction.op == Op::Loop);
    starts
        .map(|(id, _)| LoopAnalysis { module, function, tally: &tally, start: id.index() }.facts(most, known))
        .collect()
}

pub(crate) struct LoopFacts {
    /// How often the body passes its opening test, if a counter with known bounds decides that.
    pub trips: Option<u32>,
    /// Whether a `break`, `continue`, `return` or `discard` besides the test can cut a pass short.
    pub varies: bool,
}

pub(super) struct LoopAnalysis<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub tally: &'a Tally,
    /// The index of the `Loop`.
    pub start: usize,
}

impl LoopAnalysis<'_> {
    /// Counts up to `most` trips. `known` gives the bits of a value from before the loop, if it is a constant.
    pub fn facts(&self, most: u32, known: impl Fn(Value) -> Option<u64>) -> LoopFacts {
        let test = self.test();
        let trips = test.and_then(|test| self.trips(self.condition(test), most, known));
        LoopFacts { trips, varies: self.varies(test) }
    }

    /// A bound on the trips, which either side of an `&&` can give.
    fn most_trips(&self) -> Option<u32> {
        let known = |value: Value| self.module.constants.bits(value.constant()?);
        let mut conditions = vec![self.condition(self.test()?)];
        while let Some(condition) = conditions.pop() {
            match condition.instruction().map(|id| &self.function.instructions[id]) {
                Some(both) if both.op == Op::Core(spirv::Op::LogicalAnd) => {
                    conditions.extend(self.function.operands_of(both))
                }
                _ if let Some(trips) = self.trips(condition, MOST_PASSES, known) => return Some(trips),
                _ => {}
            }
        }
        None
    }

    fn condition(&self, test: usize) -> Value {
        self.function.operands_of(&self.instructions()[test])[0]
    }

    fn instructions(&self) -> &[Instruction] {
        self.function.instructions.values()
    }

    fn continuing(&self) -> usize {
        self.tally.next_marker[InstructionId::new(self.start)] as usize
    }

    /// The index of the body's first construct, if that only leaves the loop when its condition is false.
    fn test(&self) -> Option<usize> {
        let body = &self.instructions()[self.start + 1..self.continuing()];
        let first = body.iter().position(|instruction| matches!(instruction.op, Op::If | Op::Loop | Op::Switch))?;
        let ops = body.get(first..first + 5)?.iter().map(|instruction| instruction.op);
        ops.eq([Op::If, Op::Yield, Op::Else, Op::Break, Op::End]).then_some(self.start + 1 + first)
    }

    fn varies(&self, test: Option<usize>) -> bool {
        let (last, mut loops_end, mut switches_end) = (self.continuing() - 1, 0, 0);
        (self.start + 1..=last).any(|index| match self.instructions()[index].op {
            Op::Loop if index > loops_end => {
                loops_end = self.tally.end_of(self.function, index);
                false
            }
            Op::Switch if index > switches_end => {
                switches_end = self.tally.end_of(self.function, index);
                false
            }
            Op::Break => index > loops_end.max(switches_end) && Some(index) != test.map(|test| test + 3),
            Op::Continue => index > loops_end && index != last,
            Op::Yield | Op::Repeat => false,
            op => op.is_terminator(),
        })
    }

    /// What every `continue` passes, if the value is a join that they agree on; or else the value.
    fn before_continuing(&self, value: Value) -> Value {
        let continuing = self.continuing();
        let column = value.instruction().and_then(|id| id.index().checked_sub(continuing + 1));
        let Some(column) = column.filter(|&it| it < self.function.run_of(Op::Join, continuing + 1).len()) else {
            return value;
        };
        let next = |&index: &usize| {
            Some(if self.instructions()[index].op == Op::Loop {
                self.tally.end_of(self.function, index)
            } else {
                index + 1
            })
        };
        let own = std::iter::successors(Some(self.start + 1), next).take_while(|&index| index < continuing);
        let continues = own.map(|index| &self.instructions()[index]).filter(|it| it.op == Op::Continue);
        let mut passed = continues.map(|jump| self.function.operands_of(jump)[column]);
        passed.next().filter(|&first| passed.all(|other| other == first)).unwrap_or(value)
    }

    fn trips(&self, condition: Value, most: u32, known: impl Fn(Value) -> Option<u64>) -> Option<u32> {
        let (function, instructions) = (self.function, self.instructions());
        let end = self.tally.next_marker[InstructionId::new(self.continuing())] as usize;
        let (&always, repeated) = function.operands_of(&instructions[end - 1]).split_first()?;
        let initial = split_counted(function.operands_of(&instructions[self.start])).1;
        let outer =
            |value: Value| known(value).filter(|_| value.instruction().is_none_or(|id| id.index() < self.start));
        let column =
            |value: Value| value.instruction()?.index().checked_sub(self.start + 1).filter(|&it| it < initial.len());
        // An operation on the counter and a constant: the op, the counter's column, its place, and both operands.
        let on_counter = |value: Value| -> Option<(Op, usize, usize, [u64; 4])> {
            let instruction = &function.instructions[value.instruction()?];
            let &[a, b] = function.operands_of(instruction) else { return None };
            let (place, counter, constant) = if column(a).is_some() { (0, a, b) } else { (1, b, a) };
            Some((instruction.op, column(counter)?, place, [outer(constant)?; 4]))
        };
        let compare = on_counter(condition)?;
        let step = on_counter(self.before_continuing(repeated[compare.1])).filter(|step| step.1 == compare.1)?;
        let ty = self.module.type_of(function, initial[compare.1]);
        let kind = ty.scalar().filter(|_| ty.is_scalar() && outer(always) == Some(1))?;
        let apply = |(op, _, place, mut operands): (Op, usize, usize, [u64; 4]), result: Scalar, counter: u64| {
            operands[place] = counter;
            scalar::apply(op, result, kind, operands)
        };
        let mut counter = outer(initial[compare.1])?;
        for trips in 0..=most {
            if apply(compare, Scalar::Bool, counter)? == 0 {
                return Some(trips);
            }
            counter = apply(step, kind, counter)?;
        }
        None
    }
}
