//! Turns spans and the IR's notes into what stands on its own, after the compile.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::code::Note;
use super::{Input, Place, SourceFile};
use crate::arena::Id;
use crate::diagnostics::printable;
use crate::ir::{Name, Type};
use crate::reflect;
use crate::source::{SourceMap, Span};

/// In bytes. Each operand of a long sum spells all those before it.
const LONGEST_NAME: usize = 120;

pub(crate) fn source_files(sources: &SourceMap) -> Arc<[SourceFile]> {
    sources.files().map(|(path, text)| SourceFile { path: path.to_owned(), text: text.to_owned() }).collect()
}

pub(crate) fn place(sources: &SourceMap, span: Span) -> Place {
    let span = sources.trace(span).0;
    let (start, end) = (sources.position(span), sources.position(Span { start: span.end, ..span }));
    Place { file: start.file, line: start.line, column: start.column, end_line: end.line, end_column: end.column }
}

pub(super) fn resolve(Input { module, names, sources, .. }: Input<'_>) -> Vec<Note> {
    let mut types = FxHashMap::default();
    let mut data_type =
        |ty: Type| types.entry(ty).or_insert_with(|| Arc::new(reflect::data_type(module, names, ty))).clone();
    let resolve = |(id, note): (crate::ir::NoteId, &crate::ir::Note)| Note {
        kind: note.kind,
        place: place(sources, note.span),
        name: match note.name {
            Name::Symbol(symbol) => names.text(symbol).into(),
            Name::Text(span) => spelling(sources, span),
        },
        value: note.value.map(&mut data_type),
        operands: note.operands.iter().map(|&(span, ty)| (spelling(sources, span), data_type(ty))).collect(),
        owner: note.owner.map(|owner| owner.index() as u32),
        scope: id.index() as u32..note.scope_end.map_or(u32::MAX, |end| end.index() as u32),
        format: note.format.clone(),
    };
    module.notes.iter().map(resolve).collect()
}

pub(crate) fn spelling(sources: &SourceMap, span: Span) -> Arc<str> {
    let text = sources.text(span);
    let kept = &text[..text.floor_char_boundary(LONGEST_NAME)];
    let words = printable(&kept.split_whitespace().collect::<Vec<_>>().join(" "));
    (words + if kept.len() < text.len() { "..." } else { "" }).into()
}
