//! Whole arrays and structs: comparing them, copying them between layouts, and filling them with zeros.

use spirv::{Op as Core, StorageClass};

use super::{Lowerer, Values};
use crate::SpirvVersion;
use crate::ir::{Class, Length, Type, Value};
use crate::reflect::Scalar;

/// An array with more numbers than this is walked by a loop, not element by element.
const UNROLLED_COMPONENTS: u32 = 64;

impl Lowerer<'_> {
    /// The same value as a type that differs only in layout, and in holding bools as `uint`.
    #[inline]
    pub(super) fn relayout(&mut self, value: Value, from: Type, to: Type) -> Value {
        if from == to || self.module.types.contents(from).opaque { value } else { self.convert_layout(value, from, to) }
    }

    fn convert_layout(&mut self, value: Value, from: Type, to: Type) -> Value {
        if to.is_numeric() {
            let zero = self.module.constants.zero(to.with_scalar(Scalar::U32)).into();
            if to.scalar() == Some(Scalar::Bool) {
                return self.compute(Core::INotEqual, to, &[value, zero]);
            }
            let one = self.module.constants.numeric(to, &[1; 4]).into();
            return self.compute(Core::Select, to, &[value, one, zero]);
        }
        let has_bools = [from, to].iter().any(|&ty| self.module.types.contents(ty).scalars.contains(Scalar::Bool));
        if self.options.spirv() >= SpirvVersion::V1_4 && !has_bools {
            return self.emit(Core::CopyLogical, to, &[value]);
        }
        if let Some(count) = self.loop_count(from) {
            let (source, result) = (self.spill(value, from), self.temporary(to));
            self.counted_loop(count, |lowerer, index| {
                let element = lowerer.load_element(source, from, index);
                let element =
                    lowerer.relayout(element, lowerer.module.types.part(from, 0), lowerer.module.types.part(to, 0));
                let pointer = lowerer.element_pointer((result, StorageClass::Function), to, index);
                lowerer.emit(Core::Store, Type::VOID, &[pointer, element]);
            });
            return self.emit(Core::Load, to, &[result]);
        }
        let parts: Values = (0..self.module.types.part_count(to).unwrap_or(0))
            .map(|index| {
                let part = self.part(value, from, index);
                self.relayout(part, self.module.types.part(from, index), self.module.types.part(to, index))
            })
            .collect();
        self.compute(Core::CompositeConstruct, to, &parts)
    }

    pub(super) fn equal(&mut self, a: Value, b: Value, ty: Type) -> Value {
        if let Some(scalar) = ty.scalar().filter(|_| !ty.is_matrix()) {
            let op = match scalar.class() {
                Class::Float => Core::FOrdEqual,
                Class::Bool => Core::LogicalEqual,
                Class::Signed | Class::Unsigned => Core::IEqual,
            };
            let each = self.compute(op, ty.with_scalar(Scalar::Bool), &[a, b]);
            return if ty.is_scalar() { each } else { self.compute(Core::All, Type::BOOL, &[each]) };
        }
        if let Some(count) = self.loop_count(ty) {
            let (arrays, result) = ([a, b].map(|array| self.spill(array, ty)), self.temporary(Type::BOOL));
            let initial = self.module.constants.bool(true).into();
            self.emit(Core::Store, Type::VOID, &[result, initial]);
            self.counted_loop(count, |lowerer, index| {
                let [a, b] = arrays.map(|array| lowerer.load_element(array, ty, index));
                let equal = lowerer.equal(a, b, lowerer.module.types.part(ty, 0));
                let so_far = lowerer.emit(Core::Load, Type::BOOL, &[result]);
                let both = lowerer.emit(Core::LogicalAnd, Type::BOOL, &[so_far, equal]);
                lowerer.emit(Core::Store, Type::VOID, &[result, both]);
            });
            return self.emit(Core::Load, Type::BOOL, &[result]);
        }
        let mut all = None;
        for index in 0..self.module.types.part_count(ty).unwrap_or(0) {
            let [a, b] = [a, b].map(|whole| self.part(whole, ty, index));
            let equal = self.equal(a, b, self.module.types.part(ty, index));
            all = Some(all.map_or(equal, |all| self.compute(Core::LogicalAnd, Type::BOOL, &[all, equal])));
        }
        all.unwrap_or(Value::NONE)
    }

    /// Whether a null constant of the type would be slow: drivers expand one into a store for each number.
    pub(super) fn is_filled_by_loop(&self, ty: Type) -> bool {
        let contents = self.module.types.contents(ty);
        contents.array && contents.components > UNROLLED_COMPONENTS
    }

    /// Stores zeros in the part of a variable that `chain`, the operands of an access chain, leads to.
    pub(super) fn fill_with_zeros(&mut self, chain: &[Value], storage: StorageClass, ty: Type) {
        let fill_part = |lowerer: &mut Self, index: Value, part: u32| {
            let chain: Values = chain.iter().copied().chain([index]).collect();
            lowerer.fill_with_zeros(&chain, storage, lowerer.module.types.part(ty, part));
        };
        if !self.is_filled_by_loop(ty) {
            let (pointer_type, zero) = (self.module.types.pointer(storage, ty), self.module.constants.zero(ty));
            let pointer =
                if let [variable] = *chain { variable } else { self.emit(Core::AccessChain, pointer_type, chain) };
            self.emit(Core::Store, Type::VOID, &[pointer, zero.into()]);
        } else if let Some(count) = self.loop_count(ty) {
            self.counted_loop(count, |lowerer, index| fill_part(lowerer, index, 0));
        } else {
            for member in 0..self.module.types.part_count(ty).unwrap_or(0) {
                let index = self.module.constants.int(member as i32).into();
                fill_part(self, index, member);
            }
        }
    }

    /// The length of an array that needs a loop.
    fn loop_count(&mut self, ty: Type) -> Option<Value> {
        match self.module.types.as_array(ty)?.1 {
            Length::Fixed(length) if self.module.types.contents(ty).components > UNROLLED_COMPONENTS => {
                Some(self.module.constants.uint(length).into())
            }
            Length::Specialized { constant, .. } => Some(match self.module.constants.ty(constant).scalar()?.size() {
                4 => constant.into(),
                _ => self.emit(Core::UConvert, Type::UINT, &[constant.into()]),
            }),
            _ => None,
        }
    }

    fn part(&mut self, whole: Value, ty: Type, index: u32) -> Value {
        self.compute(Core::CompositeExtract, self.module.types.part(ty, index), &[whole, Value::literal(index)])
    }

    fn element_pointer(&mut self, (array, storage): (Value, StorageClass), ty: Type, index: Value) -> Value {
        let pointer = self.module.types.pointer(storage, self.module.types.part(ty, 0));
        self.emit(Core::AccessChain, pointer, &[array, index])
    }

    fn load_element(&mut self, array: (Value, StorageClass), ty: Type, index: Value) -> Value {
        let pointer = self.element_pointer(array, ty, index);
        self.emit(Core::Load, self.module.types.part(ty, 0), &[pointer])
    }
}
