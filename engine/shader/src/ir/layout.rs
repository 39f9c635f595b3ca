//! Where the members of a block lie in memory: std140, std430 and scalar layout.

use rustc_hash::FxHashMap;

use super::{Flags, Member, Number, Role, Type, TypeKind, Types};
use crate::reflect::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Packing {
    Std140,
    Std430,
    Scalar,
}

/// A type as memory holds it. Sizes saturate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Laid {
    pub stored: Type,
    pub size: u32,
    pub alignment: u32,
    pub matrix_stride: u32,
}

/// A member whose `offset` qualifier cannot be met.
pub(crate) struct Misplaced {
    pub member: usize,
    pub alignment: u32,
    /// The earlier member that it overlaps, unless it is merely misaligned.
    pub overlaps: Option<usize>,
}

/// Makes one laid-out copy of each struct per packing and matrix order.
#[derive(Default)]
pub(crate) struct Layouts {
    structs: FxHashMap<(Type, Packing, bool), Laid>,
}

impl Layouts {
    pub fn clear(&mut self) {
        self.structs.clear();
    }

    /// Gives each member its offset and stored type. Returns the largest alignment.
    pub fn place(
        &mut self,
        types: &mut Types,
        members: &mut [Member],
        packing: Packing,
        row_major: bool,
        misplaced: &mut Vec<Misplaced>,
    ) -> u32 {
        let (mut end, mut largest) = (0, 1);
        for index in 0..members.len() {
            let decorations = members[index].decorations;
            let row_major = decorations.flags.contains(Flags::ROW_MAJOR)
                || row_major && !decorations.flags.contains(Flags::COLUMN_MAJOR);
            let laid = self.lay_out(types, members[index].ty, packing, row_major);
            let alignment = laid.alignment.max(decorations.get(Number::Align).unwrap_or(1));
            let offset = round_up(decorations.get(Number::Offset).unwrap_or(end), alignment);
            if let Some(wanted) = decorations.get(Number::Offset) {
                let finish = offset.saturating_add(laid.size.max(1));
                let overlaps = members[..index]
                    .iter()
                    .position(|other| other.offset < finish && offset < other.offset.saturating_add(other.size));
                if overlaps.is_some() || !wanted.is_multiple_of(laid.alignment) {
                    misplaced.push(Misplaced { member: index, alignment: laid.alignment, overlaps });
                }
            }
            let member = &mut members[index];
            (member.stored, member.offset, member.size) = (laid.stored, offset, laid.size);
            member.matrix_stride = laid.matrix_stride;
            member.decorations.flags.set(Flags::ROW_MAJOR, row_major);
            end = offset.saturating_add(laid.size);
            largest = largest.max(laid.alignment);
        }
        largest
    }

    pub fn lay_out(&mut self, types: &mut Types, ty: Type, packing: Packing, row_major: bool) -> Laid {
        let aggregate = |alignment: u32| if packing == Packing::Std140 { alignment.max(16) } else { alignment };
        match (types.kind(ty), ty.scalar()) {
            (_, Some(scalar)) if ty.is_matrix() => {
                let (count, size) = if row_major { (ty.rows(), ty.columns()) } else { (ty.columns(), ty.rows()) };
                let alignment = aggregate(vector_alignment(scalar, size, packing));
                let matrix_stride = round_up(scalar.size() * size, alignment);
                Laid { stored: ty, size: matrix_stride * count, alignment, matrix_stride }
            }
            (_, Some(scalar)) => Laid {
                stored: if scalar == Scalar::Bool { ty.with_scalar(Scalar::U32) } else { ty },
                size: scalar.size() * ty.rows(),
                alignment: vector_alignment(scalar, ty.rows(), packing),
                matrix_stride: 0,
            },
            (TypeKind::Array { element, length, .. }, _) => {
                let inner = self.lay_out(types, element, packing, row_major);
                let alignment = aggregate(inner.alignment);
                let stride = round_up(inner.size, alignment);
                let size = match length.get() {
                    None => 0,
                    // Scalar layout does not pad the last element.
                    Some(count) if packing == Packing::Scalar => {
                        stride.saturating_mul(count - 1).saturating_add(inner.size)
                    }
                    Some(count) => stride.saturating_mul(count),
                };
                let stored = types.intern(TypeKind::Array { element: inner.stored, length, stride });
                Laid { stored, size, alignment, ..inner }
            }
            (TypeKind::Struct(id), _) => {
                let key = (ty, packing, row_major && types.contents(ty).matrix);
                if let Some(&laid) = self.structs.get(&key) {
                    return laid;
                }
                let mut members = types[id].members.clone();
                let alignment = aggregate(self.place(types, &mut members, packing, key.2, &mut Vec::new()));
                let end = end_of(&members);
                let size = if packing == Packing::Scalar { end } else { round_up(end, alignment) };
                let copy = types.add_struct(types[id].name, types[id].span, Role::LaidOut, members);
                let laid = Laid { stored: types[copy].ty, size, alignment, matrix_stride: 0 };
                self.structs.insert(key, laid);
                laid
            }
            // Only references are left, in a block without errors.
            _ => Laid { stored: ty, size: 8, alignment: 8, matrix_stride: 0 },
        }
    }
}

/// Where the farthest member ends.
pub(crate) fn end_of(members: &[Member]) -> u32 {
    members.iter().map(|member| member.offset.saturating_add(member.size)).max().unwrap_or(0)
}

fn vector_alignment(scalar: Scalar, size: u32, packing: Packing) -> u32 {
    scalar.size() * if packing == Packing::Scalar { 1 } else { size.next_power_of_two() }
}

pub(crate) fn round_up(value: u32, alignment: u32) -> u32 {
    value.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}
