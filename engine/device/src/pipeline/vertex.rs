//! Matches a vertex shader's inputs with the attributes of vertex buffers.

use vulkiln_shader::Shader;
use vulkiln_shader::reflect::{DataType, Scalar};

use crate::driver::VertexAttribute;
use crate::error::ensure;
use crate::{Capabilities, Error, Result, VertexLayout};

/// Each buffer that is read (slot, stride, and whether it steps per instance), and the attributes.
type Inputs = (Vec<(u32, u32, bool)>, Vec<VertexAttribute>);

pub(super) fn match_inputs(capabilities: &Capabilities, shader: &Shader, layouts: &[VertexLayout]) -> Result<Inputs> {
    let limits = &capabilities.limits;
    let most = limits.vertex_buffers.min(u32::BITS);
    ensure!(layouts.len() <= most as usize, Unsupported, "this GPU allows {most} vertex buffers");
    let (mut buffers, mut attributes) = Inputs::default();
    for input in &shader.reflection().inputs {
        let name = &input.name;
        let found = layouts.iter().zip(0..).find_map(|(layout, slot)| {
            layout
                .attributes
                .iter()
                .find(|attribute| attribute.0 == *name)
                .map(|found| (layout, slot, found.1, found.2))
        });
        let Some((layout, slot, format, offset)) = found else {
            ensure!(!input.used, Mismatch, "the vertex shader reads `{name}`, but {}", offered(layouts));
            continue;
        };
        let (scalar, locations) = columns(&input.data_type)
            .ok_or_else(|| Error::Unsupported(format!("vertex input `{name}` has a type that no format holds")))?;
        ensure!(
            format.suits(scalar),
            Mismatch,
            "vertex input `{name}` is made of {scalar:?}, but its attribute is {format:?}"
        );
        ensure!(
            capabilities.format(format).vertex,
            Unsupported,
            "this GPU cannot read attribute `{name}` as {format:?}"
        );
        let (stride, size) = (layout.stride, format.block_bytes());
        ensure!(
            stride <= limits.vertex_stride,
            Unsupported,
            "this GPU allows vertices of {} bytes",
            limits.vertex_stride
        );
        ensure!(
            offset.saturating_add(locations.saturating_mul(size))
                <= if stride == 0 { limits.vertex_stride } else { stride },
            Misuse,
            "attribute `{name}` at offset {offset} does not fit in a vertex of {stride} bytes"
        );
        let alignment = size.min(4);
        ensure!(
            (offset | stride).is_multiple_of(alignment),
            Misuse,
            "attribute `{name}` is not aligned to {alignment} bytes"
        );
        for column in 0..locations {
            let (location, most) = (input.location + column, limits.vertex_attributes);
            ensure!(location < most, Unsupported, "`{name}` is at location {location}, but this GPU has {most}");
            let shared = attributes.iter().any(|known| known.location == location);
            ensure!(!shared, Unsupported, "vertex input `{name}` shares location {location} with another");
            attributes.push(VertexAttribute { location, slot, format, offset: offset + column * size });
        }
        if buffers.iter().all(|buffer| buffer.0 != slot) {
            buffers.push((slot, stride, layout.per_instance));
        }
    }
    Ok((buffers, attributes))
}

fn offered(layouts: &[VertexLayout]) -> String {
    let names: Vec<_> =
        layouts.iter().flat_map(|layout| &layout.attributes).map(|found| format!("`{}`", found.0)).collect();
    if names.is_empty() {
        "the pipeline has no attributes".into()
    } else {
        format!("the attributes are {}", names.join(", "))
    }
}

/// A stage variable's scalar type, and the locations that it takes.
pub(super) fn columns(data_type: &DataType) -> Option<(Scalar, u32)> {
    match data_type {
        DataType::Scalar(scalar) | DataType::Vector(scalar, _) => Some((*scalar, 1)),
        DataType::Matrix { scalar, columns, .. } => Some((*scalar, (*columns).into())),
        DataType::Array { element, length, .. } => {
            columns(element).zip(*length).map(|((scalar, each), length)| (scalar, each.saturating_mul(length)))
        }
        _ => None,
    }
}
