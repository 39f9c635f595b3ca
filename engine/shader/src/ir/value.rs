//! Operands, in four bytes each.

use std::fmt;

use super::{Constant, FunctionId, GlobalId, InstructionId, LocalId, StringId};
use crate::arena::Id;

/// A [`ValueKind`] with its variant in the top three bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueKind {
    Instruction(InstructionId),
    Constant(Constant),
    Global(GlobalId),
    Local(LocalId),
    /// A number that SPIR-V takes as it is: an index, a mask or an enumerant.
    Literal(u32),
    Function(FunctionId),
    String(StringId),
}

const TAG_SHIFT: u32 = 29;

impl Value {
    /// The result of something that has none.
    pub const NONE: Value = Value::literal(0);
    pub const LARGEST_LITERAL: u32 = (1 << TAG_SHIFT) - 1;

    pub const fn literal(number: u32) -> Value {
        debug_assert!(number <= Self::LARGEST_LITERAL);
        Value(4 << TAG_SHIFT | number)
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = self.payload() as usize;
        match self.0 >> TAG_SHIFT {
            0 => ValueKind::Instruction(Id::new(index)),
            1 => ValueKind::Constant(Id::new(index)),
            2 => ValueKind::Global(Id::new(index)),
            3 => ValueKind::Local(Id::new(index)),
            4 => ValueKind::Literal(index as u32),
            5 => ValueKind::Function(Id::new(index)),
            _ => ValueKind::String(Id::new(index)),
        }
    }

    /// A literal's number.
    #[inline]
    pub fn payload(self) -> u32 {
        self.0 & Self::LARGEST_LITERAL
    }

    #[inline]
    pub fn constant(self) -> Option<Constant> {
        if let ValueKind::Constant(constant) = self.kind() { Some(constant) } else { None }
    }

    #[inline]
    pub fn instruction(self) -> Option<InstructionId> {
        if let ValueKind::Instruction(id) = self.kind() { Some(id) } else { None }
    }
}

macro_rules! tags {
    ($($id:ty = $tag:literal),*) => {$(
        impl From<$id> for Value {
            #[inline]
            fn from(id: $id) -> Value {
                Value($tag << TAG_SHIFT | id.index() as u32)
            }
        }
    )*};
}
tags!(InstructionId = 0, Constant = 1, GlobalId = 2, LocalId = 3, FunctionId = 5, StringId = 6);

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(formatter)
    }
}
