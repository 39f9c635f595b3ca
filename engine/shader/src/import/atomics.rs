//! Atomic operations and barriers.

use spirv::{Op as Core, StorageClass};

use super::words::{Raw, Word};
use super::{Importer, Outcome, Required, ensure, unsupported};
use crate::builtins::{Action, Special, forms_of};
use crate::ir::{Class, ImageClass, Type, Value};
use crate::reflect::Dimension;

impl Importer<'_> {
    /// `None` if the instruction is of another kind.
    pub(super) fn atomic(&mut self, raw: &Raw<'_>) -> Option<Outcome<Value>> {
        let op = match raw.op {
            Core::ControlBarrier | Core::MemoryBarrier => {
                return Some(self.scopes(raw.operands).map(|operands| self.push(raw.op, Type::VOID, &operands)));
            }
            Core::AtomicIIncrement | Core::AtomicIDecrement | Core::AtomicISub => Core::AtomicIAdd,
            op => op,
        };
        let Action::Special(Special::Atomic { ops, .. }) = forms_of(op.into()).first()?.action else { return None };
        Some(self.atomic_operation(raw, op, ops))
    }

    /// Scopes and semantics.
    fn scopes(&mut self, ids: &[Word]) -> Outcome<Vec<Value>> {
        ids.iter().map(|&id| self.known(id).map(|bits| self.uint(bits))).collect()
    }

    fn atomic_operation(&mut self, raw: &Raw<'_>, op: Core, ops: [Core; 3]) -> Outcome<Value> {
        let (pointer, ty) = match self.definition(raw.operands[0])? {
            texel if texel.op == Core::ImageTexelPointer => self.texel_pointer(texel.operands)?,
            _ => self.place(raw.operands[0]).and_then(|place| Ok((self.pointer(&place)?, place.ty)))?,
        };
        let scalar = ty.scalar().filter(|it| ty.is_scalar() && it.size() >= 4 && it.class() != Class::Bool);
        if scalar.is_none_or(|scalar| ops[scalar.class() as usize] != op) {
            return unsupported(format!("Op{:?} on `{}`", raw.op, ty.numeric_name()));
        }
        let (scopes, values) = raw.operands[1..].split_at(if op == Core::AtomicCompareExchange { 3 } else { 2 });
        let mut operands = [vec![pointer], self.scopes(scopes)?].concat();
        values.iter().try_for_each(|&id| self.value_as(id, ty).map(|value| operands.push(value)))?;
        if matches!(raw.op, Core::AtomicIIncrement | Core::AtomicIDecrement) {
            operands.push(self.module.constants.numeric(ty, &[1]).into());
        }
        if matches!(raw.op, Core::AtomicIDecrement | Core::AtomicISub) {
            operands[3] = self.push(Core::SNegate, ty, &operands[3..]);
        }
        Ok(self.push(op, if op == Core::AtomicStore { Type::VOID } else { ty }, &operands))
    }

    fn texel_pointer(&mut self, ids: &[Word]) -> Outcome<(Value, Type)> {
        let place = self.place(ids[0])?;
        let image = self.module.types.as_image(place.ty).or_refuse("this needs an image")?;
        ensure(
            image.class == ImageClass::Storage && image.dimension != Dimension::Subpass,
            "this needs a storage image",
        )?;
        let sample = if image.multisampled { self.value_as(ids[2], Type::INT)? } else { self.uint(0) };
        let operands = [self.pointer(&place)?, self.texel_coordinate(ids[1], image)?, sample];
        let pointer = self.module.types.pointer(StorageClass::Image, Type::of(image.scalar));
        Ok((self.push(Core::ImageTexelPointer, pointer, &operands), Type::of(image.scalar)))
    }
}
