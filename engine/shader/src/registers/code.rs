//! The instruction set. It is public for the VM, which is released with the compiler, and is no stable interface.
//!
//! A register has four components of 32 bits. A 64-bit number takes two, the low half first, and a true bool has all
//! its bits set. An address counts components from the start of a file.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Place;
use crate::evaluate::scalar;
use crate::ir::Op;
use crate::program::Format;
use crate::reflect::{DataType, Dimension, Scalar};

#[derive(Clone, Debug, Default)]
pub struct Code {
    /// Callees come before their callers, so the entry point is the last.
    pub functions: Vec<Function>,
    /// How many registers each file has, by [`File`].
    pub sizes: [u32; File::COUNT],
    pub constants: Vec<u32>,
    pub notes: Vec<Note>,
    pub resources: Vec<Resource>,
    /// The words of `shared` memory. If there are any, they are buffer 0.
    pub shared_words: u32,
    /// The temporaries below this hold globals.
    pub global_temporaries: u32,
    /// Roughly how many additions an invocation is worth.
    pub cost: u64,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub label: String,
    pub instructions: Vec<Instruction>,
}

/// A block, or a sampler or image, or an array of them.
#[derive(Clone, Debug)]
pub struct Resource {
    /// As in reflection.
    pub name: String,
    pub first: Register,
    pub count: u32,
    /// The registers of each element.
    pub stride: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    Temporary,
    /// Uniform blocks and push constants, as they lie in memory.
    Uniform,
    /// The inputs of a vertex or compute shader, and a function's arguments.
    Attribute,
    /// The outputs of a vertex shader and the inputs of a fragment shader.
    Varying,
    /// The outputs of a fragment shader, and a function's results.
    Output,
    Constant,
    /// A register of this file or the next, read as a number, is its own index.
    Sampler,
    Buffer,
}

impl File {
    pub const COUNT: usize = 8;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub file: File,
    pub index: u32,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub destination: Option<Destination>,
    /// For a componentwise opcode, each has a component for each of the write mask. For others, the components of all
    /// of them in order are the operands.
    pub sources: SmallVec<[Source; 3]>,
    /// Present where it can fail.
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug)]
pub struct Destination {
    pub register: Register,
    /// Bit 0 is X.
    pub write_mask: u8,
    /// Whether the lanes that are not running must keep what they hold.
    pub masked: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub register: Register,
    pub swizzle: SmallVec<[u8; 4]>,
    pub modifiers: Modifiers,
}

/// They act on the sign bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    pub absolute: bool,
    pub negate: bool,
}

