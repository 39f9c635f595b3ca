//! Unary, binary and conditional operators.

use spirv::Op as Core;

use super::Checker;
use super::node::Nodes;
use crate::SpirvVersion;
use crate::evaluate;
use crate::extension::{Extension, Extensions};
use crate::ir::layout::{end_of, round_up};
use crate::ir::{Class, Type, TypeKind};
use crate::reflect::Scalar;
use crate::source::Span;
use crate::tree::{NodeId, NodeKind, Region, Traits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOperator {
    Plus,
    Negate,
    Not,
    Complement,
    /// `++` or `--`
    Step {
        by: BinaryOperator,
        postfix: bool,
    },
}

/// Past this depth, computing both arms of a choice costs more than a branch.
const SPECULATED_DEPTH: u16 = 4;

impl BinaryOperator {
    pub(super) fn spelling(self) -> &'static str {
        ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", ">", "<=", ">=", "==", "!=", "&&", "||", "^^"]
            [self as usize]
    }

    /// The component-wise instruction, if the class has one.
    fn op(self, class: Class) -> Option<Core> {
        use Core::*;
        let by_class = match self {
            Self::Add => [FAdd, IAdd, IAdd, Nop],
            Self::Subtract => [FSub, ISub, ISub, Nop],
            Self::Multiply => [FMul, IMul, IMul, Nop],
            Self::Divide => [FDiv, SDiv, UDiv, Nop],
            Self::Remainder => [Nop, SMod, UMod, Nop],
            Self::ShiftLeft => [Nop, ShiftLeftLogical, ShiftLeftLogical, Nop],
            Self::ShiftRight => [Nop, ShiftRightArithmetic, ShiftRightLogical, Nop],
            Self::BitAnd => [Nop, BitwiseAnd, BitwiseAnd, Nop],
            Self::BitOr => [Nop, BitwiseOr, BitwiseOr, Nop],
            Self::BitXor => [Nop, BitwiseXor, BitwiseXor, Nop],
            Self::Less => [FOrdLessThan, SLessThan, ULessThan, Nop],
            Self::Greater => [FOrdGreaterThan, SGreaterThan, UGreaterThan, Nop],
            Self::LessEqual => [FOrdLessThanEqual, SLessThanEqual, ULessThanEqual, Nop],
            Self::GreaterEqual => [FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual, Nop],
            Self::Equal => [FOrdEqual, IEqual, IEqual, LogicalEqual],
            Self::NotEqual => [FUnordNotEqual, INotEqual, INotEqual, LogicalNotEqual],
            Self::And => [Nop, Nop, Nop, LogicalAnd],
            Self::Or => [Nop, Nop, Nop, LogicalOr],
            Self::Xor => [Nop, Nop, Nop, LogicalNotEqual],
        };
        Some(by_class[class as usize]).filter(|&op| op != Nop)
    }

    /// The built-in function that compares vectors this way.
    fn vector_function(self) -> Option<&'static str> {
        let index = (self as usize).checked_sub(Self::Less as usize)?;
        ["lessThan", "greaterThan", "lessThanEqual", "greaterThanEqual"].get(index).copied()
    }
}

