//! The instructions that GLSL writes as operators or conversions, and the types that they take there.

use smallvec::{SmallVec, smallvec};
use spirv::Op as Core;

use crate::ir::{Class, Type};
use crate::reflect::Scalar;

/// An instruction's types as GLSL has them. SPIR-V also lets integers differ in sign.
pub(crate) struct Signature {
    pub result: Type,
    /// The second half, if the instruction gives a pair.
    pub second: Option<Type>,
    pub parameters: SmallVec<[Type; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    Prefix(&'static str),
    Infix(&'static str),
    Conversion,
}

#[derive(Clone, Copy)]
enum Rule {
    /// With no class, integers of either sign.
    Same(Option<Class>),
    Compare(Option<Class>),
    Shift(Option<Class>),
    /// From a class to a class.
    Convert(Class, Class),
    Product,
}

fn rule(op: Core) -> Option<(Spelling, Rule)> {
    use Class::*;
    use Core::*;
    let same = |text, class| (Spelling::Infix(text), Rule::Same(class));
    let compare = |text, class| (Spelling::Infix(text), Rule::Compare(class));
    let convert = |from, to| (Spelling::Conversion, Rule::Convert(from, to));
    let [float, signed, unsigned, boolean] = [Float, Signed, Unsigned, Bool].map(Some);
    Some(match op {
        FNegate => (Spelling::Prefix("-"), Rule::Same(float)),
        SNegate => (Spelling::Prefix("-"), Rule::Same(None)),
        Not => (Spelling::Prefix("~"), Rule::Same(None)),
        LogicalNot => (Spelling::Prefix("!"), Rule::Same(boolean)),
        FAdd => same("+", float),
        FSub => same("-", float),
        FMul => same("*", float),
        FDiv => same("/", float),
        IAdd => same("+", None),
        ISub => same("-", None),
        IMul => same("*", None),
        SDiv => same("/", signed),
        UDiv => same("/", unsigned),
        SMod => same("%", signed),
        UMod => same("%", unsigned),
        BitwiseAnd => same("&", None),
        BitwiseOr => same("|", None),
        BitwiseXor => same("^", None),
        LogicalAnd => same("&&", boolean),
        LogicalOr => same("||", boolean),
        ShiftLeftLogical => (Spelling::Infix("<<"), Rule::Shift(None)),
        ShiftRightArithmetic => (Spelling::Infix(">>"), Rule::Shift(signed)),
        ShiftRightLogical => (Spelling::Infix(">>"), Rule::Shift(unsigned)),
        LogicalEqual => compare("==", boolean),
        LogicalNotEqual => compare("!=", boolean),
        IEqual => compare("==", None),
        INotEqual => compare("!=", None),
        FOrdEqual => compare("==", float),
        FUnordNotEqual => compare("!=", float),
        FOrdLessThan => compare("<", float),
        SLessThan => compare("<", signed),
        ULessThan => compare("<", unsigned),
        FOrdLessThanEqual => compare("<=", float),
        SLessThanEqual => compare("<=", signed),
        ULessThanEqual => compare("<=", unsigned),
        FOrdGreaterThan => compare(">", float),
        SGreaterThan => compare(">", signed),
        UGreaterThan => compare(">", unsigned),
        FOrdGreaterThanEqual => compare(">=", float),
        SGreaterThanEqual => compare(">=", signed),
        UGreaterThanEqual => compare(">=", unsigned),
        ConvertFToS => convert(Float, Signed),
        ConvertFToU => convert(Float, Unsigned),
        ConvertSToF => convert(Signed, Float),
        ConvertUToF => convert(Unsigned, Float),
        FConvert => convert(Float, Float),
        SConvert => convert(Signed, Signed),
        UConvert => convert(Unsigned, Unsigned),
        VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix => {
            (Spelling::Infix("*"), Rule::Product)
        }
        _ => return None,
    })
}

pub(crate) fn operator_spelling(op: Core) -> Option<Spelling> {
    rule(op).map(|rule| rule.0)
}

/// The scalar or vector in that class, which for an integer may mean another sign.
pub(crate) fn in_class(ty: Type, class: Option<Class>) -> Option<Type> {
    let scalar = ty.scalar().filter(|_| ty.is_scalar_or_vector())?;
    match class {
        None => scalar.is_integer().then_some(ty),
        Some(Class::Signed | Class::Unsigned) if scalar.is_integer() => {
            Some(ty.with_scalar(Scalar::integer(scalar.size(), class == Some(Class::Signed))))
        }
        Some(class) => (scalar.class() == class).then_some(ty),
    }
}

/// Whether the types are equal but for the sign of integers.
pub(crate) fn are_alike(one: Type, other: Type) -> bool {
    one == other
        || in_class(one, Some(Class::Signed)).is_some_and(|it| Some(it) == in_class(other, Some(Class::Signed)))
}

/// `None` if it is not an operator, or its types do not fit it.
pub(crate) fn operator_signature(op: Core, result: Type, operands: &[Type]) -> Option<Signature> {
    let (spelling, rule) = rule(op)?;
    let (&first, &last, count) =
        (operands.first()?, operands.last()?, 1 + usize::from(matches!(spelling, Spelling::Infix(_))));
    let (result, parameters): (_, SmallVec<_>) = match rule {
        Rule::Same(class) => (in_class(result, class)?, smallvec![in_class(result, class)?; count]),
        Rule::Compare(class) => {
            (in_class(first, class)?.with_scalar(Scalar::Bool), smallvec![in_class(first, class)?; 2])
        }
        Rule::Shift(class) => (
            in_class(result, class)?,
            smallvec![in_class(result, class)?, in_class(last, None)?.with_size(result.rows())],
        ),
        Rule::Convert(from, to) if from == to && first.scalar()?.size() == result.scalar()?.size() => return None,
        Rule::Convert(from, to) => {
            (in_class(result, Some(to))?, smallvec![in_class(first, Some(from))?.with_size(result.rows())])
        }
        Rule::Product => (product(op, first, last)?, smallvec![first, last]),
    };
    let fits = parameters.len() == operands.len() && parameters.iter().zip(operands).all(|(a, b)| are_alike(*a, *b));
    fits.then_some(Signature { result, second: None, parameters })
}

fn product(op: Core, left: Type, right: Type) -> Option<Type> {
    let scalar = left.scalar().filter(|scalar| scalar.is_float() && right.scalar() == Some(*scalar))?;
    let chains = left.is_matrix() && left.columns() == right.rows();
    match op {
        Core::VectorTimesScalar if left.is_vector() && right.is_scalar() => Some(left),
        Core::MatrixTimesScalar if left.is_matrix() && right.is_scalar() => Some(left),
        Core::VectorTimesMatrix if left.is_vector() && right.is_matrix() && left.rows() == right.rows() => {
            Some(left.with_size(right.columns()))
        }
        Core::MatrixTimesVector if chains && right.is_vector() => Some(left.with_size(left.rows())),
        Core::MatrixTimesMatrix if chains && right.is_matrix() => {
            Some(Type::matrix(scalar, right.columns(), left.rows()))
        }
        _ => None,
    }
}
