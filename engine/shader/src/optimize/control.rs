//! Copies constructs: drops the arms that cannot run, turns cheap branches into selects, unrolls small loops, and
//! leads an inlined function's returns to the end of its call.

use spirv::{LoopControl, Op as Core, SelectionControl};

use super::Values;
use super::effects::{Effect, cost, effect};
use super::loops::LoopAnalysis;
use super::rewrite::{Exit, Frame, MOST_DEPTH, Next, Rewriter, Slots, Types};
use crate::arena::Id;
use crate::ir::{Edge, Edges, InstructionId, Marks, Op, Type, Value, split_counted};

/// What `[[flatten]]` and `[[unroll]]` may spend.
const REQUESTED_COST: u32 = 4096;

/// An open loop or switch. Its breaks pass the values of its joins, its variables and, if returns pass through it,
/// whether one does and its results.
pub(super) struct Breakable {
    joins: Types,
    slots: Slots,
    returns: Option<Types>,
    /// Whether it stands for an inlined call, so that its joins are the results.
    is_call: bool,
    breaks: Edges,
    /// `None` for a switch.
    continues: Option<Edges>,
}

impl<'a> Rewriter<'a> {
    /// Writes the jump that a region ended with.
    pub fn finish(&mut self, frame: &Frame<'_>, exit: Exit) {
        let (mut values, is_return) = match exit {
            Exit::Return(values) if !frame.is_inlined => {
                self.out.push(Op::Return, Type::VOID, &values);
                return;
            }
            Exit::Continue(values) => {
                let Some(index) = self.breakables.iter().rposition(|it| it.continues.is_some()) else { return };
                let edge = self.out.jump(Op::Continue, &[], &self.with_slots(&values, &self.breakables[index].slots));
                return self.breakables[index].continues.get_or_insert_default().push(edge);
            }
            Exit::Break(values) => (values, false),
            Exit::Return(values) => (values, true),
            Exit::Yield(_) | Exit::Repeat(_) | Exit::Done => return,
        };
        let Some(mut breakable) = self.breakables.pop() else { return };
        if !breakable.is_call {
            values = self.leaving(&breakable, &values, is_return);
        }
        breakable.breaks.push(self.out.jump(Op::Break, &[], &values));
        self.breakables.push(breakable);
    }

    /// What a jump to the end of a loop or switch passes. `values` are for its joins, or the results of a return.
    fn leaving(&mut self, breakable: &Breakable, values: &[Value], is_return: bool) -> Values {
        let unused = if is_return { Some(&breakable.joins) } else { breakable.returns.as_ref() };
        let unused: Values = unused.into_iter().flatten().map(|&ty| self.out.undefined(ty)).collect();
        let (joins, results) = if is_return { (&unused[..], values) } else { (values, &unused[..]) };
        let mut all = self.with_slots(joins, &breakable.slots);
        if breakable.returns.is_some() {
            all.push(self.out.bool(is_return));
            all.extend_from_slice(results);
        }
        all
    }

    /// Closes the construct that `opening` began. Returns what the jumps bring, unless there is none.
    fn end(&mut self, edges: &[Edge], types: &[Type], opening: InstructionId) -> Option<Values> {
        self.out.hide(opening);
        self.out.push(Op::End, Type::VOID, &[]);
        if edges.is_empty() {
            self.out.push(Core::Unreachable, Type::VOID, &[]);
            return None;
        }
        Some(self.out.join(edges, types, opening))
    }