impl Checker<'_> {
    pub fn binary(&mut self, operator: BinaryOperator, left: NodeId, right: NodeId, span: Span) -> NodeId {
        self.at = span;
        let types = [self.ty(left), self.ty(right)];
        if types.contains(&Type::ERROR) || !self.require_arithmetic(types[0]) || !self.require_arithmetic(types[1]) {
            return self.poison();
        }
        let result = match types.map(Type::scalar) {
            [Some(a), Some(b)] => self.numeric_binary(operator, [left, right], [a, b]),
            _ if matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual) => {
                self.aggregate_equality(operator, left, right)
            }
            _ => self.reference_arithmetic(operator, left, right),
        };
        result.unwrap_or_else(|| self.operands_do_not_fit(operator, left, right))
    }

    #[cold]
    fn operands_do_not_fit(&mut self, operator: BinaryOperator, left: NodeId, right: NodeId) -> NodeId {
        let types = [self.ty(left), self.ty(right)];
        let [first, second] = types.map(|ty| self.type_name(ty));
        let spelling = operator.spelling();
        let report = self.reports.error(self.at, format!("`{spelling}` cannot combine `{first}` with `{second}`"));
        let floats = types.iter().any(|ty| ty.scalar().is_some_and(Scalar::is_float));
        if let Some(function) = operator.vector_function().filter(|_| types.iter().any(|ty| ty.is_vector())) {
            report.help(format!("compare vectors with `{function}(a, b)`"));
        } else if operator == BinaryOperator::Remainder && floats {
            report.help("for floats, use `mod(a, b)`");
        } else if self.version.is_es()
            && types.iter().all(|ty| ty.is_numeric())
            && types[0].scalar() != types[1].scalar()
        {
            report.note("GLSL ES converts nothing implicitly");
        }
        self.poison()
    }

    fn numeric_binary(&mut self, operator: BinaryOperator, nodes: [NodeId; 2], scalars: [Scalar; 2]) -> Option<NodeId> {
        use BinaryOperator::*;
        if matches!(operator, ShiftLeft | ShiftRight) {
            let (ty, amount) = (self.ty(nodes[0]), self.ty(nodes[1]));
            let op = operator.op(scalars[0].class()).filter(|_| scalars[1].is_integer())?;
            let amount = (amount.is_scalar() || amount.rows() == ty.rows()).then(|| self.splat(nodes[1], ty.rows()))?;
            return Some(self.operation(op, ty, &[nodes[0], amount]));
        }
        let scalar = self.common_scalar(scalars[0], scalars[1])?;
        let op = operator.op(scalar.class())?;
        let [left, right] = nodes.map(|node| self.convert(node, scalar));
        let (a, b) = (self.ty(left), self.ty(right));
        match operator {
            Less | Greater | LessEqual | GreaterEqual | And | Or | Xor => {
                (a.is_scalar() && b.is_scalar()).then(|| self.operation(op, Type::BOOL, &[left, right]))
            }
            Equal | NotEqual if a.is_matrix() => self.aggregate_equality(operator, left, right),
            Equal | NotEqual => (a == b).then(|| {
                let each = self.operation(op, a.with_scalar(Scalar::Bool), &[left, right]);
                let reduce = if operator == Equal { Core::All } else { Core::Any };
                if a.is_scalar() { each } else { self.operation(reduce, Type::BOOL, &[each]) }
            }),
            Multiply if scalar.is_float() && (a != b || a.is_matrix()) => self.product(left, right, scalar),
            _ => self.componentwise(op, left, right),
        }
    }

    fn product(&mut self, left: NodeId, right: NodeId, scalar: Scalar) -> Option<NodeId> {
        let (a, b) = (self.ty(left), self.ty(right));
        if a.is_scalar() || b.is_scalar() {
            let (ty, operands) = if b.is_scalar() { (a, [left, right]) } else { (b, [right, left]) };
            let op = if ty.is_matrix() { Core::MatrixTimesScalar } else { Core::VectorTimesScalar };
            let scaled = self.operation(op, ty, &operands);
            return Some(if b.is_scalar() { scaled } else { self.in_order(&[left, right], scaled) });
        }
        let (op, inner, ty) = match (a.is_matrix(), b.is_matrix()) {
            (true, true) => (Core::MatrixTimesMatrix, a.columns(), Type::matrix(scalar, b.columns(), a.rows())),
            (true, false) => (Core::MatrixTimesVector, a.columns(), a.with_size(a.rows())),
            (false, true) => (Core::VectorTimesMatrix, a.rows(), a.with_size(b.columns())),
            (false, false) => return None,
        };
        (inner == b.rows()).then(|| self.operation(op, ty, &[left, right]))
    }

    /// `op` on equal shapes, or on a scalar and any shape.
    pub(super) fn componentwise(&mut self, op: Core, left: NodeId, right: NodeId) -> Option<NodeId> {
        let (a, b) = (self.ty(left), self.ty(right));
        let ty = if a.is_scalar() { b } else { a };
        if a != b && !a.is_scalar() && !b.is_scalar() {
            return None;
        }
        let operands = [left, right].map(|node| self.splat(node, ty.rows()));
        if !ty.is_matrix() {
            return Some(self.operation(op, ty, &operands));
        }
        Some(self.by_columns(ty, |checker, index| {
            let columns = operands.map(|it| if checker.ty(it).is_matrix() { checker.extract(it, index) } else { it });
            checker.operation(op, ty.with_size(ty.rows()), &columns)
        }))
    }

    fn aggregate_equality(&mut self, operator: BinaryOperator, left: NodeId, right: NodeId) -> Option<NodeId> {
        let ty = self.ty(left);
        if ty != self.ty(right) || !self.is_value_type(ty) || self.module.types.contents(ty).reference {
            return None;
        }
        let known = [left, right].map(|node| self.as_constant(node).filter(|&it| self.module.constants.is_known(it)));
        let equal = if let [Some(a), Some(b)] = known {
            let equal = evaluate::equal(&mut self.module.constants, &self.module.types, a, b);
            self.whole(Type::BOOL, equal.into())
        } else {
            self.push(NodeKind::Equal(left, right), Type::BOOL, Traits::GUARDED, &[left, right])
        };
        Some(if operator == BinaryOperator::Equal {
            equal
        } else {
            self.operation(Core::LogicalNot, Type::BOOL, &[equal])
        })
    }

    /// `reference ± integer` and `reference - reference`, in units of the block's size.
    pub(super) fn reference_arithmetic(
        &mut self,
        operator: BinaryOperator,
        left: NodeId,
        right: NodeId,
    ) -> Option<NodeId> {
        let (a, b) = (self.ty(left), self.ty(right));
        let (reference, other) = match operator {
            BinaryOperator::Add if a.is_integer_scalar() => (right, left),
            BinaryOperator::Add | BinaryOperator::Subtract => (left, right),
            _ => return None,
        };
        let ty = self.ty(reference);
        let TypeKind::Reference(block) = self.module.types.kind(ty) else { return None };
        let block = &self.module.types[block];
        let size = round_up(end_of(&block.members), block.alignment.max(1));
        let difference = a == b && operator == BinaryOperator::Subtract;
        if size == 0
            || self.module.types.contents(block.ty).unsized_array
            || !(difference || self.ty(other).is_integer_scalar())
        {
            return None;
        }
        self.require(Extensions::of(&[Extension::ExtBufferReference2]), self.at, || "arithmetic on references".into());
        let (signed, size) = (Type::of(Scalar::I64), self.uint(size));
        let (size, address) = (self.convert(size, Scalar::U64), self.reference_address(reference));
        if difference {
            let other = self.reference_address(other);
            let bytes = self.operation(Core::ISub, signed, &[address, other]);
            return Some(self.operation(Core::SDiv, signed, &[bytes, size]));
        }
        let count = self.convert(other, Scalar::U64);
        let bytes = self.operation(Core::IMul, Type::UINT64, &[count, size]);
        let moved = self.operation(operator.op(Class::Unsigned)?, Type::UINT64, &[address, bytes]);
        Some(self.operation(Core::ConvertUToPtr, ty, &[moved]))
    }

    /// The address that a reference was made from, if it is one: `sizeof` macros need that to be a constant.
    pub(super) fn source_address(&self, reference: NodeId) -> Option<NodeId> {
        match self.tree.nodes[reference].kind {
            NodeKind::Operation { op: crate::ir::Op::Core(Core::ConvertUToPtr), operands } => {
                Some(self.tree.node_lists[operands.start as usize])
            }
            _ => None,
        }
    }

    pub(super) fn reference_address(&mut self, reference: NodeId) -> NodeId {
        self.source_address(reference)
            .unwrap_or_else(|| self.operation(Core::ConvertPtrToU, Type::UINT64, &[reference]))
    }

    pub fn unary(&mut self, operator: UnaryOperator, operand: NodeId, span: Span) -> NodeId {
        self.at = span;
        let ty = self.ty(operand);
        if ty == Type::ERROR || !self.require_arithmetic(ty) {
            return self.poison();
        }
        let op = match (operator, ty.scalar().map(Scalar::class)) {
            (UnaryOperator::Not, _) if ty == Type::BOOL => Core::LogicalNot,
            (UnaryOperator::Not, _)
            | (_, None | Some(Class::Bool))
            | (UnaryOperator::Complement, Some(Class::Float)) => {
                return self.operand_does_not_fit(operator, ty);
            }
            (UnaryOperator::Plus, _) => return self.value_of(operand),
            (UnaryOperator::Step { by, postfix }, _) => return self.step(operand, by, postfix),
            (UnaryOperator::Negate, Some(Class::Float)) => Core::FNegate,
            (UnaryOperator::Negate, _) => Core::SNegate,
            (UnaryOperator::Complement, _) => Core::Not,
        };
        if !ty.is_matrix() {
            return self.operation(op, ty, &[operand]);
        }
        self.by_columns(ty, |checker, index| {
            let column = checker.extract(operand, index);
            checker.operation(op, ty.with_size(ty.rows()), &[column])
        })
    }

    #[cold]
    fn operand_does_not_fit(&mut self, operator: UnaryOperator, ty: Type) -> NodeId {
        let spelling = match operator {
            UnaryOperator::Plus => "+".into(),
            UnaryOperator::Negate => "-".into(),
            UnaryOperator::Not => "!".into(),
            UnaryOperator::Complement => "~".into(),
            UnaryOperator::Step { by, .. } => by.spelling().repeat(2),
        };
        let message = format!("`{spelling}` cannot be applied to `{}`", self.type_name(ty));
        let report = self.reports.error(self.at, message);
        if operator == UnaryOperator::Not && ty.scalar() == Some(Scalar::Bool) {
            report.help("for vectors, use `not(v)`");
        }
        self.poison()
    }

    fn can_speculate(&self, node: NodeId) -> bool {
        let node = &self.tree.nodes[node];
        !node.traits.contains(Traits::GUARDED) && node.depth <= SPECULATED_DEPTH
    }

    /// `&&` and `||`. `region` began before the right operand.
    pub fn short_circuit(
        &mut self,
        operator: BinaryOperator,
        left: NodeId,
        right: NodeId,
        region: Region,
        span: Span,
    ) -> NodeId {
        if self.can_speculate(right) || [self.ty(left), self.ty(right)] != [Type::BOOL; 2] {
            return self.binary(operator, left, right, span);
        }
        self.at = span;
        let is_or = operator == BinaryOperator::Or;
        let decided = self.whole(Type::BOOL, is_or.into());
        self.conditional(left, if is_or { [decided, right] } else { [right, decided] }, region, span)
    }

    pub fn conditional(&mut self, condition: NodeId, mut arms: [NodeId; 2], region: Region, span: Span) -> NodeId {
        let condition = self.condition(condition);
        self.at = span;
        if self.any_poisoned(&[condition, arms[0], arms[1]]) {
            return self.poison();
        }
        let written = arms.map(|arm| self.ty(arm));
        if let [Some(a), Some(b)] = written.map(Type::scalar)
            && let Some(scalar) = self.common_scalar(a, b)
        {
            arms = arms.map(|arm| self.convert(arm, scalar));
        }
        let ty = self.ty(arms[0]);
        if ty != self.ty(arms[1]) {
            let [first, second] = written.map(|ty| self.type_name(ty));
            return self.fail(span, format!("the two results of `?:` differ in type: `{first}` and `{second}`"));
        }
        if ty != Type::VOID && !self.is_value_type(ty) {
            return self.fail(span, format!("`?:` cannot choose between values of type `{}`", self.type_name(ty)));
        }
        if let Some(known) = self.as_integer(condition) {
            return self.value_of(arms[usize::from(known == 0)]);
        }
        if ty.is_scalar_or_vector() && arms.iter().all(|&arm| self.can_speculate(arm)) {
            let size = if self.options.spirv() < SpirvVersion::V1_4 { ty.rows() } else { 1 };
            let condition = self.splat(condition, size);
            return self.operation(Core::Select, ty, &[condition, arms[0], arms[1]]);
        }
        let region = self.end_region(region);
        self.push(
            NodeKind::Conditional { condition, arms, region },
            ty,
            Traits::GUARDED,
            &[condition, arms[0], arms[1]],
        )
    }

    /// An expression whose value is not used. One that has no size cannot be loaded, so only its indices are evaluated.
    pub fn discarded(&mut self, node: NodeId) -> NodeId {
        let ty = self.ty(node);
        let is_unloadable = !ty.is_numeric() && self.module.types.contents(ty).unsized_array;
        if is_unloadable { self.locate(node) } else { node }
    }

    pub fn comma(&mut self, parts: &[NodeId], span: Span) -> NodeId {
        self.at = span;
        let last = parts[parts.len() - 1];
        if parts.iter().all(|&part| self.as_constant(part).is_some()) {
            return last;
        }
        if self.ty(last) != Type::ERROR && self.module.types.contents(self.ty(last)).opaque {
            return self.fail(span, "`,` cannot give a sampler, image or other opaque value");
        }
        if self.ty(last) != Type::ERROR && self.module.types.contents(self.ty(last)).unsized_array {
            return self.fail(span, "`,` cannot give an array without a size");
        }
        let parts: Nodes = parts.iter().map(|&part| self.discarded(part)).collect();
        self.sequence(&parts)
    }

    pub fn nonuniform(&mut self, operand: NodeId, span: Span) -> NodeId {
        self.at = span;
        if self.as_constant(operand).is_some() {
            return operand;
        }
        self.tree.nonuniform = true;
        self.push(NodeKind::NonUniform(operand), self.ty(operand), Traits::empty(), &[operand])
    }
}