impl Modifiers {
    pub fn apply(self, bits: u32) -> u32 {
        (if self.absolute { bits & !(1 << 31) } else { bits }) ^ if self.negate { 1 << 31 } else { 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opcode {
    Arithmetic(Arithmetic),
    /// `value, offset`: a move whose source lies `offset` components further on.
    MoveFromRelative,
    /// `value, offset`: a move whose destination does.
    MoveToRelative,
    Derivative(Derivative),

    /// `index, length, base` gives `base + index * stride`, and fails unless the index is below the length.
    Index {
        stride: u32,
    },
    /// The halves of each operand give those of the result.
    Evaluate(Evaluation),
    /// Zeroes this many registers from the destination on.
    Clear {
        registers: u32,
    },
    /// `buffer` gives how many elements fit behind a word.
    Length {
        start: u32,
        stride: u32,
    },
    /// `buffer, address` gives the words from `address + offset` on.
    Load {
        offset: u32,
    },
    /// `buffer, address, words...`
    Store {
        offset: u32,
    },
    /// `buffer, address, value, comparand`
    Atomic {
        kind: Atomic,
        offset: u32,
    },
    Image(Image),
    IsHelper,
    /// `words...` of the note with this index.
    Note(u32),

    /// `condition`
    If,
    Else,
    EndIf,
    Loop,
    Continuing,
    EndLoop,
    /// A loop that all lanes leave together, at its `Until`, after this many passes.
    Repeat {
        passes: u32,
    },
    Until,
    EndRepeat,
    Switch,
    /// `condition`: the lanes that still wait, and for which it holds, join in.
    Case,
    EndSwitch,
    /// Leaves the nearest `Loop` or `Switch`.
    Break,
    Continue,
    /// With the index of a function.
    Call(u32),
    Return,
    Discard,
    Demote,
    Barrier,
}

impl Opcode {
    /// Whether its first result goes to X, the second to Y and so on, as far as the write mask has them.
    pub fn pins_results(self) -> bool {
        matches!(self, Opcode::Load { .. } | Opcode::Image(_) | Opcode::Evaluate(_))
    }

    pub fn is_componentwise(self) -> bool {
        matches!(
            self,
            Opcode::Arithmetic(_) | Opcode::MoveFromRelative | Opcode::MoveToRelative | Opcode::Derivative(_)
        )
    }
}

macro_rules! arithmetic {
    ($($(#[$meaning:meta])* $name:ident $mnemonic:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Arithmetic { $($(#[$meaning])* $name),* }

        impl Arithmetic {
            pub fn mnemonic(self) -> &'static str {
                [$($mnemonic),*][self as usize]
            }
        }
    };
}

arithmetic! {
    Move "mov",
    /// `condition, if true, if false`
    Select "sel",
    Add "add",
    Multiply "mul",
    /// Rounds twice, so it changes no result.
    MultiplyAdd "mad",
    Divide "div",
    /// Of a number and a NaN, this and the next give the number.
    Minimum "min",
    Maximum "max",
    Mix "mix",
    Floor "floor",
    Ceiling "ceil",
    Truncate "trunc",
    Round "round",
    Fraction "fract",
    SquareRoot "sqrt",
    Exp2 "exp2",
    Log2 "log2",
    Sine "sin",
    Cosine "cos",
    /// `y, x`
    Arctangent "atan",
    Less "lt",
    LessOrEqual "le",
    Equal "eq",
    NotEqual "ne",
    FloatToSigned "ftoi",
    FloatToUnsigned "ftou",
    SignedToFloat "itof",
    UnsignedToFloat "utof",
    IntegerAdd "iadd",
    IntegerSubtract "isub",
    IntegerMultiply "imul",
    SignedMultiplyHigh "imulhi",
    UnsignedMultiplyHigh "umulhi",
    SignedDivide "idiv",
    UnsignedDivide "udiv",
    /// Has the sign of the divisor.
    SignedModulo "imod",
    UnsignedModulo "umod",
    SignedMinimum "imin",
    SignedMaximum "imax",
    UnsignedMinimum "umin",
    UnsignedMaximum "umax",
    SignedLess "ilt",
    SignedLessOrEqual "ile",
    UnsignedLess "ult",
    UnsignedLessOrEqual "ule",
    IntegerEqual "ieq",
    IntegerNotEqual "ine",
    And "and",
    Or "or",
    Xor "xor",
    ShiftLeft "shl",
    SignedShiftRight "ishr",
    UnsignedShiftRight "ushr",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Derivative {
    pub along_y: bool,
    /// Whether each row or column of the quad has its own.
    pub fine: bool,
}

/// An operation that is too rare or too wide for an opcode, done by the evaluator of constants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evaluation {
    pub(super) op: Op,
    pub(super) result: Scalar,
    pub(super) source: Scalar,
}

impl Evaluation {
    pub fn apply(self, operands: [u64; 4]) -> u64 {
        let bits = scalar::apply(self.op, self.result, self.source, operands).unwrap_or(0);
        if self.result == Scalar::Bool { bits.wrapping_neg() } else { bits }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Load,
    Exchange,
    CompareExchange,
    Add,
    FloatAdd,
    SignedMinimum,
    SignedMaximum,
    UnsignedMinimum,
    UnsignedMaximum,
    And,
    Or,
    Xor,
}

/// Its operands are `image, sampler, coordinates..., layer`, the reference if it compares, the offsets if it has them,
/// and then those of its action. Queries other than that of the level have no coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub action: Action,
    pub dimension: Dimension,
    pub arrayed: bool,
    pub compares: bool,
    /// 0, 1, or 4 for a gather.
    pub offsets: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// `bias, least level`. It takes the level from the neighbours in the quad.
    Sample,
    /// `level`
    SampleLevel,
    /// `gradient along X..., gradient along Y..., least level`
    SampleGradient,
    /// `component`
    Gather,
    /// `level, sample`
    Fetch,
    /// `sample, texel...`
    Write,
    /// `sample, value, comparand`
    Atomic(Atomic),
    /// `level`
    Size,
    Levels,
    Samples,
    QueryLevel,
}

impl Image {
    /// How many coordinates pick a texel of one layer; for a cube, those of a direction.
    pub fn axes(self) -> usize {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2 | Dimension::Rectangle | Dimension::Subpass => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    /// With the layer. A storage cube counts its faces and layers in one.
    pub fn coordinates(self) -> usize {
        let with_layer = self.axes() + usize::from(self.arrayed);
        match self.action {
            Action::Size | Action::Levels | Action::Samples => 0,
            Action::QueryLevel => self.axes(),
            Action::Fetch | Action::Write | Action::Atomic(_) => with_layer.min(3),
            _ => with_layer,
        }
    }
}

/// Something that the source does. Its words are those of the value, and then of each operand.
#[derive(Clone, Debug)]
pub struct Note {
    pub kind: NoteKind,
    pub place: Place,
    pub name: Arc<str>,
    pub value: Option<Arc<DataType>>,
    pub operands: Vec<(Arc<str>, Arc<DataType>)>,
    /// The declaration of an assignment's variable, or the loop of a pass.
    pub owner: Option<u32>,
    /// Of a declaration: the notes that its name reaches.
    pub scope: Range<u32>,
    pub(super) format: Option<Format>,
}

impl Note {
    /// What a print or a failed assertion says.
    pub fn text(&self, words: &[u32]) -> String {
        self.format.as_ref().map(|format| format.text(words)).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    Call,
    Enter,
    Parameter,
    Return,
    Declaration,
    Assignment,
    Condition,
    Loop,
    Pass,
    Discard,
    /// A float that was computed.
    Result,
    Print,
    /// A value that the next assertion compares.
    Operand,
    /// Its value is the condition.
    Assertion,
}

/// How many components a value of a type takes.
pub fn words(data_type: &DataType) -> usize {
    let width = |scalar: &Scalar| scalar.size().div_ceil(4) as usize;
    match data_type {
        DataType::Scalar(scalar) => width(scalar),
        DataType::Vector(scalar, size) => width(scalar) * usize::from(*size),
        DataType::Matrix { scalar, columns, rows, .. } => width(scalar) * usize::from(columns * rows),
        DataType::Array { element, length, .. } => words(element) * length.unwrap_or(0) as usize,
        DataType::Struct(block) => block.members.iter().map(|member| words(&member.data_type)).sum(),
        DataType::Reference(_) => 2,
    }
}
