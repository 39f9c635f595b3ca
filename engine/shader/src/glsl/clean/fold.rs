//! Moves the value of a variable that is written once and read once to where it is read, and drops what is never read.

use rustc_hash::FxHashMap;

use super::{Count, Counts};
use crate::arena::Arena;
use crate::glsl::tree::{Effect, Expression, Kind, Routine, Statement, Use, Variable, VariableId, Writers, walk};
use crate::ir::{Constant, Flags, GlobalId};
use crate::names::Symbol;

/// In nodes. A larger value keeps its variable, so that lines stay readable and checks stay quick.
const LARGEST_FOLDED: usize = 48;

/// A value that waits for its use.
struct Candidate {
    value: Expression,
    effect: Effect,
    time: u32,
    /// The numbers of its block, and of its innermost loop.
    block: u32,
    repeat: u32,
}

/// When things were last written, on a clock that counts statements.
#[derive(Default)]
struct Times {
    now: u32,
    variables: Arena<VariableId, u32>,
    globals: FxHashMap<GlobalId, u32>,
    any_global: u32,
    shared: u32,
    /// By a call, which may have written anything but a variable.
    unknown: u32,
    jump: u32,
}

struct Folder<'a> {
    variables: &'a Arena<VariableId, Variable>,
    counts: &'a Counts,
    constants: FxHashMap<VariableId, Constant>,
    candidates: FxHashMap<VariableId, Candidate>,
    times: Times,
    blocks: u32,
    has_changed: bool,
}

/// Where an expression is used.
#[derive(Clone, Copy)]
struct Site {
    block: u32,
    repeat: u32,
    is_conditional: bool,
    is_precise: bool,
}

pub(super) fn fold(routine: &mut Routine, counts: &Counts) -> bool {
    let (constants, candidates, times) = Default::default();
    let mut folder =
        Folder { variables: &routine.variables, counts, constants, candidates, times, blocks: 0, has_changed: false };
    folder.times.variables.reset(counts.len(), 0);
    walk(&routine.body, &mut |statement| {
        if let Some((variable, value)) =
            statement.definition().filter(|it| folder.is_temporary(it.0) && counts[it.0].writes == 1)
        {
            folder.constants.extend(value.constant().map(|constant| (variable, constant)));
        }
    });
    folder.block(&mut routine.body, 0);
    folder.has_changed
}

impl Times {
    fn is_stale(&self, expression: &Expression, since: u32) -> bool {
        let memory = self.shared.max(self.unknown);
        let written = match (&expression.kind, expression.own_effect()) {
            (Kind::Variable(variable), _) => self.variables[*variable],
            (Kind::Global(id, Writers::Own), _) => self.globals.get(id).copied().unwrap_or(0).max(self.unknown),
            (_, Effect::None) => 0,
            (Kind::Call(..), _) => memory.max(self.any_global).max(self.jump),
            (_, Effect::Reads) => memory,
            _ => memory.max(self.jump),
        };
        written > since || expression.operands.iter().any(|operand| self.is_stale(operand, since))
    }

    fn note_write(&mut self, place: &Expression) {
        match place.root().kind {
            Kind::Variable(_) => {}
            Kind::Global(id, Writers::Own) => (self.any_global, _) = (self.now, self.globals.insert(id, self.now)),
            _ => self.shared = self.now,
        }
    }

    fn note(&mut self, statement: &Statement) {
        self.now += 1;
        statement.uses(&mut |variable, how| {
            self.variables[variable] = if how == Use::Read { self.variables[variable] } else { self.now }
        });
        if let Statement::Assign { target, .. } = statement {
            self.note_write(target);
        } else if statement.is_jump() {
            self.jump = self.now;
        }
        if statement.expressions().iter().any(|it| it.effect() == Effect::Writes) {
            self.unknown = self.now;
        }
    }
}

