//! What the source says about a value, for the register back end: steps of a trace, prints and assertions.

use smallvec::SmallVec;

use super::Type;
use crate::arena::id;
use crate::names::Symbol;
use crate::program::Format;
use crate::registers::code::NoteKind;
use crate::source::Span;

id!(NoteId);

/// An [`Op::Note`](super::Op::Note) passes the value, if there is one, and then each operand.
#[derive(Clone, Debug)]
pub(crate) struct Note {
    pub kind: NoteKind,
    pub span: Span,
    pub name: Name,
    pub value: Option<Type>,
    pub operands: SmallVec<[(Span, Type); 2]>,
    /// The declaration of an assignment's variable, or the loop of a pass.
    pub owner: Option<NoteId>,
    /// Of a declaration: the first note that its name does not reach.
    pub scope_end: Option<NoteId>,
    pub format: Option<Format>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Name {
    Symbol(Symbol),
    /// As the source spells it there.
    Text(Span),
}

impl Note {
    pub fn new(kind: NoteKind, span: Span, name: Name) -> Note {
        Note { kind, span, name, value: None, operands: SmallVec::new(), owner: None, scope_end: None, format: None }
    }
}
