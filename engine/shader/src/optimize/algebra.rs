//! Identities. Each gives the very same number for finite operands, but for the sign of a zero, so `invariant`
//! holds; none applies to `precise` arithmetic.

use spirv::{GlslStd450Op as Std, Op as Core};

use super::Values;
use super::builder::Builder;
use super::effects::split_pointer;
use super::usage::known_index;
use crate::evaluate::scalar::{from_whole, to_integer, truncate};
use crate::ir::{Flags, Marks, Op, Type, Value, ValueKind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Special {
    Zero,
    One,
    /// Every bit of an integer.
    Ones,
    Other,
}

impl Builder<'_> {
    /// A simpler value with the meaning of this operation.
    pub fn simplify(&mut self, op: Op, ty: Type, operands: &[Value], marks: Marks) -> Option<Value> {
        if marks.contains(Marks::PRECISE) {
            return None;
        }
        let op = match op {
            Op::Core(op) => op,
            Op::Std(op) => return self.simplify_function(op, operands),
            _ => return None,
        };
        match (op, operands) {
            (Core::CompositeExtract | Core::CompositeInsert | Core::CompositeConstruct | Core::VectorShuffle, _)
            | (Core::VectorExtractDynamic | Core::VectorInsertDynamic, _) => self.simplify_composite(op, ty, operands),
            (Core::Load, &[pointer]) => self.load_constant(pointer),
            (Core::AccessChain, _) => self.hide_negative_indices(ty, operands, marks),
            (Core::Select, &[condition, a, b]) => self.simplify_select(ty, condition, a, b),
            (_, &[operand]) => self.simplify_unary(op, ty, operand),
            (_, &[a, b]) if ty.is_numeric() => self.simplify_binary(op, ty, a, b, marks),
            _ => None,
        }
    }

    /// What every component of a known constant is.
    fn special(&self, value: Value) -> Special {
        let constants = &self.module.constants;
        let Some(constant) = constants.known(value) else { return Special::Other };
        let (Some(scalar), mut bits) = (constants.ty(constant).scalar(), [0; 16]) else { return Special::Other };
        let count = constants.components(constant, &mut bits);
        match bits[0] {
            first if bits[..count].iter().any(|&other| other != first) => Special::Other,
            0 => Special::Zero,
            first if first == from_whole(scalar, 1) => Special::One,
            first if scalar.is_integer() && first == truncate(scalar, u64::MAX) => Special::Ones,
            _ => Special::Other,
        }
    }

    fn simplify_unary(&mut self, op: Core, ty: Type, operand: Value) -> Option<Value> {
        let (inner, operands) = self.definition(operand)?;
        let Op::Core(inner) = inner.op else { return None };
        let opposite = match (op, inner, operands) {
            (
                Core::FNegate
                | Core::SNegate
                | Core::Not
                | Core::LogicalNot
                | Core::Transpose
                | Core::Bitcast
                | Core::CopyLogical,
                _,
                &[original],
            ) => {
                return (inner == op && self.ty(original) == ty).then_some(original);
            }
            (Core::LogicalNot, Core::IEqual, _) => Core::INotEqual,
            (Core::LogicalNot, Core::INotEqual, _) => Core::IEqual,
            (Core::LogicalNot, Core::FOrdEqual, _) => Core::FUnordNotEqual,
            (Core::LogicalNot, Core::FUnordNotEqual, _) => Core::FOrdEqual,
            (Core::LogicalNot, Core::SLessThan, _) => Core::SGreaterThanEqual,
            (Core::LogicalNot, Core::SGreaterThanEqual, _) => Core::SLessThan,
            (Core::LogicalNot, Core::ULessThan, _) => Core::UGreaterThanEqual,
            (Core::LogicalNot, Core::UGreaterThanEqual, _) => Core::ULessThan,
            _ => return None,
        };
        let operands = [operands[0], operands[1]];
        Some(self.build(opposite, ty, &operands))
    }

    fn simplify_binary(&mut self, op: Core, ty: Type, a: Value, b: Value, marks: Marks) -> Option<Value> {
        use {Core::*, Special::*};
        let kept = match (op, self.special(a), self.special(b)) {
            (IAdd | FAdd | ISub | FSub | BitwiseOr | BitwiseXor | LogicalOr | LogicalNotEqual, _, Zero)
            | (ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic, _, Zero)
            | (
                IMul | FMul | SDiv | UDiv | FDiv | VectorTimesScalar | MatrixTimesScalar | LogicalAnd | LogicalEqual,
                _,
                One,
            )
            | (BitwiseAnd, _, Ones)
            | (IMul | BitwiseAnd | LogicalAnd, Zero, _)
            | (LogicalOr, One, _) => a,
            (IAdd | FAdd | BitwiseOr | BitwiseXor | LogicalOr | LogicalNotEqual, Zero, _)
            | (IMul | FMul | LogicalAnd | LogicalEqual, One, _)
            | (BitwiseAnd, Ones, _)
            | (IMul | BitwiseAnd | LogicalAnd, _, Zero)
            | (LogicalOr, _, One) => b,
            (BitwiseAnd | BitwiseOr | LogicalAnd | LogicalOr, ..) if a == b => a,
            (ISub | BitwiseXor, ..) if a == b => self.module.constants.zero(ty).into(),
            (IAdd | IMul | BitwiseAnd | BitwiseOr | BitwiseXor, ..) => self.merge_constants(op, ty, a, b)?,
            (FAdd | FSub, ..) => {
                let negated = self.made_by(b, FNegate)?[0];
                self.build_marked(if op == FAdd { FSub } else { FAdd }.into(), ty, &[a, negated], marks)
            }
            (FMul, ..) if ty.is_vector() => {
                let scalar = |vector| {
                    self.made_by(vector, CompositeConstruct)
                        .filter(|it| it.len() == ty.rows() as usize && it.iter().all(|part| *part == it[0]))
                };
                let operands = scalar(b).map(|it| [a, it[0]]).or_else(|| scalar(a).map(|it| [b, it[0]]))?;
                self.build_marked(VectorTimesScalar.into(), ty, &operands, marks)
            }
            _ => return None,
        };
        // An integer operation may also change signedness.
        (self.ty(kept) == ty).then_some(kept)
    }

    /// `(x + 1) + 2` and its kin, for integers.
    fn merge_constants(&mut self, op: Core, ty: Type, a: Value, b: Value) -> Option<Value> {
        let is_known = |value: Value| self.module.constants.known(value).is_some() && self.ty(value) == ty;
        let (inner, outer) = if is_known(b) { (a, b) } else { (b, a) };
        let &[value, constant] = self.made_by(inner, op)? else { return None };
        if !is_known(outer) || !is_known(constant) {
            return None;
        }
        let merged = self.build(op, ty, &[constant, outer]);
        Some(self.build(op, ty, &[value, merged]))
    }

    fn simplify_function(&mut self, op: Std, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Std::FMix, &[a, _, t]) if self.special(t) == Special::Zero => Some(a),
            (Std::FMix, &[_, b, t]) if self.special(t) == Special::One => Some(b),
            (Std::FMin | Std::FMax | Std::SMin | Std::SMax | Std::UMin | Std::UMax, &[a, b]) if a == b => Some(a),
            (Std::FAbs | Std::SAbs | Std::Floor | Std::Ceil | Std::Trunc | Std::FSign, &[inner]) => {
                (self.definition(inner)?.0.op == Op::Std(op)).then_some(inner)
            }
            _ => None,
        }
    }

    fn simplify_select(&mut self, ty: Type, condition: Value, a: Value, b: Value) -> Option<Value> {
        let is_logical = self.ty(condition) == ty;
        Some(match (self.special(condition), self.special(a), self.special(b)) {
            _ if a == b || self.is_undefined(b) => a,
            (Special::One, ..) => a,
            (Special::Zero, ..) => b,
            _ if self.is_undefined(a) => b,
            (_, Special::Zero, Special::One) if is_logical => self.build(Core::LogicalNot, ty, &[condition]),
            (_, Special::One, _) if is_logical => self.build(Core::LogicalOr, ty, &[condition, b]),
            (_, _, Special::Zero) if is_logical => self.build(Core::LogicalAnd, ty, &[condition, a]),
            _ => {
                let positive = self.made_by(condition, Core::LogicalNot)?[0];
                self.build(Core::Select, ty, &[positive, b, a])
            }
        })
    }

    /// An index that a run-time test guards may have become a negative constant, which SPIR-V forbids.
    fn hide_negative_indices(&mut self, ty: Type, chain: &[Value], marks: Marks) -> Option<Value> {
        let is_negative = |&index: &Value| {
            self.bits(index).zip(self.ty(index).scalar()).is_some_and(|(bits, scalar)| to_integer(scalar, bits) < 0)
        };
        let (position, mut chain) = (chain.iter().position(is_negative)?, Values::from_slice(chain));
        chain[position] =
            self.share(Core::CopyObject.into(), self.ty(chain[position]), &[chain[position]], Marks::empty());
        Some(self.build_marked(Core::AccessChain.into(), ty, &chain, marks))
    }

    /// A load, at known indices, from a global that keeps its initial value.
    fn load_constant(&mut self, pointer: Value) -> Option<Value> {
        let (base, indices) = split_pointer(&self.function, pointer);
        let ValueKind::Global(global) = base.kind() else { return None };
        let global = &self.module.globals[global];
        let mut constant = global.initializer.filter(|_| global.decorations.flags.contains(Flags::READONLY))?;
        for &index in indices {
            let index = known_index(self.module, self.module.constants.ty(constant), index)?;
            constant = self.module.constants.part(&self.module.types, constant, index)?;
        }
        Some(constant.into())
    }
}