    pub fn branch(&mut self, frame: &mut Frame<'a>, index: usize) -> Next {
        let (condition, control) = (frame.map(frame.operands(index)[0]), frame.operands(index)[1]);
        let markers = [index, frame.next_marker(index)];
        let end = frame.next_marker(markers[1]);
        if let Some(known) = self.out.bits(condition) {
            self.progress = true;
            return match self.region(frame, markers[usize::from(known == 0)] + 1) {
                Exit::Yield(values) => Next::Continue(frame.bind(end + 1, &values)),
                exit => Next::Break(exit),
            };
        }
        let tail = self.returning_tail(frame, markers[1], end);
        let slots = self.written(frame, index..tail.unwrap_or(end));
        let types =
            self.with_slot_types(if tail.is_some() { frame.result_types() } else { frame.join_types(end) }, &slots);
        let (entry, span) = (self.with_slots(&[], &slots), self.out.span);
        let (opening, mut edges) = (self.out.push(Op::If, Type::VOID, &[condition, control]), Edges::new());
        let mut middle = opening;
        for marker in markers {
            if marker != index {
                self.out.hide(opening);
                middle = self.out.push(Op::Else, Type::VOID, &[]);
                self.take_slots(entry.clone(), &slots);
            }
            let mut exit = self.region(frame, marker + 1);
            if let (Exit::Yield(values), Some(_)) = (&exit, tail) {
                let rest = frame.bind(end + 1, values);
                exit = self.region(frame, rest);
            }
            match (exit, tail) {
                (Exit::Yield(values), None) | (Exit::Return(values), Some(_)) => {
                    edges.push(self.out.jump(Op::Yield, &[], &self.with_slots(&values, &slots)));
                }
                (exit, _) => self.finish(frame, exit),
            }
        }
        self.out.span = span;
        let values = self.flatten([opening, middle], &edges, &types).or_else(|| self.end(&edges, &types, opening));
        match values.map(|values| self.take_slots(values, &slots)) {
            None => Next::Break(Exit::Done),
            Some(values) if tail.is_some() => Next::Break(Exit::Return(values)),
            Some(values) => Next::Continue(frame.bind(end + 1, &values)),
        }
    }

    /// For `if (c) return a; ... return b;`: the index of the last return. What follows the `if` can then move into
    /// its other arm, and the two returns become one.
    fn returning_tail(&self, frame: &Frame<'_>, middle: usize, end: usize) -> Option<usize> {
        let returns = [middle, end].map(|marker| frame.at(marker - 1).op == Op::Return);
        let is_worthwhile = frame.is_inlined || frame.source.result != Type::VOID;
        if !is_worthwhile || !returns.contains(&true) || self.depth + frame.tally.depth >= MOST_DEPTH {
            return None;
        }
        let mut last = end + 1;
        while !frame.at(last).op.is_terminator() {
            last = if matches!(frame.at(last).op, Op::If | Op::Loop | Op::Switch) {
                frame.tally.end_of(frame.source, last)
            } else {
                last
            } + 1;
        }
        matches!(frame.at(last).op, Op::Return | Op::Core(Core::Unreachable)).then_some(last)
    }

    /// Runs both arms of the `If` just copied and selects their results, if they are cheap and have no effects.
    fn flatten(&mut self, markers: [InstructionId; 2], edges: &[Edge], types: &[Type]) -> Option<Values> {
        let &[first, second] = edges else { return None };
        let (function, opening) = (&self.out.function, &self.out.function.instructions[markers[0]]);
        let &[condition, control] = function.operands_of(opening) else { return None };
        let mut budget = match SelectionControl::from_bits_retain(control.payload()) {
            SelectionControl::FLATTEN => REQUESTED_COST,
            SelectionControl::DONT_FLATTEN => return None,
            _ => self.budget.select_cost,
        };
        let structure = [markers[0], markers[1], first.instruction, second.instruction];
        for (_, it) in
            self.out.since(markers[0]).filter(|(id, it)| !structure.contains(id) && it.op != Op::Core(Core::Nop))
        {
            let is_free = effect(self.out.module, function, it.op, it.ty, function.operands_of(it)) == Effect::None;
            budget = budget.checked_sub(cost(it.op)).filter(|_| is_free)?;
        }
        let arms = [first, second].map(|edge| Values::from_slice(function.arguments(edge)));
        for (&a, &b) in arms[0].iter().zip(&arms[1]).filter(|(a, b)| a != b) {
            let is_needless = self.out.is_undefined(a) || self.out.is_undefined(b);
            budget = budget
                .checked_sub(u32::from(!is_needless))
                .filter(|_| is_needless || self.out.ty(a).is_scalar_or_vector())?;
        }
        structure.into_iter().for_each(|id| self.out.erase(id));
        let selected: Values = (arms[0].iter().zip(&arms[1]))
            .map(|(&a, &b)| {
                let (ty, mut condition) = (self.out.ty(a), condition);
                if ty.is_vector() && !self.budget.selects_by_scalar {
                    let conditions = Type::BOOL.with_size(ty.rows());
                    condition =
                        self.out.build(Core::CompositeConstruct, conditions, &[condition; 4][..ty.rows() as usize]);
                }
                self.out.build(Core::Select, ty, &[condition, a, b])
            })
            .collect();
        self.progress = true;
        Some(self.out.assemble(types, &selected))
    }

