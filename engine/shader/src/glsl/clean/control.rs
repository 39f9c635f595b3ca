//! Recovers `&&`, `||` and `?:`, and removes needless jumps, flags, branches and nesting.

use super::{Counts, is_undefined};
use crate::arena::Arena;
use crate::glsl::tree::{Effect, Expression, Kind, Routine, Statement, Variable, VariableId};
use crate::ir::{Module, Type};
use crate::names::Symbol;

/// In nodes, of the two arms of a `?:` or of a joined condition.
const LARGEST_CHOICE: usize = 64;
/// How many `break`s of a block that runs once may turn into as many levels of `else`.
const MOST_NESTED_BREAKS: u32 = 8;

/// The jump that would do the same as coming to the end of a block.
#[derive(Clone, Copy, PartialEq)]
enum Tail {
    None,
    Break,
    Continue,
    Return,
}

struct Tidier<'a> {
    variables: &'a Arena<VariableId, Variable>,
    counts: &'a Counts,
    module: &'a Module,
    has_changed: bool,
}

pub(super) fn tidy(routine: &mut Routine, counts: &Counts, module: &Module) -> bool {
    let mut tidier = Tidier { variables: &routine.variables, counts, module, has_changed: false };
    tidier.block(&mut routine.body, Tail::Return);
    tidier.has_changed
}

fn leaves(block: &[Statement]) -> bool {
    block.last().is_some_and(Statement::is_jump)
}

