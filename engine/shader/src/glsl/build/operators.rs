//! Operators, conversions and choices.

use spirv::Op as Core;

use super::{Builder, Built};
use crate::builtins::{Form, Pattern};
use crate::builtins::{Spelling, are_alike, forms_of, in_class, operator_signature, operator_spelling};
use crate::extension::{Extension, Extensions};
use crate::glsl::tree::{Effect, Expression, Kind};
use crate::glsl::{Outcome, Unit};
use crate::ir::{Class, Constant, ConstantKind, Instruction, Op, Type, Value};
use crate::reflect::Scalar;

impl Unit<'_> {
    /// Changes a number's sign or width.
    pub(in crate::glsl) fn cast(&mut self, value: Expression, ty: Type) -> Expression {
        let known = value.constant().filter(|_| are_alike(value.ty, ty) && value.ty != ty);
        let folded =
            known.and_then(|it| crate::evaluate::fold_known(self.module, Core::Bitcast.into(), ty, &[it.into()]));
        match (folded.and_then(Value::constant), value) {
            (Some(constant), _) => Expression::new(Kind::Constant(constant), ty, []),
            (None, mut value)
                if value.kind == Kind::Construct
                    && value.operands.len() == 1
                    && value.operands[0].ty == ty
                    && are_alike(value.ty, ty) =>
            {
                value.operands.swap_remove(0)
            }
            (None, value) => value.convert(ty),
        }
    }

    /// The scalar that a vector repeats, if it does.
    pub(super) fn repeated(&self, vector: &Expression) -> Option<Expression> {
        let (scalar, constants) = (Some(vector.ty).filter(|it| it.is_vector())?.with_size(1), &self.module.constants);
        match (&vector.kind, &vector.operands[..]) {
            (Kind::Construct, [only]) if only.ty == scalar => Some(only.clone()),
            (&Kind::Constant(constant), _) if let ConstantKind::Composite(parts) = constants.kind(constant) => {
                let parts = constants.operands(parts);
                let first = parts[0].constant().filter(|_| parts.iter().all(|part| *part == parts[0]))?;
                Some(Expression::new(Kind::Constant(first), scalar, []))
            }
            _ => None,
        }
    }

    /// Whether it is known, and each component is this number.
    fn is_whole(&self, constant: Option<Constant>, number: u8) -> bool {
        let (constants, mut bits) = (&self.module.constants, [0; 16]);
        let Some(constant) = constant.filter(|&it| constants.is_known(it)) else { return false };
        let (count, scalar) = (constants.components(constant, &mut bits), constants.ty(constant).scalar());
        scalar
            .is_some_and(|it| bits[..count].iter().all(|&bits| bits == crate::evaluate::scalar::from_whole(it, number)))
    }

    pub(super) fn function(
        &mut self,
        name: &'static str,
        effect: Effect,
        ty: Type,
        arguments: Vec<Expression>,
    ) -> Expression {
        self.called.insert(name);
        Expression::new(Kind::Builtin(name, effect), ty, arguments)
    }

    /// An operator, a conversion or a `Select`: all that a specialization constant can do besides moving parts.
    pub(in crate::glsl) fn operator(
        &mut self,
        op: Core,
        ty: Type,
        mut operands: Vec<Expression>,
    ) -> Option<Expression> {
        if op == Core::Select {
            return Some(self.select(ty, operands.try_into().ok()?));
        } else if op == Core::IAdd && operands[0].ty != ty && self.is_whole(operands[1].constant(), 0) {
            return Some(operands.swap_remove(0).convert(ty));
        }
        let signature = operator_signature(op, ty, &operands.iter().map(|it| it.ty).collect::<Vec<_>>())?;
        let mut operands: Vec<_> =
            operands.into_iter().zip(signature.parameters).map(|(it, ty)| self.cast(it, ty)).collect();
        let (own, is_vector) = (signature.result, signature.result.is_vector());
        let value = match operator_spelling(op)? {
            Spelling::Conversion => operands.swap_remove(0).convert(own),
            Spelling::Prefix("!") if is_vector => self.function("not", Effect::None, own, operands),
            Spelling::Prefix("!") => operands.swap_remove(0).not(),
            Spelling::Prefix(text) => Expression::new(Kind::Prefix(text), own, operands),
            Spelling::Infix(text @ ("&&" | "||")) if is_vector => {
                let numbers = own.with_scalar(Scalar::U32);
                let operands: Vec<_> = operands.into_iter().map(|it| it.convert(numbers)).collect();
                Expression::new(Kind::Infix(&text[..1]), numbers, operands).convert(own)
            }
            Spelling::Infix(_) if is_vector && own.scalar() == Some(Scalar::Bool) => {
                self.function(forms_of(op.into()).first()?.name, Effect::None, own, operands)
            }
            Spelling::Infix(text) => {
                // A scalar spreads by itself, except on the left of a shift.
                let may_spread =
                    |index: usize| operands[1 - index].ty.is_vector() && (index == 1 || !matches!(text, "<<" | ">>"));
                let spread = [1, 0]
                    .into_iter()
                    .filter(|&it| may_spread(it))
                    .find_map(|it| Some((it, self.repeated(&operands[it])?)));
                spread.into_iter().for_each(|(index, scalar)| operands[index] = scalar);
                Expression::new(Kind::Infix(text), own, operands)
            }
        };
        Some(value.convert(ty))
    }

    fn select(&mut self, ty: Type, [condition, first, second]: [Expression; 3]) -> Expression {
        let condition = self.repeated(&condition).unwrap_or(condition);
        let has_size = ty.is_scalar_or_vector() && ty.rows() == condition.ty.rows();
        match condition.ty.is_scalar() {
            _ if has_size && self.is_whole(first.constant(), 1) && self.is_whole(second.constant(), 0) => {
                condition.convert(ty)
            }
            true => Expression::new(Kind::Choice, ty, [condition, first, second]),
            false => self.function("mix", Effect::None, ty, vec![second, first, condition]),
        }
    }
}

