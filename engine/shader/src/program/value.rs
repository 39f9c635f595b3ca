//! The value of a uniform, on the CPU.

use std::fmt;

use crate::ir::Type;
use crate::reflect::Scalar;

/// The type of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Shape {
    /// `Bool`, `I32`, `U32` or `F32`.
    pub scalar: Scalar,
    /// The size of a vector, or of a matrix's column; 1 for a scalar.
    #[cfg_attr(feature = "store", serde(deserialize_with = "crate::store::size"))]
    pub rows: u8,
    /// 1 unless it is a matrix.
    #[cfg_attr(feature = "store", serde(deserialize_with = "crate::store::size"))]
    pub columns: u8,
    /// How many elements it has, if it is an array.
    pub length: Option<u32>,
}

impl Shape {
    /// The numbers in one element.
    pub fn element_components(self) -> usize {
        usize::from(self.rows * self.columns)
    }

    /// The numbers in all.
    pub fn components(self) -> usize {
        self.element_components() * self.length.unwrap_or(1) as usize
    }

    fn element_name(self) -> String {
        Type::matrix(self.scalar, self.columns.into(), self.rows.into()).numeric_name()
    }

    /// The nearest number that a component can hold.
    fn nearest(self, number: f64) -> f64 {
        match self.scalar {
            Scalar::Bool => f64::from(number != 0.0),
            Scalar::I32 => f64::from(number.round() as i32),
            Scalar::U32 => f64::from(number.round() as u32),
            _ if number.is_nan() => 0.0,
            _ => f64::from((number as f32).clamp(f32::MIN, f32::MAX)),
        }
    }
}

/// As GLSL writes it: `vec3`, `float[4]`.
impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.element_name())?;
        self.length.map_or(Ok(()), |length| write!(formatter, "[{length}]"))
    }
}

/// A number, bool, vector or matrix, or an array of them. Its components are always finite.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub struct Value {
    shape: Shape,
    components: Vec<f64>,
}

/// Why text is not a value, or a value does not fit a uniform.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueError(String);

impl fmt::Display for ValueError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for ValueError {}

impl Value {
    /// Components that are missing are zero.
    pub(crate) fn new(shape: Shape, components: impl IntoIterator<Item = f64>) -> Value {
        let components = components.into_iter().chain(std::iter::repeat(0.0)).take(shape.components());
        Value { shape, components: components.map(|number| shape.nearest(number)).collect() }
    }

    /// A scalar, a vector, or for more than four numbers an array.
    fn list(scalar: Scalar, components: Vec<f64>) -> Value {
        let count = components.len();
        let (rows, length) = if (1..=4).contains(&count) { (count as u8, None) } else { (1, Some(count as u32)) };
        Value::new(Shape { scalar, rows, columns: 1, length }, components)
    }

    /// Reads `0.5`, `true`, `1,0.5,0`, `vec3(1, 0.5, 0)`, or an sRGB colour such as `#ff8000`, which becomes linear.
    /// The text does not know its uniform's type, so pass the result through [`Value::converted_to`].
    pub fn parse(text: &str) -> Result<Value, ValueError> {
        let text = text.trim();
        if let Some(digits) = text.strip_prefix('#') {
            let fault = || ValueError(format!("`{text}` is not a colour such as `#ff8000` or `#ff800080`"));
            return linear_color(digits).map(|color| Value::list(Scalar::F32, color)).ok_or_else(fault);
        }
        // A constructor's name is whatever stands before a parenthesis.
        let pieces = text.split_inclusive(['(', ')', ',']).filter(|piece| !piece.ends_with('('));
        let words = pieces.flat_map(|piece| piece.trim_end_matches([')', ',']).split_whitespace());
        let number = |word: &str| match word.to_ascii_lowercase().as_str() {
            "true" => Ok(1.0),
            "false" => Ok(0.0),
            digits => (digits.trim_end_matches(['f', 'u']).parse().ok())
                .filter(|number: &f64| (*number as f32).is_finite())
                .ok_or_else(|| ValueError(format!("`{word}` is not a number, `true` or `false`"))),
        };
        let numbers = words.map(number).collect::<Result<Vec<f64>, _>>()?;
        if numbers.is_empty() {
            return Err(ValueError("expected a number, or several with commas between them".into()));
        }
        // Whole numbers keep all their bits.
        let holds = |scalar| {
            let shape = Shape { scalar, rows: 1, columns: 1, length: None };
            numbers.iter().all(|&number| shape.nearest(number) == number)
        };
        let scalar = [Scalar::F32, Scalar::I32, Scalar::U32].into_iter().find(|&scalar| holds(scalar));
        Ok(Value::list(scalar.unwrap_or(Scalar::F32), numbers))
    }

