//! Merges neighbouring assignments to one vector.

use crate::glsl::tree::{Effect, Expression, Kind, Statement};

pub(super) fn merge(block: &mut Vec<Statement>) -> bool {
    let (before, mut kept) = (block.len(), Vec::with_capacity(block.len()));
    for statement in block.drain(..) {
        match statement {
            Statement::Assign { target, value } if target == value && target.effect() < Effect::Writes => continue,
            statement => kept.push(statement),
        }
        while let [.., Statement::Assign { target, value }, Statement::Assign { target: next, value: next_value }] =
            &kept[..]
            && let Some(merged) = merged([target, next], [value, next_value])
        {
            kept.truncate(kept.len() - 2);
            kept.push(merged);
        }
    }
    *block = kept;
    block.len() < before
}

fn merged([first, second]: [&Expression; 2], values: [&Expression; 2]) -> Option<Statement> {
    let root = second.root();
    // The second value must not see the first store, and memory that others can see may have other names.
    let sees = |it: &Expression| {
        it == root || matches!(it.kind, Kind::Call(..)) || root.variable().is_none() && it.own_effect() == Effect::Reads
    };
    let is_pure = [first, second].into_iter().chain(values).all(|it| it.effect() < Effect::Writes);
    let has_fixed_place = !second.any(&|it| it.kind == Kind::Index && it.operands[1].any(&sees));
    (is_pure && has_fixed_place && !values[1].any(&sees)).then_some(())?;
    if first == second && first.variable().is_some() {
        return Some(Statement::Assign { target: second.clone(), value: values[1].clone() });
    }
    let (Kind::Swizzle(earlier), Kind::Swizzle(later)) = (&first.kind, &second.kind) else { return None };
    (first.operands == second.operands && earlier.iter().max() < later.iter().min()).then_some(())?;
    let target = first.operands[0].clone().swizzle(&[&earlier[..], later].concat());
    let is_list = |it: &Expression| it.kind == Kind::Construct && it.operands.len() > 1;
    let parts = values.into_iter().flat_map(|it| if is_list(it) { it.operands.clone() } else { vec![it.clone()] });
    Some(Statement::Assign { value: Expression::vector(target.ty, parts), target })
}
