//! Merges the two variables of a copy, unless one is written while the other is live: Chaitin's rule.

use super::liveness::{self, Life};
use crate::arena::Arena;
use crate::glsl::tree::{Effect, Kind, Routine, Statement, Variable, VariableId, walk, walk_blocks};
use crate::names::Symbol;

struct Classes {
    lives: Arena<VariableId, Life>,
    parents: Arena<VariableId, VariableId>,
}

/// Returns whether anything may have changed.
pub(super) fn coalesce(routine: &mut Routine) -> bool {
    walk_blocks(&mut routine.body, &mut |block| sink_steps(block));
    let (mut copies, mut namesakes) = (Vec::new(), Vec::new());
    let name = |variable: VariableId| Some(routine.variables[variable].name).filter(|&it| it != Symbol::EMPTY);
    walk(&routine.body, &mut |it| {
        let Some((target, value)) = it.definition() else { return };
        copies.extend(value.variable().map(|source| [target, source]));
        // As in `x = x + 1`, which was one variable before it became two values.
        let is_namesake =
            |&source: &VariableId| source != target && name(target).is_some() && name(source) == name(target);
        value.visit(&mut |it| namesakes.extend(it.variable().filter(is_namesake).map(|source| [target, source])));
    });
    // A join's own name goes before those of the values that reach it.
    copies.sort_by_key(|&[target, _]| name(target).is_none());
    copies.extend(namesakes);
    copies.retain(|&[one, other]| merged(routine.variables[one], routine.variables[other]).is_some());
    if copies.is_empty() {
        return false;
    }
    let mut classes = Classes { lives: liveness::analyse(routine), parents: Arena::default() };
    routine.variables.ids().for_each(|id| _ = classes.parents.push(id));
    for copy in copies {
        let [one, other] = copy.map(|variable| classes.find(variable));
        let Some(merged) = merged(routine.variables[one], routine.variables[other]).filter(|_| one != other) else {
            continue;
        };
        if !classes.disturbs(one, other) && !classes.disturbs(other, one) {
            routine.variables[classes.unite(one, other)] = merged;
        }
    }
    routine.parameters.iter_mut().for_each(|parameter| *parameter = classes.find(*parameter));
    walk_blocks(&mut routine.body, &mut |block| {
        for expression in block.iter_mut().flat_map(Statement::expressions_mut) {
            expression.visit_mut(&mut |it| {
                it.variable().into_iter().for_each(|old| it.kind = Kind::Variable(classes.find(old)))
            });
        }
        block.retain(|statement| statement.definition().is_none_or(|(target, value)| value.variable() != Some(target)));
    });
    true
}

/// Moves `next = count + 1` below assignments that still read `count`, so that the two can be one variable.
fn sink_steps(block: &mut [Statement]) {
    for index in 1..block.len() {
        let [Some((next, step)), Some((other, value))] = [index - 1, index].map(|at| block[at].definition()) else {
            continue;
        };
        let (Kind::Infix("+" | "-"), [count, amount]) = (&step.kind, &step.operands[..]) else { continue };
        let Some(count) = count.variable().filter(|_| amount.constant().is_some()) else { continue };
        let is_free = ![next, count].contains(&other) && !value.mentions(next) && value.effect() < Effect::Writes;
        if is_free && value.mentions(count) {
            block.swap(index - 1, index);
        }
    }
}

/// What stands for both, unless that would lose a name or a parameter.
fn merged(one: Variable, other: Variable) -> Option<Variable> {
    let name = if one.name == Symbol::EMPTY { other.name } else { one.name };
    let fits = one.ty == other.ty
        && [name, Symbol::EMPTY].contains(&other.name)
        && one.direction.and(other.direction).is_none();
    fits.then_some(Variable {
        name,
        ty: one.ty,
        flags: one.flags | other.flags,
        direction: one.direction.or(other.direction),
    })
}

impl Classes {
    fn find(&self, mut variable: VariableId) -> VariableId {
        while self.parents[variable] != variable {
            variable = self.parents[variable];
        }
        variable
    }

    /// Whether the writer gets a value of its own while the holder is live.
    fn disturbs(&self, writer: VariableId, holder: VariableId) -> bool {
        let (writes, Some(after)) = (&self.lives[writer].writes, &self.lives[holder].after) else { return true };
        let is_new = |copied: &Option<VariableId>| copied.is_none_or(|it| ![writer, holder].contains(&self.find(it)));
        match writes.len() < after.len() {
            true => writes.iter().any(|(point, copied)| after.contains(point) && is_new(copied)),
            false => after.iter().any(|point| writes.get(point).is_some_and(is_new)),
        }
    }

    /// Returns the one that stays, which is the larger, so that chains of parents stay short.
    fn unite(&mut self, one: VariableId, other: VariableId) -> VariableId {
        let size =
            |it: VariableId| self.lives[it].writes.len() + self.lives[it].after.as_ref().map_or(0, |after| after.len());
        let (kept, lost) = if size(one) >= size(other) { (one, other) } else { (other, one) };
        let (life, own) = (std::mem::take(&mut self.lives[lost]), &mut self.lives[kept]);
        own.writes.extend(life.writes);
        own.after.iter_mut().zip(life.after).for_each(|(own, more)| own.extend(more));
        self.parents[lost] = kept;
        kept
    }
}
