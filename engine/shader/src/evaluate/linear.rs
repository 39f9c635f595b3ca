//! The operations that mix components: products, geometry, packing.

use half::f16;
use spirv::{GlslStd450Op as Std, Op as Core};

use super::Numbers;
use super::scalar::{from_float, to_float, to_signed, truncate};
use crate::ir::{Op, Type};
use crate::reflect::Scalar;

type Floats = [f64; 16];

pub(super) fn apply(op: Op, ty: Type, operands: &[Numbers]) -> Option<[u64; 16]> {
    let first = operands.first()?;
    let mut bits = [0; 16];
    match op {
        Op::Core(Core::Any) => bits[0] = first.components().contains(&1).into(),
        Op::Core(Core::All) => bits[0] = (!first.components().contains(&0)).into(),
        Op::Core(Core::Bitcast) | Op::Std(Std::PackDouble2x32 | Std::UnpackDouble2x32) => {
            let (from, to) = (first.scalar.size() as usize, ty.scalar()?.size() as usize);
            let bytes = first.components().iter().flat_map(|component| component.to_le_bytes().into_iter().take(from));
            bytes.enumerate().for_each(|(index, byte)| bits[index / to] |= u64::from(byte) << (index % to * 8));
        }
        Op::Std(
            Std::PackHalf2x16 | Std::PackUnorm2x16 | Std::PackUnorm4x8 | Std::PackSnorm2x16 | Std::PackSnorm4x8,
        ) => {
            let field = Scalar::integer(4 / first.ty.rows(), true);
            for (index, &value) in floats(first)[..first.ty.rows() as usize].iter().enumerate() {
                let packed = match normalized_range(op, field) {
                    Some((low, scale)) => truncate(field, (value.clamp(low, 1.0) * scale).round() as i64 as u64),
                    None => f16::from_f64(value).to_bits().into(),
                };
                bits[0] |= packed << (index as u32 * field.bits());
            }
        }
        Op::Std(
            Std::UnpackHalf2x16
            | Std::UnpackUnorm2x16
            | Std::UnpackUnorm4x8
            | Std::UnpackSnorm2x16
            | Std::UnpackSnorm4x8,
        ) => {
            let field = Scalar::integer(4 / ty.rows(), true);
            for index in 0..ty.rows() {
                let packed = truncate(field, first.bits[0] >> (index * field.bits()));
                let value = match normalized_range(op, field) {
                    Some((0.0, scale)) => packed as f64 / scale,
                    Some((low, scale)) => (to_signed(field, packed) as f64 / scale).max(low),
                    None => to_float(Scalar::F16, packed),
                };
                bits[index as usize] = from_float(Scalar::F32, value);
            }
        }
        _ if first.scalar.is_float() => bits = geometry(op, ty, operands)?.map(|value| from_float(first.scalar, value)),
        _ => return None,
    }
    Some(bits)
}

/// The least value of a normalised format, and the integer that stands for 1.
fn normalized_range(op: Op, field: Scalar) -> Option<(f64, f64)> {
    let largest = |bits: u32| f64::from((1 << bits) - 1);
    match op {
        Op::Std(Std::PackHalf2x16 | Std::UnpackHalf2x16) => None,
        Op::Std(Std::PackUnorm2x16 | Std::PackUnorm4x8 | Std::UnpackUnorm2x16 | Std::UnpackUnorm4x8) => {
            Some((0.0, largest(field.bits())))
        }
        _ => Some((-1.0, largest(field.bits() - 1))),
    }
}

/// Unused components are zero.
fn floats(numbers: &Numbers) -> Floats {
    numbers.bits.map(|bits| to_float(numbers.scalar, bits))
}

fn dot(a: &Floats, b: &Floats) -> f64 {
    (0..4).map(|index| a[index] * b[index]).sum()
}

fn geometry(op: Op, ty: Type, operands: &[Numbers]) -> Option<Floats> {
    let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).map_or([0.0; 16], floats));
    let (rows, columns) = (operands[0].ty.rows() as usize, operands[0].ty.columns() as usize);
    let each = |component: &dyn Fn(usize) -> f64| -> Floats {
        std::array::from_fn(|index| if index < ty.components() as usize { component(index) } else { 0.0 })
    };
    // With `a` as a matrix of `rows` by `inner`.
    let product = |rows: usize, inner: usize| {
        each(&|index| (0..inner).map(|k| a[k * rows + index % rows] * b[index / rows * inner + k]).sum())
    };
    Some(match op {
        Op::Core(Core::Dot) => [dot(&a, &b); 16],
        Op::Core(Core::MatrixTimesVector | Core::MatrixTimesMatrix | Core::OuterProduct) => product(rows, columns),
        Op::Core(Core::VectorTimesMatrix) => product(1, rows),
        Op::Core(Core::Transpose) => each(&|index| a[index % columns * rows + index / columns]),
        Op::Std(Std::Length) => [dot(&a, &a).sqrt(); 16],
        Op::Std(Std::Distance) => [(0..4).map(|index| (a[index] - b[index]).powi(2)).sum::<f64>().sqrt(); 16],
        Op::Std(Std::Normalize) => each(&|index| a[index] / dot(&a, &a).sqrt()),
        Op::Std(Std::Cross) => each(&|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]),
        Op::Std(Std::FaceForward) => each(&|index| if dot(&c, &b) < 0.0 { a[index] } else { -a[index] }),
        Op::Std(Std::Reflect) => each(&|index| a[index] - 2.0 * dot(&a, &b) * b[index]),
        Op::Std(Std::Refract) => {
            let (eta, cosine) = (c[0], dot(&a, &b));
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            each(&|index| if k < 0.0 { 0.0 } else { eta * a[index] - (eta * cosine + k.sqrt()) * b[index] })
        }
        Op::Std(Std::Determinant) => [determinant(&a, rows); 16],
        Op::Std(Std::MatrixInverse) => {
            let whole = determinant(&a, rows);
            each(&|index| cofactor(&a, rows, index % rows, index / rows) / whole)
        }
        _ => return None,
    })
}

fn determinant(matrix: &Floats, size: usize) -> f64 {
    if size == 1 { matrix[0] } else { (0..size).map(|row| matrix[row] * cofactor(matrix, size, 0, row)).sum() }
}

fn cofactor(matrix: &Floats, size: usize, column: usize, row: usize) -> f64 {
    let mut minor = [0.0; 16];
    let kept = (0..size * size).filter(|index| index / size != column && index % size != row);
    minor.iter_mut().zip(kept).for_each(|(entry, index)| *entry = matrix[index]);
    determinant(&minor, size - 1) * if (column + row).is_multiple_of(2) { 1.0 } else { -1.0 }
}
