//! Statements: conditions, jumps, switches and control-flow attributes.

use spirv::{LoopControl, Op as Core, SelectionControl};

use super::Checker;
use crate::arena::List;
use crate::extension::{Extension, Extensions};
use crate::ir::{Op, Type, Value};
use crate::names::Symbol;
use crate::reflect::Scalar;
use crate::source::Span;
use crate::stage::Stages;
use crate::tree::{NodeId, NodeKind, Statement, StatementId, StatementKind};
use crate::{SpirvVersion, Stage, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Construct {
    Loop,
    /// With the type of its selector, and the depth of its body's scope.
    Switch(Type, u32),
}

/// One item of `[[...]]`.
pub(crate) struct Attribute {
    pub name: Symbol,
    pub argument: Option<NodeId>,
    pub span: Span,
}

impl Checker<'_> {
    #[inline]
    pub fn statement(&mut self, kind: StatementKind, span: Span) -> StatementId {
        self.tree.statements.push(Statement { kind, span })
    }

    pub fn statement_list(&mut self, statements: &[StatementId]) -> List {
        if self.lints() {
            self.warn_of_unreachable(statements);
        }
        List::push(&mut self.tree.statement_lists, statements)
    }

    fn warn_of_unreachable(&mut self, statements: &[StatementId]) {
        for pair in statements.windows(2) {
            let [jump, next] = [pair[0], pair[1]].map(|statement| self.tree.statements[statement]);
            let leaves = match jump.kind {
                StatementKind::Break | StatementKind::Continue | StatementKind::Return(_) => true,
                StatementKind::Expression(node) => {
                    matches!(self.tree.nodes[node].kind, NodeKind::Operation { op, .. } if op.is_terminator())
                }
                _ => false,
            };
            // A `break` or `return` after a jump is a habit, not a mistake.
            if leaves && !matches!(next.kind, StatementKind::Case(_) | StatementKind::Break | StatementKind::Return(_))
            {
                self.reports.warning(next.span, "this is never reached").related(jump.span, "control leaves here");
            }
        }
    }

    pub fn condition(&mut self, node: NodeId) -> NodeId {
        let ty = self.ty(node);
        if ty == Type::BOOL || ty == Type::ERROR {
            return node;
        }
        let message = format!("a condition must be `bool`, but this is `{}`", self.type_name(ty));
        let report = self.reports.error(self.tree.nodes[node].span, message);
        if matches!(self.tree.nodes[node].kind, NodeKind::Assign { .. }) {
            report.help("to compare, write `==`");
        } else if ty.scalar() == Some(Scalar::Bool) {
            report.help("reduce it with `any(...)` or `all(...)`");
        }
        self.poison()
    }

    pub fn enter(&mut self, construct: Construct) {
        self.memory.constructs.push(construct);
    }

    pub fn leave(&mut self) {
        self.memory.constructs.pop();
    }

    pub fn break_statement(&mut self, span: Span) -> StatementKind {
        if self.memory.constructs.is_empty() {
            self.error(span, "`break` is outside any loop or `switch`");
        }
        StatementKind::Break
    }

    pub fn continue_statement(&mut self, span: Span) -> StatementKind {
        if !self.memory.constructs.contains(&Construct::Loop) {
            self.error(span, "`continue` is outside any loop");
        }
        StatementKind::Continue
    }

    pub fn return_statement(&mut self, value: Option<NodeId>, span: Span) -> StatementKind {
        let Some(current) = &mut self.function else { return StatementKind::Return(None) };
        current.returns = true;
        let routine = self.tree.routines[current.routine];
        self.at = span;
        match value {
            Some(value) if routine.result == Type::VOID && self.ty(value) != Type::ERROR => {
                self.error(
                    self.span(value),
                    format!("`{}` is `void`, so it cannot return a value", self.text(routine.name)),
                );
            }
            None if routine.result != Type::VOID && routine.result != Type::ERROR => {
                self.error(
                    span,
                    format!("`{}` must return `{}`", self.text(routine.name), self.type_name(routine.result)),
                );
            }
            _ => {}
        }
        let purpose = |checker: &Self| format!("the result of `{}`", checker.text(routine.name));
        let value = value.filter(|_| routine.result != Type::VOID);
        StatementKind::Return(value.map(|value| self.coerce(value, routine.result, purpose)))
    }

    /// `discard` and its kin.
    pub fn keyword_statement(&mut self, op: Core, name: Symbol, span: Span) -> StatementKind {
        let is_ray = matches!(op, Core::IgnoreIntersectionKHR | Core::TerminateRayKHR);
        self.require_stage(Stages::of(&[if is_ray { Stage::AnyHit } else { Stage::Fragment }]), span, name);
        self.at = span;
        StatementKind::Expression(self.effect(Op::Core(op), Type::VOID, &[]))
    }

    /// Returns the selector, widened if it is small.
    pub fn begin_switch(&mut self, selector: NodeId) -> NodeId {
        let ty = self.ty(selector);
        self.at = self.span(selector);
        let selector = match ty.scalar() {
            _ if ty == Type::ERROR => selector,
            Some(scalar) if ty.is_integer_scalar() && scalar.size() <= 4 => {
                self.convert(selector, Scalar::integer(4, scalar.is_signed()))
            }
            _ => self.fail(self.at, format!("`switch` needs an `int` or `uint`, but this is `{}`", self.type_name(ty))),
        };
        self.enter(Construct::Switch(self.ty(selector), self.memory.scopes.depth()));
        selector
    }

    /// The type of the selector, if the innermost scope is the body of a `switch`.
    pub(super) fn switch_body(&self) -> Option<Type> {
        match self.memory.constructs.last() {
            Some(&Construct::Switch(ty, depth)) if depth == self.memory.scopes.depth() => Some(ty),
            _ => None,
        }
    }

    pub fn case(&mut self, label: Option<NodeId>, span: Span) -> StatementKind {
        let nothing = StatementKind::Block(List::default());
        let Some(ty) = self.switch_body() else {
            self.error(span, "a label must stand directly in the body of a `switch`");
            return nothing;
        };
        let Some(label) = label else { return StatementKind::Case(None) };
        match (self.as_integer(label).filter(|_| self.ty(label).is_integer_scalar()), ty.scalar()) {
            (Some(value), Some(scalar)) => {
                StatementKind::Case(Some(self.module.constants.scalar(scalar, (value as u32).into())))
            }
            (None, _) if self.ty(label) != Type::ERROR => {
                self.error(self.span(label), "a `case` label must be a constant integer");
                nothing
            }
            _ => nothing,
        }
    }

    pub fn end_switch(&mut self, body: List) {
        self.leave();
        let mut labels = rustc_hash::FxHashMap::default();
        for index in body.range() {
            let statement = self.tree.statements[self.tree.statement_lists[index]];
            match statement.kind {
                StatementKind::Case(label) => {
                    if let Some(earlier) = labels.insert(label, statement.span) {
                        self.error(statement.span, "this label appears twice").related(earlier, "first here");
                    }
                    if labels.len() == limits::CASES + 1 {
                        self.error(statement.span, format!("a `switch` has at most {} labels", limits::CASES));
                    }
                }
                _ if index == body.start as usize && self.reports.error_count() == 0 => {
                    self.error(statement.span, "a `switch` must begin with `case` or `default`");
                }
                _ => {}
            }
        }
    }

    fn unknown_attribute(&mut self, attribute: &Attribute) {
        let message = format!("the attribute `{}` does not apply here, and is ignored", self.text(attribute.name));
        self.reports.warning(attribute.span, message);
    }

    fn require_attributes(&mut self, attributes: &[Attribute]) {
        if let Some(first) = attributes.first() {
            self.require(Extensions::of(&[Extension::ExtControlFlowAttributes]), first.span, || "an attribute".into());
        }
    }

    pub fn selection_control(&mut self, attributes: &[Attribute]) -> u32 {
        self.require_attributes(attributes);
        let mut control = SelectionControl::NONE;
        for attribute in attributes {
            match self.names.text(attribute.name) {
                "flatten" => control = SelectionControl::FLATTEN,
                "branch" | "dont_flatten" => control = SelectionControl::DONT_FLATTEN,
                _ => self.unknown_attribute(attribute),
            }
        }
        control.bits()
    }

    pub fn loop_control(&mut self, attributes: &[Attribute]) -> List {
        self.require_attributes(attributes);
        // Each bit of the mask, with its operand.
        let mut controls: Vec<(LoopControl, Option<u32>)> = Vec::new();
        for attribute in attributes {
            let (control, since) = match self.names.text(attribute.name) {
                "unroll" => (LoopControl::UNROLL, SpirvVersion::V1_0),
                "loop" | "dont_unroll" => (LoopControl::DONT_UNROLL, SpirvVersion::V1_0),
                "dependency_infinite" => (LoopControl::DEPENDENCY_INFINITE, SpirvVersion::V1_1),
                "dependency_length" => (LoopControl::DEPENDENCY_LENGTH, SpirvVersion::V1_1),
                "min_iterations" => (LoopControl::MIN_ITERATIONS, SpirvVersion::V1_4),
                "max_iterations" => (LoopControl::MAX_ITERATIONS, SpirvVersion::V1_4),
                "iteration_multiple" => (LoopControl::ITERATION_MULTIPLE, SpirvVersion::V1_4),
                "peel_count" => (LoopControl::PEEL_COUNT, SpirvVersion::V1_4),
                "partial_count" => (LoopControl::PARTIAL_COUNT, SpirvVersion::V1_4),
                _ => (LoopControl::NONE, SpirvVersion::V1_0),
            };
            let number = attribute.argument.and_then(|node| u32::try_from(self.as_integer(node)?).ok());
            let number = number.filter(|number| (1..=Value::LARGEST_LITERAL).contains(number));
            let takes_number = control.bits() >= LoopControl::DEPENDENCY_LENGTH.bits();
            let unrolling = LoopControl::UNROLL | LoopControl::PEEL_COUNT | LoopControl::PARTIAL_COUNT;
            let conflicts = |other: LoopControl| {
                other == control
                    || (other | control).contains(LoopControl::DONT_UNROLL) && (other | control).intersects(unrolling)
            };
            if control.is_empty() || takes_number != number.is_some() || controls.iter().any(|other| conflicts(other.0))
            {
                self.unknown_attribute(attribute);
            } else if self.options.spirv() >= since {
                controls.push((control, number));
            }
        }
        controls.sort_by_key(|control| control.0.bits());
        let start = self.tree.literals.len();
        let mask = controls.iter().map(|control| control.0.bits()).sum();
        self.tree
            .literals
            .extend([mask].into_iter().chain(controls.iter().filter_map(|control| control.1)).map(Value::literal));
        List::since(start, &self.tree.literals)
    }
}
