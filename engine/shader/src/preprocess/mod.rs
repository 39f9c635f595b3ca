//! The preprocessor: bytes in, tokens out.
//!
//! One pass lexes, obeys directives and expands macros. Skipped regions, unknown pragmas and the bodies of macros that
//! are never used are passed over without being cut into tokens.

mod conditional;
mod directive;
mod expand;
mod expression;
mod files;
mod lexer;
pub(crate) mod limits;
mod macros;
pub(crate) mod piece;
mod pragma;
mod predefined;
mod print;
mod run;
mod scan;

pub use print::Preprocessed;

use crate::extension::Extension;
use crate::names::{Names, Symbol};
use crate::report::Reports;
use crate::source::{SourceMap, Span};
use crate::token::Token;
use crate::{Includer, Options, Source, Stage, Version};

/// The buffers that one run leaves to the next.
#[derive(Default)]
pub(crate) struct Preprocessor {
    buffers: run::Buffers,
    spare_units: Vec<Unit>,
}

pub(crate) struct Input<'a> {
    pub source: Source<'a>,
    /// For a guest: its stage, and its version unless it states one.
    pub host: Option<(Version, Stage)>,
    pub options: &'a Options,
    pub includer: &'a mut dyn Includer,
    pub names: &'a mut Names,
    pub sources: &'a mut SourceMap,
    pub reports: &'a mut Reports,
}

impl Preprocessor {
    /// Preprocesses one source. `None` follows an error after which parsing would only add false ones.
    pub fn run(&mut self, input: Input<'_>) -> Option<Unit> {
        self.run_for(input, run::Purpose::Compile)
    }

    /// Takes a unit's buffers back.
    pub fn recycle(&mut self, unit: Unit) {
        self.spare_units.push(unit);
    }

    fn run_for(&mut self, input: Input<'_>, purpose: run::Purpose) -> Option<Unit> {
        let (tokens, directives) =
            self.spare_units.pop().map(|unit| (unit.tokens, unit.directives)).unwrap_or_default();
        run::Run::new(input, purpose, &mut self.buffers, tokens, directives).finish()
    }
}

/// One preprocessed source with all that it includes.
#[derive(Debug)]
pub(crate) struct Unit {
    /// Ends with one `TokenKind::End`.
    pub tokens: Vec<Token>,
    /// In source order.
    pub directives: Vec<Directive>,
    pub version: Version,
    pub stage: Stage,
}

/// A directive that means something to the later passes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Directive {
    /// The index of the first token after it.
    pub position: u32,
    pub span: Span,
    pub kind: DirectiveKind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum DirectiveKind {
    /// `#extension` with a known name; `None` stands for `all`.
    Extension(Option<Extension>, Behavior),
    /// One name of `#pragma export NAME...`.
    Export(Symbol),
    /// `#pragma STDGL invariant(all)`
    InvariantAll,
    /// `#pragma use_vulkan_memory_model`
    VulkanMemoryModel,
    /// `#pragma use_storage_buffer`
    StorageBuffer,
    /// `#pragma use_variable_pointers`
    VariablePointers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Behavior {
    /// `enable` or `require`
    Enable,
    Warn,
    Disable,
}