    fn open_breakable(&mut self, frame: &Frame<'_>, index: usize, end: usize) -> Slots {
        let has_return = frame.is_inlined && (index..end).any(|index| frame.at(index).op == Op::Return);
        let (slots, returns) = (self.written(frame, index..end), has_return.then(|| frame.result_types()));
        let continues = (frame.at(index).op == Op::Loop).then(Edges::new);
        let joins = frame.join_types(end);
        self.breakables.push(Breakable {
            joins,
            slots: slots.clone(),
            returns,
            is_call: false,
            breaks: Edges::new(),
            continues,
        });
        slots
    }

    /// Ends a loop or switch, and goes on returning if a return left it.
    fn close_breakable(&mut self, frame: &mut Frame<'a>, opening: InstructionId, end: usize) -> Next {
        let Some(Breakable { joins, slots, returns, breaks, .. }) = self.breakables.pop() else {
            return Next::Break(Exit::Done);
        };
        let mut types = self.with_slot_types(joins, &slots);
        let ordinary = types.len();
        types.extend(returns.iter().flat_map(|results| [Type::BOOL].into_iter().chain(results.iter().copied())));
        let Some(mut values) = self.end(&breaks, &types, opening) else { return Next::Break(Exit::Done) };
        let returned: Values = values.drain(ordinary..).collect();
        let values = self.take_slots(values, &slots);
        if let Some((&flag, results)) = returned.split_first() {
            match self.out.bits(flag) {
                Some(0) => {}
                Some(_) => return Next::Break(Exit::Return(results.into())),
                None => {
                    let test = self.out.push(Op::If, Type::VOID, &[flag, Value::literal(0)]);
                    self.finish(frame, Exit::Return(results.into()));
                    for op in [Op::Else, Op::Yield, Op::End] {
                        self.out.push(op, Type::VOID, &[]);
                    }
                    self.out.hide(test);
                }
            }
        }
        Next::Continue(frame.bind(end + 1, &values))
    }

    /// Opens a switch that only has a default, as something to break out of.
    fn open_block(&mut self) -> InstructionId {
        let selector = self.out.module.constants.uint(0).into();
        let opening = self.out.push(Op::Switch, Type::VOID, &[selector, Value::literal(0)]);
        self.case(&[], true, &[]);
        opening
    }

    /// Takes such a switch back, if nothing has broken out of it.
    fn dissolve_block(&mut self, opening: InstructionId) -> bool {
        let is_unused = self.breakables.pop_if(|breakable| breakable.breaks.is_empty()).is_some();
        if is_unused {
            self.out.erase(opening);
            self.out.erase(InstructionId::new(opening.index() + 1));
        }
        is_unused
    }

    fn case(&mut self, labels: &[Value], is_default: bool, leaves: &[Value]) -> Edge {
        let operands: Values =
            [Value::literal(labels.len() as u32)].iter().chain(labels).chain(leaves).copied().collect();
        let instruction = self.out.push(Op::Case, Type::VOID, &operands);
        self.out.function.instructions[instruction].marks.set(Marks::DEFAULT, is_default);
        Edge { instruction, prefix: labels.len() as u32 + 1 }
    }

    /// Copies the body of a called function. Returns its results, unless it never comes back.
    pub fn inline(&mut self, frame: &mut Frame<'a>, start: usize) -> Option<Values> {
        let (opening, joins) = (self.open_block(), frame.result_types());
        self.breakables.push(Breakable {
            joins,
            slots: Slots::new(),
            returns: None,
            is_call: true,
            breaks: Edges::new(),
            continues: None,
        });
        let exit = self.region(frame, start);
        if self.dissolve_block(opening) {
            return if let Exit::Return(results) = exit { Some(results) } else { None };
        }
        self.finish(frame, exit);
        let call = self.breakables.pop()?;
        self.end(&call.breaks, &call.joins, opening)
    }

