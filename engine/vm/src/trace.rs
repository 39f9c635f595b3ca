//! The steps that one invocation took, and ways to move among them.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use vulkiln_shader::registers::code::{Note, NoteKind, words};
use vulkiln_shader::registers::{Place, Program};

use crate::error::is_literal;
use crate::value::visit_numbers;
use crate::{Fault, Kernel, Outputs, Value};

#[derive(Clone, Copy, Debug)]
struct Record {
    note: u32,
    /// Where its words start.
    start: u32,
    depth: u32,
    /// Of a pass, which it is.
    pass: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Recorder {
    pub lane: usize,
    records: Vec<Record>,
    words: Vec<u32>,
    depth: u32,
    /// For each loop, the passes of its latest run.
    passes: HashMap<u32, u32>,
    first_nan: Option<usize>,
    first_infinity: Option<usize>,
    is_cut: bool,
}

impl Recorder {
    pub fn new(lane: usize) -> Recorder {
        Recorder { lane, ..Recorder::default() }
    }

    pub fn record(&mut self, index: u32, note: &Note, words: impl Iterator<Item = u32>) {
        let (start, next) = (self.words.len(), Some(self.records.len()));
        self.words.extend(words);
        let (mut has_nan, mut has_infinity, mut pass) = (false, false, 0);
        if let Some(data_type) = &note.value {
            visit_numbers(data_type, &self.words[start..], |number| {
                (has_nan, has_infinity) = (has_nan | number.is_nan(), has_infinity | number.is_infinite());
            });
        }
        let mut is_first = false;
        for (has, first) in [(has_nan, &mut self.first_nan), (has_infinity, &mut self.first_infinity)] {
            if has && first.is_none() {
                (*first, is_first) = (next, true);
            }
        }
        match note.kind {
            NoteKind::Enter => self.depth += 1,
            NoteKind::Loop => _ = self.passes.insert(index, 0),
            NoteKind::Pass => pass = *self.passes.entry(note.owner.unwrap_or(0)).and_modify(|it| *it += 1).or_insert(1),
            _ => {}
        }
        let is_shown = match note.kind {
            NoteKind::Result | NoteKind::Operand => false,
            NoteKind::Assertion => self.words[start] == 0,
            _ => true,
        };
        self.is_cut |= is_shown && self.records.len() >= Trace::MOST_STEPS;
        if is_first || is_shown && !self.is_cut {
            self.records.push(Record { note: index, start: start as u32, depth: self.depth, pass });
        } else {
            self.words.truncate(start);
        }
        if note.kind == NoteKind::Return {
            self.depth -= 1;
        }
    }
}

/// What one pixel did, step by step.
#[derive(Clone, Debug)]
pub struct Trace {
    kernel: Kernel,
    recorded: Recorder,
    outputs: Outputs,
    fault: Option<Box<Fault>>,
}

/// One step of a [`Trace`].
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    record: Record,
    note: &'a Note,
    /// From its own on.
    words: &'a [u32],
}

/// What a [`Step`] is. Where nothing else is said, its name is that of the function or variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// A function is about to be called. A host's function has no steps.
    Call,
    /// A function begins.
    Enter,
    /// A parameter; an `out` one has no value.
    Parameter,
    /// A function ends, with its result.
    Return,
    /// A variable is declared, perhaps with a value.
    Declaration,
    /// Something is written. Its name is that of the whole vector or matrix, even if only a part changed.
    Assignment,
    /// A branch, loop or switch decides. Its name is the text of the condition.
    Condition,
    /// A loop is reached.
    Loop,
    /// A pass through a loop begins, counted from 1.
    Pass(u32),
    /// The pixel is discarded.
    Discard,
    /// A `printf`.
    Print,
    /// An `assert` fails.
    FailedAssertion,
    /// An operation gives the first NaN or the first infinity. Its name is its text, and it has operands.
    NonFinite,
}

impl<'a> Step<'a> {
    /// What it is.
    pub fn kind(&self) -> StepKind {
        match self.note.kind {
            NoteKind::Call => StepKind::Call,
            NoteKind::Enter => StepKind::Enter,
            NoteKind::Parameter => StepKind::Parameter,
            NoteKind::Return => StepKind::Return,
            NoteKind::Declaration => StepKind::Declaration,
            NoteKind::Assignment => StepKind::Assignment,
            NoteKind::Condition => StepKind::Condition,
            NoteKind::Loop => StepKind::Loop,
            NoteKind::Pass => StepKind::Pass(self.record.pass),
            NoteKind::Discard => StepKind::Discard,
            NoteKind::Print => StepKind::Print,
            NoteKind::Assertion => StepKind::FailedAssertion,
            NoteKind::Result | NoteKind::Operand => StepKind::NonFinite,
        }
    }

