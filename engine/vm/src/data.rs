//! The Rust types that GLSL functions take and give.

use glam::*;
use vulkiln_shader::reflect::{DataType, Scalar};

/// A number, a bool, a glam vector or matrix, or an array or tuple of those.
///
/// It fits a list of GLSL types that has the same numbers, vectors and matrices in the same order. So a tuple stands for
/// several arguments or results, or for a struct, and `()` for none.
pub trait Data: Words {}

impl<T: Words> Data for T {}

/// Keeps [`Data`] closed.
pub trait Words: Sized {
    fn leaves(leaves: &mut Vec<Leaf>);
    fn write(&self, push: &mut impl FnMut(u32));
    fn read(next: &mut impl FnMut() -> u32) -> Self;
}

/// A scalar, vector or matrix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Leaf {
    scalar: Scalar,
    columns: u8,
    rows: u8,
}

impl Leaf {
    pub fn of_rust<T: Words>() -> Vec<Leaf> {
        let mut leaves = Vec::new();
        T::leaves(&mut leaves);
        leaves
    }

    pub fn of_glsl(data_types: &[DataType]) -> Vec<Leaf> {
        let leaves = |data_type: &DataType| match *data_type {
            DataType::Scalar(scalar) => vec![Leaf { scalar, columns: 1, rows: 1 }],
            DataType::Vector(scalar, rows) => vec![Leaf { scalar, columns: 1, rows }],
            DataType::Matrix { scalar, columns, rows, .. } => vec![Leaf { scalar, columns, rows }],
            DataType::Array { ref element, length, .. } => {
                Leaf::of_glsl(std::slice::from_ref(element)).repeat(length.unwrap_or(0) as usize)
            }
            DataType::Struct(ref block) => {
                block.members.iter().flat_map(|member| Leaf::of_glsl(std::slice::from_ref(&member.data_type))).collect()
            }
            _ => Vec::new(),
        };
        data_types.iter().flat_map(leaves).collect()
    }

    pub fn data_type(self) -> DataType {
        let Leaf { scalar, columns, rows } = self;
        match (columns, rows) {
            (1, 1) => DataType::Scalar(scalar),
            (1, _) => DataType::Vector(scalar, rows),
            _ => DataType::Matrix { scalar, columns, rows, stride: 0, row_major: false },
        }
    }
}

macro_rules! scalars {
    ($($ty:ty: $scalar:ident, $to:expr, $from:expr;)*) => {$(
        impl Words for $ty {
            fn leaves(leaves: &mut Vec<Leaf>) {
                leaves.push(Leaf { scalar: Scalar::$scalar, columns: 1, rows: 1 });
            }

            fn write(&self, push: &mut impl FnMut(u32)) {
                push($to(*self));
            }

            fn read(next: &mut impl FnMut() -> u32) -> Self {
                $from(next())
            }
        }
    )*};
}

// There is no `f64`, so that a bare literal such as `2.0` is taken for the `f32` that nearly every function wants.
scalars! {
    f32: F32, f32::to_bits, f32::from_bits;
    i32: I32, i32::cast_unsigned, u32::cast_signed;
    u32: U32, std::convert::identity, std::convert::identity;
    bool: Bool, |holds| u32::from(holds).wrapping_neg(), |bits| bits != 0;
}

macro_rules! composites {
    ($($ty:ty: $scalar:ident $columns:literal $rows:literal, $parts:ty, $to:expr, $from:expr;)*) => {$(
        impl Words for $ty {
            fn leaves(leaves: &mut Vec<Leaf>) {
                leaves.push(Leaf { scalar: Scalar::$scalar, columns: $columns, rows: $rows });
            }

            fn write(&self, push: &mut impl FnMut(u32)) {
                <$parts>::write(&$to(*self), push);
            }

            fn read(next: &mut impl FnMut() -> u32) -> Self {
                $from(<$parts>::read(next))
            }
        }
    )*};
}

macro_rules! vectors {
    ($($scalar:ident $part:ty: $($ty:ident $rows:literal),*;)*) => {
        composites! { $($($ty: $scalar 1 $rows, [$part; $rows], <[$part; $rows]>::from, $ty::from_array;)*)* }
    };
}

vectors! {
    F32 f32: Vec2 2, Vec3 3, Vec3A 3, Vec4 4, Quat 4;
    I32 i32: IVec2 2, IVec3 3, IVec4 4;
    U32 u32: UVec2 2, UVec3 3, UVec4 4;
    Bool bool: BVec2 2, BVec3 3, BVec4 4;
}

composites! {
    Mat2: F32 2 2, [f32; 4], |it: Mat2| it.to_cols_array(), |it| Mat2::from_cols_array(&it);
    Mat3: F32 3 3, [f32; 9], |it: Mat3| it.to_cols_array(), |it| Mat3::from_cols_array(&it);
    Mat4: F32 4 4, [f32; 16], |it: Mat4| it.to_cols_array(), |it| Mat4::from_cols_array(&it);
    Affine2: F32 3 2, [f32; 6], |it: Affine2| it.to_cols_array(), |it| Affine2::from_cols_array(&it);
    Affine3A: F32 4 3, [f32; 12], |it: Affine3A| it.to_cols_array(), |it| Affine3A::from_cols_array(&it);
}

impl<T: Words, const COUNT: usize> Words for [T; COUNT] {
    fn leaves(leaves: &mut Vec<Leaf>) {
        (0..COUNT).for_each(|_| T::leaves(leaves));
    }

    fn write(&self, push: &mut impl FnMut(u32)) {
        self.iter().for_each(|element| element.write(push));
    }

    fn read(next: &mut impl FnMut() -> u32) -> Self {
        std::array::from_fn(|_| T::read(next))
    }
}

impl Words for () {
    fn leaves(_: &mut Vec<Leaf>) {}
    fn write(&self, _: &mut impl FnMut(u32)) {}
    fn read(_: &mut impl FnMut() -> u32) {}
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Words),*> Words for ($($part,)*) {
            fn leaves(leaves: &mut Vec<Leaf>) {
                $($part::leaves(leaves);)*
            }

            fn write(&self, push: &mut impl FnMut(u32)) {
                $(self.$index.write(push);)*
            }

            fn read(next: &mut impl FnMut() -> u32) -> Self {
                ($($part::read(next),)*)
            }
        }
    )*};
}

tuples! {
    (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6) (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
