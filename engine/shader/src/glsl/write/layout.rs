//! Finds the packing and the qualifiers that put a block's members exactly where they are.

use spirv::StorageClass;

use super::Writer;
use crate::extension::Extension;
use crate::glsl::Outcome;
use crate::ir::layout::{Layouts, Packing, round_up};
use crate::ir::{Flags, Member, Role, StructId, Type, TypeKind, Types};

/// Whether the first matrix in a member lies by rows. `None` if it has none.
fn is_row_major(types: &Types, member: &Member) -> Option<bool> {
    match types.as_struct(types.innermost(member.stored)) {
        _ if !types.contents(member.stored).matrix => None,
        Some(inner) => types[inner].members.iter().find_map(|member| is_row_major(types, member)),
        None => Some(member.decorations.flags.contains(Flags::ROW_MAJOR)),
    }
}

fn lie_alike(types: &Types, one: Type, other: Type, row_major: bool) -> bool {
    match (types.kind(one), types.kind(other)) {
        (TypeKind::Array { element, stride, .. }, TypeKind::Array { element: other, stride: other_stride, .. }) => {
            stride == other_stride && lie_alike(types, element, other, row_major)
        }
        (TypeKind::Struct(one), TypeKind::Struct(other)) => {
            types[one].members.iter().zip(&types[other].members).all(|(one, other)| {
                (one.offset, one.matrix_stride) == (other.offset, other.matrix_stride)
                    && is_row_major(types, one).is_none_or(|own| own == row_major)
                    && lie_alike(types, one.stored, other.stored, row_major)
            })
        }
        _ => true,
    }
}

/// Each member's qualifiers, if this packing will do.
fn qualifiers(types: &mut Types, members: &[Member], packing: Packing) -> Option<Vec<Vec<String>>> {
    let (mut layouts, mut end) = (Layouts::default(), 0);
    let qualify = |member: &Member| {
        let row_major = is_row_major(types, member) == Some(true);
        let laid = layouts.lay_out(types, member.stored, packing, row_major);
        let natural = round_up(std::mem::replace(&mut end, member.offset.saturating_add(laid.size)), laid.alignment);
        let overlaps = |other: &Member| other.offset > member.offset && other.offset < end;
        let fits = laid.matrix_stride == member.matrix_stride
            && member.offset.is_multiple_of(laid.alignment)
            && lie_alike(types, member.stored, laid.stored, row_major)
            && !members.iter().any(overlaps);
        let offset = (member.offset != natural).then(|| format!("offset = {}", member.offset));
        fits.then(|| offset.into_iter().chain(row_major.then(|| "row_major".into())).collect())
    };
    members.iter().map(qualify).collect()
}

impl Writer<'_, '_> {
    pub(super) fn packing(
        &mut self,
        block: StructId,
        storage: StorageClass,
    ) -> Outcome<(&'static str, Vec<Vec<String>>)> {
        let types = &mut self.unit.module.types;
        let (members, is_uniform) =
            (types[block].members.clone(), storage == StorageClass::Uniform && types[block].role == Role::UniformBlock);
        let mut packings = [(Packing::Std430, "std430"), (Packing::Std140, "std140"), (Packing::Scalar, "scalar")];
        packings.swap(0, usize::from(is_uniform));
        let fitting = packings
            .into_iter()
            .filter_map(|(packing, name)| Some((packing, name, qualifiers(types, &members, packing)?)));
        // An extension is worse than any number of offsets.
        let is_extended = |packing| packing == Packing::Scalar || is_uniform && packing == Packing::Std430;
        let best = fitting
            .min_by_key(|(packing, _, layouts)| (is_extended(*packing), layouts.iter().map(Vec::len).sum::<usize>()));
        let name = crate::diagnostics::printable(self.unit.names.text(types[block].name));
        let (packing, name, layouts) = best.ok_or_else(|| format!("the layout of the block `{name}`"))?;
        if is_extended(packing) {
            self.unit.require(Extension::ExtScalarBlockLayout);
        }
        Ok((name, layouts))
    }
}
