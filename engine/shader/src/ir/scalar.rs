//! Facts about the scalar types.

use crate::reflect::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Float,
    Signed,
    Unsigned,
    Bool,
}

impl Scalar {
    pub(crate) const ALL: [Scalar; 12] = {
        use Scalar::*;
        [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64]
    };

    pub(crate) const fn class(self) -> Class {
        match self {
            Scalar::Bool => Class::Bool,
            Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => Class::Signed,
            Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => Class::Unsigned,
            Scalar::F16 | Scalar::F32 | Scalar::F64 => Class::Float,
        }
    }

    /// Its size in a block, in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Scalar::I8 | Scalar::U8 => 1,
            Scalar::I16 | Scalar::U16 | Scalar::F16 => 2,
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => 4,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => 8,
        }
    }

    pub(crate) const fn bits(self) -> u32 {
        self.size() * 8
    }

    pub(crate) fn is_float(self) -> bool {
        self.class() == Class::Float
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.class(), Class::Signed | Class::Unsigned)
    }

    pub(crate) fn is_signed(self) -> bool {
        self.class() == Class::Signed
    }

    /// The integer type with this size in bytes.
    pub(crate) fn integer(size: u32, signed: bool) -> Scalar {
        Scalar::ALL[1 + 2 * size.ilog2() as usize + usize::from(!signed)]
    }

    /// Its GLSL name, and the prefix of its vectors' and matrices' names.
    pub(crate) const fn names(self) -> (&'static str, &'static str) {
        match self {
            Scalar::Bool => ("bool", "b"),
            Scalar::I8 => ("int8_t", "i8"),
            Scalar::U8 => ("uint8_t", "u8"),
            Scalar::I16 => ("int16_t", "i16"),
            Scalar::U16 => ("uint16_t", "u16"),
            Scalar::I32 => ("int", "i"),
            Scalar::U32 => ("uint", "u"),
            Scalar::I64 => ("int64_t", "i64"),
            Scalar::U64 => ("uint64_t", "u64"),
            Scalar::F16 => ("float16_t", "f16"),
            Scalar::F32 => ("float", ""),
            Scalar::F64 => ("double", "d"),
        }
    }
}

/// A set of scalar types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scalars(u16);

impl Scalars {
    pub const NONE: Scalars = Scalars(0);
    pub const BOOL: Scalars = Scalars::of(&[Scalar::Bool]);
    pub const FLOATS: Scalars = Scalars::of(&[Scalar::F16, Scalar::F32, Scalar::F64]);
    pub const SIGNED: Scalars = Scalars::of(&[Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64]);
    pub const UNSIGNED: Scalars = Scalars::of(&[Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64]);
    pub const INTEGERS: Scalars = Scalars::SIGNED.or(Scalars::UNSIGNED);
    pub const NUMBERS: Scalars = Scalars::INTEGERS.or(Scalars::FLOATS);
    pub const ALL: Scalars = Scalars::NUMBERS.or(Scalars::BOOL);
    pub const BITS_8: Scalars = Scalars::of(&[Scalar::I8, Scalar::U8]);
    pub const BITS_16: Scalars = Scalars::of(&[Scalar::I16, Scalar::U16, Scalar::F16]);
    pub const BITS_64: Scalars = Scalars::of(&[Scalar::I64, Scalar::U64, Scalar::F64]);
    pub const SMALL: Scalars = Scalars::BITS_8.or(Scalars::BITS_16);

    pub const fn of(scalars: &[Scalar]) -> Scalars {
        let (mut bits, mut index) = (0, 0);
        while index < scalars.len() {
            bits |= Scalars::only(scalars[index]).0;
            index += 1;
        }
        Scalars(bits)
    }

    pub const fn only(scalar: Scalar) -> Scalars {
        Scalars(1 << scalar as u16)
    }

    pub const fn or(self, other: Scalars) -> Scalars {
        Scalars(self.0 | other.0)
    }

    pub const fn and(self, other: Scalars) -> Scalars {
        Scalars(self.0 & other.0)
    }

    pub const fn without(self, other: Scalars) -> Scalars {
        Scalars(self.0 & !other.0)
    }

    pub fn contains(self, scalar: Scalar) -> bool {
        self.meets(Scalars::only(scalar))
    }

    pub fn meets(self, other: Scalars) -> bool {
        self.0 & other.0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Scalar> {
        Scalar::ALL.into_iter().filter(move |&scalar| self.contains(scalar))
    }
}