    /// Where it is, in the program's files.
    pub fn place(&self) -> Place {
        self.note.place
    }

    /// What it is about; see [`StepKind`].
    pub fn name(&self) -> &'a str {
        &self.note.name
    }

    /// How many traced functions are running. The initialisers of globals have none.
    pub fn depth(&self) -> u32 {
        self.record.depth
    }

    /// Its value, unless it has none or that has more than 256 numbers.
    pub fn value(&self) -> Option<Value> {
        let data_type = self.note.value.as_ref()?;
        Some(Value::new(data_type.clone(), self.words[..words(data_type)].to_vec()))
    }

    /// What an operation or `assert_near` was given, each with its text in the source. Literals are left out.
    pub fn operands(&self) -> Vec<(Arc<str>, Value)> {
        let operands = Value::operands(self.note, &self.words[self.note.value.as_deref().map_or(0, words)..]);
        operands.filter(|(text, _)| !text.is_empty() && !is_literal(text)).collect()
    }

    /// What a print or a failed assertion says; otherwise nothing.
    pub fn message(&self) -> String {
        self.note.text(self.words)
    }
}

/// A few words, such as `light = (0.2, 0.5, 1.0)` or `pass 3`. A precision is that of [`Value`].
impl Display for Step<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let digits = formatter.precision();
        let show = |value: &Value| digits.map_or_else(|| value.to_string(), |digits| format!("{value:.digits$}"));
        let name = self.name();
        match (self.kind(), self.value().as_ref().map(show)) {
            (StepKind::Call, _) => write!(formatter, "calls {name}"),
            (StepKind::Enter, _) => write!(formatter, "enters {name}"),
            (StepKind::Return, Some(value)) => write!(formatter, "returns {value}"),
            (StepKind::Return, None) => write!(formatter, "returns"),
            (StepKind::Condition, Some(value)) => write!(formatter, "{name} is {value}"),
            (StepKind::Loop, _) => write!(formatter, "begins a loop"),
            (StepKind::Pass(pass), _) => write!(formatter, "pass {pass}"),
            (StepKind::Discard, _) => write!(formatter, "discards the pixel"),
            (StepKind::Print, _) => write!(formatter, "prints {:?}", self.message().trim_end()),
            (StepKind::FailedAssertion, _) => write!(formatter, "{}", self.message()),
            (_, Some(value)) => write!(formatter, "{name} = {value}"),
            (_, None) => write!(formatter, "{name}"),
        }?;
        let mut operands = self.operands().into_iter().zip([", where"].into_iter().chain(std::iter::repeat(" and")));
        operands.try_for_each(|((text, value), joint)| write!(formatter, "{joint} {text} = {}", show(&value)))
    }
}

impl Trace {
    /// After this many steps, only the first NaN and the first infinity are recorded.
    pub const MOST_STEPS: usize = 500_000;

    pub(crate) fn new(kernel: Kernel, recorded: Recorder, outputs: Outputs, fault: Option<Box<Fault>>) -> Trace {
        Trace { kernel, recorded, outputs, fault }
    }

    /// The program, whose files the places point into.
    pub fn program(&self) -> &Program {
        self.kernel.program()
    }

