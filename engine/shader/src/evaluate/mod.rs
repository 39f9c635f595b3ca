//! Computes operations on constants.

mod linear;
pub(crate) mod scalar;

use spirv::Op as Core;

use crate::ir::{Constant, ConstantKind, Constants, Module, Op, Type, Types, Value, ValueKind};
use crate::reflect::Scalar;

/// The components of a scalar, vector or matrix, column by column.
#[derive(Clone, Copy)]
struct Numbers {
    ty: Type,
    scalar: Scalar,
    bits: [u64; 16],
}

impl Numbers {
    fn components(&self) -> &[u64] {
        &self.bits[..self.ty.components() as usize]
    }
}

/// The result of `op` on constants and literals: a specialization constant if it depends on one, and `None` if it
/// cannot be a constant.
pub(crate) fn fold(constants: &mut Constants, types: &Types, op: Op, ty: Type, operands: &[Value]) -> Option<Constant> {
    if let Some(constant) = rearrange(constants, types, op, ty, operands) {
        return Some(constant);
    }
    if operands.iter().filter_map(|operand| operand.constant()).all(|constant| constants.is_known(constant)) {
        return compute(constants, op, ty, operands);
    }
    let Op::Core(core) = op else { return None };
    let undefined =
        |operand: &Value| operand.constant().is_some_and(|it| constants.kind(it) == ConstantKind::Undefined);
    if !specializes(core) || !ty.is_scalar_or_vector() || operands.iter().any(undefined) {
        return None;
    }
    let default = |operand: &Value| operand.constant().map_or(*operand, |it| constants.default_of(it).into());
    let defaults: Vec<Value> = operands.iter().map(default).collect();
    let default = rearrange(constants, types, op, ty, &defaults).or_else(|| compute(constants, op, ty, &defaults))?;
    Some(constants.operation(core, operands, default))
}

/// The result, if every operand is a literal or a constant whose whole value is known.
#[inline]
pub(crate) fn fold_known(module: &mut Module, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let Module { constants, types, .. } = module;
    let is_known = |operand: &Value| match operand.kind() {
        ValueKind::Constant(constant) => constants.is_known(constant),
        kind => matches!(kind, ValueKind::Literal(_)),
    };
    operands.iter().all(is_known).then(|| fold(constants, types, op, ty, operands))?.map(Value::from)
}

/// Whether Vulkan allows the op in `OpSpecConstantOp`. `UConvert` counts: the emitter can spell it another way.
fn specializes(op: Core) -> bool {
    use Core::*;
    matches!(
        op,
        SConvert
            | UConvert
            | FConvert
            | SNegate
            | Not
            | IAdd
            | ISub
            | IMul
            | UDiv
            | SDiv
            | UMod
            | SRem
            | SMod
            | ShiftRightLogical
            | ShiftRightArithmetic
            | ShiftLeftLogical
            | BitwiseOr
            | BitwiseXor
            | BitwiseAnd
            | VectorShuffle
            | CompositeExtract
            | LogicalOr
            | LogicalAnd
            | LogicalNot
            | LogicalEqual
            | LogicalNotEqual
            | Select
            | IEqual
            | INotEqual
            | ULessThan
            | SLessThan
            | UGreaterThan
            | SGreaterThan
            | ULessThanEqual
            | SLessThanEqual
            | UGreaterThanEqual
            | SGreaterThanEqual
    )
}

