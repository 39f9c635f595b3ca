//! Constants, and operations on specialization constants.

use spirv::{Decoration, Op as Core};

use super::words::{Raw, Word};
use super::{Entity, Importer, Outcome, Required, ensure, refuse, unsupported};
use crate::evaluate::scalar::truncate;
use crate::ir::{Constant, ConstantKind, Type, Value};
use crate::names::Symbol;

impl Importer<'_> {
    pub(super) fn constant(&self, id: Word) -> Outcome<Constant> {
        if let Entity::Constant(constant) = self.entity(id)? {
            Ok(constant)
        } else {
            refuse(format!("%{id} is not a constant"))
        }
    }

    pub(super) fn declare_constant(&mut self, raw: &Raw<'_>) -> Outcome<Entity> {
        let ty = self.data_type(raw.ty)?;
        let constant = match raw.op {
            Core::ConstantTrue | Core::SpecConstantTrue if ty == Type::BOOL => self.scalar(raw, ty, 1),
            Core::ConstantFalse | Core::SpecConstantFalse if ty == Type::BOOL => self.scalar(raw, ty, 0),
            Core::Constant | Core::SpecConstant => {
                let scalar =
                    ty.scalar().filter(|_| ty.is_scalar() && ty != Type::BOOL).or_refuse("a constant is a number")?;
                let bits = raw.operands.iter().rev().fold(0, |bits: u64, &word| bits << 32 | u64::from(word));
                self.scalar(raw, ty, truncate(scalar, bits))
            }
            Core::ConstantNull => self.module.constants.zero(ty),
            Core::Undef => self.module.constants.undefined(ty),
            Core::ConstantComposite | Core::SpecConstantComposite => {
                let parts = self.parts(ty, raw.operands)?;
                self.module.constants.composite(ty, &parts)
            }
            Core::SpecConstantOp => {
                let op = Core::from_u32(raw.operands[0]).or_refuse("the operation is unknown")?;
                ensure(raw.operands.len() > 1, "the operation has no operands")?;
                let value = self.computation(op, ty, &raw.operands[1..])?;
                self.coerce(value, ty)?.constant().or_refuse("the result is not a constant")?
            }
            op => return unsupported(format!("Op{op:?}, outside a function and with this type,")),
        };
        let name = self.annotations.name((raw.id, None));
        let is_listed = match self.module.constants.kind(constant) {
            ConstantKind::Specialization { .. } => true,
            ConstantKind::Operation { .. } => name != Symbol::EMPTY,
            _ => false,
        };
        self.module.specializations.extend(is_listed.then_some((name, constant)));
        Ok(Entity::Constant(constant))
    }

    fn scalar(&mut self, raw: &Raw<'_>, ty: Type, bits: u64) -> Constant {
        let is_open = matches!(raw.op, Core::SpecConstant | Core::SpecConstantTrue | Core::SpecConstantFalse);
        let kind = match self.annotations.get((raw.id, None), Decoration::SpecId).filter(|_| is_open) {
            Some(id) => ConstantKind::Specialization { id, bits: self.options.specialization(id).unwrap_or(bits) },
            None => ConstantKind::Scalar(bits),
        };
        self.module.constants.leaf(ty, kind)
    }

    /// The bits of an integer that must be known.
    pub(super) fn known(&self, id: Word) -> Outcome<u32> {
        let bits = self.module.constants.bits(self.constant(id)?);
        bits.and_then(|bits| u32::try_from(bits).ok()).or_refuse("this operand must be a small constant")
    }

    pub(super) fn uint(&mut self, value: u32) -> Value {
        self.module.constants.uint(value).into()
    }

    pub(super) fn int(&mut self, value: u32) -> Value {
        self.module.constants.int(value.cast_signed()).into()
    }
}