impl Tidier<'_> {
    fn block(&mut self, block: &mut Vec<Statement>, tail: Tail) {
        block.truncate(block.iter().position(Statement::is_jump).map_or(block.len(), |jump| jump + 1));
        let is_idle = |last: &mut Statement| {
            matches!(
                (last, tail),
                (Statement::Break, Tail::Break)
                    | (Statement::Continue, Tail::Continue)
                    | (Statement::Return(None), Tail::Return)
            )
        };
        self.has_changed |= block.pop_if(is_idle).is_some();
        let (count, mut kept) = (block.len(), Vec::with_capacity(block.len()));
        for (index, statement) in block.drain(..).enumerate() {
            self.statement(statement, if index + 1 == count { tail } else { Tail::None }, &mut kept);
        }
        *block = kept;
    }

    fn statement(&mut self, mut statement: Statement, tail: Tail, kept: &mut Vec<Statement>) {
        match &mut statement {
            Statement::If { condition, arms, control } => {
                arms.iter_mut().for_each(|arm| self.block(arm, tail));
                return self.branch(condition.take(), std::mem::take(arms), *control, kept);
            }
            Statement::Loop(inner) => {
                self.block(&mut inner.body, Tail::Continue);
                self.block(&mut inner.step, Tail::None);
                if !inner.step.is_empty() && !inner.body.iter().any(Statement::continues) {
                    inner.body.append(&mut inner.step);
                    self.has_changed = true;
                }
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| self.block(&mut case.body, Tail::None));
                let is_idle = |index: usize| {
                    matches!(cases[index].body[..], [Statement::Break])
                        && (index == 0 || leaves(&cases[index - 1].body))
                };
                if let Some(index) = (0..cases.len()).find(|&index| cases[index].labels == [None] && is_idle(index)) {
                    cases.remove(index);
                }
            }
            Statement::Once(body) => {
                if can_nest(body, MOST_NESTED_BREAKS) {
                    nest(body);
                }
                self.block(body, Tail::Break);
                if !body.iter().any(Statement::breaks) {
                    self.has_changed = true;
                    return kept.append(body);
                }
            }
            Statement::Evaluate(value) if value.effect() < Effect::Writes && value.ty != Type::VOID => return,
            _ => {}
        }
        kept.push(statement);
    }

    fn branch(
        &mut self,
        mut condition: Expression,
        mut arms: [Vec<Statement>; 2],
        control: u32,
        kept: &mut Vec<Statement>,
    ) {
        if let (Kind::Infix(operator @ ("&&" | "||")), [first, last]) = (&condition.kind, &mut condition.operands[..])
            && self.truth(last) == Some(*operator == "&&")
        {
            condition = first.take();
        }
        let is_negative = condition.kind == Kind::Prefix("!") && !arms[1].is_empty() && !leaves(&arms[0]);
        if arms[0].is_empty() || leaves(&arms[1]) && !leaves(&arms[0]) || is_negative {
            (condition, _) = (condition.not(), arms.swap(0, 1));
        }
        let [mut first, mut second] = arms;
        let has_needless_else = leaves(&first) && !second.is_empty();
        match (self.truth(&condition), &mut first[..], &mut second[..]) {
            (Some(holds), ..) => kept.append(if holds { &mut first } else { &mut second }),
            (_, [], []) => {
                kept.extend((condition.effect() == Effect::Writes).then_some(Statement::Evaluate(condition)))
            }
            (_, [Statement::Assign { target, value }], [Statement::Assign { target: other, value: otherwise }])
                if target == other && self.can_choose(target, [value, otherwise]) =>
            {
                kept.push(Statement::Assign {
                    target: target.take(),
                    value: self.choice(condition, value.take(), otherwise.take()),
                });
            }
            (_, [Statement::If { condition: inner, arms: [body, other], .. }], [])
                if other.is_empty() && condition.size() + inner.size() <= LARGEST_CHOICE =>
            {
                let condition = Expression::new(Kind::Infix("&&"), Type::BOOL, [condition, inner.take()]);
                kept.push(Statement::If { condition, arms: [std::mem::take(body), Vec::new()], control });
            }
            _ if let Some((arms, are_swapped)) = self.decided_by(&condition, kept) => {
                let [when_first, when_second] = if are_swapped { [second, first] } else { [first, second] };
                for (arm, more) in arms.iter_mut().zip([when_first, when_second]) {
                    arm.splice(arm.len() - 1.., more);
                }
            }
            _ if has_needless_else => {
                kept.push(Statement::If { condition, arms: [first, Vec::new()], control });
                kept.append(&mut second);
            }
            _ => return kept.push(Statement::If { condition, arms: [first, second], control }),
        }
        self.has_changed = true;
    }

    fn truth(&self, expression: &Expression) -> Option<bool> {
        self.module.constants.bits(expression.constant().filter(|_| expression.ty == Type::BOOL)?).map(|bits| bits != 0)
    }

    /// The arms of the statement before, if each ends by giving its own value to a flag that only this condition reads.
    fn decided_by<'a>(
        &self,
        condition: &Expression,
        kept: &'a mut [Statement],
    ) -> Option<(&'a mut [Vec<Statement>; 2], bool)> {
        let is_negated = condition.kind == Kind::Prefix("!");
        let flag = if is_negated { &condition.operands[0] } else { condition }.variable()?;
        let Statement::If { arms, .. } = kept.last_mut()? else { return None };
        let set = |arm: &Vec<Statement>| self.truth(arm.last()?.definition().filter(|it| it.0 == flag)?.1);
        let (first, second, variable) = (set(&arms[0])?, set(&arms[1])?, &self.variables[flag]);
        let is_spent = self.counts[flag].reads == 1 && variable.name == Symbol::EMPTY && variable.direction.is_none();
        (first != second && is_spent).then_some((arms, first == is_negated))
    }

    fn can_choose(&self, target: &Expression, values: [&Expression; 2]) -> bool {
        // Each such value passes an argument's old value on when the other is chosen, which a definition must not hide.
        let is_plain = |value: &&Expression| {
            !is_undefined(self.module, value) && !value.any(&|it| matches!(it.kind, Kind::Output(_)))
        };
        target.variable().is_some_and(|it| self.variables[it].name == Symbol::EMPTY)
            && values.iter().all(is_plain)
            && values[0].size() + values[1].size() <= LARGEST_CHOICE
    }

    fn choice(&self, condition: Expression, first: Expression, second: Expression) -> Expression {
        // An arm that repeats the condition has a known value.
        let known = |arm: &Expression, holds| {
            if *arm == condition && arm.effect() < Effect::Writes { Some(holds) } else { self.truth(arm) }
        };
        let (condition, operator, other) = match (known(&first, true), known(&second, false)) {
            (Some(true), Some(false)) => return condition,
            (Some(false), Some(true)) => return condition.not(),
            (_, Some(false)) => (condition, "&&", first),
            (Some(true), _) => (condition, "||", second),
            (Some(false), _) => (condition.not(), "&&", second),
            (_, Some(true)) => (condition.not(), "||", first),
            _ => return Expression::new(Kind::Choice, first.ty, [condition, first, second]),
        };
        Expression::new(Kind::Infix(operator), Type::BOOL, [condition, other])
    }
}

/// Whether each `break` can come to stand last, if what follows its `if` moves into the `else`.
fn can_nest(block: &[Statement], levels: u32) -> bool {
    let Some(index) = block.iter().position(Statement::breaks) else { return true };
    match (&block[index], &block[index + 1..]) {
        (Statement::Break, _) => true,
        (Statement::If { arms, .. }, []) => arms.iter().all(|arm| can_nest(arm, levels)),
        (Statement::If { arms: [first, second], .. }, rest) => {
            levels > 0 && leaves(first) && second.is_empty() && can_nest(first, levels) && can_nest(rest, levels - 1)
        }
        _ => false,
    }
}

fn nest(block: &mut Vec<Statement>) {
    if let Some(index) = block.iter().position(Statement::breaks) {
        let rest = block.split_off(index + 1);
        if let Statement::If { arms, .. } = &mut block[index] {
            arms[1].extend(rest);
            arms.iter_mut().for_each(nest);
        }
    }
}
