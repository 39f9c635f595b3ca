//! Functions of one lane, without branches or calls, so that loops over them become SIMD. They give the same bits on
//! every machine. The polynomials are those of Moshier's Cephes library for single precision.

#![expect(clippy::excessive_precision, reason = "the coefficients stand as they were published")]

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, LOG2_E, PI};

const SIGN: u32 = 1 << 31;
/// Adding it rounds a small float to a whole number, which then stands in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// The highest power comes first.
#[inline(always)]
fn polynomial<const COUNT: usize>(x: f32, coefficients: [f32; COUNT]) -> f32 {
    let mut sum = coefficients[0];
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

#[inline(always)]
pub fn minimum(x: f32, y: f32) -> f32 {
    if (y < x) | x.is_nan() { y } else { x }
}

#[inline(always)]
pub fn maximum(x: f32, y: f32) -> f32 {
    if (x < y) | x.is_nan() { y } else { x }
}

/// The whole part of the magnitude; it saturates. `as` would take each lane on its own.
#[inline(always)]
fn magnitude(bits: u32) -> u32 {
    let shift = 158 - (bits >> 23 & 0xFF).cast_signed();
    let whole = (bits << 8 | SIGN) >> (shift & 31);
    let whole = if shift > 31 { 0 } else { whole };
    if shift < 0 { u32::MAX } else { whole }
}

#[inline(always)]
pub fn to_unsigned(bits: u32) -> u32 {
    if bits & SIGN == 0 { magnitude(bits) } else { magnitude(bits).wrapping_neg() }
}

#[inline(always)]
pub fn to_signed(bits: u32) -> u32 {
    if bits & SIGN == 0 { magnitude(bits).min(SIGN - 1) } else { magnitude(bits).min(SIGN).wrapping_neg() }
}

/// The sine of `|x|` and this many quarter turns.
#[inline(always)]
fn turned_sine(x: f32, quarters: u32) -> f32 {
    let eighths = magnitude((x.abs() * (4.0 / PI)).to_bits()).wrapping_add(1) & !1;
    let (whole, quadrant) = (eighths.cast_signed() as f32, (eighths / 2).wrapping_add(quarters));
    // A quarter of pi in three parts, whose products with a whole number are exact.
    let rest = whole.mul_add(-0.78515625, x.abs());
    let rest = whole.mul_add(-2.4187564849853515625e-4, rest);
    let rest = whole.mul_add(-3.77489497744594108e-8, rest);
    let square = rest * rest;
    let cosine = polynomial(square, [2.443315711809948e-5, -1.388731625493765e-3, 4.166664568298827e-2]);
    let cosine = cosine * square * square - square * 0.5 + 1.0;
    let sine = (polynomial(square, [-1.9515295891e-4, 8.3321608736e-3, -1.6666654611e-1]) * square).mul_add(rest, rest);
    let value = if quadrant & 1 == 0 { sine } else { cosine };
    // Far out, where floats are more than a turn apart, the rest is not small.
    let value = minimum(maximum(f32::from_bits(value.to_bits() ^ (quadrant & 2) << 30), -1.0), 1.0);
    if x.is_finite() { value } else { f32::NAN }
}

#[inline(always)]
pub fn sine(x: f32) -> f32 {
    f32::from_bits(turned_sine(x, 0).to_bits() ^ x.to_bits() & SIGN)
}

#[inline(always)]
pub fn cosine(x: f32) -> f32 {
    turned_sine(x, 1)
}

/// A result below the normal floats is zero, since denormals are slow.
#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    let kept = minimum(maximum(x, -126.0), 128.0);
    let rounded = kept + ROUNDER;
    let coefficients = [
        1.535336188319500e-4,
        1.339887440266574e-3,
        9.618437357674640e-3,
        5.550332471162809e-2,
        2.402264791363012e-1,
        6.931472028550421e-1,
        1.0,
    ];
    let part = polynomial(kept - (rounded - ROUNDER), coefficients);
    let power = f32::from_bits(part.to_bits().wrapping_add(rounded.to_bits() << 23));
    let power = if x < -126.0 { 0.0 } else { power };
    if x.is_nan() { x } else { power }
}

#[inline(always)]
pub fn log2(x: f32) -> f32 {
    const ROOT_OF_HALF: u32 = 0x3F35_04F3;
    let is_denormal = x < f32::MIN_POSITIVE;
    let bits = if is_denormal { (x.to_bits().cast_signed() as f32).to_bits() } else { x.to_bits() };
    let exponent = bits.wrapping_sub(ROOT_OF_HALF).cast_signed() >> 23;
    let near_one = f32::from_bits(bits.wrapping_sub(exponent.cast_unsigned() << 23));
    // The series of 2 atanh(ratio).
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let scale = 2.0 * LOG2_E;
    let series = polynomial(ratio * ratio, [scale / 9.0, scale / 7.0, scale / 5.0, scale / 3.0, scale]);
    let logarithm = series.mul_add(ratio, (exponent - if is_denormal { 149 } else { 0 }) as f32);
    let special = if x == 0.0 { f32::NEG_INFINITY } else { f32::NAN };
    let logarithm = if x > 0.0 { logarithm } else { special };
    if x == f32::INFINITY { x } else { logarithm }
}

#[inline(always)]
pub fn arctangent(y: f32, x: f32) -> f32 {
    let is_steep = y.abs() > x.abs();
    let (rise, run) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // Above the tangent of a sixteenth of a turn, it measures from the diagonal.
    let is_diagonal = rise > run * 0.4142135623730950;
    let slope = if is_diagonal { rise - run } else { rise } / if is_diagonal { rise + run } else { run };
    let slope = if (rise == 0.0) & (run == 0.0) { 0.0 } else { slope };
    let square = slope * slope;
    let odd = polynomial(square, [8.05374449538e-2, -1.38776856032e-1, 1.99777106478e-1, -3.33329491539e-1]);
    let angle = (odd * square).mul_add(slope, slope) + if is_diagonal { FRAC_PI_4 } else { 0.0 };
    let angle = if is_steep { FRAC_PI_2 - angle } else { angle };
    (if x < 0.0 { PI - angle } else { angle }).copysign(y)
}

// Dividing by zero gives what the evaluator of constants gives.

pub fn signed_quotient(x: i32, y: i32) -> i32 {
    if y == 0 { i32::MAX } else { x.wrapping_div(y) }
}

pub fn signed_modulo(x: i32, y: i32) -> i32 {
    let remainder = if y == 0 { return x } else { x.wrapping_rem(y) };
    if remainder != 0 && (remainder < 0) != (y < 0) { remainder + y } else { remainder }
}
