//! From addresses back to text, files and lines.

use std::iter::successors;
use std::path::{Path, PathBuf};

use super::{Expansion, FIRST_EXPANSION, Inclusion, SourceMap, Span};

/// A place in a file, as `#line` has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    /// An index into [`SourceMap::files`].
    pub file: u32,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
}

/// Further into a line than this, columns are counted in bytes, so that a query stays cheap.
const LONGEST_COUNTED_LINE: usize = 4096;

impl SourceMap {
    /// The text of a span as its author wrote it: in a macro's body if all of it comes from there.
    pub fn text(&self, span: Span) -> &str {
        self.buffer.get(self.written(self.join(span)).range()).unwrap_or_default()
    }

    /// Where a span starts; for one inside a macro, where the outermost invocation does.
    pub fn position(&self, span: Span) -> Position {
        let address = self.origin(span.start);
        let Some(inclusion) = self.inclusion(address) else {
            return Position { file: self.last_root().unwrap_or(0), line: 1, column: 1 };
        };
        let starts = inclusion.line_starts.get_or_init(|| self.find_line_starts(inclusion.text));
        let line_at = |address| starts.partition_point(|&start| start <= address) as u32;
        let line = line_at(address);
        let before = self.buffer.get(starts[line as usize - 1] as usize..address as usize).unwrap_or_default();
        let column = 1 + if before.len() > LONGEST_COUNTED_LINE { before.len() } else { before.chars().count() } as u32;
        let marks = &inclusion.line_marks;
        let (file, line) = match marks[..marks.partition_point(|mark| mark.address <= address)].last() {
            Some(mark) => (mark.file, mark.line.saturating_add(line - line_at(mark.address))),
            None => (inclusion.file, line),
        };
        Position { file: file.unwrap_or(0), line, column }
    }

    /// The name of the file in which [`Self::position`] places a span.
    pub fn file_name(&self, span: Span) -> &Path {
        if self.inclusion(self.origin(span.start)).is_some_and(|inclusion| inclusion.file.is_none()) {
            return Path::new("<command line>");
        }
        self.files.get(self.position(span).file as usize).map_or(Path::new(""), |file| &file.name)
    }

    /// The name under which the file that holds `address` was added, whatever `#line` says.
    pub fn real_file_name(&self, address: u32) -> &Path {
        let file = self.inclusion(address).and_then(|inclusion| inclusion.file);
        file.map_or(Path::new(""), |file| &self.files[file as usize].name)
    }

    /// A path as the file that holds `address` means it.
    pub fn beside(&self, address: u32, path: &str) -> PathBuf {
        self.real_file_name(address).parent().unwrap_or(Path::new("")).join(path)
    }

    /// Whether a span lies in a file that came in through `#include <...>`.
    pub fn is_from_library(&self, span: Span) -> bool {
        self.include_chain(self.origin(span.start)).any(|directive| self.buffer[directive.range()].ends_with('>'))
    }

    /// The whole text of the inclusion that holds `address`.
    pub fn enclosing_text(&self, address: u32) -> Span {
        self.inclusion(address).map_or(Span::NONE, |inclusion| inclusion.text)
    }

    /// The start of the outermost macro invocation that produced `address`, or else the address itself.
    #[inline]
    pub fn origin(&self, address: u32) -> u32 {
        self.expansion(address).map_or(address, |expansion| expansion.origin)
    }

    /// The `#include` directives that led to `address`, innermost first.
    pub fn include_chain(&self, address: u32) -> impl Iterator<Item = Span> {
        let directive = |address| self.inclusion(address).map(|found| found.directive).filter(|&at| at != Span::NONE);
        successors(directive(address), move |span| directive(span.start))
    }

    /// Follows a span out of its macros. Returns the place in a file, and, innermost first, each macro's name with the
    /// place in its body.
    pub fn trace(&self, span: Span) -> (Span, Vec<(&str, Span)>) {
        let mut span = self.join(span);
        let mut macros = Vec::new();
        while let Some(expansion) = self.expansion(span.start) {
            let rest = &self.buffer[expansion.name as usize..];
            let name = rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next();
            macros.push((name.unwrap_or_default(), self.written(span)));
            span = self.join(expansion.invocation);
        }
        (span, macros)
    }

    /// Widens a span until its ends lie in order in one expansion or one file.
    fn join(&self, span: Span) -> Span {
        if self.inclusion(span.start).is_none() && self.expansion(span.start).is_none() {
            return Span::NONE;
        }
        let mut first = Span { start: span.start, end: span.start };
        let mut last = if span.end == 0 { first } else { Span { start: span.end, end: span.end } };
        // Whatever encloses a range was added before it, so the end with the higher address is the one to move out.
        while self.range_start(first.start) != self.range_start(last.end) {
            let inner = if first.start > last.end { &mut first } else { &mut last };
            match self.parent(inner.start) {
                Some(parent) => *inner = self.join_shallow(parent),
                None => return Span { start: span.start, end: span.start },
            }
        }
        let joined = Span { start: first.start.min(last.start), end: first.end.max(last.end) };
        if first.start < last.end || span.start == span.end {
            return joined;
        }
        // A macro has put its arguments in another order.
        let covers = |call: &Span| call.start <= joined.start && joined.end <= call.end;
        let invocations = self.expansions.iter().map(|expansion| self.join_shallow(expansion.invocation));
        invocations.filter(covers).min_by_key(|call| call.end - call.start).unwrap_or(joined)
    }

    /// The span if its ends lie in order in one range, or else its start.
    fn join_shallow(&self, span: Span) -> Span {
        let whole = span.start <= span.end && self.range_start(span.start) == self.range_start(span.end);
        if whole { span } else { Span { start: span.start, end: span.start } }
    }

    fn parent(&self, address: u32) -> Option<Span> {
        self.expansion(address).map(|expansion| expansion.invocation).or_else(|| self.include_chain(address).next())
    }

    fn range_start(&self, address: u32) -> u32 {
        self.expansion(address).map_or_else(|| self.enclosing_text(address).start, |found| found.addresses.start)
    }

    /// Where a joined span is written in a file.
    fn written(&self, span: Span) -> Span {
        let Some(expansion) = self.expansion(span.start) else { return span };
        let shift = expansion.addresses.start - expansion.body;
        Span { start: span.start - shift, end: span.end.min(expansion.addresses.end) - shift }
    }

    fn expansion(&self, address: u32) -> Option<&Expansion> {
        if address < FIRST_EXPANSION {
            return None;
        }
        self.expansions[..self.expansions.partition_point(|expansion| expansion.addresses.start <= address)].last()
    }

    fn inclusion(&self, address: u32) -> Option<&Inclusion> {
        let inside = address != 0 && (address as usize) < self.buffer.len();
        inside.then(|| &self.inclusions[self.inclusion_index(address)])
    }

    /// The file that stands for the whole compile: the guest if there is one.
    fn last_root(&self) -> Option<u32> {
        let own = &self.inclusions[..self.own_inclusions.unwrap_or(self.inclusions.len())];
        own.iter().rev().filter(|inclusion| inclusion.directive == Span::NONE).find_map(|root| root.file)
    }

    fn find_line_starts(&self, text: Span) -> Vec<u32> {
        let line_ends = memchr::memchr_iter(b'\n', &self.buffer.as_bytes()[text.range()]);
        [text.start].into_iter().chain(line_ends.map(|offset| text.start + offset as u32 + 1)).collect()
    }
}
