//! Operations on one component, as bits extended with zeros.
//!
//! Floats are computed as doubles and rounded once, which is exact for the basic operations. What SPIR-V leaves
//! undefined (division by zero, a shift past the width) gives some value and never panics.

use half::f16;
use spirv::{GlslStd450Op as Std, Op as Core};

use crate::ir::{Class, Op};
use crate::reflect::Scalar;

pub(crate) fn to_float(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::F16 => f16::from_bits(bits as u16).to_f64(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

pub(crate) fn from_float(scalar: Scalar, value: f64) -> u64 {
    // Processors disagree on the sign of the NaN that they make.
    let value = if value.is_nan() { f64::NAN } else { value };
    match scalar {
        Scalar::F16 => f16::from_f64(value).to_bits().into(),
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

pub(crate) fn to_signed(scalar: Scalar, bits: u64) -> i64 {
    let unused = 64 - scalar.bits();
    (bits << unused) as i64 >> unused
}

/// The value of an integer of either signedness.
pub(crate) fn to_integer(scalar: Scalar, bits: u64) -> i128 {
    if scalar.is_signed() { to_signed(scalar, bits).into() } else { bits.into() }
}

pub(crate) fn truncate(scalar: Scalar, bits: u64) -> u64 {
    bits & (u64::MAX >> (64 - scalar.bits()))
}

/// A small whole number in any scalar type.
pub(crate) fn from_whole(scalar: Scalar, value: u8) -> u64 {
    if scalar.is_float() { from_float(scalar, value.into()) } else { value.into() }
}

/// Applies a component-wise `op`. `source` is the type of the first operand.
pub(crate) fn apply(op: Op, result: Scalar, source: Scalar, operands: [u64; 4]) -> Option<u64> {
    let [a, b, c, _] = operands;
    if op == Op::Core(Core::Select) {
        return Some(if a != 0 { b } else { c });
    }
    if source.class() != Class::Float {
        return match op {
            Op::Core(Core::ConvertSToF) => Some(integer_to_float(result, to_signed(source, a).into())),
            Op::Core(Core::ConvertUToF) => Some(integer_to_float(result, a.into())),
            _ => Some(truncate(result, integer(op, source, operands)?)),
        };
    }
    let [x, y, z] = [a, b, c].map(|bits| to_float(source, bits));
    Some(match op {
        Op::Core(Core::ConvertFToS) => truncate(result, x as i64 as u64),
        Op::Core(Core::ConvertFToU) => truncate(result, if x < 0.0 { x as i64 as u64 } else { x as u64 }),
        Op::Core(Core::FNegate) => a ^ 1 << (source.bits() - 1),
        Op::Std(Std::Ldexp) => from_float(result, libm::ldexp(x, b as i32)),
        Op::Core(op) if result == Scalar::Bool => compare_floats(op, x, y)?.into(),
        _ => from_float(result, float(op, x, y, z)?),
    })
}

fn integer_to_float(result: Scalar, value: i128) -> u64 {
    // Going through a double would round a 64-bit integer twice.
    if result == Scalar::F32 { (value as f32).to_bits().into() } else { from_float(result, value as f64) }
}

fn compare_floats(op: Core, x: f64, y: f64) -> Option<bool> {
    Some(match op {
        Core::FOrdEqual => x == y,
        Core::FUnordNotEqual => x != y,
        Core::FOrdLessThan => x < y,
        Core::FOrdGreaterThan => x > y,
        Core::FOrdLessThanEqual => x <= y,
        Core::FOrdGreaterThanEqual => x >= y,
        Core::IsNan => x.is_nan(),
        Core::IsInf => x.is_infinite(),
        _ => return None,
    })
}

/// Uses libm, not the platform's functions, so that the same source gives the same bits on any machine.
fn float(op: Op, x: f64, y: f64, z: f64) -> Option<f64> {
    Some(match op {
        Op::Core(Core::FAdd) => x + y,
        Op::Core(Core::FSub) => x - y,
        Op::Core(Core::FMul | Core::VectorTimesScalar | Core::MatrixTimesScalar) => x * y,
        Op::Core(Core::FDiv) => x / y,
        Op::Core(Core::FMod) => x - y * (x / y).floor(),
        Op::Core(Core::FConvert) => x,
        Op::Std(op) => match op {
            Std::Round | Std::RoundEven => x.round_ties_even(),
            Std::Trunc => x.trunc(),
            Std::FAbs => x.abs(),
            Std::FSign => f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
            Std::Floor => x.floor(),
            Std::Ceil => x.ceil(),
            Std::Fract => x - x.floor(),
            Std::Radians => x.to_radians(),
            Std::Degrees => x.to_degrees(),
            Std::Sin => libm::sin(x),
            Std::Cos => libm::cos(x),
            Std::Tan => libm::tan(x),
            Std::Asin => libm::asin(x),
            Std::Acos => libm::acos(x),
            Std::Atan => libm::atan(x),
            Std::Sinh => libm::sinh(x),
            Std::Cosh => libm::cosh(x),
            Std::Tanh => libm::tanh(x),
            Std::Asinh => libm::asinh(x),
            Std::Acosh => libm::acosh(x),
            Std::Atanh => libm::atanh(x),
            Std::Atan2 => libm::atan2(x, y),
            Std::Pow => libm::pow(x, y),
            Std::Exp => libm::exp(x),
            Std::Log => libm::log(x),
            Std::Exp2 => libm::exp2(x),
            Std::Log2 => libm::log2(x),
            Std::Sqrt => x.sqrt(),
            Std::InverseSqrt => 1.0 / x.sqrt(),
            Std::FMin | Std::NMin => minimum(x, y),
            Std::FMax | Std::NMax => maximum(x, y),
            Std::FClamp | Std::NClamp => minimum(maximum(x, y), z),
            Std::FMix => x * (1.0 - z) + y * z,
            Std::Step => f64::from(u8::from(y >= x)),
            Std::SmoothStep => {
                let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
                t * t * (3.0 - 2.0 * t)
            }
            Std::Fma => libm::fma(x, y, z),
            _ => return None,
        },
        _ => return None,
    })
}

// `f64::min` may return either of two zeros.
fn minimum(x: f64, y: f64) -> f64 {
    if y < x || x.is_nan() { y } else { x }
}

fn maximum(x: f64, y: f64) -> f64 {
    if x < y || x.is_nan() { y } else { x }
}

/// Integers and bools. The result may have bits past its width.
fn integer(op: Op, source: Scalar, [a, b, c, d]: [u64; 4]) -> Option<u64> {
    let [x, y, z] = [a, b, c].map(|bits| to_signed(source, bits));
    let mask = |count: u64| if count >= 64 { u64::MAX } else { (1 << count) - 1 };
    let highest_bit = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    let shift = b as u32 % source.bits();
    Some(match op {
        Op::Core(op) => match op {
            Core::IAdd => a.wrapping_add(b),
            Core::ISub => a.wrapping_sub(b),
            Core::IMul => a.wrapping_mul(b),
            Core::UDiv => a.checked_div(b).unwrap_or(u64::MAX),
            Core::UMod => a.checked_rem(b).unwrap_or(a),
            Core::SDiv if y == 0 => mask(u64::from(source.bits()) - 1),
            Core::SDiv => x.wrapping_div(y) as u64,
            Core::SMod | Core::SRem if y == 0 => a,
            Core::SRem => x.wrapping_rem(y) as u64,
            Core::SMod => {
                let remainder = x.wrapping_rem(y);
                (if remainder != 0 && (remainder < 0) != (y < 0) { remainder + y } else { remainder }) as u64
            }
            Core::SNegate => a.wrapping_neg(),
            Core::Not => !a,
            Core::BitwiseAnd | Core::LogicalAnd => a & b,
            Core::BitwiseOr | Core::LogicalOr => a | b,
            Core::BitwiseXor => a ^ b,
            Core::LogicalNot => a ^ 1,
            Core::ShiftLeftLogical => a << shift,
            Core::ShiftRightLogical => a >> shift,
            Core::ShiftRightArithmetic => (x >> shift) as u64,
            Core::IEqual | Core::LogicalEqual => (a == b).into(),
            Core::INotEqual | Core::LogicalNotEqual => (a != b).into(),
            Core::ULessThan => (a < b).into(),
            Core::UGreaterThan => (a > b).into(),
            Core::ULessThanEqual => (a <= b).into(),
            Core::UGreaterThanEqual => (a >= b).into(),
            Core::SLessThan => (x < y).into(),
            Core::SGreaterThan => (x > y).into(),
            Core::SLessThanEqual => (x <= y).into(),
            Core::SGreaterThanEqual => (x >= y).into(),
            Core::UConvert => a,
            Core::SConvert => x as u64,
            Core::BitCount => a.count_ones().into(),
            Core::BitReverse => a.reverse_bits() >> (64 - source.bits()),
            Core::BitFieldUExtract => (a >> (b % 64)) & mask(c),
            Core::BitFieldSExtract if c == 0 || c > 64 => 0,
            Core::BitFieldSExtract => (((a >> (b % 64)) << (64 - c)) as i64 >> (64 - c)) as u64,
            Core::BitFieldInsert => a & !(mask(d) << (c % 64)) | (b & mask(d)) << (c % 64),
            _ => return None,
        },
        Op::Std(op) => match op {
            Std::SAbs => x.unsigned_abs(),
            Std::SSign => x.signum() as u64,
            Std::SMin => x.min(y) as u64,
            Std::SMax => x.max(y) as u64,
            Std::SClamp => x.max(y).min(z) as u64,
            Std::UMin => a.min(b),
            Std::UMax => a.max(b),
            Std::UClamp => a.max(b).min(c),
            Std::FindILsb if a == 0 => u64::MAX,
            Std::FindILsb => a.trailing_zeros().into(),
            Std::FindUMsb => highest_bit(a),
            Std::FindSMsb => highest_bit((if x < 0 { !x } else { x }) as u64),
            _ => return None,
        },
        _ => return None,
    })
}
