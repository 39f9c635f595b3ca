//! Finds NaN and infinity in a value. JSON would get `null` for them, which an `Option` reads back without complaint.

use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Check;

macro_rules! accept {
    ($result:ty = $value:expr; $($method:ident($($argument:ty),*))*) => {
        $(fn $method(self, $(_: $argument),*) -> Result<$result> {
            Ok($value)
        })*
    };
}

macro_rules! look_inside {
    ($receiver:ty; $($method:ident($($argument:ty),*))*) => {
        $(fn $method<T: Serialize + ?Sized>(self: $receiver, $(_: $argument,)* value: &T) -> Result<()> {
            value.serialize(Check)
        })*
    };
}

macro_rules! compounds {
    ($($kind:ident { $($methods:tt)* })*) => {
        $(impl ser::$kind for Check {
            type Ok = ();
            type Error = Error;
            look_inside! { &mut Self; $($methods)* }
            accept! { () = (); end() }
        })*
    };
}

type Name = &'static str;

impl Serializer for Check {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    fn serialize_f32(self, number: f32) -> Result<()> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<()> {
        number.is_finite().then_some(()).ok_or_else(|| Error::custom(format!("{number} would not read back")))
    }

    accept! { () = ();
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(Name) serialize_unit_variant(Name, u32, Name)
    }
    accept! { Self = Check;
        serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_tuple_struct(Name, usize) serialize_tuple_variant(Name, u32, Name, usize)
        serialize_struct(Name, usize) serialize_struct_variant(Name, u32, Name, usize)
    }
    look_inside! { Self; serialize_some() serialize_newtype_struct(Name) serialize_newtype_variant(Name, u32, Name) }
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}
