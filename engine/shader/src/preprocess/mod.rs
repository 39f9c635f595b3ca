//! The preprocessor: bytes in, tokens out.
//!
//! One pass lexes, obeys directives and expands macros. Skipped regions, unknown pragmas and the bodies of macros that
//! are never used are passed over without being cut into tokens.

mod conditional;
mod directive;
mod expand;
mod expression;
mod files;
mod guest;
mod lexer;
pub(crate) mod limits;
mod macros;
pub(crate) mod piece;
mod pragma;
mod predefined;
mod print;
mod run;
mod scan;

pub(crate) use guest::{Guest, Pragmas};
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

/// What every run of one compile reads and writes.
pub(crate) struct Input<'a> {
    pub options: &'a Options,
    pub includer: &'a mut dyn Includer,
    pub names: &'a mut Names,
    pub sources: &'a mut SourceMap,
    pub reports: &'a mut Reports,
}

impl<'a> Input<'a> {
    /// For a new compile, which forgets the names and sources of the last.
    pub fn fresh(
        options: &'a Options,
        includer: &'a mut dyn Includer,
        names: &'a mut Names,
        sources: &'a mut SourceMap,
        reports: &'a mut Reports,
    ) -> Self {
        names.clear();
        sources.clear();
        Input { options, includer, names, sources, reports }
    }

    pub fn reborrow(&mut self) -> Input<'_> {
        let Input { options, includer, names, sources, reports } = self;
        Input { options, includer: *includer, names, sources, reports }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Compile,
    /// A module has no stage, and needs no version.
    Module,
    /// A user's program, which the options' macros do not reach. `version` holds unless it states one, and `parent` is
    /// the pragma that makes it a child.
    Guest {
        version: Version,
        stage: Stage,
        parent: Span,
    },
    /// The tokens are turned back into text, which needs neither a stage nor a version.
    Print,
}

impl Preprocessor {
    /// Preprocesses one source. `None` follows an error after which parsing would only add false ones.
    pub fn run(&mut self, input: Input<'_>, source: Source<'_>, purpose: Purpose) -> Option<Unit> {
        let spare = self.spare_units.pop().map(|unit| (unit.tokens, unit.directives)).unwrap_or_default();
        run::Run::new(input, source, purpose, &mut self.buffers, spare).finish()
    }

    /// Takes a unit's buffers back.
    pub fn recycle(&mut self, unit: Unit) {
        self.spare_units.push(unit);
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
    pub states_version: bool,
    pub stage: Stage,
    pub pragmas: Pragmas,
}

impl Unit {
    /// The version of a guest that states none.
    pub fn guest_version(&self) -> Version {
        let hosts_toy = self.directives.iter().any(|directive| matches!(directive.kind, DirectiveKind::ToyGuest));
        if hosts_toy { Version::TOY } else { self.version }
    }

    /// Where a missing definition is reported.
    pub fn end(&self) -> Span {
        self.tokens.last().map_or(Span::NONE, |token| token.span)
    }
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
    /// `#pragma guest_version 300 es`
    ToyGuest,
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
