//! The componentwise opcodes.

use vulkiln_shader::registers::code::{Arithmetic, Derivative};

use crate::math;
use crate::row::{self, Mask, Row, RowId};

/// How a kind of number lies in a lane.
trait Lane: Copy {
    fn read(bits: u32) -> Self;
    fn bits(self) -> u32;
}

macro_rules! lane {
    ($($ty:ty: $read:expr, $bits:expr;)*) => {$(
        impl Lane for $ty {
            #[inline(always)]
            fn read(bits: u32) -> Self {
                $read(bits)
            }

            #[inline(always)]
            fn bits(self) -> u32 {
                $bits(self)
            }
        }
    )*};
}

lane! {
    f32: f32::from_bits, f32::to_bits;
    i32: u32::cast_signed, i32::cast_unsigned;
    u32: std::convert::identity, std::convert::identity;
    bool: |bits| bits != 0, truth;
}

#[inline(always)]
pub fn truth(holds: bool) -> u32 {
    if holds { u32::MAX } else { 0 }
}

/// Computes the lanes of `$needed`, or more, from operands of one type.
macro_rules! each {
    ($rows:ident, $target:ident, $sources:ident, $needed:expr, $ty:ty, |$($operand:ident),*| $result:expr) => {{
        let [$($operand,)* ..] = $sources;
        row::map($rows, $target, [$($operand),*], $needed, #[inline(always)] |[$($operand),*]| {
            $(let $operand = <$ty>::read($operand);)*
            Lane::bits($result)
        })
    }};
}

#[inline(always)]
pub fn apply(op: Arithmetic, rows: &mut [Row], target: RowId, sources: [RowId; 3], active: Mask) {
    use Arithmetic::*;
    // Looking for chunks to leave out pays only for the slow ones.
    macro_rules! quick {
        ($($rest:tt)*) => { each!(rows, target, sources, Mask::MAX, $($rest)*) };
    }
    macro_rules! slow {
        ($($rest:tt)*) => { each!(rows, target, sources, active, $($rest)*) };
    }
    match op {
        Move => quick!(u32, |x| x),
        Select => quick!(u32, |condition, x, y| condition & x | !condition & y),
        Add => quick!(f32, |x, y| x + y),
        Multiply => quick!(f32, |x, y| x * y),
        MultiplyAdd => quick!(f32, |x, y, z| x * y + z),
        Divide => slow!(f32, |x, y| x / y),
        Minimum => quick!(f32, |x, y| math::minimum(x, y)),
        Maximum => quick!(f32, |x, y| math::maximum(x, y)),
        Mix => quick!(f32, |x, y, part| x * (1.0 - part) + y * part),
        Floor => quick!(f32, |x| x.floor()),
        Ceiling => quick!(f32, |x| x.ceil()),
        Truncate => quick!(f32, |x| x.trunc()),
        Round => quick!(f32, |x| x.round_ties_even()),
        Fraction => quick!(f32, |x| x - x.floor()),
        SquareRoot => slow!(f32, |x| x.sqrt()),
        Exp2 => slow!(f32, |x| math::exp2(x)),
        Log2 => slow!(f32, |x| math::log2(x)),
        Sine => slow!(f32, |x| math::sine(x)),
        Cosine => slow!(f32, |x| math::cosine(x)),
        Arctangent => slow!(f32, |y, x| math::arctangent(y, x)),
        Less => quick!(f32, |x, y| x < y),
        LessOrEqual => quick!(f32, |x, y| x <= y),
        Equal => quick!(f32, |x, y| x == y),
        NotEqual => quick!(f32, |x, y| x != y),
        FloatToSigned => slow!(u32, |x| math::to_signed(x)),
        FloatToUnsigned => slow!(u32, |x| math::to_unsigned(x)),
        SignedToFloat => quick!(i32, |x| x as f32),
        UnsignedToFloat => quick!(u32, |x| x as f32),
        IntegerAdd => quick!(u32, |x, y| x.wrapping_add(y)),
        IntegerSubtract => quick!(u32, |x, y| x.wrapping_sub(y)),
        IntegerMultiply => quick!(u32, |x, y| x.wrapping_mul(y)),
        SignedMinimum => quick!(i32, |x, y| x.min(y)),
        SignedMaximum => quick!(i32, |x, y| x.max(y)),
        UnsignedMinimum => quick!(u32, |x, y| x.min(y)),
        UnsignedMaximum => quick!(u32, |x, y| x.max(y)),
        SignedLess => quick!(i32, |x, y| x < y),
        SignedLessOrEqual => quick!(i32, |x, y| x <= y),
        UnsignedLess => quick!(u32, |x, y| x < y),
        UnsignedLessOrEqual => quick!(u32, |x, y| x <= y),
        IntegerEqual => quick!(u32, |x, y| x == y),
        IntegerNotEqual => quick!(u32, |x, y| x != y),
        And => quick!(u32, |x, y| x & y),
        Or => quick!(u32, |x, y| x | y),
        Xor => quick!(u32, |x, y| x ^ y),
        ShiftLeft => quick!(u32, |x, y| x.wrapping_shl(y)),
        SignedShiftRight => quick!(i32, |x, y| x.wrapping_shr(y.cast_unsigned())),
        UnsignedShiftRight => quick!(u32, |x, y| x.wrapping_shr(y)),
        SignedMultiplyHigh | UnsignedMultiplyHigh | SignedDivide | UnsignedDivide | SignedModulo | UnsignedModulo => {
            lane_by_lane(op, rows, target, sources, active);
        }
    }
}

