//! The preprocessor: bytes in, tokens out.

use crate::extension::Extension;
use crate::names::Symbol;
use crate::source::Span;
use crate::token::Token;
use crate::{Stage, Version};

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