    pub fn switch(&mut self, frame: &mut Frame<'a>, index: usize) -> Next {
        let (source, end) = (frame.source, frame.tally.end_of(frame.source, index));
        let (selector, control) = (frame.map(frame.operands(index)[0]), frame.operands(index)[1]);
        let cases: Vec<usize> =
            std::iter::successors(Some(index + 1), |&case| Some(frame.next_marker(case)).filter(|&next| next != end))
                .collect();
        let parts = |case: usize| split_counted(source.operands_of(&source.instructions.values()[case]));
        let is_default = |case: usize| source.instructions.values()[case].marks.contains(Marks::DEFAULT);
        let slots = self.open_breakable(frame, index, end);
        if self.out.bits(selector).is_some() {
            let chosen = cases
                .iter()
                .find(|&&case| parts(case).0.contains(&selector))
                .or(cases.iter().find(|&&case| is_default(case)));
            let case = chosen.copied().unwrap_or(index + 1);
            return self.known_switch(frame, case, frame.map_all(parts(case).1), end);
        }
        // What a case gets from the switch must be taken apart before the switch begins.
        let entry = self.with_slots(&[], &slots);
        let entering: Vec<Values> = (cases.iter())
            .map(|&case| match frame.at(case - 1).op {
                Op::Yield => self.out.leaves(&self.with_slots(&frame.map_all(parts(case).1), &slots)),
                _ => Values::new(),
            })
            .collect();
        let (opening, mut fallen) = (self.out.push(Op::Switch, Type::VOID, &[selector, control]), None);
        for (&case, entering) in cases.iter().zip(entering) {
            self.out.hide(opening);
            let entered = self.case(parts(case).0, is_default(case), if fallen.is_some() { &entering } else { &[] });
            let values = match fallen.take() {
                Some(fallen) => {
                    self.out.join(&[entered, fallen], &self.with_slot_types(frame.join_types(case), &slots), opening)
                }
                None => frame.map_all(parts(case).1).into_iter().chain(entry.iter().copied()).collect(),
            };
            let start = frame.bind(case + 1, &self.take_slots(values, &slots));
            match self.region(frame, start) {
                Exit::Yield(values) => fallen = Some(self.out.jump(Op::Yield, &[], &self.with_slots(&values, &slots))),
                exit => self.finish(frame, exit),
            }
        }
        self.close_breakable(frame, opening, end)
    }

    /// A switch that enters at `case` with these values for its joins.
    fn known_switch(&mut self, frame: &mut Frame<'a>, mut case: usize, mut values: Values, end: usize) -> Next {
        let opening = self.open_block();
        let exit = loop {
            let start = frame.bind(case + 1, &values);
            match self.region(frame, start) {
                Exit::Yield(fallen) => (case, values) = (frame.next_marker(case), fallen),
                exit => break exit,
            }
        };
        if self.dissolve_block(opening) {
            return if let Exit::Break(values) = exit {
                Next::Continue(frame.bind(end + 1, &values))
            } else {
                Next::Break(exit)
            };
        }
        self.finish(frame, exit);
        self.close_breakable(frame, opening, end)
    }

    pub fn repeat(&mut self, frame: &mut Frame<'a>, index: usize) -> Next {
        let (source, continuing) = (frame.source, frame.next_marker(index));
        let end = frame.next_marker(continuing);
        let operands = source.operands_of(&source.instructions.values()[index]);
        let (control, initial) = split_counted(operands);
        let mut values = frame.map_all(initial);
        if self.is_worth_unrolling(frame, index, LoopControl::from_bits_retain(control[0].payload())) {
            return self.unroll(frame, index, values);
        }
        // A join that only ever gets itself back keeps its first value.
        let repeated = &frame.operands(end - 1)[1..];
        let changes = |&column: &usize| {
            repeated[column] != InstructionId::new(index + 1 + column).into() && repeated[column] != initial[column]
        };
        let changing: smallvec::SmallVec<[usize; 16]> = (0..initial.len()).filter(changes).collect();
        let pick = |values: &[Value]| -> Values { changing.iter().map(|&column| values[column]).collect() };

        let slots = self.open_breakable(frame, index, end);
        let entry = self.with_slots(&pick(&values), &slots);
        let types: Types = entry.iter().map(|&value| self.out.ty(value)).collect();
        let opening = self.out.jump(Op::Loop, &operands[..=control.len()], &entry);
        let leaves: Types = self.out.function.arguments(opening).iter().map(|&leaf| self.out.ty(leaf)).collect();
        let header: Values = leaves.iter().map(|&ty| self.out.push(Op::Join, ty, &[]).into()).collect();
        let body = self.out.next();
        let mut bind_header = |rewriter: &mut Self, frame: &mut Frame<'a>| {
            let assembled = rewriter.out.assemble(&types, &header);
            changing.iter().zip(&assembled).for_each(|(&column, &value)| values[column] = value);
            (frame.bind(index + 1, &values), assembled)
        };
        let (start, assembled) = bind_header(self, frame);
        self.take_slots(assembled, &slots);
        let exit = self.region(frame, start);
        self.finish(frame, exit);

