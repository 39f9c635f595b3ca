//! Compares the layout of a Rust type with that of a shader's block.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use vulkiln_shader::reflect::{Block, DataType, Scalar};

use super::{Field, Shape};
use crate::Result;
use crate::error::ensure;

/// Remembers the last shape that fitted a block, so that a steady frame compares one address.
#[derive(Debug, Default)]
pub(crate) struct CheckedShape(AtomicUsize);

impl CheckedShape {
    #[inline]
    pub fn check(&self, shape: &'static Shape, block: &Block) -> Result<()> {
        let address = std::ptr::from_ref(shape).addr();
        if self.0.load(Ordering::Relaxed) != address {
            check_block(shape, block)?;
            self.0.store(address, Ordering::Relaxed);
        }
        Ok(())
    }
}

/// A place in a block, spelled out only for an error.
struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    name: &'a str,
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parent {
            Some(parent) => write!(formatter, "{parent}.{}", self.name),
            None => formatter.write_str(self.name),
        }
    }
}

/// A struct is compared member by member, and anything else with the block's only member.
pub(crate) fn check_block(shape: &Shape, block: &Block) -> Result<()> {
    let path = Path { parent: None, name: &block.name };
    match (shape, &block.members[..]) {
        (Shape::Array { element: Shape::Vector(Scalar::U8, 1), .. }, _) => Ok(()),
        (Shape::Struct { fields, .. }, [only]) if !fields.iter().any(|field| field.name == only.name) => {
            match &only.data_type {
                DataType::Struct(inner) if only.offset == 0 => check_block(shape, inner),
                _ => check_struct(shape, fields, block, &path),
            }
        }
        (Shape::Struct { fields, .. }, _) => check_struct(shape, fields, block, &path),
        (_, [only]) if only.offset == 0 => {
            check_type(shape, &only.data_type, &Path { parent: Some(&path), name: &only.name })
        }
        _ => Err(crate::Error::Mismatch(format!("block `{path}` needs a struct, but the Rust value is {shape}"))),
    }
}

fn check_struct(shape: &Shape, fields: &[Field], block: &Block, path: &Path<'_>) -> Result<()> {
    for member in &block.members {
        let path = Path { parent: Some(path), name: &member.name };
        let Some(field) = fields.iter().find(|field| field.name.trim_start_matches("r#") == member.name) else {
            // A header struct may leave the trailing array to other writes.
            let trailing = matches!(member.data_type, DataType::Array { length: None, .. });
            ensure!(
                trailing,
                Mismatch,
                "`{path}` is at offset {} in the shader, but Rust's {shape} has no field `{}`",
                member.offset,
                member.name
            );
            continue;
        };
        ensure!(
            field.offset == member.offset as usize,
            Mismatch,
            "`{path}` is at offset {} in the shader, but at offset {} in Rust's {shape}",
            member.offset,
            field.offset
        );
        check_type(field.shape, &member.data_type, &path)?;
    }
    Ok(())
}

fn check_type(shape: &Shape, data_type: &DataType, path: &Path<'_>) -> Result<()> {
    let check_stride = |rust: usize, shader: u32| {
        ensure!(
            rust == shader as usize,
            Mismatch,
            "the elements of `{path}` are {shader} bytes apart in the shader, but {rust} in Rust"
        );
        Ok(())
    };
    let fits = match (shape, data_type) {
        (Shape::Struct { fields, .. }, DataType::Struct(block)) => return check_struct(shape, fields, block, path),
        (
            &Shape::Array { element, stride, length },
            DataType::Array { element: inner, length: wanted, stride: apart },
        ) => {
            check_type(element, inner, path)?;
            check_stride(stride, *apart)?;
            length.zip(*wanted).is_none_or(|(length, wanted)| length >= wanted as usize)
        }
        (
            &Shape::Array { element, stride, length },
            &DataType::Matrix { scalar, columns, rows, stride: apart, row_major },
        ) => {
            let (lines, across) = if row_major { (rows, columns) } else { (columns, rows) };
            check_stride(stride, apart)?;
            length == Some(lines.into())
                && element.vector().is_some_and(|(found, count)| found == scalar && count >= across.into())
        }
        (_, DataType::Scalar(scalar)) => shape.vector().is_some_and(|found| same_vector(found, *scalar, 1)),
        (_, DataType::Vector(scalar, count)) => shape.vector().is_some_and(|found| same_vector(found, *scalar, *count)),
        _ => false,
    };
    ensure!(fits, Mismatch, "`{path}` is {data_type} in the shader, but {shape} in Rust");
    Ok(())
}

fn same_vector((found, length): (Scalar, usize), scalar: Scalar, count: u8) -> bool {
    // Rust has no four-byte bool and no half, so their bits are carried by integers.
    let carried = matches!((found, scalar), (Scalar::U32 | Scalar::I32, Scalar::Bool) | (Scalar::U16, Scalar::F16));
    (found == scalar || carried) && length == count.into()
}

impl Shape {
    /// The components of a number, a vector, or an array that can stand for a vector.
    pub(crate) fn vector(&self) -> Option<(Scalar, usize)> {
        match *self {
            Shape::Vector(scalar, count) => Some((scalar, count.into())),
            Shape::Array { element: &Shape::Vector(scalar, 1), length, .. } => Some((scalar, length?)),
            _ => None,
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Shape::Vector(scalar, 1) => formatter.write_str(&format!("{scalar:?}").to_lowercase()),
            Shape::Vector(scalar, count) => write!(formatter, "a vector of {count} {}", Shape::Vector(*scalar, 1)),
            Shape::Array { element, length: Some(length), .. } => write!(formatter, "[{element}; {length}]"),
            Shape::Array { element, .. } => write!(formatter, "[{element}]"),
            Shape::Struct { name, .. } => write!(formatter, "`{name}`"),
        }
    }
}
