//! Statements and expressions.

use smallvec::SmallVec;

use crate::arena::{Arena, id};
use crate::ir::{Constant, Flags, FunctionId, GlobalId, StringId, Type};
use crate::names::Symbol;
use crate::tree::Direction;

id!(VariableId);

pub(super) struct Routine {
    pub name: Symbol,
    pub result: Type,
    pub parameters: Vec<VariableId>,
    pub variables: Arena<VariableId, Variable>,
    pub body: Vec<Statement>,
    /// That of a call.
    pub effect: Effect,
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub name: Symbol,
    pub ty: Type,
    /// `precise`, and an image's memory qualifiers.
    pub flags: Flags,
    /// Of a parameter.
    pub direction: Option<Direction>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Expression {
    pub kind: Kind,
    pub ty: Type,
    pub operands: Vec<Expression>,
}

pub(super) type Components = SmallVec<[u8; 4]>;

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Variable(VariableId),
    Global(GlobalId, Writers),
    Constant(Constant),
    Text(StringId),
    Member(u32),
    Index,
    Swizzle(Components),
    /// The block behind a reference.
    Referent,
    Length,
    /// Also a conversion.
    Construct,
    Prefix(&'static str),
    Infix(&'static str),
    Choice,
    Builtin(&'static str, Effect),
    Call(FunctionId, Effect),
    /// An argument that is written, and perhaps read.
    Output(Direction),
}

/// Who can change a global.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Writers {
    Nobody,
    /// This invocation, and only by its name.
    Own,
    Anybody,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    None,
    Reads,
    /// It also depends on which invocations run it.
    Converges,
    Writes,
}

pub(super) enum Statement {
    Assign {
        target: Expression,
        value: Expression,
    },
    Evaluate(Expression),
    /// `is_counter` if only the next statement, a `for`, uses it.
    Declare {
        variable: VariableId,
        value: Option<Expression>,
        is_counter: bool,
    },
    If {
        condition: Expression,
        arms: [Vec<Statement>; 2],
        control: u32,
    },
    Loop(Loop),
    Switch {
        selector: Expression,
        cases: Vec<Case>,
    },
    /// Runs once, and can be left by `Break`.
    Once(Vec<Statement>),
    Break,
    Continue,
    Return(Option<Expression>),
    /// A keyword that ends the invocation.
    Stop(&'static str),
}

pub(super) struct Loop {
    pub body: Vec<Statement>,
    /// What `Continue` leads to. It may `Break`.
    pub step: Vec<Statement>,
    pub control: u32,
    pub form: Form,
    /// Its place in the latest analysis of liveness.
    pub point: u32,
}

/// How a loop is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// The step is a block, which runs at the start of each pass but the first.
    Rotated,
    /// The step stands in the header, and so may the body's first statement, as its test.
    For { has_test: bool, counter: Option<VariableId> },
    /// The step is the test.
    DoWhile,
}

pub(super) struct Case {
    /// `None` is the default.
    pub labels: Vec<Option<Constant>>,
    pub body: Vec<Statement>,
}

impl Expression {
    pub fn new(kind: Kind, ty: Type, operands: impl Into<Vec<Expression>>) -> Self {
        Expression { kind, ty, operands: operands.into() }
    }

    /// Leaves an expression that must not be used.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Expression::new(Kind::Construct, Type::VOID, []))
    }

    pub fn variable(&self) -> Option<VariableId> {
        if let Kind::Variable(variable) = self.kind { Some(variable) } else { None }
    }

    pub fn constant(&self) -> Option<Constant> {
        if let Kind::Constant(constant) = self.kind { Some(constant) } else { None }
    }

    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Expression)) {
        visitor(self);
        self.operands.iter().for_each(|operand| operand.visit(visitor));
    }

    pub fn visit_mut(&mut self, visitor: &mut impl FnMut(&mut Expression)) {
        visitor(self);
        self.operands.iter_mut().for_each(|operand| operand.visit_mut(visitor));
    }

    pub fn any(&self, holds: &impl Fn(&Expression) -> bool) -> bool {
        holds(self) || self.operands.iter().any(|operand| operand.any(holds))
    }

    pub fn size(&self) -> usize {
        1 + self.operands.iter().map(Expression::size).sum::<usize>()
    }

    pub fn mentions(&self, variable: VariableId) -> bool {
        self.any(&|it| it.variable() == Some(variable))
    }

    /// Without that of its operands.
    pub fn own_effect(&self) -> Effect {
        match self.kind {
            Kind::Global(_, Writers::Own | Writers::Anybody) | Kind::Referent => Effect::Reads,
            Kind::Builtin(_, effect) | Kind::Call(_, effect) => effect,
            Kind::Output(_) => Effect::Writes,
            _ => Effect::None,
        }
    }

    pub fn effect(&self) -> Effect {
        self.operands.iter().map(Expression::effect).fold(self.own_effect(), Effect::max)
    }

    pub fn is_part(&self) -> bool {
        matches!(self.kind, Kind::Member(_) | Kind::Index | Kind::Swizzle(_))
    }

    /// What it is a part of.
    pub fn root(&self) -> &Expression {
        if self.is_part() { self.operands[0].root() } else { self }
    }

    /// Whether the operand is evaluated only in some cases.
    pub fn is_conditional(&self, operand: usize) -> bool {
        operand > 0 && matches!(self.kind, Kind::Choice | Kind::Infix("&&" | "||"))
    }

    pub fn not(mut self) -> Self {
        let is_ordered = self.operands.first().and_then(|it| it.ty.scalar()).is_some_and(|it| it.is_integer());
        let opposite = match self.kind {
            Kind::Prefix("!") => return self.operands[0].take(),
            Kind::Infix("==") => "!=",
            Kind::Infix("!=") => "==",
            Kind::Infix("<") if is_ordered => ">=",
            Kind::Infix("<=") if is_ordered => ">",
            Kind::Infix(">") if is_ordered => "<=",
            Kind::Infix(">=") if is_ordered => "<",
            _ => return Expression::new(Kind::Prefix("!"), Type::BOOL, [self]),
        };
        Expression { kind: Kind::Infix(opposite), ..self }
    }

    pub fn swizzle(mut self, components: &[u8]) -> Self {
        let ty = self.ty.with_size(components.len() as u32);
        match &self.kind {
            _ if components.iter().copied().eq(0..self.ty.rows() as u8) => self,
            Kind::Swizzle(inner) => {
                let composed: Components = components.iter().map(|&it| inner[usize::from(it)]).collect();
                self.operands[0].take().swizzle(&composed)
            }
            _ => Expression::new(Kind::Swizzle(components.into()), ty, [self]),
        }
    }

    /// A vector from scalars and vectors that have no effects, in the shortest way.
    pub fn vector(ty: Type, parts: impl IntoIterator<Item = Expression>) -> Self {
        let mut parts: Vec<_> = parts.into_iter().collect();
        if parts.iter().all(|part| part.ty.is_scalar() && *part == parts[0]) {
            parts.truncate(1);
        }
        let mut merged: Vec<Expression> = Vec::new();
        for part in parts {
            if let (Some(last), Kind::Swizzle(more)) = (merged.last_mut(), &part.kind)
                && let Kind::Swizzle(own) = &last.kind
                && last.operands == part.operands
            {
                let components = [&own[..], more].concat();
                *last = last.operands[0].take().swizzle(&components);
            } else {
                merged.push(part);
            }
        }
        if merged[0].ty == ty { merged.swap_remove(0) } else { Expression::new(Kind::Construct, ty, merged) }
    }

    pub fn convert(self, ty: Type) -> Self {
        if self.ty == ty { self } else { Expression::new(Kind::Construct, ty, [self]) }
    }
}

