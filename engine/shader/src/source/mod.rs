//! Where tokens come from: one 32-bit address space over every file inclusion and macro expansion of a compile.

/// A range of addresses in the [`SourceMap`]. Its ends may lie in different files or expansions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// No place. Address zero is never handed out.
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

#[derive(Default)]
pub(crate) struct SourceMap {}