impl Builder<'_, '_> {
    pub(super) fn builtin(
        &mut self,
        name: &'static str,
        effect: Effect,
        ty: Type,
        arguments: Vec<Expression>,
    ) -> Expression {
        self.unit.function(name, effect, ty, arguments)
    }

    pub(super) fn operation(&mut self, instruction: &Instruction, operands: &[Value]) -> Outcome<Built> {
        let op = match instruction.op {
            Op::Core(Core::Nop) | Op::Declare | Op::EnterScope | Op::ResumeScope | Op::Note => {
                return Ok(Built::Nothing);
            }
            Op::Core(op) => op,
            _ => return self.function_call(instruction, operands),
        };
        let ty = self.shape(instruction.ty);
        if op == Core::Select || operator_spelling(op).is_some() {
            let operands = self.values(operands);
            return self
                .unit
                .operator(op, ty, operands)
                .map(Built::Value)
                .ok_or_else(|| format!("Op{op:?} with these types"));
        } else if let Core::Bitcast | Core::ConvertUToPtr | Core::ConvertPtrToU = op {
            let value = self.value(operands[0]);
            return if are_alike(value.ty, ty) {
                Ok(Built::Cheap(self.unit.cast(value, ty)))
            } else {
                self.reinterpret(value, ty).map(Built::Value)
            };
        }
        match self.movement(op, instruction, operands)? {
            Some(built) => Ok(built),
            None => {
                self.image_operation(op, ty, operands)?.map_or_else(|| self.function_call(instruction, operands), Ok)
            }
        }
    }

    fn reinterpret(&mut self, value: Expression, to: Type) -> Outcome<Expression> {
        let (from, types) = (value.ty, &self.unit.module.types);
        if types.is_reference(from) || types.is_reference(to) {
            if from.is_vector() || to.is_vector() {
                self.unit.require(Extension::ExtBufferReferenceUvec2);
            }
            return Ok(value.convert(to));
        }
        let converts = |from: Type, to: Type| {
            let fits = |form: &&&Form| match (form.parameters, form.result) {
                ([Pattern::Same], Pattern::Like(scalar)) => {
                    from.scalar().is_some_and(|it| form.scalars.contains(it)) && from.with_scalar(scalar) == to
                }
                (&[Pattern::Exact(parameter)], Pattern::Exact(result)) => (parameter, result) == (from, to),
                _ => false,
            };
            forms_of(Core::Bitcast.into()).iter().find(fits).copied()
        };
        // What has no function of its own goes by way of unsigned integers.
        let unsigned = |ty: Type| ty.scalar().map_or(ty, |it| ty.with_scalar(Scalar::integer(it.size(), false)));
        let way: &[Type] = if converts(from, to).is_some() { &[to] } else { &[unsigned(from), unsigned(to), to] };
        way.iter().try_fold(value, |value, &ty| {
            if in_class(ty, Some(Class::Signed)).is_some() && are_alike(value.ty, ty) || value.ty == ty {
                return Ok(value.convert(ty));
            }
            let form = converts(value.ty, ty)
                .ok_or_else(|| format!("a cast of `{}` to `{}`", from.numeric_name(), to.numeric_name()))?;
            if form.needs != Extensions::NONE {
                self.unit.require(Extension::ExtShaderExplicitArithmeticTypes);
            }
            Ok(self.builtin(form.name, Effect::None, ty, vec![value]))
        })
    }
}