/// What a statement does to a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    Overwrite,
    Modify,
}

fn uses_of_place(place: &Expression, whole: Use, visitor: &mut impl FnMut(VariableId, Use)) {
    match place.kind {
        Kind::Variable(variable) => visitor(variable, whole),
        _ if place.is_part() => {
            uses_of_place(&place.operands[0], Use::Modify, visitor);
            place.operands[1..].iter().for_each(|index| uses_of(index, visitor));
        }
        _ => uses_of(place, visitor),
    }
}

fn uses_of(expression: &Expression, visitor: &mut impl FnMut(VariableId, Use)) {
    match expression.kind {
        Kind::Variable(variable) => visitor(variable, Use::Read),
        Kind::Output(Direction::Out) => uses_of_place(&expression.operands[0], Use::Overwrite, visitor),
        Kind::Output(_) => {
            uses_of(&expression.operands[0], visitor);
            uses_of_place(&expression.operands[0], Use::Modify, visitor);
        }
        _ => expression.operands.iter().for_each(|operand| uses_of(operand, visitor)),
    }
}

macro_rules! parts {
    ($expressions:ident, $blocks:ident, $iterate:ident, $($mutable:tt)?) => {
        /// Its own, and not those of its blocks.
        pub fn $expressions(&$($mutable)? self) -> SmallVec<[&$($mutable)? Expression; 2]> {
            match self {
                Statement::Assign { target, value } => [target, value].into(),
                Statement::Evaluate(only)
                | Statement::Declare { value: Some(only), .. }
                | Statement::If { condition: only, .. }
                | Statement::Switch { selector: only, .. }
                | Statement::Return(Some(only)) => [only].into_iter().collect(),
                _ => SmallVec::new(),
            }
        }

        pub fn $blocks(&$($mutable)? self) -> SmallVec<[&$($mutable)? Vec<Statement>; 2]> {
            match self {
                Statement::If { arms: [first, second], .. } | Statement::Loop(Loop { body: first, step: second, .. }) => {
                    [first, second].into()
                }
                Statement::Switch { cases, .. } => cases.$iterate().map(|case| &$($mutable)? case.body).collect(),
                Statement::Once(body) => [body].into_iter().collect(),
                _ => SmallVec::new(),
            }
        }
    };
}

