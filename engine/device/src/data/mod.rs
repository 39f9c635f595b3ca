//! Rust values that shaders read, and their layout.

mod check;

pub(crate) use check::{CheckedShape, check_block};
use vulkiln_shader::reflect::Scalar;

/// A value that can be copied to the GPU, and whose layout can be compared with a shader's.
///
/// Numbers, glam's vectors and matrices, arrays and slices have it, and [`shader_struct!`](crate::shader_struct)
/// gives it to structs, which is the only way to implement it. Plain bytes (`[u8]`) fit any block that is no longer than they are.
pub trait ShaderData {
    /// The layout in memory.
    #[doc(hidden)]
    const SHAPE: &'static Shape;

    /// Writes the value to `bytes`, which is exactly as long as the value.
    #[doc(hidden)]
    fn write(&self, bytes: &mut [u8]);

    /// Writes values one after another.
    #[doc(hidden)]
    fn write_all(values: &[Self], bytes: &mut [u8])
    where
        Self: Sized,
    {
        for (value, bytes) in values.iter().zip(bytes.chunks_exact_mut(size_of::<Self>().max(1))) {
            value.write(bytes);
        }
    }
}

/// The layout of a Rust type.
#[derive(Debug)]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Shape {
    /// A number, or a vector of this many.
    Vector(Scalar, u8),
    /// An array, a slice (with no `length`), or the columns of a matrix.
    Array { element: &'static Shape, stride: usize, length: Option<usize> },
    /// A struct.
    Struct { name: &'static str, fields: &'static [Field] },
}

/// A field of a struct.
#[derive(Debug)]
pub struct Field {
    /// Its name.
    pub name: &'static str,
    /// Bytes from the start of the struct.
    pub offset: usize,
    /// Its layout.
    pub shape: &'static Shape,
}

/// Declares a `#[repr(C)]` struct that implements [`ShaderData`].
///
/// Wherever the struct meets a shader's block, each member of the block must have a field of the same name, type and
/// offset. Other fields, such as padding, are ignored.
///
/// ```
/// vulkiln_device::shader_struct! {
///     #[derive(Clone, Copy, Default)]
///     pub struct Sun {
///         pub direction: glam::Vec3,
///         pub intensity: f32,
///     }
/// }
/// ```
#[macro_export]
macro_rules! shader_struct {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty),* $(,)?
        }
    )+) => {$(
        #[repr(C)]
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $type),*
        }

        impl $crate::ShaderData for $name {
            const SHAPE: &'static $crate::Shape = &$crate::Shape::Struct {
                name: stringify!($name),
                fields: &[$($crate::Field {
                    name: stringify!($field),
                    offset: ::core::mem::offset_of!($name, $field),
                    shape: <$type as $crate::ShaderData>::SHAPE,
                }),*],
            };

            #[inline]
            fn write(&self, bytes: &mut [u8]) {
                $($crate::ShaderData::write(
                    &self.$field,
                    &mut bytes[::core::mem::offset_of!($name, $field)..][..::core::mem::size_of::<$type>()],
                );)*
            }
        }
    )+};
}

macro_rules! numbers {
    ($($type:ty: $scalar:ident),*) => {$(
        impl ShaderData for $type {
            const SHAPE: &'static Shape = &Shape::Vector(Scalar::$scalar, 1);

            #[inline]
            fn write(&self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_ne_bytes());
            }

            #[inline]
            fn write_all(values: &[Self], bytes: &mut [u8]) {
                bytes.copy_from_slice(bytemuck::cast_slice(values));
            }
        }
    )*};
}
numbers!(u8: U8, i8: I8, u16: U16, i16: I16, u32: U32, i32: I32, u64: U64, i64: I64, f32: F32, f64: F64);

macro_rules! vectors {
    ($($type:ident: $scalar:ident $count:literal),*) => {$(
        impl ShaderData for glam::$type {
            const SHAPE: &'static Shape = &Shape::Vector(Scalar::$scalar, $count);

            #[inline]
            fn write(&self, bytes: &mut [u8]) {
                let components = self.to_array();
                components.write(&mut bytes[..size_of_val(&components)]);
            }
        }
    )*};
}
vectors!(Vec2: F32 2, Vec3: F32 3, Vec3A: F32 3, Vec4: F32 4, Quat: F32 4);
vectors!(IVec2: I32 2, IVec3: I32 3, IVec4: I32 4, UVec2: U32 2, UVec3: U32 3, UVec4: U32 4);

macro_rules! matrices {
    ($($type:ident: $column:ident $count:literal),*) => {$(
        impl ShaderData for glam::$type {
            const SHAPE: &'static Shape = <[glam::$column; $count]>::SHAPE;

            #[inline]
            fn write(&self, bytes: &mut [u8]) {
                std::array::from_fn::<_, $count, _>(|index| self.col(index)).write(bytes);
            }
        }
    )*};
}
matrices!(Mat2: Vec2 2, Mat3: Vec3 3, Mat3A: Vec3A 3, Mat4: Vec4 4);

impl<T: ShaderData, const LENGTH: usize> ShaderData for [T; LENGTH] {
    const SHAPE: &'static Shape = &Shape::Array { element: T::SHAPE, stride: size_of::<T>(), length: Some(LENGTH) };

    #[inline]
    fn write(&self, bytes: &mut [u8]) {
        T::write_all(self, bytes);
    }
}

impl<T: ShaderData> ShaderData for [T] {
    const SHAPE: &'static Shape = &Shape::Array { element: T::SHAPE, stride: size_of::<T>(), length: None };

    #[inline]
    fn write(&self, bytes: &mut [u8]) {
        T::write_all(self, bytes);
    }
}
