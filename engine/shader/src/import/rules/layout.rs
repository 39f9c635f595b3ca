//! Where members lie in memory. The rules are those of scalar layout, which are the least that a device asks.

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use crate::SpirvVersion;
use crate::import::{Outcome, ensure, refuse};
use crate::ir::{Flags, Global, Length, Member, Role, StructId, Type, TypeKind, Types};
use crate::reflect::Scalar;

#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    alignment: u64,
}

#[derive(Default)]
pub(super) struct Layouts(FxHashMap<StructId, Extent>);

impl Layouts {
    pub fn check_global(&mut self, types: &Types, global: &Global, version: SpirvVersion) -> Outcome {
        use StorageClass::*;
        let element = types.innermost(global.ty);
        if global.is_resource() {
            let is_plain = |it| matches!(it, TypeKind::Array { element: inner, stride: 0, .. } if inner == element);
            ensure(element == global.ty || is_plain(types.kind(global.ty)), "descriptors form one plain array")?;
        }
        let may_be_laid_out = match (global.storage, types.as_struct(element)) {
            (Uniform | StorageBuffer | PushConstant | ShaderRecordBufferKHR, Some(block)) => {
                let may_grow = types[block].role == Role::BufferBlock && global.storage != PushConstant;
                return self.check_block(types, block, may_grow);
            }
            (Private, _) => version < SpirvVersion::V1_5,
            (storage, _) => storage != Workgroup,
        };
        ensure(may_be_laid_out || !types.contents(global.ty).laid_out, "this storage takes no offsets or strides")
    }

    pub fn check_block(&mut self, types: &Types, block: StructId, may_grow: bool) -> Outcome {
        let members = &types[block].members;
        for (index, member) in members.iter().enumerate() {
            let fixed = match types.as_array(member.stored) {
                Some((element, Length::Unsized)) if may_grow && index + 1 == members.len() => {
                    let is_last = members[..index].iter().all(|other| other.offset < member.offset);
                    ensure(is_last, "an array without a size lies before another member").map(|()| element)?
                }
                _ => member.stored,
            };
            ensure(!types.contents(fixed).unsized_array, "only the last member of a buffer can be without a size")?;
        }
        self.of_struct(types, block).map(drop)
    }

    fn of_struct(&mut self, types: &Types, id: StructId) -> Outcome<Extent> {
        if let Some(&known) = self.0.get(&id) {
            return Ok(known);
        }
        let mut members = Vec::from_iter(&types[id].members);
        let has_offsets = !matches!(types[id].role, Role::Plain | Role::InterfaceBlock);
        ensure(has_offsets || members.is_empty(), "a struct in memory needs offsets")?;
        members.sort_by_key(|member| member.offset);
        let mut whole = Extent { size: 0, alignment: 1 };
        for member in members {
            let (Extent { size, alignment }, offset) = (self.of(types, member.stored, member)?, member.offset.into());
            if !u64::is_multiple_of(offset, alignment) {
                return refuse(format!("the member at offset {offset} is not aligned to {alignment} bytes"));
            } else if offset < whole.size {
                return refuse(format!("the member at offset {offset} overlaps the one before it"));
            }
            whole = Extent { size: offset + size, alignment: whole.alignment.max(alignment) };
        }
        ensure(whole.size <= u32::MAX.into(), "a block is too large")?;
        self.0.insert(id, whole);
        Ok(whole)
    }

    fn of(&mut self, types: &Types, ty: Type, member: &Member) -> Outcome<Extent> {
        let repeated = |part: Extent, stride: u32, what: &str| match u64::from(stride) {
            stride if stride > 0 && stride >= part.size && stride.is_multiple_of(part.alignment) => Ok(stride),
            _ => refuse(format!("a stride of {stride} does not fit {what} of {} bytes", part.size)),
        };
        Ok(match (types.kind(ty), ty.scalar()) {
            (_, Some(Scalar::Bool)) => return refuse("a bool has no layout in memory"),
            (_, Some(scalar)) => {
                let is_row_major = ty.is_matrix() && member.decorations.flags.contains(Flags::ROW_MAJOR);
                let (count, length) = if is_row_major { (ty.rows(), ty.columns()) } else { (ty.columns(), ty.rows()) };
                let vector = Extent { size: (scalar.size() * length).into(), alignment: scalar.size().into() };
                if !ty.is_matrix() {
                    return Ok(vector);
                }
                let stride = repeated(vector, member.matrix_stride, "a matrix's vectors")?;
                Extent {
                    size: stride * u64::from(count - 1) + if is_row_major { vector.size } else { stride },
                    ..vector
                }
            }
            (TypeKind::Array { element, length, stride }, _) => {
                let part = self.of(types, element, member)?;
                let stride = repeated(part, stride, "elements")?;
                Extent { size: length.get().map_or(0, |count| stride * u64::from(count - 1) + part.size), ..part }
            }
            (TypeKind::Struct(id), _) if matches!(types[id].role, Role::UniformBlock | Role::BufferBlock) => {
                return refuse("a block cannot hold another");
            }
            (TypeKind::Struct(id), _) => self.of_struct(types, id)?,
            _ => Extent { size: 8, alignment: 8 },
        })
    }
}
