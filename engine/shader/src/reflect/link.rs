//! Whether two stages fit each other.

use std::fmt;

use super::{DataType, Reflection, Resource, ResourceKind, Scalar, StageVariable};
use crate::ir::Type;

/// Why two stages cannot be in one pipeline. It names both sides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch(String);

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Mismatch {}

/// The type as GLSL writes it.
impl fmt::Display for DataType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut innermost, mut dimensions) = (self, String::new());
        while let DataType::Array { element, length, .. } = innermost {
            dimensions += &length.map_or("[]".into(), |length| format!("[{length}]"));
            innermost = element;
        }
        let name = match *innermost {
            DataType::Scalar(scalar) => Type::of(scalar).numeric_name(),
            DataType::Vector(scalar, size) => Type::vector(scalar, size.into()).numeric_name(),
            DataType::Matrix { scalar, columns, rows, .. } => {
                Type::matrix(scalar, columns.into(), rows.into()).numeric_name()
            }
            DataType::Struct(ref block) => block.name.clone(),
            DataType::Reference(ref name) => name.clone(),
            DataType::Array { .. } => String::new(),
        };
        write!(formatter, "{name}{dimensions}")
    }
}

impl Reflection {
    /// Checks that this stage writes every input that `next` uses, and that the two agree on the bindings they share.
    pub fn check_feeds(&self, next: &Reflection) -> Result<(), Mismatch> {
        let (writer, reader) = (self.stage, next.stage);
        let describe = |variable: &StageVariable| format!("`{} {}`", variable.data_type, variable.name);
        for input in next.inputs.iter().filter(|input| input.used) {
            let place = match input.component {
                0 => format!("location {}", input.location),
                component => format!("location {}, component {component}", input.location),
            };
            let reads = format!("the {reader} shader reads {} at {place}", describe(input));
            match self
                .outputs
                .iter()
                .find(|output| (output.location, output.component) == (input.location, input.component))
            {
                Some(output) if feeds(&output.data_type, &input.data_type) => {}
                Some(output) => {
                    return Err(Mismatch(format!(
                        "{reads}, but the {writer} shader writes {} there",
                        describe(output)
                    )));
                }
                None => {
                    let namesake = self.outputs.iter().find(|output| output.name == input.name);
                    let hint =
                        namesake.map(|output| format!("; its {} is at location {}", describe(output), output.location));
                    return Err(Mismatch(format!(
                        "{reads}, but the {writer} shader writes nothing there{}",
                        hint.unwrap_or_default()
                    )));
                }
            }
        }
        for second in next.resources.iter().filter(|resource| resource.used) {
            let clashes = |first: &&Resource| {
                first.used && (first.set, first.binding) == (second.set, second.binding) && !share(first, second)
            };
            if let Some(first) = self.resources.iter().find(clashes) {
                return Err(Mismatch(format!(
                    "set {}, binding {} is {} `{}` in the {writer} shader, but {} `{}` in the {reader} shader",
                    first.set,
                    first.binding,
                    noun(first),
                    first.name,
                    noun(second),
                    second.name
                )));
            }
        }
        Ok(())
    }
}

/// An output may have more components than the input that it feeds.
fn feeds(output: &DataType, input: &DataType) -> bool {
    let vector = |data_type: &DataType| -> Option<(Scalar, u8)> {
        match *data_type {
            DataType::Scalar(scalar) => Some((scalar, 1)),
            DataType::Vector(scalar, size) => Some((scalar, size)),
            _ => None,
        }
    };
    vector(output)
        .zip(vector(input))
        .map_or_else(|| same_shape(output, input), |(output, input)| output.0 == input.0 && output.1 >= input.1)
}

/// Equal but for names.
fn same_shape(a: &DataType, b: &DataType) -> bool {
    match (a, b) {
        (DataType::Array { element, length, .. }, DataType::Array { element: other, length: other_length, .. }) => {
            length == other_length && same_shape(element, other)
        }
        (DataType::Struct(a), DataType::Struct(b)) => {
            a.members.len() == b.members.len()
                && a.members.iter().zip(&b.members).all(|(a, b)| same_shape(&a.data_type, &b.data_type))
        }
        (DataType::Reference(_), DataType::Reference(_)) => true,
        _ => a == b,
    }
}

/// Whether one descriptor can serve both: a combined image and sampler also serves either half.
fn share(a: &Resource, b: &Resource) -> bool {
    use ResourceKind::*;
    let samples =
        |it: &Resource| matches!(it.kind, CombinedImageSampler(_) | SampledImage(_) | Sampler | ComparisonSampler);
    match (&a.kind, &b.kind) {
        (CombinedImageSampler(a) | SampledImage(a), CombinedImageSampler(b) | SampledImage(b))
        | (StorageImage(a, _), StorageImage(b, _)) => {
            (a.dimension, a.arrayed, a.multisampled, a.texel) == (b.dimension, b.arrayed, b.multisampled, b.texel)
        }
        _ => samples(a) && samples(b) || std::mem::discriminant(&a.kind) == std::mem::discriminant(&b.kind),
    }
}

fn noun(resource: &Resource) -> String {
    match &resource.kind {
        ResourceKind::UniformBuffer(_) => "the uniform block".into(),
        ResourceKind::StorageBuffer(..) => "the buffer block".into(),
        ResourceKind::CombinedImageSampler(image) => format!("the {}", image.name(crate::ir::ImageClass::Combined)),
        ResourceKind::SampledImage(image) => format!("the {}", image.name(crate::ir::ImageClass::Texture)),
        ResourceKind::StorageImage(image, _) | ResourceKind::InputAttachment(image, _) => {
            format!("the {}", image.name(crate::ir::ImageClass::Storage))
        }
        ResourceKind::Sampler | ResourceKind::ComparisonSampler => "the sampler".into(),
        ResourceKind::AccelerationStructure => "the acceleration structure".into(),
    }
}

impl super::Image {
    fn name(self, class: crate::ir::ImageClass) -> String {
        let super::Image { dimension, arrayed, multisampled, shadow, texel: scalar, .. } = self;
        crate::ir::ImageType {
            class,
            scalar,
            dimension,
            arrayed,
            multisampled,
            shadow,
            format: spirv::ImageFormat::Unknown,
        }
        .name()
    }
}
