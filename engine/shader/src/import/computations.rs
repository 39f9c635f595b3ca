//! Instructions that GLSL has an operator or a function for, and those that can be spelled with such.

use spirv::{GlslStd450Op as Std, GroupOperation, NonsemanticDebugprintfOp, Op as Core, Scope};

use super::memory::Place;
use super::words::{Raw, Word, text};
use super::{Importer, Outcome, Required, ensure, refuse, unsupported};
use crate::builtins::{Action, Pattern, are_alike, forms_of, in_class, operator_signature, operator_spelling, resolve};
use crate::check::works_on_bits;
use crate::diagnostics::printable;
use crate::ir::{Class, Op, Type, TypeKind, Value};
use crate::reflect::Scalar;

/// Whether a built-in function's parameter can point there.
fn suits(place: &Place, pattern: &Pattern) -> bool {
    use spirv::StorageClass::*;
    let is_variable_in = |classes: [_; 2]| place.indices.is_empty() && classes.contains(&place.storage);
    match pattern {
        Pattern::Payload => is_variable_in([RayPayloadKHR, IncomingRayPayloadKHR]),
        Pattern::CallableData => is_variable_in([CallableDataKHR, IncomingCallableDataKHR]),
        Pattern::Interpolant => place.storage == Input,
        _ => true,
    }
}

