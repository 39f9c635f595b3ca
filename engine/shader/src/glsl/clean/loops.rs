//! Chooses among `for`, `while` and `do`.

use crate::glsl::tree::{Form, Loop, Statement, VariableId};

/// How far before its loop a counter's first value is looked for, and how far before the end its step.
const MOST_SKIPPED: usize = 32;

pub(super) fn choose_forms(block: &mut [Statement]) {
    for index in 0..block.len() {
        let Statement::Loop(inner) = &mut block[index] else { continue };
        inner.form = form(inner);
        if let Form::For { counter: Some(counter), .. } = inner.form {
            let start = index.saturating_sub(MOST_SKIPPED);
            move_last(&mut block[start..index], counter);
        }
    }
}

/// Moves a simple assignment to the counter to the end, if nothing on the way can tell.
fn move_last(statements: &mut [Statement], counter: VariableId) -> bool {
    let is_bystander = |it: &Statement| {
        it.blocks().is_empty() && !it.is_jump() && !it.expressions().iter().any(|it| it.mentions(counter))
    };
    let Some(index) = statements.iter().rposition(|it| !is_bystander(it)) else { return false };
    let is_simple = |(variable, value): (VariableId, &crate::glsl::tree::Expression)| {
        let is_alone =
            !value.any(&|it| it.operands.is_empty() && it.constant().is_none() && it.variable() != Some(counter));
        variable == counter && (is_alone && value.size() <= 3 || index + 1 == statements.len())
    };
    let can_move = statements[index].definition().is_some_and(is_simple);
    statements[index..].rotate_left(usize::from(can_move));
    can_move
}

fn form(Loop { body, step, .. }: &mut Loop) -> Form {
    let test = body.first().and_then(Statement::breaks_if).cloned();
    if step.is_empty() && !body.iter().any(Statement::continues) {
        let (mut tested, start) = (Vec::new(), body.len().saturating_sub(MOST_SKIPPED));
        test.iter().for_each(|test| test.visit(&mut |it| tested.extend(it.variable())));
        let is_step = |last: &Statement| {
            last.definition().is_some_and(|(variable, value)| value.mentions(variable) && value.size() <= 5)
        };
        let has_step = tested.into_iter().any(|counter| move_last(&mut body[start..], counter))
            && body.last().is_some_and(is_step);
        if has_step || test.is_none() && body.last().is_some_and(|last| last.breaks_if().is_some()) {
            step.extend(body.pop());
        }
    }
    match &step[..] {
        [only] if only.breaks_if().is_some() => Form::DoWhile,
        _ if step.iter().all(|it| matches!(it, Statement::Assign { .. } | Statement::Evaluate(_))) => {
            let mut stepped = step.iter().filter_map(|it| Some(it.definition()?.0));
            let counter = stepped.rfind(|&it| test.as_ref().is_none_or(|test| test.mentions(it)));
            Form::For { has_test: test.is_some(), counter }
        }
        _ => Form::Rotated,
    }
}
