//! The register back end: shaders as programs for the CPU, which `vulkiln-vm` runs.
//!
//! ```text
//! IR ─ translate ─ drafts of one component ─ sweep ─ allocate ─ merge ─ instructions
//! ```

mod allocate;
mod build;
#[doc(hidden)]
pub mod code;
mod draft;
mod interface;
mod listing;
mod merge;
mod notes;
mod translate;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use build::{Input, build};
pub(crate) use notes::{place, source_files, spelling};

use crate::program::Parameters;
use crate::reflect::{DataType, Precision, Reflection};
use crate::{Diagnostics, Location, Source};

/// What [`Compiler::compile_registers`](crate::Compiler::compile_registers) compiles.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Subject<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) guest: Option<Source<'a>>,
    pub(crate) traced: bool,
}

impl<'a> Subject<'a> {
    /// A vertex, fragment or compute shader.
    pub fn stage(source: Source<'a>) -> Self {
        Self { source, guest: None, traced: false }
    }

    /// A user's program in a host, as in [`Compiler::compile_hosted`](crate::Compiler::compile_hosted).
    pub fn hosted(host: Source<'a>, guest: Source<'a>) -> Self {
        Self { source: host, guest: Some(guest), traced: false }
    }

    /// Has the program report each step of the source, or of the guest if there is one. It is then not optimised.
    #[doc(hidden)]
    pub fn traced(mut self, enabled: bool) -> Self {
        self.traced = enabled;
        self
    }
}

/// A register program. It displays as a listing.
#[derive(Clone, Debug)]
pub struct Program {
    code: code::Code,
    reflection: Reflection,
    is_function: bool,
    inputs: Vec<Variable>,
    outputs: Vec<Variable>,
    uniforms: Vec<Variable>,
    pub(crate) parameters: Parameters,
    files: Arc<[SourceFile]>,
    pub(crate) warnings: Diagnostics,
}

impl Program {
    /// The stage, its resources and their layouts.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// Whether it is a [`Function`], whose inputs start with its arguments and whose outputs with its results.
    pub fn is_function(&self) -> bool {
        self.is_function
    }

    /// The attributes or varyings that it reads, built-in ones included. Blocks appear member by member.
    pub fn inputs(&self) -> &[Variable] {
        &self.inputs
    }

    /// What it writes, listed like the inputs.
    pub fn outputs(&self) -> &[Variable] {
        &self.outputs
    }

    /// The members of uniform blocks and push constants that it reads.
    pub fn uniforms(&self) -> &[Variable] {
        &self.uniforms
    }

    /// The guest's loose uniforms and samplers.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// Every file that it was compiled from.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The file that a place of this program is in.
    pub fn file(&self, place: Place) -> &SourceFile {
        &self.files[place.file as usize]
    }

    /// Where a place of this program starts.
    pub fn location(&self, place: Place) -> Location {
        Location { file: self.file(place).path.clone(), line: place.line, column: place.column }
    }

    /// What the compiler found doubtful.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    #[doc(hidden)]
    pub fn code(&self) -> &code::Code {
        &self.code
    }
}

/// An input, output or uniform that the program uses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variable {
    /// Its name; for a member of a block that has an instance name, `instance.member`.
    pub name: String,
    /// Its type.
    pub data_type: DataType,
    /// Its precision. The VM computes everything in full.
    pub precision: Precision,
    /// Its `location`, if it has one.
    pub location: Option<u32>,
    file: code::File,
    address: u32,
}

impl Variable {
    /// How many elements it has, if it is an array.
    pub fn array_size(&self) -> Option<u32> {
        if let DataType::Array { length, .. } = self.data_type { length } else { None }
    }

    /// Where it starts, as the listing spells it: `a1`, or `u3.z`.
    pub fn register(&self) -> String {
        listing::address(self.file, self.address)
    }

    /// Where the numbers of an input or output lie among all of them, in 32-bit words and without gaps.
    pub fn words(&self) -> Range<usize> {
        self.address as usize..self.address as usize + code::words(&self.data_type)
    }
}

/// One function of a file, as [`Compiler::compile_functions`](crate::Compiler::compile_functions) gives it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its name.
    pub name: String,
    /// Where it is defined.
    pub location: Location,
    /// The types of its `in` and `inout` parameters.
    pub arguments: Vec<DataType>,
    /// The types of its result, unless that is `void`, and of its `out` and `inout` parameters.
    pub results: Vec<DataType>,
    /// Its code, or why it cannot run on the CPU.
    pub program: Result<Program, Diagnostics>,
}

/// The text of a file as the compiler read it: UTF-8, with plain line ends.
#[derive(Clone, Debug)]
pub struct SourceFile {
    path: PathBuf,
    text: String,
}

impl SourceFile {
    /// The name that it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// All of it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line with this number, counted from 1. It is empty where `#line` names one that the file lacks.
    pub fn line(&self, number: u32) -> &str {
        number.checked_sub(1).and_then(|index| self.text.lines().nth(index as usize)).unwrap_or_default()
    }
}

/// A stretch of a program's source; for code from a macro, where the macro is used. All counts are from 1, and columns
/// are in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Place {
    /// An index into [`Program::files`].
    pub file: u32,
    /// Where it starts.
    pub line: u32,
    /// Where it starts in that line.
    pub column: u32,
    /// Where it ends.
    pub end_line: u32,
    /// Just past its end in that line.
    pub end_column: u32,
}