        self.out.hide(body);
        self.out.push(Op::Continuing, Type::VOID, &[]);
        let continues = self.breakables.last_mut().and_then(|it| it.continues.take()).unwrap_or_default();
        let mut repeat = Values::from_slice(&[self.out.bool(true)]);
        if continues.is_empty() {
            repeat.extend_from_slice(&header);
            self.out.push(Op::Repeat, Type::VOID, &repeat);
            return self.close_breakable(frame, opening.instruction, end);
        }
        let joined = self.out.join(&continues, &self.with_slot_types(frame.join_types(continuing), &slots), body);
        let start = frame.bind(continuing + 1, &self.take_slots(joined, &slots));
        // The body assembled its structs from the loop's joins in a region that has ended.
        bind_header(self, frame);
        let was_continuing = std::mem::replace(&mut self.in_continuing, true);
        let exit = self.region(frame, start);
        self.in_continuing = was_continuing;
        if let (Exit::Repeat(operands), Some(mut breakable)) = (exit, self.breakables.pop()) {
            let (again, leaving) = operands[1..].split_at(initial.len());
            let is_endless = operands[0] == repeat[0];
            repeat[0] = operands[0];
            repeat.extend(self.out.leaves(&self.with_slots(&pick(again), &slots)));
            let leaving = if is_endless { Values::new() } else { self.leaving(&breakable, leaving, false) };
            let edge = self.out.jump(Op::Repeat, &repeat, &leaving);
            breakable.breaks.extend((!is_endless).then_some(edge));
            self.breakables.push(breakable);
        }
        self.close_breakable(frame, opening.instruction, end)
    }

    fn is_worth_unrolling(&self, frame: &Frame<'_>, index: usize, control: LoopControl) -> bool {
        let end = frame.tally.end_of(frame.source, index);
        let budget = match control {
            _ if control.contains(LoopControl::DONT_UNROLL) => return false,
            _ if control.contains(LoopControl::UNROLL) => REQUESTED_COST,
            _ => self.budget.unrolled_size,
        };
        // The markers, the test and the step all fold away.
        const OVERHEAD: u32 = 11;
        let size = self.size_of(frame, index..end).saturating_sub(OVERHEAD).max(1);
        let analysis =
            LoopAnalysis { module: self.out.module, function: frame.source, tally: frame.tally, start: index };
        let facts = analysis.facts((budget / size).max(1), |value| self.out.bits(frame.map(value)));
        facts.trips.is_some() && !facts.varies
    }

    /// Copies the body until its test, whose operands are now constants, leaves the loop.
    fn unroll(&mut self, frame: &mut Frame<'a>, index: usize, mut values: Values) -> Next {
        let continuing = frame.next_marker(index);
        loop {
            let start = frame.bind(index + 1, &values);
            let exit = match self.region(frame, start) {
                Exit::Continue(joined) => {
                    let start = frame.bind(continuing + 1, &joined);
                    self.region(frame, start)
                }
                exit => exit,
            };
            match exit {
                Exit::Repeat(operands) => values = operands[1..=values.len()].into(),
                Exit::Break(leaving) => return Next::Continue(frame.bind(frame.next_marker(continuing) + 1, &leaving)),
                exit => return Next::Break(exit),
            }
        }
    }
}