/// The operations that only move parts around, and so need not know their values.
fn rearrange(constants: &mut Constants, types: &Types, op: Op, ty: Type, operands: &[Value]) -> Option<Constant> {
    let Op::Core(op) = op else { return None };
    let first = operands.first()?.constant()?;
    match op {
        Core::CompositeExtract => {
            operands[1..].iter().try_fold(first, |whole, index| constants.part(types, whole, index.payload()))
        }
        Core::CompositeConstruct if ty.is_vector() && operands.len() < ty.rows() as usize => {
            let (mut parts, mut count) = ([Value::NONE; 4], 0);
            for &operand in operands {
                let operand_type = constants.ty(operand.constant()?);
                for index in 0..operand_type.rows() {
                    parts[count] = match operand_type.is_scalar() {
                        true => operand,
                        false => component(constants, types, operand, index)?,
                    };
                    count += 1;
                }
            }
            Some(constants.composite(ty, &parts[..count]))
        }
        Core::CompositeConstruct => Some(constants.composite(ty, operands)),
        Core::VectorShuffle => {
            let (mut parts, size) = ([Value::NONE; 4], constants.ty(first).rows());
            for (part, index) in parts.iter_mut().zip(operands[2..].iter().map(|index| index.payload())) {
                let (vector, index) = if index < size { (operands[0], index) } else { (operands[1], index - size) };
                *part = component(constants, types, vector, index)?;
            }
            Some(constants.composite(ty, &parts[..ty.rows() as usize]))
        }
        Core::Select => operands[if constants.bits(first)? != 0 { 1 } else { 2 }].constant(),
        _ => None,
    }
}

fn component(constants: &mut Constants, types: &Types, vector: Value, index: u32) -> Option<Value> {
    let ty = constants.ty(vector.constant()?).with_size(1);
    fold(constants, types, Core::CompositeExtract.into(), ty, &[vector, Value::literal(index)]).map(Value::from)
}

fn compute(constants: &mut Constants, op: Op, ty: Type, operands: &[Value]) -> Option<Constant> {
    let result = ty.scalar()?;
    // Nearly all folding is of one or two scalars.
    if let (true, [_] | [_, _]) = (ty.is_scalar(), operands) {
        let (first, last) = (operands[0].constant()?, operands[operands.len() - 1].constant()?);
        if let (Some(a), Some(b), Some(source)) =
            (constants.bits(first), constants.bits(last), constants.ty(first).scalar())
            && let Some(bits) = scalar::apply(op, result, source, [a, b, 0, 0])
        {
            return Some(constants.scalar(result, bits));
        }
    }
    let mut numbers = [Numbers { ty, scalar: result, bits: [0; 16] }; 4];
    let numbers = numbers.get_mut(..operands.len()).filter(|numbers| !numbers.is_empty())?;
    for (numbers, operand) in numbers.iter_mut().zip(operands) {
        let ValueKind::Constant(constant) = operand.kind() else { return None };
        numbers.ty = constants.ty(constant);
        numbers.scalar = numbers.ty.scalar()?;
        constants.components(constant, &mut numbers.bits);
    }
    let bits = componentwise(op, ty, numbers).or_else(|| linear::apply(op, ty, numbers))?;
    Some(constants.numeric(ty, &bits))
}

fn componentwise(op: Op, ty: Type, numbers: &[Numbers]) -> Option<[u64; 16]> {
    let mut bits = [0; 16];
    for (index, bits) in bits[..ty.components() as usize].iter_mut().enumerate() {
        let mut operands = [0; 4];
        for (operand, numbers) in operands.iter_mut().zip(numbers) {
            *operand = numbers.bits[if numbers.ty.is_scalar() { 0 } else { index }];
        }
        *bits = scalar::apply(op, ty.scalar()?, numbers[0].scalar, operands)?;
    }
    Some(bits)
}

/// Whether two known constants of one type compare equal in GLSL.
pub(crate) fn equal(constants: &mut Constants, types: &Types, a: Constant, b: Constant) -> bool {
    let ty = constants.ty(a);
    let is_null = |constant| constants.kind(constant) == ConstantKind::Null;
    match (constants.bits(a), constants.bits(b), ty.scalar()) {
        (Some(a), Some(b), Some(kind)) if kind.is_float() => scalar::to_float(kind, a) == scalar::to_float(kind, b),
        (Some(a), Some(b), _) => a == b,
        _ if is_null(a) && is_null(b) => true,
        _ => (0..types.part_count(ty).unwrap_or(0)).all(|index| {
            let parts = constants.part(types, a, index).zip(constants.part(types, b, index));
            parts.is_some_and(|(a, b)| equal(constants, types, a, b))
        }),
    }
}
