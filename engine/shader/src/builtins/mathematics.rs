//! The built-in functions that only compute.

use spirv::{GlslStd450Op as Std, Op as Core};

use super::Pattern::{self, *};
use super::{Action, Composed, Form, Shapes};
use crate::extension::Extensions;
use crate::ir::{Op, Scalars, Type};
use crate::reflect::Scalar::{self, *};

const FLOATS: Scalars = Scalars::FLOATS;
/// The transcendental functions have no doubles.
const SHORT_FLOATS: Scalars = Scalars::of(&[F16, F32]);
const SIGNED: Scalars = FLOATS.or(Scalars::SIGNED);
const NARROW_INTEGERS: Scalars = Scalars::INTEGERS.without(Scalars::BITS_64);
const INT: Pattern = Exact(Type::INT);

const fn std(op: Std) -> Action {
    Action::Pure([Op::Std(op); 4])
}

const fn core(op: Core) -> Action {
    Action::Pure([Op::Core(op); 4])
}

const fn std_by(float: Std, signed: Std, unsigned: Std) -> Action {
    Action::Pure([Op::Std(float), Op::Std(signed), Op::Std(unsigned), Op::Std(unsigned)])
}

const fn core_by(float: Core, signed: Core, unsigned: Core, bool: Core) -> Action {
    Action::Pure([Op::Core(float), Op::Core(signed), Op::Core(unsigned), Op::Core(bool)])
}

const fn same(name: &'static str, scalars: Scalars, parameters: &'static [Pattern], action: Action) -> Form {
    Form::new(name, scalars, Same, parameters, action)
}

const fn unary(name: &'static str, scalars: Scalars, op: Std) -> Form {
    same(name, scalars, &[Same], std(op))
}

const fn compare(name: &'static str, scalars: Scalars, action: Action) -> Form {
    Form::new(name, scalars, Like(Bool), &[Same, Same], action).on(Shapes::Vectors)
}

const fn needing(form: Form, a: Scalar, b: Scalar) -> Form {
    let special = if matches!(a, I32 | U32 | F32 | F64) { b } else { a };
    if matches!(special, I32 | U32 | F32 | F64) { form } else { Form { needs: Extensions::computing(special), ..form } }
}

/// The same bits, component by component.
const fn bits(name: &'static str, from: Scalar, to: Scalar) -> Form {
    needing(Form::new(name, Scalars::only(from), Like(to), &[Same], core(Core::Bitcast)), from, to)
}

macro_rules! pack {
    ($name:literal, $from:ident $size:literal => $to:ident $count:literal) => {
        pack!($name, $from $size => $to $count, core(Core::Bitcast))
    };
    ($name:literal, $from:ident $size:literal => $to:ident $count:literal, $action:expr) => {
        needing(Form::fixed($name, Type::vector($to, $count), &[Exact(Type::vector($from, $size))], $action), $from, $to)
    };
}