impl Statement {
    parts!(expressions, blocks, iter,);
    parts!(expressions_mut, blocks_mut, iter_mut, mut);

    /// Those of its own expressions.
    pub fn uses(&self, visitor: &mut impl FnMut(VariableId, Use)) {
        match self {
            Statement::Assign { target, value } => {
                uses_of(value, visitor);
                uses_of_place(target, Use::Overwrite, visitor);
            }
            _ => self.expressions().into_iter().for_each(|expression| uses_of(expression, visitor)),
        }
    }

    /// The variable and the value, if it assigns to a whole one.
    pub fn definition(&self) -> Option<(VariableId, &Expression)> {
        if let Statement::Assign { target, value } = self { Some((target.variable()?, value)) } else { None }
    }

    pub fn is_jump(&self) -> bool {
        matches!(self, Statement::Break | Statement::Continue | Statement::Return(_) | Statement::Stop(_))
    }

    /// The condition, if it is `if (condition) break;`.
    pub fn breaks_if(&self) -> Option<&Expression> {
        let Statement::If { condition, arms: [first, second], .. } = self else { return None };
        (matches!(first[..], [Statement::Break]) && second.is_empty()).then_some(condition)
    }

    /// Whether it has a `Break` for the construct around it.
    pub fn breaks(&self) -> bool {
        match self {
            Statement::If { arms, .. } => arms.iter().flatten().any(Statement::breaks),
            other => matches!(other, Statement::Break),
        }
    }

    pub fn continues(&self) -> bool {
        match self {
            Statement::Loop(_) => false,
            Statement::Continue => true,
            other => other.blocks().into_iter().flatten().any(Statement::continues),
        }
    }
}

/// Each statement, before those in its blocks.
pub(super) fn walk<'a>(statements: &'a [Statement], visitor: &mut impl FnMut(&'a Statement)) {
    for statement in statements {
        visitor(statement);
        statement.blocks().into_iter().for_each(|block| walk(block, visitor));
    }
}

/// Each block, after those inside it.
pub(super) fn walk_blocks(block: &mut Vec<Statement>, visitor: &mut impl FnMut(&mut Vec<Statement>)) {
    block.iter_mut().flat_map(Statement::blocks_mut).for_each(|inner| walk_blocks(inner, visitor));
    visitor(block);
}
