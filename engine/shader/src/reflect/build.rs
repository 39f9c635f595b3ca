//! Reads the interface off a module.

use spirv::{Capability, StorageClass};

use super::*;
use crate::check::format_name;
use crate::ir::layout::end_of;
use crate::ir::{self, ConstantKind, Flags, Global, ImageClass, Module, Number, Role, StructId, Type, TypeKind};
use crate::names::{Names, Symbol};

pub(crate) fn reflect(module: &Module, names: &Names, capabilities: Vec<Capability>) -> Reflection {
    let reader = Reader { module, names };
    let mut reflection = Reflection {
        stage: module.stage,
        inputs: Vec::new(),
        outputs: Vec::new(),
        resources: Vec::new(),
        push_constants: None,
        specialization_constants: reader.specialization_constants(),
        workgroup_size: workgroup_size(module),
        feedback: crate::feedback::captured(module, names),
        capabilities: capabilities.into_iter().map(|capability| capability as u32).collect(),
    };
    for global in module.globals.values() {
        match (global.storage, module.types.as_block(global.ty)) {
            (StorageClass::Input, _) => reader.stage_variable(global, &mut reflection.inputs),
            (StorageClass::Output, _) => reader.stage_variable(global, &mut reflection.outputs),
            (StorageClass::PushConstant, Some(block)) => {
                let (name, block) = (reader.global_name(global), reader.block(block, None));
                reflection.push_constants = Some(PushConstants { name, block, used: global.used });
            }
            _ if global.decorations.flags.contains(Flags::ADDED) && !global.used => {}
            _ if global.is_resource() => reflection.resources.extend(reader.resource(global)),
            _ => {}
        }
    }
    reflection
}

pub(crate) fn workgroup_size(module: &Module) -> Option<[WorkgroupDimension; 3]> {
    let ConstantKind::Composite(axes) = module.constants.kind(module.workgroup_size?) else { return None };
    let axes = module.constants.operands(axes);
    Some([0, 1, 2].map(|axis| match axes[axis].constant().map(|size| module.constants.kind(size)) {
        Some(ConstantKind::Specialization { id, bits }) => {
            WorkgroupDimension { size: bits as u32, constant_id: Some(id) }
        }
        Some(ConstantKind::Scalar(bits)) => WorkgroupDimension { size: bits as u32, constant_id: None },
        _ => WorkgroupDimension { size: 1, constant_id: None },
    }))
}

pub(crate) fn image(ty: ir::ImageType) -> Image {
    let ir::ImageType { scalar, dimension, arrayed, multisampled, shadow, format, .. } = ty;
    Image { dimension, arrayed, multisampled, shadow, texel: scalar, format: format_name(format) }
}

/// The type of a value, which has no layout.
pub(crate) fn data_type(module: &Module, names: &Names, ty: Type) -> DataType {
    Reader { module, names }.data_type(ty, ty, None, true)
}

struct Reader<'a> {
    module: &'a Module,
    names: &'a Names,
}

fn precision(decorations: &ir::Decorations) -> Precision {
    decorations.precision.unwrap_or(Precision::High)
}

fn access(flags: Flags) -> Access {
    match flags {
        _ if flags.contains(Flags::READONLY) => Access::Read,
        _ if flags.contains(Flags::WRITEONLY) => Access::Write,
        _ => Access::ReadWrite,
    }
}