const MIN: Action = std_by(Std::FMin, Std::SMin, Std::UMin);
const MAX: Action = std_by(Std::FMax, Std::SMax, Std::UMax);
const CLAMP: Action = std_by(Std::FClamp, Std::SClamp, Std::UClamp);
const MULTIPLY_EXTENDED: Action = core_by(Core::Nop, Core::SMulExtended, Core::UMulExtended, Core::Nop);

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    unary("radians", SHORT_FLOATS, Std::Radians),
    unary("degrees", SHORT_FLOATS, Std::Degrees),
    unary("sin", SHORT_FLOATS, Std::Sin),
    unary("cos", SHORT_FLOATS, Std::Cos),
    unary("tan", SHORT_FLOATS, Std::Tan),
    unary("asin", SHORT_FLOATS, Std::Asin),
    unary("acos", SHORT_FLOATS, Std::Acos),
    unary("atan", SHORT_FLOATS, Std::Atan),
    same("atan", SHORT_FLOATS, &[Same, Same], std(Std::Atan2)),
    unary("sinh", SHORT_FLOATS, Std::Sinh),
    unary("cosh", SHORT_FLOATS, Std::Cosh),
    unary("tanh", SHORT_FLOATS, Std::Tanh),
    unary("asinh", SHORT_FLOATS, Std::Asinh),
    unary("acosh", SHORT_FLOATS, Std::Acosh),
    unary("atanh", SHORT_FLOATS, Std::Atanh),
    same("pow", SHORT_FLOATS, &[Same, Same], std(Std::Pow)),
    unary("exp", SHORT_FLOATS, Std::Exp),
    unary("log", SHORT_FLOATS, Std::Log),
    unary("exp2", SHORT_FLOATS, Std::Exp2),
    unary("log2", SHORT_FLOATS, Std::Log2),
    unary("sqrt", FLOATS, Std::Sqrt),
    unary("inversesqrt", FLOATS, Std::InverseSqrt),

    same("abs", SIGNED, &[Same], std_by(Std::FAbs, Std::SAbs, Std::SAbs)),
    same("sign", SIGNED, &[Same], std_by(Std::FSign, Std::SSign, Std::SSign)),
    unary("floor", FLOATS, Std::Floor),
    unary("trunc", FLOATS, Std::Trunc),
    unary("round", FLOATS, Std::Round),
    unary("roundEven", FLOATS, Std::RoundEven),
    unary("ceil", FLOATS, Std::Ceil),
    unary("fract", FLOATS, Std::Fract),
    same("mod", FLOATS, &[Same, Same], core(Core::FMod)),
    same("mod", FLOATS, &[Same, Spread], core(Core::FMod)).on(Shapes::Vectors),
    same("modf", FLOATS, &[Same, Out], std(Std::ModfStruct)),
    same("min", Scalars::NUMBERS, &[Same, Same], MIN),
    same("min", Scalars::NUMBERS, &[Same, Spread], MIN).on(Shapes::Vectors),
    same("max", Scalars::NUMBERS, &[Same, Same], MAX),
    same("max", Scalars::NUMBERS, &[Same, Spread], MAX).on(Shapes::Vectors),
    same("clamp", Scalars::NUMBERS, &[Same, Same, Same], CLAMP),
    same("clamp", Scalars::NUMBERS, &[Same, Spread, Spread], CLAMP).on(Shapes::Vectors),
    same("mix", FLOATS, &[Same, Same, Same], std(Std::FMix)),
    same("mix", FLOATS, &[Same, Same, Spread], std(Std::FMix)).on(Shapes::Vectors),
    same("mix", Scalars::ALL, &[Same, Same, Like(Bool)], Action::Composed(Composed::Select)),
    same("step", FLOATS, &[Same, Same], std(Std::Step)),
    same("step", FLOATS, &[Spread, Same], std(Std::Step)).on(Shapes::Vectors),
    same("smoothstep", FLOATS, &[Same, Same, Same], std(Std::SmoothStep)),
    same("smoothstep", FLOATS, &[Spread, Spread, Same], std(Std::SmoothStep)).on(Shapes::Vectors),
    Form::new("isnan", FLOATS, Like(Bool), &[Same], core(Core::IsNan)),
    Form::new("isinf", FLOATS, Like(Bool), &[Same], core(Core::IsInf)),
    same("fma", FLOATS, &[Same, Same, Same], std(Std::Fma)),
    same("frexp", FLOATS, &[Same, OutLike(I32)], std(Std::FrexpStruct)),
    same("frexp", Scalars::only(F16), &[Same, OutLike(I16)], std(Std::FrexpStruct)),
    same("ldexp", FLOATS, &[Same, Like(I32)], std(Std::Ldexp)),

    bits("floatBitsToInt", F32, I32),
    bits("floatBitsToUint", F32, U32),
    bits("intBitsToFloat", I32, F32),
    bits("uintBitsToFloat", U32, F32),
    bits("doubleBitsToInt64", F64, I64),
    bits("doubleBitsToUint64", F64, U64),
    bits("int64BitsToDouble", I64, F64),
    bits("uint64BitsToDouble", U64, F64),
    bits("halfBitsToInt16", F16, I16),
    bits("halfBitsToUint16", F16, U16),
    bits("int16BitsToHalf", I16, F16),
    bits("uint16BitsToHalf", U16, F16),
    bits("float16BitsToInt16", F16, I16),
    bits("float16BitsToUint16", F16, U16),
    bits("int16BitsToFloat16", I16, F16),
    bits("uint16BitsToFloat16", U16, F16),

    pack!("packUnorm2x16", F32 2 => U32 1, std(Std::PackUnorm2x16)),
    pack!("packSnorm2x16", F32 2 => U32 1, std(Std::PackSnorm2x16)),
    pack!("packUnorm4x8", F32 4 => U32 1, std(Std::PackUnorm4x8)),
    pack!("packSnorm4x8", F32 4 => U32 1, std(Std::PackSnorm4x8)),
    pack!("packHalf2x16", F32 2 => U32 1, std(Std::PackHalf2x16)),
    pack!("packDouble2x32", U32 2 => F64 1, std(Std::PackDouble2x32)),
    pack!("unpackUnorm2x16", U32 1 => F32 2, std(Std::UnpackUnorm2x16)),
    pack!("unpackSnorm2x16", U32 1 => F32 2, std(Std::UnpackSnorm2x16)),
    pack!("unpackUnorm4x8", U32 1 => F32 4, std(Std::UnpackUnorm4x8)),
    pack!("unpackSnorm4x8", U32 1 => F32 4, std(Std::UnpackSnorm4x8)),
    pack!("unpackHalf2x16", U32 1 => F32 2, std(Std::UnpackHalf2x16)),
    pack!("unpackDouble2x32", F64 1 => U32 2, std(Std::UnpackDouble2x32)),
    pack!("packInt2x32", I32 2 => I64 1),
    pack!("packUint2x32", U32 2 => U64 1),
    pack!("unpackInt2x32", I64 1 => I32 2),
    pack!("unpackUint2x32", U64 1 => U32 2),
    pack!("packFloat2x16", F16 2 => U32 1),
    pack!("unpackFloat2x16", U32 1 => F16 2),
    pack!("packInt2x16", I16 2 => I32 1),
    pack!("packInt4x16", I16 4 => I64 1),
    pack!("packUint2x16", U16 2 => U32 1),
    pack!("packUint4x16", U16 4 => U64 1),
    pack!("unpackInt2x16", I32 1 => I16 2),
    pack!("unpackInt4x16", I64 1 => I16 4),
    pack!("unpackUint2x16", U32 1 => U16 2),
    pack!("unpackUint4x16", U64 1 => U16 4),
    pack!("pack16", I8 2 => I16 1), pack!("pack16", U8 2 => U16 1),
    pack!("pack32", I8 4 => I32 1), pack!("pack32", U8 4 => U32 1),
    pack!("pack32", I16 2 => I32 1), pack!("pack32", U16 2 => U32 1),
    pack!("pack64", I16 4 => I64 1), pack!("pack64", U16 4 => U64 1),
    pack!("pack64", I32 2 => I64 1), pack!("pack64", U32 2 => U64 1),
    pack!("unpack8", I16 1 => I8 2), pack!("unpack8", U16 1 => U8 2),
    pack!("unpack8", I32 1 => I8 4), pack!("unpack8", U32 1 => U8 4),
    pack!("unpack16", I32 1 => I16 2), pack!("unpack16", U32 1 => U16 2),
    pack!("unpack16", I64 1 => I16 4), pack!("unpack16", U64 1 => U16 4),
    pack!("unpack32", I64 1 => I32 2), pack!("unpack32", U64 1 => U32 2),

    Form::new("length", FLOATS, Component, &[Same], std(Std::Length)),
    Form::new("distance", FLOATS, Component, &[Same, Same], std(Std::Distance)),
    Form::new("dot", FLOATS, Component, &[Same, Same], core(Core::Dot)),
    same("cross", FLOATS, &[Same, Same], std(Std::Cross)).on(Shapes::Three),
    unary("normalize", FLOATS, Std::Normalize),
    same("faceforward", FLOATS, &[Same, Same, Same], std(Std::FaceForward)),
    same("reflect", FLOATS, &[Same, Same], std(Std::Reflect)),
    same("refract", FLOATS, &[Same, Same, Component], std(Std::Refract)),

    same("matrixCompMult", FLOATS, &[Same, Same], Action::Composed(Composed::ComponentProduct)).on(Shapes::Matrices),
    Form::new("outerProduct", FLOATS, Outer, &[Same, AnyVector], core(Core::OuterProduct)).on(Shapes::Vectors),
    Form::new("transpose", FLOATS, Transposed, &[Same], core(Core::Transpose)).on(Shapes::Matrices),
    Form::new("determinant", FLOATS, Component, &[Same], std(Std::Determinant)).on(Shapes::Square),
    unary("inverse", FLOATS, Std::MatrixInverse).on(Shapes::Square),

    compare("lessThan", Scalars::NUMBERS, core_by(Core::FOrdLessThan, Core::SLessThan, Core::ULessThan, Core::Nop)),
    compare("lessThanEqual", Scalars::NUMBERS, core_by(Core::FOrdLessThanEqual, Core::SLessThanEqual, Core::ULessThanEqual, Core::Nop)),
    compare("greaterThan", Scalars::NUMBERS, core_by(Core::FOrdGreaterThan, Core::SGreaterThan, Core::UGreaterThan, Core::Nop)),
    compare("greaterThanEqual", Scalars::NUMBERS, core_by(Core::FOrdGreaterThanEqual, Core::SGreaterThanEqual, Core::UGreaterThanEqual, Core::Nop)),
    compare("equal", Scalars::ALL, core_by(Core::FOrdEqual, Core::IEqual, Core::IEqual, Core::LogicalEqual)),
    compare("notEqual", Scalars::ALL, core_by(Core::FUnordNotEqual, Core::INotEqual, Core::INotEqual, Core::LogicalNotEqual)),
    Form::new("any", Scalars::BOOL, Component, &[Same], core(Core::Any)).on(Shapes::Vectors),
    Form::new("all", Scalars::BOOL, Component, &[Same], core(Core::All)).on(Shapes::Vectors),
    same("not", Scalars::BOOL, &[Same], core(Core::LogicalNot)).on(Shapes::Vectors),

    same("uaddCarry", Scalars::only(U32), &[Same, Same, Out], core(Core::IAddCarry)),
    same("usubBorrow", Scalars::only(U32), &[Same, Same, Out], core(Core::ISubBorrow)),
    Form::new("umulExtended", Scalars::only(U32), Exact(Type::VOID), &[Same, Same, Out, Out], MULTIPLY_EXTENDED),
    Form::new("imulExtended", Scalars::only(I32), Exact(Type::VOID), &[Same, Same, Out, Out], MULTIPLY_EXTENDED),
    same("bitfieldExtract", NARROW_INTEGERS, &[Same, INT, INT], core_by(Core::Nop, Core::BitFieldSExtract, Core::BitFieldUExtract, Core::Nop)),
    same("bitfieldInsert", NARROW_INTEGERS, &[Same, Same, INT, INT], core(Core::BitFieldInsert)),
    same("bitfieldReverse", NARROW_INTEGERS, &[Same], core(Core::BitReverse)),
    Form::new("bitCount", NARROW_INTEGERS, Signed, &[Same], core(Core::BitCount)),
    Form::new("findLSB", NARROW_INTEGERS, Signed, &[Same], std(Std::FindILsb)),
    Form::new("findMSB", NARROW_INTEGERS, Signed, &[Same], std_by(Std::FindSMsb, Std::FindSMsb, Std::FindUMsb)),
];
