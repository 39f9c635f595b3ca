//! A shader's interface as JSON. `docs/compile.md` describes the format.

use rspirv::spirv::Capability;
use serde_json::{Value, json};
use vulkiln_shader::reflect::{
    Access, Block, CapturedBuffer, CapturedOutput, DataType, Dimension, Image, Member, Precision, Resource,
    ResourceKind, Scalar, SpecializationConstant, StageVariable,
};
use vulkiln_shader::{Shader, settings::Dependencies};

const VERSION: u32 = 1;

pub fn interface(shader: &Shader) -> Value {
    let reflection = shader.reflection();
    let capability =
        |&number: &u32| Capability::from_u32(number).map_or(json!(number), |name| json!(format!("{name:?}")));
    let push_constants = reflection.push_constants.as_ref();
    let workgroup = reflection.workgroup_size;
    json!({
        "version": VERSION,
        "stage": reflection.stage.extension(),
        "inputs": list(&reflection.inputs, stage_variable),
        "outputs": list(&reflection.outputs, stage_variable),
        "resources": list(&reflection.resources, resource),
        "push_constants": push_constants.map(|it| join([json!({ "name": it.name, "used": it.used }), block(&it.block)])),
        "specialization_constants": list(&reflection.specialization_constants, constant),
        "workgroup_size": workgroup.map(|axes| axes.map(|axis| axis.size)),
        "workgroup_size_ids": workgroup.map(|axes| axes.map(|axis| axis.constant_id)),
        "feedback": list(&reflection.feedback, feedback),
        "capabilities": list(&reflection.capabilities, capability),
        "depends_on": dependencies(shader.dependencies()),
    })
}

fn dependencies(dependencies: &Dependencies) -> Value {
    let settings = [
        ("flip_frag_y", dependencies.flip_frag_y),
        ("invert_frag_w", dependencies.invert_frag_w),
        ("precision", dependencies.precision),
        ("texture_bias", dependencies.texture_bias),
        ("destination", dependencies.destination),
        ("target_size", dependencies.target_size),
    ];
    let settings = settings.into_iter().filter_map(|(name, matters)| matters.then_some(name));
    settings.chain(dependencies.capabilities.iter().map(|capability| capability.name())).collect()
}

fn list<T>(items: &[T], convert: impl Fn(&T) -> Value) -> Value {
    items.iter().map(convert).collect()
}

/// One object with the fields of all.
fn join<const N: usize>(objects: [Value; N]) -> Value {
    let fields =
        objects.into_iter().filter_map(|object| if let Value::Object(map) = object { Some(map) } else { None });
    Value::Object(fields.flatten().collect())
}

fn usage(precision: Precision, used: bool) -> Value {
    let precision = match precision {
        Precision::Low => "lowp",
        Precision::Medium => "mediump",
        Precision::High => "highp",
    };
    json!({ "precision": precision, "used": used })
}

fn stage_variable(variable: &StageVariable) -> Value {
    let place = json!({ "name": variable.name, "location": variable.location, "component": variable.component });
    join([place, usage(variable.precision, variable.used), data_type(&variable.data_type)])
}

fn feedback(buffer: &CapturedBuffer) -> Value {
    let output = |it: &CapturedOutput| {
        join([json!({ "name": it.name, "offset": it.offset, "size": it.size }), data_type(&it.data_type)])
    };
    json!({ "buffer": buffer.index, "stride": buffer.stride, "stream": buffer.stream, "outputs": list(&buffer.outputs, output) })
}

fn resource(resource: &Resource) -> Value {
    let (kind, details) = match &resource.kind {
        ResourceKind::UniformBuffer(layout) => ("uniform_buffer", block(layout)),
        ResourceKind::StorageBuffer(layout, allowed) => ("storage_buffer", join([access(*allowed), block(layout)])),
        ResourceKind::CombinedImageSampler(shape) => ("combined_image_sampler", image(shape)),
        ResourceKind::SampledImage(shape) => ("sampled_image", image(shape)),
        ResourceKind::StorageImage(shape, allowed) => ("storage_image", join([access(*allowed), image(shape)])),
        ResourceKind::Sampler => ("sampler", Value::Null),
        ResourceKind::ComparisonSampler => ("comparison_sampler", Value::Null),
        ResourceKind::InputAttachment(shape, index) => {
            ("input_attachment", join([json!({ "attachment_index": index }), image(shape)]))
        }
        ResourceKind::AccelerationStructure => ("acceleration_structure", Value::Null),
        _ => ("other", Value::Null),
    };
    let Resource { name, set, binding, count, .. } = resource;
    let place = json!({ "name": name, "kind": kind, "set": set, "binding": binding, "count": count });
    join([place, usage(resource.precision, resource.used), details])
}

fn access(access: Access) -> Value {
    json!({ "readable": access != Access::Write, "writable": access != Access::Read })
}

fn image(image: &Image) -> Value {
    let dimension = match image.dimension {
        Dimension::D1 => "1d".into(),
        Dimension::D2 => "2d".into(),
        Dimension::D3 => "3d".into(),
        other => format!("{other:?}").to_lowercase(),
    };
    json!({
        "dimension": dimension,
        "arrayed": image.arrayed,
        "multisampled": image.multisampled,
        "shadow": image.shadow,
        "texel": DataType::Scalar(image.texel).to_string(),
        "format": image.format,
    })
}

fn block(block: &Block) -> Value {
    json!({ "type": block.name, "size": block.size, "members": list(&block.members, member) })
}

fn member(member: &Member) -> Value {
    let place = json!({ "name": member.name, "offset": member.offset, "size": member.size });
    join([place, usage(member.precision, member.used), data_type(&member.data_type)])
}

/// The fields that describe a type. Those of an array are its element's, with `array` listing the dimensions.
fn data_type(mut of: &DataType) -> Value {
    let mut dimensions = Vec::new();
    while let DataType::Array { element, length, stride } = of {
        dimensions.push(json!({ "length": length, "stride": stride }));
        of = element;
    }
    let details = match of {
        DataType::Matrix { stride, row_major, .. } => json!({ "matrix_stride": stride, "row_major": row_major }),
        DataType::Struct(layout) => json!({ "members": list(&layout.members, member) }),
        DataType::Reference(_) => json!({ "reference": true }),
        _ => Value::Null,
    };
    let array = if dimensions.is_empty() { Value::Null } else { json!({ "array": dimensions }) };
    join([json!({ "type": of.to_string() }), array, details])
}

fn constant(constant: &SpecializationConstant) -> Value {
    let bits = constant.default_bits;
    // A float goes through its shortest decimal form, so that 0.1 is not written as 0.10000000149011612.
    let float = |value: f32| json!(value.to_string().parse::<f64>().ok());
    let default = match constant.scalar {
        Scalar::Bool => json!(bits != 0),
        Scalar::I8 => json!(bits as i8),
        Scalar::I16 => json!(bits as i16),
        Scalar::I32 => json!(bits as i32),
        Scalar::I64 => json!(bits.cast_signed()),
        Scalar::F16 => float(half::f16::from_bits(bits as u16).to_f32()),
        Scalar::F32 => float(f32::from_bits(bits as u32)),
        Scalar::F64 => json!(f64::from_bits(bits)),
        _ => json!(bits),
    };
    json!({ "name": constant.name, "id": constant.id, "type": DataType::Scalar(constant.scalar).to_string(), "default": default })
}