    /// What the pixel wrote, as invocation 0, and what it printed.
    pub fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    /// What stopped it, if it did not reach its end.
    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_deref()
    }

    /// Whether it took more steps than were recorded.
    pub fn is_cut(&self) -> bool {
        self.recorded.is_cut
    }

    fn view(&self, record: &Record) -> Step<'_> {
        let note = &self.program().code().notes[record.note as usize];
        Step { record: *record, note, words: &self.recorded.words[record.start as usize..] }
    }

    /// All steps in order.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'_>> + ExactSizeIterator {
        self.recorded.records.iter().map(|record| self.view(record))
    }

    /// The step with this index.
    pub fn step(&self, index: usize) -> Option<Step<'_>> {
        self.recorded.records.get(index).map(|record| self.view(record))
    }

    /// The step that first has a NaN.
    pub fn first_nan(&self) -> Option<usize> {
        self.recorded.first_nan
    }

    /// The step that first has a NaN or an infinity.
    pub fn first_non_finite(&self) -> Option<usize> {
        self.recorded.first_nan.into_iter().chain(self.recorded.first_infinity).min()
    }

    /// The steps after one, or before it from the nearest on.
    fn onwards(&self, from: usize, forward: bool) -> impl Iterator<Item = (usize, Step<'_>)> {
        let next = move |&index: &usize| if forward { index.checked_add(1) } else { index.checked_sub(1) };
        std::iter::successors(next(&from), next).map_while(|index| Some((index, self.step(index)?)))
    }

    /// The same, while the call that the step is in lasts, and without what it calls.
    fn in_call(&self, from: usize, forward: bool) -> impl Iterator<Item = (usize, Step<'_>)> {
        let (depth, edge) =
            (self.step(from).map_or(0, |it| it.depth()), if forward { StepKind::Enter } else { StepKind::Return });
        let lasts =
            move |(_, step): &(usize, Step<'_>)| step.depth() > depth || step.depth() == depth && step.kind() != edge;
        self.onwards(from, forward).take_while(lasts).filter(move |(_, step)| step.depth() == depth)
    }

    /// The next or the previous step that is not inside a call made from here.
    pub fn step_over(&self, from: usize, forward: bool) -> Option<usize> {
        let depth = self.step(from)?.depth().max(1);
        self.onwards(from, forward).find(|(_, step)| step.depth() <= depth).map(|(index, _)| index)
    }

    /// The next or the previous step of the caller.
    pub fn step_out(&self, from: usize, forward: bool) -> Option<usize> {
        let depth = self.step(from)?.depth();
        self.onwards(from, forward).find(|(_, step)| step.depth() < depth).map(|(index, _)| index)
    }

    /// The next or the previous time that the same place is reached, as in another pass through a loop.
    pub fn step_again(&self, from: usize, forward: bool) -> Option<usize> {
        let note = self.step(from)?.record.note;
        self.onwards(from, forward).find(|(_, step)| step.record.note == note).map(|(index, _)| index)
    }

    /// The steps that entered the functions which are running at a step, the outermost first.
    pub fn calls(&self, at: usize) -> Vec<usize> {
        let Some(step) = self.step(at) else { return Vec::new() };
        let (mut calls, mut depth) = (Vec::new(), step.depth());
        for (index, step) in [(at, step)].into_iter().chain(self.onwards(at, false)) {
            if step.kind() == StepKind::Enter && step.depth() == depth {
                calls.insert(0, index);
                depth -= 1;
            }
        }
        calls
    }

    /// The variables that a step can see, in order of declaration, as they are after it: the globals that have been
    /// written, and then its function's own. Structs appear member by member. Each comes with the step that wrote it.
    pub fn variables(&self, at: usize) -> Vec<(String, Value, usize)> {
        let Some(here) = self.step(at) else { return Vec::new() };
        let is_global = |step: &Step<'_>| step.kind() == StepKind::Assignment && step.note.owner.is_none();
        let mut own: Vec<_> =
            [(at, here)].into_iter().chain(self.in_call(at, false)).filter(|it| !is_global(&it.1)).collect();
        own.reverse();
        let globals = self.steps().enumerate().take(at + 1).filter(|(_, step)| is_global(step));
        let (mut variables, notes) = (Vec::<(String, Value, usize)>::new(), &self.program().code().notes);
        let mut places = HashMap::new();
        for (index, step) in globals.chain(own) {
            let declaration = match step.kind() {
                StepKind::Parameter | StepKind::Declaration => Some(step.note),
                StepKind::Assignment => step.note.owner.map(|owner| &notes[owner as usize]),
                _ => continue,
            };
            let Some(value) =
                step.value().filter(|_| declaration.is_none_or(|it| it.scope.contains(&here.record.note)))
            else {
                continue;
            };
            flatten(step.name().to_owned(), value, &mut |name, value| match places.get(&name) {
                Some(&place) => variables[place] = (name, value, index),
                None => {
                    places.insert(name.clone(), variables.len());
                    variables.push((name, value, index));
                }
            });
        }
        variables
    }
}

fn flatten(name: String, value: Value, visit: &mut dyn FnMut(String, Value)) {
    let members = value.members();
    if members.is_empty() {
        return visit(name, value);
    }
    members.into_iter().for_each(|(member, value)| flatten(format!("{name}.{member}"), value, visit));
}
