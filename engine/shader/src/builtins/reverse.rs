//! From an instruction back to the built-in function that gives it.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{GlslStd450Op as Std, Op as Core, Scope};

use super::operators::{Signature, are_alike, in_class};
use super::{Action, Form, Pattern, Special, forms};
use crate::ir::{Class, Function, Module, Op, Type, Value, ValueKind};
use crate::reflect::Scalar;

/// A call of a built-in function.
pub(crate) struct Resolved {
    pub form: &'static Form,
    /// The operand that is the first argument. A subgroup's scope and operation come before it.
    pub first: usize,
    /// For a pointer, the type that it points to.
    pub signature: Signature,
}

/// The forms that have this instruction for some class of numbers.
pub(crate) fn forms_of(op: Op) -> &'static [&'static Form] {
    static FORMS: OnceLock<FxHashMap<Op, Vec<&'static Form>>> = OnceLock::new();
    let index = || {
        let mut index = FxHashMap::<Op, Vec<_>>::default();
        for form in forms() {
            let mut ops = instructions(form).to_vec();
            ops.dedup();
            ops.into_iter().filter(|&op| op != Core::Nop.into()).for_each(|op| index.entry(op).or_default().push(form));
        }
        index
    };
    let op = match op {
        Op::Std(Std::NMin) => Std::FMin.into(),
        Op::Std(Std::NMax) => Std::FMax.into(),
        Op::Std(Std::NClamp) => Std::FClamp.into(),
        op => op,
    };
    FORMS.get_or_init(index).get(&op).map_or(&[], Vec::as_slice)
}

/// For floats, signed integers, unsigned ones and bools.
pub(crate) fn instructions(form: &Form) -> [Op; 4] {
    match form.action {
        Action::Pure(ops) => ops,
        Action::Effect(op) => [op; 4],
        Action::Derivative(op) => [op.into(); 4],
        Action::Group { ops, .. } => ops.map(Op::from),
        Action::Special(Special::Atomic { ops: [float, signed, unsigned], .. }) => {
            [float, signed, unsigned, Core::Nop].map(Op::from)
        }
        _ => [Core::Nop.into(); 4],
    }
}

/// `None` if no function gives this instruction with such operands.
pub(crate) fn resolve(
    module: &Module,
    function: &Function,
    op: Op,
    result: Type,
    operands: &[Value],
) -> Option<Resolved> {
    let number = |value: &Value| match value.kind() {
        ValueKind::Literal(literal) => Some(literal.into()),
        _ => module.constants.bits(value.constant()?),
    };
    let resolve = |&form: &&'static Form| {
        let (mut first, mut arguments) = (0, operands);
        if let Action::Group { operation, last, .. } = form.action {
            let before = [Some(Scope::Subgroup as u64), operation.map(|it| it as u64)].into_iter().flatten();
            first = before.clone().count();
            before.map(Some).eq(operands.iter().take(first).map(number)).then_some(())?;
            arguments = &operands[first..];
            if let Some(last) = last {
                arguments = arguments.split_last().filter(|it| number(it.0) == Some(last.into()))?.1;
            }
        }
        let patterns = form.parameters.iter().filter(|pattern| !is_output(pattern));
        (!form.is_special() && patterns.clone().count() == arguments.len()).then_some(())?;
        let type_of = |(pattern, &value): (&Pattern, &Value)| match (pattern, module.pointer_of(function, value)) {
            (Pattern::Query | Pattern::Interpolant | Pattern::Payload | Pattern::CallableData, pointer) => {
                Some(pointer?.1)
            }
            (Pattern::Constant(_) | Pattern::Cluster | Pattern::Committed, _) if value.constant().is_none() => None,
            (_, pointer) => pointer.is_none().then(|| module.type_of(function, value)),
        };
        let types = patterns.clone().zip(arguments).map(type_of).collect::<Option<SmallVec<[Type; 4]>>>()?;
        let own = patterns.zip(&types).find(|it| matches!(it.0, Pattern::Same | Pattern::Interpolant));
        let own = own.map_or(Type::FLOAT, |it| *it.1);
        let wanted = Some(result).filter(|&result| form.result == Pattern::Same && are_alike(result, own));
        let signs = [Class::Signed, Class::Unsigned].map(|class| in_class(own, Some(class)));
        let mut generics = wanted.into_iter().chain([own]).chain(signs.into_iter().flatten());
        let signature = generics.find_map(|generic| signature(form, op, generic, &types))?;
        // Only the result tells `pack16` from `floatBitsToInt`.
        (op != Core::Bitcast.into() || are_alike(signature.result, result)).then_some(Resolved {
            form,
            first,
            signature,
        })
    };
    forms_of(op).iter().find_map(resolve)
}

fn is_output(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Out | Pattern::OutLike(_) | Pattern::OutTriangle)
}

fn signature(form: &Form, op: Op, generic: Type, operands: &[Type]) -> Option<Signature> {
    let scalar = generic.scalar().filter(|&scalar| form.scalars.contains(scalar) && form.shapes.admit(generic))?;
    let own = instructions(form)[scalar.class() as usize];
    (own == op || scalar.is_float() && matches!(op, Op::Std(Std::NMin | Std::NMax | Std::NClamp))).then_some(())?;
    let last = operands.last().copied().unwrap_or(generic);
    let type_of = |pattern: &Pattern| {
        Some(match *pattern {
            Pattern::Same | Pattern::Interpolant | Pattern::Out | Pattern::Spread => generic,
            Pattern::Component => generic.with_size(1),
            Pattern::Like(scalar) | Pattern::OutLike(scalar) => generic.with_scalar(scalar),
            Pattern::Signed => in_class(generic, Some(Class::Signed))?,
            Pattern::Exact(ty) | Pattern::Constant(ty) => ty,
            Pattern::AnyVector => Some(generic.with_size(last.rows())).filter(|ty| ty.is_vector())?,
            Pattern::Transposed => Type::matrix(scalar, generic.rows(), generic.columns()),
            Pattern::Outer => Type::matrix(scalar, last.rows(), generic.rows()),
            Pattern::Lane | Pattern::Cluster => Type::UINT,
            Pattern::Committed => Type::of(Scalar::I32),
            Pattern::Query => Type::RAY_QUERY,
            Pattern::Payload | Pattern::CallableData => last,
            Pattern::OutTriangle => Type::TRIANGLE,
        })
    };
    let inputs = form.parameters.iter().filter(|pattern| !is_output(pattern));
    let parameters = inputs.map(type_of).collect::<Option<SmallVec<_>>>()?;
    parameters.iter().zip(operands).all(|(a, b)| are_alike(*a, *b)).then_some(())?;
    let outputs = form.parameters.iter().filter(|pattern| is_output(pattern));
    let mut results = [&form.result].into_iter().chain(outputs).filter_map(type_of).filter(|&ty| ty != Type::VOID);
    Some(Signature { result: results.next().unwrap_or(Type::VOID), second: results.next(), parameters })
}