impl Importer<'_> {
    pub(super) fn computation(&mut self, op: Core, ty: Type, ids: &[Word]) -> Outcome<Value> {
        use Core::*;
        if let Some(value) = self.rearrangement(op, ty, ids)? {
            return Ok(value);
        }
        let opposite = match op {
            FUnordLessThan => Some(FOrdGreaterThanEqual),
            FUnordLessThanEqual => Some(FOrdGreaterThan),
            FUnordGreaterThan => Some(FOrdLessThanEqual),
            FUnordGreaterThanEqual => Some(FOrdLessThan),
            _ => None,
        };
        let is_spelled = matches!(
            op,
            FOrdNotEqual | FUnordEqual | SRem | FRem | QuantizeToF16 | Bitcast | ConvertUToPtr | ConvertPtrToU
        );
        if operator_spelling(op).is_none() && opposite.is_none() && !is_spelled {
            return match op {
                DemoteToHelperInvocation => self.compute(op, Type::VOID, &[]),
                SubgroupBallotKHR => self
                    .value_as(ids[0], Type::BOOL)
                    .and_then(|it| self.compute(op, Type::vector(Scalar::U32, 4), &[it])),
                _ => self.builtin(op.into(), ty, ids),
            };
        }
        let values = ids.iter().map(|&id| self.value(id)).collect::<Outcome<Vec<_>>>()?;
        match (op, &values[..]) {
            _ if let Some(opposite) = opposite => {
                self.operator(opposite, ty, &values).and_then(|it| self.operator(LogicalNot, ty, &[it]))
            }
            // These differ only for NaN, which Vulkan need not keep.
            (FOrdNotEqual, _) => self.operator(FUnordNotEqual, ty, &values),
            (FUnordEqual, _) => self.operator(FOrdEqual, ty, &values),
            (SRem | FRem, &[dividend, divisor]) => {
                let [divide, multiply, subtract] = if op == SRem { [SDiv, IMul, ISub] } else { [FDiv, FMul, FSub] };
                let mut quotient = self.operator(divide, ty, &values)?;
                if op == FRem {
                    quotient = self.compute(Std::Trunc, ty, &[quotient])?;
                }
                let product = self.operator(multiply, ty, &[divisor, quotient])?;
                self.operator(subtract, ty, &[dividend, product])
            }
            (QuantizeToF16, &[value]) => self.quantize(value),
            (Bitcast | ConvertUToPtr | ConvertPtrToU, &[value]) => self.reinterpret(value, ty),
            _ => self.operator(op, ty, &values),
        }
    }

    fn misfit<T>(&self, op: Op, values: &[Value]) -> Outcome<T> {
        let name = |&value: &Value| printable(&self.module.types.name(self.type_of(value), self.names));
        let types = values.iter().map(name).collect::<Vec<_>>().join(", ");
        refuse(format!("{} does not take ({types}), or cannot give its type from those", op.name()))
    }

    pub(super) fn operator(&mut self, op: Core, ty: Type, values: &[Value]) -> Outcome<Value> {
        let types: Vec<_> = values.iter().map(|&value| self.type_of(value)).collect();
        let Some(signature) = operator_signature(op, ty, &types) else { return self.misfit(op.into(), values) };
        let operands = values.iter().zip(signature.parameters).map(|(&value, ty)| self.coerce(value, ty));
        let operands = operands.collect::<Outcome<Vec<_>>>()?;
        self.compute(op, signature.result, &operands)
    }

    fn quantize(&mut self, value: Value) -> Outcome<Value> {
        let (ty, pair) = (self.type_of(value), Type::vector(Scalar::F32, 2));
        ensure(ty.is_scalar_or_vector() && ty.scalar() == Some(Scalar::F32), "only floats can be quantized")?;
        let component = |index| {
            let number = if ty.is_scalar() {
                value
            } else {
                self.compute(Core::CompositeExtract, Type::FLOAT, &[value, Value::literal(index)])?
            };
            let both = self.compute(Core::CompositeConstruct, pair, &[number; 2])?;
            let packed = self.compute(Std::PackHalf2x16, Type::UINT, &[both])?;
            self.compute(Std::UnpackHalf2x16, pair, &[packed]).and_then(|both| self.shorten(both, 1))
        };
        let parts = (0..ty.rows()).map(component).collect::<Outcome<Vec<_>>>()?;
        if ty.is_scalar() { Ok(parts[0]) } else { self.compute(Core::CompositeConstruct, ty, &parts) }
    }

    fn reinterpret(&mut self, value: Value, to: Type) -> Outcome<Value> {
        let (from, types) = (self.type_of(value), &self.module.types);
        let bytes = |ty: Type| match ty.scalar() {
            Some(scalar) if scalar != Scalar::Bool && !ty.is_matrix() => Some(scalar.size() * ty.rows()),
            _ => types.is_reference(ty).then_some(8),
        };
        let address =
            |ty| in_class(ty, Some(Class::Unsigned)).filter(|it| it.scalar().is_some_and(|it| it.size() >= 4));
        match (types.is_reference(from), types.is_reference(to)) {
            _ if are_alike(from, to) => Ok(value),
            _ if bytes(from).is_none() || bytes(from) != bytes(to) => self.misfit(Core::Bitcast.into(), &[value]),
            (true, false) => {
                let to = address(to).or_refuse("an address is made of integers")?;
                self.compute(if to.is_scalar() { Core::ConvertPtrToU } else { Core::Bitcast }, to, &[value])
            }
            (false, true) => {
                let value = self.coerce(value, address(from).or_refuse("an address is made of integers")?)?;
                self.compute(if from.is_scalar() { Core::ConvertUToPtr } else { Core::Bitcast }, to, &[value])
            }
            _ => self.compute(Core::Bitcast, to, &[value]),
        }
    }

    /// An instruction of a built-in function.
    fn builtin(&mut self, op: Op, ty: Type, ids: &[Word]) -> Outcome<Value> {
        let Some(any) = forms_of(op).first().filter(|_| !self.body.range.is_empty()) else {
            return unsupported(op.name());
        };
        let has_operation = matches!(any.action, Action::Group { operation: Some(_), .. });
        let mut operands = Vec::new();
        for (index, &id) in ids.iter().enumerate() {
            operands.push(match any.parameters.get(index) {
                _ if has_operation && index == 1 => {
                    Value::literal(GroupOperation::from_u32(id).map_or(0, |it| it as u32))
                }
                Some(pattern @ (Pattern::Query | Pattern::Interpolant | Pattern::Payload | Pattern::CallableData)) => {
                    let place = self.place(id)?;
                    if !suits(&place, pattern) {
                        return refuse(format!("{} cannot take this {:?} pointer", op.name(), place.storage));
                    }
                    self.pointer(&place)?
                }
                Some(Pattern::Exact(Type::ACCELERATION_STRUCTURE)) => self.opaque(id, false)?,
                _ => self.value(id)?,
            });
        }
        let Some(found) = resolve(self.module, &self.body.function, op, ty, &operands) else {
            return self.misfit(op, &operands);
        };
        let is_vector = |value: &Value| self.type_of(*value).is_vector();
        let needs_vectors = matches!(op, Op::Core(Core::Dot | Core::Any | Core::All));
        // GLSL's forms for smaller integers are widened by the checker, since Vulkan has none.
        let is_narrow = |value: &Value| self.type_of(*value).scalar().is_some_and(|scalar| scalar.size() < 4);
        let needs_words = works_on_bits(op) && operands.first().is_some_and(is_narrow);
        if needs_words || needs_vectors && !operands.iter().all(is_vector) {
            return self.misfit(op, &operands);
        } else if !found.form.stages.contains(self.module.stage) {
            return refuse(format!("{} cannot be used in a {} shader", op.name(), self.module.stage));
        }
        for (operand, &ty) in operands[found.first..].iter_mut().zip(&found.signature.parameters) {
            if self.module.pointer_of(&self.body.function, *operand).is_none() {
                *operand = self.coerce(*operand, ty)?;
            }
        }
        // Only their values have been looked at, and not their types.
        if let Action::Group { last, .. } = found.form.action {
            operands[0] = self.uint(Scope::Subgroup as u32);
            if let (Some(last), Some(operand)) = (last, operands.last_mut()) {
                *operand = self.uint(last.into());
            }
        }
        let first = found.signature.result;
        let ty = found.signature.second.map_or(first, |second| self.module.types.intern(TypeKind::Pair(first, second)));
        self.compute(op, ty, &operands)
    }

    pub(super) fn extended(&mut self, raw: &Raw<'_>) -> Outcome<Value> {
        let (set, number, ids) = (
            self.binary.set_of(raw).or_refuse("the instruction's set is missing")?,
            raw.operands[1],
            &raw.operands[2..],
        );
        match (set.as_str(), Std::from_u32(number), ids) {
            ("GLSL.std.450", Some(op @ (Std::Modf | Std::Frexp)), &[value, pointer]) => {
                let op = if op == Std::Modf { Std::ModfStruct } else { Std::FrexpStruct };
                let pair = self.builtin(op.into(), Type::VOID, &[value])?;
                let [result, stored] = [0, 1].map(|index| {
                    self.push(
                        Core::CompositeExtract,
                        self.module.types.part(self.type_of(pair), index),
                        &[pair, Value::literal(index)],
                    )
                });
                self.place(pointer).and_then(|place| self.store(&place, stored, &[])).map(|()| result)
            }
            ("GLSL.std.450", Some(op), _) => self.builtin(op.into(), self.data_type(raw.ty)?, ids),
            ("NonSemantic.DebugPrintf", _, [format, arguments @ ..])
                if number == NonsemanticDebugprintfOp::DebugPrintf as u32 =>
            {
                let format = self
                    .binary
                    .definition(*format)
                    .filter(|it| it.op == Core::String)
                    .or_refuse("a format is a string")?;
                let mut operands = vec![self.module.strings.push(text(format.operands).0).into()];
                arguments.iter().try_for_each(|&id| self.value(id).map(|value| operands.push(value)))?;
                Ok(self.push(Op::Printf, Type::VOID, &operands))
            }
            _ if set.starts_with("NonSemantic.") || set.contains("DebugInfo") => Ok(Value::NONE),
            _ => unsupported(format!("instruction {number} of {}", printable(&set))),
        }
    }
}
