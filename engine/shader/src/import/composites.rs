//! Instructions that build and take apart composites, and conversions between types that differ only in form.

use spirv::Op as Core;

use super::words::Word;
use super::{Importer, Outcome, Required, ensure, refuse, unsupported};
use crate::builtins::are_alike;
use crate::ir::{ConstantKind, Type, Value};
use crate::{SpirvVersion, evaluate};

/// The most scalars, vectors and matrices that are converted one by one.
const MOST_CONVERTED: u32 = 4096;

impl Importer<'_> {
    /// Changes the signs of integers, or the layout.
    pub(super) fn coerce(&mut self, value: Value, to: Type) -> Outcome<Value> {
        let from = self.type_of(value);
        match value.constant().map(|constant| self.module.constants.kind(constant)) {
            _ if from == to => return Ok(value),
            Some(ConstantKind::Undefined) if to != Type::VOID => return Ok(self.module.constants.undefined(to).into()),
            _ if !are_alike(from, to) => return self.convert_parts(value, from, to),
            _ => {}
        }
        if let Some(folded) = evaluate::fold_known(self.module, Core::Bitcast.into(), to, &[value]) {
            return Ok(folded);
        } else if self.body.range.is_empty() {
            // A cast cannot be specialized, but a sum can have the other sign.
            let zero = self.module.constants.zero(to).into();
            return self.compute(Core::IAdd, to, &[value, zero]);
        }
        self.compute(Core::Bitcast, to, &[value])
    }

    fn convert_parts(&mut self, value: Value, from: Type, to: Type) -> Outcome<Value> {
        let types = &self.module.types;
        let Some(count) = types
            .part_count(from)
            .filter(|&it| !from.is_numeric() && !to.is_numeric() && types.part_count(to) == Some(it))
        else {
            let [from, to] = [from, to].map(|ty| crate::diagnostics::printable(&types.name(ty, self.names)));
            return refuse(format!("an operand is a `{from}`, where a `{to}` is needed"));
        };
        if types.contents(from).components > MOST_CONVERTED {
            return unsupported("converting so large a value to another layout");
        }
        let part = |index| {
            let [from, to] = [from, to].map(|ty| self.module.types.part(ty, index));
            self.compute(Core::CompositeExtract, from, &[value, Value::literal(index)])
                .and_then(|it| self.coerce(it, to))
        };
        let parts = (0..count).map(part).collect::<Outcome<Vec<_>>>()?;
        self.compute(Core::CompositeConstruct, to, &parts)
    }

    /// Whether `OpCopyLogical` converts between the two.
    fn match_logically(&self, one: Type, other: Type) -> bool {
        let types = &self.module.types;
        match (types.as_array(one), types.as_array(other), types.as_struct(one).and(types.as_struct(other))) {
            _ if one == other => true,
            (Some(one), Some(other), _) => one.1 == other.1 && self.match_logically(one.0, other.0),
            (_, _, Some(_)) => {
                let matches = |index| self.match_logically(types.part(one, index), types.part(other, index));
                types.part_count(one) == types.part_count(other) && (0..types.part_count(one).unwrap_or(0)).all(matches)
            }
            _ => false,
        }
    }

    /// One value for each component, column, element or member.
    pub(super) fn parts(&mut self, ty: Type, ids: &[Word]) -> Outcome<Vec<Value>> {
        let count = self.module.types.part_count(ty).or_else(|| self.module.types.as_array(ty)?.1.get());
        ensure(count == Some(ids.len() as u32), "a composite has the wrong number of parts")?;
        (0..).zip(ids).map(|(index, &id)| self.value_as(id, self.module.types.part(ty, index))).collect()
    }

    /// The type at the end of some literal indices, and those as operands.
    fn path(&self, mut ty: Type, indices: &[Word]) -> Outcome<(Type, Vec<Value>)> {
        let types = &self.module.types;
        for &index in indices {
            let count = types.part_count(ty).or_else(|| types.as_array(ty)?.1.get());
            ensure(count.is_some_and(|count| index < count), "an index is out of range")?;
            ty = types.part(ty, index);
        }
        ensure(!indices.is_empty(), "an index is missing")?;
        Ok((ty, indices.iter().copied().map(Value::literal).collect()))
    }

    fn vector(&mut self, id: Word, like: Type) -> Outcome<Value> {
        let value = self.value(id)?;
        let own = self.type_of(value);
        ensure(own.is_scalar_or_vector() && like.is_scalar_or_vector(), "this needs a vector")?;
        self.coerce(value, like.with_size(own.rows()))
    }

    /// The first components of a vector.
    pub(super) fn shorten(&mut self, value: Value, size: u32) -> Outcome<Value> {
        let ty = self.type_of(value);
        ensure(ty.is_scalar_or_vector() && (1..=ty.rows()).contains(&size), "an operand has too few components")?;
        match size {
            _ if size == ty.rows() => Ok(value),
            1 => self.compute(Core::CompositeExtract, ty.with_size(1), &[value, Value::literal(0)]),
            _ => {
                let operands: Vec<_> = [value; 2].into_iter().chain((0..size).map(Value::literal)).collect();
                self.compute(Core::VectorShuffle, ty.with_size(size), &operands)
            }
        }
    }

    /// `None` if the instruction is of another kind.
    pub(super) fn rearrangement(&mut self, op: Core, ty: Type, ids: &[Word]) -> Outcome<Option<Value>> {
        let (ty, operands) = match (op, ids) {
            (Core::CopyObject, &[id]) => return self.value(id).map(Some),
            (Core::CopyLogical, &[id]) => {
                let value = self.value(id)?;
                if self.type_of(value) == ty || !self.match_logically(self.type_of(value), ty) {
                    return self.coerce(value, ty).map(Some);
                }
                (ty, vec![value])
            }
            (Core::CompositeExtract, [whole, indices @ ..]) => {
                let whole = self.value(*whole)?;
                self.path(self.type_of(whole), indices).map(|(ty, path)| (ty, [vec![whole], path].concat()))?
            }
            (Core::CompositeInsert, [part, whole, indices @ ..]) => {
                let (part_type, path) = self.path(ty, indices)?;
                (ty, [vec![self.value_as(*part, part_type)?, self.value_as(*whole, ty)?], path].concat())
            }
            (Core::CompositeConstruct, _) if ty.is_vector() => {
                let parts = ids.iter().map(|&id| self.vector(id, ty)).collect::<Outcome<Vec<_>>>()?;
                let count: u32 = parts.iter().map(|&part| self.type_of(part).rows()).sum();
                ensure(count == ty.rows() && parts.len() > 1, "a vector has the wrong number of components")?;
                (ty, parts)
            }
            (Core::CompositeConstruct, _) => (ty, self.parts(ty, ids)?),
            (Core::VectorShuffle, [first, second, indices @ ..]) => {
                let mut operands = vec![self.vector(*first, ty)?, self.vector(*second, ty)?];
                let sizes = [0, 1].map(|index| self.type_of(operands[index]).rows());
                // All ones stands for any component.
                let indices = indices.iter().map(|&index| if index == u32::MAX { 0 } else { index });
                let fits = indices.len() as u32 == ty.rows() && indices.clone().all(|it| it < sizes[0] + sizes[1]);
                ensure(fits && ty.is_vector() && !sizes.contains(&1), "a shuffle has the wrong components")?;
                operands.extend(indices.map(Value::literal));
                (ty, operands)
            }
            (Core::VectorExtractDynamic, &[vector, index]) => {
                let vector = self.value(vector)?;
                let own = Some(self.type_of(vector)).filter(|it| it.is_vector()).or_refuse("this needs a vector")?;
                (own.with_size(1), vec![vector, self.index(index)?])
            }
            (Core::VectorInsertDynamic, &[vector, part, index]) if ty.is_vector() => {
                (ty, vec![self.value_as(vector, ty)?, self.value_as(part, ty.with_size(1))?, self.index(index)?])
            }
            (Core::Select, &[condition, first, second]) => {
                let condition = self.vector(condition, Type::BOOL)?;
                let size = self.type_of(condition).rows();
                ensure(size == 1 || ty.is_vector() && size == ty.rows(), "the condition has the wrong size")?;
                let is_plain = ty.is_scalar_or_vector() && size == ty.rows() || self.module.types.is_reference(ty);
                ensure(is_plain || self.options.spirv() >= SpirvVersion::V1_4, "this choice needs SPIR-V 1.4")?;
                (ty, vec![condition, self.value_as(first, ty)?, self.value_as(second, ty)?])
            }
            _ => return Ok(None),
        };
        self.compute(op, ty, &operands).map(Some)
    }
}