impl Reader<'_> {
    fn global_name(&self, global: &Global) -> String {
        let block = self.module.types.as_block(global.ty).filter(|_| global.name == Symbol::EMPTY);
        self.names.text(block.map_or(global.name, |block| self.module.types[block].name)).to_owned()
    }

    fn specialization_constants(&self) -> Vec<SpecializationConstant> {
        let constants = &self.module.constants;
        let named = self.module.specializations.iter().filter_map(|&(name, constant)| {
            let ConstantKind::Specialization { id, bits } = constants.kind(constant) else { return None };
            let (name, scalar) = (self.names.text(name).to_owned(), constants.ty(constant).scalar()?);
            Some(SpecializationConstant { name, id, scalar, default_bits: bits })
        });
        let axes =
            workgroup_size(self.module).into_iter().flatten().zip(['x', 'y', 'z']).filter_map(|(dimension, axis)| {
                let (id, default_bits) = (dimension.constant_id?, dimension.size.into());
                Some(SpecializationConstant {
                    name: format!("gl_WorkGroupSize.{axis}"),
                    id,
                    scalar: Scalar::U32,
                    default_bits,
                })
            });
        named.chain(axes).collect()
    }

    fn stage_variable(&self, global: &Global, list: &mut Vec<StageVariable>) {
        let types = &self.module.types;
        let is_builtin =
            |block: StructId| types[block].members.iter().any(|member| member.decorations.builtin.is_some());
        if global.decorations.builtin.is_none() && !types.as_block(global.ty).is_some_and(is_builtin) {
            let ty = if global.is_per_vertex(self.module.stage) { types.part(global.ty, 0) } else { global.ty };
            self.flatten(self.global_name(global), ty, &global.decorations, global.used, &mut 0, list);
        }
    }

    /// Lists a variable, or each of its members, from `location` on unless it has its own.
    fn flatten(
        &self,
        name: String,
        ty: Type,
        decorations: &ir::Decorations,
        used: bool,
        location: &mut u32,
        list: &mut Vec<StageVariable>,
    ) {
        let types = &self.module.types;
        *location = decorations.get(Number::Location).unwrap_or(*location);
        if let Some(id) = types.as_struct(ty) {
            for member in &types[id].members {
                let (name, used) = (
                    format!("{name}.{}", self.names.text(member.name)),
                    used && (member.used || types[id].role == Role::Plain),
                );
                self.flatten(name, member.ty, &member.decorations, used, location, list);
            }
            return;
        }
        let (component, data_type) =
            (decorations.get(Number::Component).unwrap_or(0), self.data_type(ty, ty, None, used));
        list.push(StageVariable {
            name,
            location: *location,
            component,
            data_type,
            precision: precision(decorations),
            used,
        });
        *location = location.saturating_add(types.locations(ty));
    }

    fn resource(&self, global: &Global) -> Option<Resource> {
        let (types, decorations) = (&self.module.types, &global.decorations);
        let kind = match types.kind(types.innermost(global.ty)) {
            TypeKind::Struct(block) if types[block].role == Role::BufferBlock => {
                let shared =
                    types[block].members.iter().fold(Flags::all(), |flags, member| flags & member.decorations.flags);
                ResourceKind::StorageBuffer(self.block(block, None), access(shared))
            }
            TypeKind::Struct(block) => ResourceKind::UniformBuffer(self.block(block, None)),
            TypeKind::Sampler { shadow: false } => ResourceKind::Sampler,
            TypeKind::Sampler { shadow: true } => ResourceKind::ComparisonSampler,
            TypeKind::AccelerationStructure => ResourceKind::AccelerationStructure,
            TypeKind::Image(ty) => {
                let image = image(ty);
                match (ty.class, decorations.get(Number::InputAttachmentIndex)) {
                    (_, Some(index)) => ResourceKind::InputAttachment(image, index),
                    (ImageClass::Combined, _) => ResourceKind::CombinedImageSampler(image),
                    (ImageClass::Texture, _) => ResourceKind::SampledImage(image),
                    (ImageClass::Storage, _) => ResourceKind::StorageImage(image, access(decorations.flags)),
                }
            }
            _ => return None,
        };
        Some(Resource {
            name: self.global_name(global),
            set: decorations.get(Number::Set)?,
            binding: decorations.get(Number::Binding)?,
            count: types.as_array(global.ty).map_or(Some(1), |(_, length)| length.get()),
            kind,
            precision: precision(decorations),
            used: global.used,
        })
    }

    /// `used` is the parent's, for a nested struct.
    fn block(&self, id: StructId, used: Option<bool>) -> Block {
        let structure = &self.module.types[id];
        let members = structure.members.iter().map(|member| {
            let used = used.unwrap_or(member.used);
            Member {
                name: self.names.text(member.name).to_owned(),
                offset: member.offset,
                size: member.size,
                data_type: self.data_type(member.ty, member.stored, Some(member), used),
                precision: precision(&member.decorations),
                used,
            }
        });
        Block {
            name: self.names.text(structure.name).to_owned(),
            size: end_of(&structure.members),
            members: members.collect(),
        }
    }

    /// `ty` knows which numbers are bools, `stored` the layout, and `member` how matrices lie.
    fn data_type(&self, ty: Type, stored: Type, member: Option<&ir::Member>, used: bool) -> DataType {
        let (types, scalar) = (&self.module.types, ty.scalar().unwrap_or(Scalar::U32));
        let (columns, rows) = (ty.columns() as u8, ty.rows() as u8);
        match types.kind(stored) {
            TypeKind::Array { element, length, stride } => DataType::Array {
                element: Box::new(self.data_type(types.part(ty, 0), element, member, used)),
                length: length.get(),
                stride,
            },
            TypeKind::Struct(id) => DataType::Struct(self.block(id, Some(used))),
            TypeKind::Reference(id) => DataType::Reference(self.names.text(types[id].name).to_owned()),
            _ if ty.is_matrix() => {
                let row_major = member.is_some_and(|member| member.decorations.flags.contains(Flags::ROW_MAJOR));
                DataType::Matrix {
                    scalar,
                    columns,
                    rows,
                    stride: member.map_or(0, |member| member.matrix_stride),
                    row_major,
                }
            }
            _ if ty.is_vector() => DataType::Vector(scalar, rows),
            _ => DataType::Scalar(scalar),
        }
    }
}