    /// Its type.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Element by element and column by column. A bool is 0 or 1.
    pub fn components(&self) -> &[f64] {
        &self.components
    }

    /// Sets a component to the nearest number that it can hold.
    ///
    /// # Panics
    /// If there is no such component.
    pub fn set(&mut self, index: usize, number: f64) {
        self.components[index] = self.shape.nearest(number);
    }

    /// The same numbers in the type of `like`, if they are as many and none has to be rounded to a whole number. One
    /// number fills a vector.
    pub fn converted_to(&self, like: &Value) -> Result<Value, ValueError> {
        let (shape, given) = (like.shape, self.components.len());
        let fills = given == 1 && shape.columns == 1;
        if given != shape.components() && !fills {
            let (wanted, plural) = (shape.components(), if shape.components() == 1 { "" } else { "s" });
            return Err(ValueError(format!("`{shape}` takes {wanted} number{plural}, not {given}")));
        }
        let misfit = |number: &&f64| shape.scalar != Scalar::F32 && shape.nearest(**number) != **number;
        match self.components.iter().find(misfit) {
            Some(&number) => Err(ValueError(format!("`{shape}` cannot hold {}", number as f32))),
            None => Ok(Value::new(shape, self.components.iter().copied().cycle())),
        }
    }

    /// As much of this value as fits the type of `like`, which gives the rest: for a uniform whose type was edited.
    #[must_use]
    pub fn fitted_to(&self, like: &Value) -> Value {
        let (from, to, mut fitted) = (self.shape, like.shape, like.clone());
        let (rows, columns) = (usize::from(to.rows), usize::from(to.columns));
        let fills = from.element_components() == 1 && columns == 1;
        for index in 0..to.components() {
            let (element, column, row) = (index / (rows * columns), index / rows % columns, index % rows);
            let row = if fills { 0 } else { row };
            let source = element * from.element_components() + column * usize::from(from.rows) + row;
            if row < from.rows.into() && column < from.columns.into() && source < self.components.len() {
                fitted.set(index, self.components[source]);
            }
        }
        fitted
    }

    /// Each component as a shader's memory holds it.
    pub(crate) fn bits(&self) -> impl Iterator<Item = u32> {
        self.components.iter().map(|&number| match self.shape.scalar {
            Scalar::F32 => (number as f32).to_bits(),
            _ => number as i64 as u32,
        })
    }

    fn element_text(&self, components: &[f64]) -> String {
        let literal = |&number: &f64| match self.shape.scalar {
            Scalar::Bool => (number != 0.0).to_string(),
            Scalar::U32 => format!("{number}u"),
            Scalar::F32 => format!("{:?}", number as f32),
            _ => number.to_string(),
        };
        let literals = components.iter().map(literal).collect::<Vec<_>>().join(", ");
        if components.len() == 1 { literals } else { format!("{}({literals})", self.shape.element_name()) }
    }
}

/// As a GLSL expression that gives exactly this value.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let elements = self.components.chunks(self.shape.element_components());
        let text = elements.map(|element| self.element_text(element)).collect::<Vec<_>>().join(", ");
        match self.shape.length {
            Some(_) => write!(formatter, "{}({text})", self.shape),
            None => formatter.write_str(&text),
        }
    }
}

fn linear_color(digits: &str) -> Option<Vec<f64>> {
    if !matches!(digits.len(), 6 | 8) || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let channel = |index: usize| {
        let encoded = f64::from(u8::from_str_radix(&digits[index * 2..][..2], 16).ok()?) / 255.0;
        Some(match encoded {
            _ if index == 3 => encoded,
            ..=0.04045 => encoded / 12.92,
            _ => ((encoded + 0.055) / 1.055).powf(2.4),
        })
    };
    (0..digits.len() / 2).map(channel).collect()
}

macro_rules! conversions {
    ($($rust:ty => $scalar:ident),*) => {$(
        impl From<$rust> for Value {
            fn from(number: $rust) -> Value {
                [number].into()
            }
        }

        /// A vector, or from more than four numbers an array, which [`Value::converted_to`] can make a matrix.
        impl<const COUNT: usize> From<[$rust; COUNT]> for Value {
            fn from(numbers: [$rust; COUNT]) -> Value {
                numbers.as_slice().into()
            }
        }

        impl From<&[$rust]> for Value {
            fn from(numbers: &[$rust]) -> Value {
                Value::list(Scalar::$scalar, numbers.iter().copied().map(f64::from).collect())
            }
        }
    )*};
}
conversions!(f32 => F32, i32 => I32, u32 => U32, bool => Bool);
