//! Values as a trace or a failed assertion shows them.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use vulkiln_shader::reflect::{DataType, Scalar};
use vulkiln_shader::registers::code::{Note, words};

/// A value of any GLSL type. It displays as `(1.0, 0.5)`; with a precision, as in `{:.4}`, floats are cut to that many
/// significant digits.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    data_type: Arc<DataType>,
    words: Vec<u32>,
}

/// Calls `visit` with the type of each number in order.
fn scalars(data_type: &DataType, visit: &mut dyn FnMut(Scalar)) {
    match *data_type {
        DataType::Scalar(scalar) => visit(scalar),
        DataType::Vector(scalar, size) => (0..size).for_each(|_| visit(scalar)),
        DataType::Matrix { scalar, columns, rows, .. } => (0..columns * rows).for_each(|_| visit(scalar)),
        DataType::Array { ref element, length, .. } => (0..length.unwrap_or(0)).for_each(|_| scalars(element, visit)),
        DataType::Struct(ref block) => block.members.iter().for_each(|member| scalars(&member.data_type, visit)),
        _ => {}
    }
}

fn take(scalar: Scalar, words: &mut &[u32]) -> u64 {
    let own = words.split_off(..scalar.size() as usize / 4).unwrap_or_default();
    own.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word))
}

fn number(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        Scalar::F64 => f64::from_bits(bits),
        Scalar::I32 => (bits as i32).into(),
        Scalar::I64 => bits as i64 as f64,
        Scalar::Bool => u8::from(bits != 0).into(),
        _ => bits as f64,
    }
}

/// Calls `visit` with each number of a value that is only words.
pub(crate) fn visit_numbers(data_type: &DataType, mut words: &[u32], mut visit: impl FnMut(f64)) {
    scalars(data_type, &mut |scalar| visit(number(scalar, take(scalar, &mut words))));
}

impl Value {
    pub(crate) fn new(data_type: Arc<DataType>, words: Vec<u32>) -> Value {
        Value { data_type, words }
    }

    /// `rest` has the words that follow the note's own value.
    pub(crate) fn operands(note: &Note, mut rest: &[u32]) -> impl Iterator<Item = (Arc<str>, Value)> {
        note.operands.iter().map(move |(text, data_type)| {
            let own = rest.split_off(..words(data_type)).unwrap_or_default();
            (text.clone(), Value::new(data_type.clone(), own.to_vec()))
        })
    }

    /// Its type.
    pub fn data_type(&self) -> &DataType {
        &self.data_type
    }

    /// All its numbers, member by member, element by element and column by column. A bool is 0 or 1.
    pub fn numbers(&self) -> Vec<f64> {
        let mut numbers = Vec::new();
        visit_numbers(&self.data_type, &self.words, |number| numbers.push(number));
        numbers
    }

    /// Whether it holds neither a NaN nor an infinity.
    pub fn is_finite(&self) -> bool {
        self.numbers().into_iter().all(f64::is_finite)
    }

    /// The members of a struct, with their names.
    pub fn members(&self) -> Vec<(&str, Value)> {
        let (DataType::Struct(block), mut rest) = (&*self.data_type, &self.words[..]) else { return Vec::new() };
        let members = block.members.iter().map(|member| {
            let own = rest.split_off(..words(&member.data_type)).unwrap_or_default();
            (member.name.as_str(), Value::new(Arc::new(member.data_type.clone()), own.to_vec()))
        });
        members.collect()
    }
}

impl Display for Value {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(&text(&self.data_type, &mut &self.words[..], formatter.precision()))
    }
}

fn text(data_type: &DataType, words: &mut &[u32], digits: Option<usize>) -> String {
    let mut list =
        |part: &DataType, count: u32| (0..count).map(|_| text(part, words, digits)).collect::<Vec<_>>().join(", ");
    match *data_type {
        DataType::Vector(scalar, size) => format!("({})", list(&DataType::Scalar(scalar), size.into())),
        DataType::Matrix { scalar, columns, rows, .. } => {
            format!("({})", list(&DataType::Vector(scalar, rows), columns.into()))
        }
        DataType::Array { ref element, length, .. } => format!("[{}]", list(element, length.unwrap_or(0))),
        DataType::Struct(ref block) => {
            let members = block.members.iter().map(|it| format!("{}: {}", it.name, text(&it.data_type, words, digits)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        DataType::Scalar(scalar) => scalar_text(scalar, take(scalar, words), digits),
        _ => String::new(),
    }
}

fn scalar_text(scalar: Scalar, bits: u64, digits: Option<usize>) -> String {
    let value = number(scalar, bits);
    match (scalar, digits) {
        (Scalar::F32 | Scalar::F64, Some(digits)) => {
            format!("{:?}", format!("{value:.*e}", digits.saturating_sub(1)).parse().unwrap_or(value))
        }
        (Scalar::F32, _) => format!("{:?}", value as f32),
        (Scalar::F64, _) => format!("{value:?}"),
        (Scalar::Bool, _) => (bits != 0).to_string(),
        (Scalar::I32, _) => (bits as i32).to_string(),
        (Scalar::I64, _) => (bits as i64).to_string(),
        _ => bits.to_string(),
    }
}
