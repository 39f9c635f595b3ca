//! Why a program could not be run, or stopped.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use vulkiln_shader::registers::{Place, Program};
use vulkiln_shader::{Diagnostics, Location};

use crate::Value;

/// Why something could not be run.
#[derive(Clone)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read.
    Read(String),
    /// The source has errors, or uses what the CPU cannot run.
    Compile(Diagnostics),
    /// What was asked for does not fit the program: a name, a type or a size.
    Mismatch(String),
    /// It ran, and had to stop.
    Fault(Box<Fault>),
}

impl Display for Error {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Error::Compile(diagnostics) => formatter.write_str(diagnostics.to_string().trim_end()),
            Error::Read(message) | Error::Mismatch(message) => formatter.write_str(message),
            Error::Fault(fault) => fault.fmt(formatter),
        }
    }
}

/// The same as `Display`, so that `unwrap`, and `?` in `main`, show it as it is meant to be read.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{self}")
    }
}

impl std::error::Error for Error {}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Error {
        Error::Compile(diagnostics)
    }
}

impl From<Box<Fault>> for Error {
    fn from(fault: Box<Fault>) -> Error {
        Error::Fault(fault)
    }
}

/// What went wrong while a program ran. It displays with its line, and the values that an assertion compared.
#[derive(Clone, Debug)]
pub struct Fault {
    cause: Cause,
    place: Option<(Place, Location)>,
    line: String,
    operands: Vec<(Arc<str>, Value)>,
    invocation: [u32; 3],
}

/// The kinds of [`Fault`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Cause {
    /// An `assert` failed, with what it says.
    Assertion(String),
    /// An index is outside its array, matrix or vector.
    Index { index: i32, length: u32 },
    /// A buffer is shorter than its block.
    Buffer { byte: usize, size: usize },
    /// A fetch or store is outside its image, whose size is that of the level asked for.
    Texel { coordinates: Vec<i32>, level: i32, size: Vec<u32> },
    /// The loops used up their budget.
    EndlessLoop { passes: u32 },
    /// Nothing is bound to the resource with this name.
    Unbound(String),
}

impl Fault {
    pub(crate) fn new(program: &Program, cause: Cause, place: Option<Place>, invocation: [u32; 3]) -> Fault {
        let line = place.map_or("", |place| program.file(place).line(place.line));
        let line = line.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
        Fault {
            cause,
            place: place.map(|place| (place, program.location(place))),
            line,
            operands: Vec::new(),
            invocation,
        }
    }

    /// A literal says nothing that the line does not, so it is left out.
    pub(crate) fn with_operands(mut self: Box<Self>, operands: Vec<(Arc<str>, Value)>) -> Box<Self> {
        for (text, value) in operands {
            if !is_literal(&text) && !self.operands.iter().any(|known| known.0 == text && known.1 == value) {
                self.operands.push((text, value));
            }
        }
        self
    }

    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Where, in the program's files.
    pub fn place(&self) -> Option<Place> {
        self.place.as_ref().map(|place| place.0)
    }

    /// The file, line and column.
    pub fn location(&self) -> Option<&Location> {
        self.place.as_ref().map(|place| &place.1)
    }

    /// What a failed assertion compared, each with its text in the source.
    pub fn operands(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.operands.iter().map(|(text, value)| (&**text, value))
    }

    /// The pixel, the `gl_GlobalInvocationID`, or first the number of the vertex or call.
    pub fn invocation(&self) -> [u32; 3] {
        self.invocation
    }
}

/// Whether it is a number, or a vector or matrix made of numbers.
pub(crate) fn is_literal(text: &str) -> bool {
    let inner = text
        .split_once('(')
        .filter(|it| it.0.trim_end_matches(['2', '3', '4', 'x']).ends_with("vec") || it.0.starts_with("mat"));
    let numbers = inner.and_then(|it| it.1.strip_suffix(')')).unwrap_or(text);
    numbers
        .split(',')
        .all(|number| number.trim().trim_end_matches(['u', 'U', 'f', 'F']).parse::<f64>().is_ok_and(f64::is_finite))
}

fn joined<T: ToString>(numbers: &[T], separator: &str) -> String {
    numbers.iter().map(T::to_string).collect::<Vec<_>>().join(separator)
}

impl Display for Cause {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Cause::Assertion(text) => formatter.write_str(text),
            Cause::Index { index, length } => write!(formatter, "the index is {index}, but the length is {length}"),
            Cause::Buffer { byte, size } => write!(formatter, "byte {byte} is outside a buffer of {size} bytes"),
            Cause::Texel { level, size, .. } if size.is_empty() => write!(formatter, "the image has no level {level}"),
            Cause::Texel { coordinates, size, .. } => {
                write!(
                    formatter,
                    "the texel ({}) is outside an image of {}",
                    joined(coordinates, ", "),
                    joined(size, "x")
                )
            }
            Cause::EndlessLoop { passes } => write!(formatter, "this loop was stopped after {passes} passes"),
            Cause::Unbound(name) => write!(formatter, "nothing is bound to `{name}`"),
        }
    }
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        /// In characters.
        const LONGEST_LINE: usize = 200;
        let Some((place, location)) = &self.place else { return self.cause.fmt(formatter) };
        write!(formatter, "{location}: {}", self.cause)?;
        let (number, length) = (place.line.to_string(), self.line.chars().count());
        if (1..=LONGEST_LINE).contains(&length) {
            let start = (place.column as usize - 1).min(length);
            let end = if place.end_line == place.line { (place.end_column as usize - 1).min(length) } else { length };
            let carets = "^".repeat(end.saturating_sub(start).max(1));
            write!(formatter, "\n {number} | {}\n {:2$} | ", self.line, "", number.len())?;
            write!(formatter, "{:start$}{carets}", "")?;
        }
        self.operands().try_for_each(|(text, value)| write!(formatter, "\n  {text} = {value}"))
    }
}

impl std::error::Error for Fault {}
