//! Makes a function's statements readable, without changing what they do.

mod coalesce;
mod control;
mod declare;
mod fold;
mod liveness;
mod loops;
mod stores;

use super::tree::{Expression, Kind, Routine, Statement, Use, VariableId, walk, walk_blocks};
use crate::arena::Arena;
use crate::ir::{Constant, ConstantKind, Module};

/// Folding makes conditions simple, and those fold in turn. Each round goes one `&&` or `?:` further out.
const MOST_ROUNDS: usize = 12;

#[derive(Clone, Copy, Default)]
struct Count {
    reads: u32,
    writes: u32,
}

type Counts = Arena<VariableId, Count>;

fn count(routine: &Routine) -> Counts {
    let mut counts = Counts::default();
    counts.reset(routine.variables.len(), Count::default());
    let mut add = |variable, how| {
        counts[variable].reads += u32::from(how == Use::Read);
        counts[variable].writes += u32::from(how != Use::Read);
    };
    walk(&routine.body, &mut |statement| statement.uses(&mut add));
    counts
}

fn is_undefined(module: &Module, expression: &Expression) -> bool {
    match (&expression.kind, &expression.operands[..]) {
        (&Kind::Constant(constant), _) => has_no_value(module, constant),
        (Kind::Construct, parts @ [_, ..]) => parts.iter().all(|part| is_undefined(module, part)),
        _ => false,
    }
}

fn has_no_value(module: &Module, constant: Constant) -> bool {
    match module.constants.kind(constant) {
        ConstantKind::Composite(parts) => module
            .constants
            .operands(parts)
            .iter()
            .all(|part| part.constant().is_some_and(|it| has_no_value(module, it))),
        kind => kind == ConstantKind::Undefined,
    }
}

pub(super) fn clean(routine: &mut Routine, module: &Module) {
    let mut has_changed = true;
    for _ in 0..2 {
        if has_changed {
            simplify(routine, module);
            has_changed = coalesce::coalesce(routine);
        }
    }
    // So far these have told that the variable's old value is not needed.
    walk_blocks(&mut routine.body, &mut |block| {
        let count = block.len();
        block.retain(|statement| !matches!(statement, Statement::Assign { value, .. } if is_undefined(module, value)));
        has_changed |= block.len() < count;
    });
    if has_changed {
        simplify(routine, module);
    }
    walk_blocks(&mut routine.body, &mut |block| loops::choose_forms(block));
    declare::declare(routine);
}

fn simplify(routine: &mut Routine, module: &Module) {
    for _ in 0..MOST_ROUNDS {
        let mut has_changed = fold::fold(routine, &count(routine));
        has_changed |= control::tidy(routine, &count(routine), module);
        walk_blocks(&mut routine.body, &mut |block| has_changed |= stores::merge(block));
        if !has_changed {
            break;
        }
    }
}