/// What SIMD has no instruction for.
#[inline(never)]
fn lane_by_lane(op: Arithmetic, rows: &mut [Row], target: RowId, [first, second, _]: [RowId; 3], active: Mask) {
    for lane in row::lanes(active) {
        let [x, y] = [first, second].map(|row| rows[row as usize].0[lane]);
        let (signed_x, signed_y) = (x.cast_signed(), y.cast_signed());
        rows[target as usize].0[lane] = match op {
            Arithmetic::SignedMultiplyHigh => ((i64::from(signed_x) * i64::from(signed_y)) >> 32) as u32,
            Arithmetic::UnsignedMultiplyHigh => ((u64::from(x) * u64::from(y)) >> 32) as u32,
            Arithmetic::SignedDivide => math::signed_quotient(signed_x, signed_y).cast_unsigned(),
            Arithmetic::SignedModulo => math::signed_modulo(signed_x, signed_y).cast_unsigned(),
            Arithmetic::UnsignedDivide => x.checked_div(y).unwrap_or(u32::MAX),
            _ => x.checked_rem(y).unwrap_or(x),
        };
    }
}

#[inline(always)]
pub fn subtract(rows: &mut [Row], target: RowId, sources: [RowId; 3]) {
    each!(rows, target, sources, Mask::MAX, f32, |x, y| x - y);
}

#[inline(always)]
pub fn multiply_subtract(rows: &mut [Row], target: RowId, sources: [RowId; 3]) {
    each!(rows, target, sources, Mask::MAX, f32, |x, y, z| z - x * y);
}

/// A quad's lanes are top left, top right, bottom left and bottom right.
#[inline(never)]
pub fn derivative(derivative: Derivative, rows: &mut [Row], target: RowId, source: RowId) {
    match (derivative.along_y, derivative.fine) {
        (false, true) => row::differences(rows, target, source, [[0, 1], [0, 1], [2, 3], [2, 3]]),
        (true, true) => row::differences(rows, target, source, [[0, 2], [1, 3], [0, 2], [1, 3]]),
        (false, false) => row::differences(rows, target, source, [[0, 1]; 4]),
        (true, false) => row::differences(rows, target, source, [[0, 2]; 4]),
    }
}