impl Folder<'_> {
    fn is_temporary(&self, variable: VariableId) -> bool {
        self.variables[variable].name == Symbol::EMPTY && self.variables[variable].direction.is_none()
    }

    fn is_precise(&self, variable: VariableId) -> bool {
        self.variables[variable].flags.contains(Flags::PRECISE)
    }

    fn block(&mut self, statements: &mut Vec<Statement>, repeat: u32) {
        self.blocks += 1;
        // With each statement, the variable whose candidate it is.
        let (block, mut kept) = (self.blocks, Vec::<(Statement, Option<VariableId>)>::with_capacity(statements.len()));
        for statement in statements.drain(..) {
            let Some(mut statement) = self.without_dead_store(statement) else { continue };
            let is_precise = statement.definition().is_some_and(|(variable, _)| self.is_precise(variable));
            let site = Site { block, repeat, is_conditional: false, is_precise };
            match &mut statement {
                Statement::Assign { target, value } => {
                    self.place(target, site);
                    self.expression(value, site);
                }
                other => other.expressions_mut().into_iter().for_each(|expression| self.expression(expression, site)),
            }
            while kept.pop_if(|(_, own)| own.is_some_and(|own| !self.candidates.contains_key(&own))).is_some() {}
            if let Some((_, Some(previous))) = kept.last() {
                self.effect(&mut statement, *previous, site);
            }
            self.times.note(&statement);
            let inner = if matches!(statement, Statement::Loop(_)) { self.blocks + 1 } else { repeat };
            statement.blocks_mut().into_iter().for_each(|statements| self.block(statements, inner));
            let own = self.offer(&mut statement, site);
            kept.push((statement, own));
        }
        for (mut statement, own) in kept {
            match (own.map(|own| self.candidates.remove(&own)), &mut statement) {
                (Some(None), _) => continue,
                (Some(Some(candidate)), Statement::Assign { value, .. }) => *value = candidate.value,
                _ => {}
            }
            statements.push(statement);
        }
    }

    fn without_dead_store(&mut self, statement: Statement) -> Option<Statement> {
        let is_dead = |variable| {
            self.is_temporary(variable) && (self.counts[variable].reads == 0 || self.constants.contains_key(&variable))
        };
        match statement {
            Statement::Assign { target, value } if target.root().variable().is_some_and(is_dead) => {
                self.has_changed = true;
                (value.effect() == Effect::Writes).then_some(Statement::Evaluate(value))
            }
            statement => Some(statement),
        }
    }

    /// Makes a candidate of the statement's value, if it can be one.
    fn offer(&mut self, statement: &mut Statement, Site { block, repeat, .. }: Site) -> Option<VariableId> {
        let Statement::Assign { target, value } = statement else { return None };
        let is_single = |&variable: &VariableId| matches!(self.counts[variable], Count { reads: 1, writes: 1 });
        let variable = target
            .variable()
            .filter(is_single)
            .filter(|&it| self.is_temporary(it) && value.size() <= LARGEST_FOLDED)?;
        let (effect, time) = (value.effect(), self.times.now);
        self.candidates.insert(variable, Candidate { value: value.take(), effect, time, block, repeat });
        Some(variable)
    }

    fn place(&mut self, place: &mut Expression, site: Site) {
        match place.kind {
            Kind::Variable(_) => {}
            _ if place.is_part() => {
                self.place(&mut place.operands[0], site);
                place.operands[1..].iter_mut().for_each(|index| self.expression(index, site));
            }
            _ => self.expression(place, site),
        }
    }

    fn expression(&mut self, expression: &mut Expression, site: Site) {
        let Kind::Variable(variable) = expression.kind else {
            if let Kind::Output(_) = expression.kind {
                return self.place(&mut expression.operands[0], site);
            }
            for index in 0..expression.operands.len() {
                let is_conditional = site.is_conditional || expression.is_conditional(index);
                self.expression(&mut expression.operands[index], Site { is_conditional, ..site });
            }
            return respell(expression);
        };
        if let Some(&constant) = self.constants.get(&variable) {
            expression.kind = Kind::Constant(constant);
        }
        let can_move = |candidate: &Candidate| {
            let stays_together = candidate.block == site.block && !site.is_conditional;
            let is_free =
                candidate.effect < Effect::Converges || candidate.effect == Effect::Converges && stays_together;
            is_free && candidate.repeat == site.repeat && !self.times.is_stale(&candidate.value, candidate.time)
        };
        if self.candidates.get(&variable).is_some_and(can_move) && (site.is_precise || !self.is_precise(variable)) {
            self.substitute(expression, variable);
        }
    }

    fn substitute(&mut self, expression: &mut Expression, variable: VariableId) {
        self.candidates.remove(&variable).into_iter().for_each(|candidate| *expression = candidate.value);
        self.has_changed = true;
    }

    /// A value with an effect moves only into the very next statement, and only if nothing else there can tell when it ran.
    fn effect(&mut self, statement: &mut Statement, variable: VariableId, site: Site) {
        let Some(Candidate { time, .. }) = self.candidates.get(&variable).filter(|it| it.effect == Effect::Writes)
        else {
            return;
        };
        let can_tell = |it: &Expression| {
            let is_conditional =
                (1..it.operands.len()).any(|index| it.is_conditional(index) && it.operands[index].mentions(variable));
            let is_written =
                it.variable().is_some_and(|other| other != variable && self.times.variables[other] >= *time);
            it.own_effect() != Effect::None || is_conditional || is_written
        };
        // A call, or a store to a named place, comes after its operands.
        let inputs: Vec<&Expression> = match &*statement {
            Statement::Assign { target, value } if target.operands.is_empty() => vec![value],
            Statement::Evaluate(call) => call.operands.iter().collect(),
            other => other.expressions().into_vec(),
        };
        if !inputs.iter().any(|input| input.any(&can_tell)) && (site.is_precise || !self.is_precise(variable)) {
            let mut replace = |it: &mut Expression| {
                if it.variable() == Some(variable) {
                    self.substitute(it, variable);
                }
            };
            statement.expressions_mut().into_iter().for_each(|expression| expression.visit_mut(&mut replace));
        }
    }
}

/// What can be said shorter, now that its operand is known.
fn respell(expression: &mut Expression) {
    match (&expression.kind, &mut expression.operands[..]) {
        (Kind::Prefix("!"), [inner]) => *expression = inner.take().not(),
        (Kind::Swizzle(components), [inner]) if matches!(inner.kind, Kind::Swizzle(_)) => {
            *expression = inner.take().swizzle(components)
        }
        (Kind::Construct, parts @ [_, _, ..])
            if expression.ty.is_vector() && parts.iter().all(|it| it.effect() < Effect::Writes) =>
        {
            *expression = Expression::vector(expression.ty, std::mem::take(&mut expression.operands));
        }
        _ => {}
    }
}
