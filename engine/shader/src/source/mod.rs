//! Where tokens come from: one 32-bit address space over every file inclusion and macro expansion of a compile.
//!
//! The text of each inclusion is appended to one buffer, and an offset in that buffer is its address. Each expansion
//! takes a range in the upper half of the space, as long as the macro's body. A macro's arguments keep the addresses at
//! which they were written.

mod decode;
mod resolve;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub(crate) use decode::{Encoding, Unreadable, decode_with_offsets, fingerprint};
pub(crate) use resolve::Position;

use crate::preprocess::limits::MOST_SOURCE_BYTES;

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

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Follows every text, so that the lexer can read a word at a time and meets a zero before the next text.
pub(crate) const PADDING: &str = "\n\0\0\0\0\0\0\0\0\0";
const FIRST_EXPANSION: u32 = 1 << 30;

#[derive(Default)]
pub(crate) struct SourceMap {
    buffer: String,
    files: Vec<File>,
    /// Leaves out the first file, so that a shader with no includes hashes nothing.
    files_by_name: FxHashMap<PathBuf, u32>,
    /// In order of address, like `expansions`.
    inclusions: Vec<Inclusion>,
    expansions: Vec<Expansion>,
    /// How many inclusions come before those of modules, if there are such.
    own_inclusions: Option<usize>,
}

/// How much a [`SourceMap`] held at some time.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    bytes: usize,
    inclusions: usize,
}

struct File {
    name: PathBuf,
    /// Empty for a file that only `#line` names.
    text: Span,
}

struct Inclusion {
    text: Span,
    /// `None` for a macro defined by an option.
    file: Option<u32>,
    /// The `#include` that brought it in, or [`Span::NONE`].
    directive: Span,
    line_marks: Vec<LineMark>,
    /// Most compiles never ask for a line.
    line_starts: OnceLock<Vec<u32>>,
}

/// A `#line` directive.
#[derive(Clone, Copy)]
struct LineMark {
    /// The start of the line after the directive.
    address: u32,
    line: u32,
    file: Option<u32>,
}

#[derive(Clone, Copy)]
struct Expansion {
    /// The addresses that stand for the body.
    addresses: Span,
    /// Where the body is written.
    body: u32,
    /// Where the macro's name is written in its definition.
    name: u32,
    invocation: Span,
    /// The start of the invocation in a file that led to this one.
    origin: u32,
}

impl SourceMap {
    /// Forgets every file but keeps the memory.
    pub fn clear(&mut self) {
        self.buffer.clear();
        self.files.clear();
        self.files_by_name.clear();
        self.inclusions.clear();
        self.expansions.clear();
        self.own_inclusions = None;
    }

    /// Every text, indexed by address.
    #[inline]
    pub fn buffer(&self) -> &str {
        &self.buffer
    }

    /// The name and text of each distinct file. The first is the one being compiled.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&Path, &str)> {
        self.files.iter().map(|file| (file.name.as_path(), &self.buffer[file.text.range()]))
    }

    /// Adds a file, and returns the addresses of its text. A file that cannot be read is added as empty.
    pub fn add_file(&mut self, name: &Path, bytes: &[u8], directive: Span) -> Result<Span, Unreadable> {
        let fits = self.buffer.len() + bytes.len() <= MOST_SOURCE_BYTES;
        let decoded = if fits { decode::decode(bytes) } else { Err(Unreadable::TooLarge) };
        let file = self.file_named(name);
        let text = self.add_text(decoded.as_deref().unwrap_or_default(), Some(file), directive);
        if self.files[file as usize].text == Span::NONE {
            self.files[file as usize].text = text;
        }
        decoded.map(|_| text)
    }

    pub fn extent(&self) -> Extent {
        Extent { bytes: self.buffer.len(), inclusions: self.inclusions.len() }
    }

    /// Adds the texts of a module, after all others. Returns what to add to their addresses.
    pub fn add_module(&mut self, module: &SourceMap, extent: Extent) -> u32 {
        self.own_inclusions.get_or_insert(self.inclusions.len());
        let shift = self.buffer.len() as u32;
        self.buffer.push_str(&module.buffer[..extent.bytes]);
        let shifted = |span: Span| {
            if span == Span::NONE { span } else { Span { start: span.start + shift, end: span.end + shift } }
        };
        for inclusion in &module.inclusions[..extent.inclusions] {
            let mut renamed = |file: Option<u32>| Some(self.file_named(&module.files[file? as usize].name));
            let mark = |mark: &LineMark| LineMark { address: mark.address + shift, file: renamed(mark.file), ..*mark };
            let line_marks = inclusion.line_marks.iter().map(mark).collect();
            let (file, text, directive) =
                (renamed(inclusion.file), shifted(inclusion.text), shifted(inclusion.directive));
            if let Some(file) = file.map(|file| &mut self.files[file as usize]).filter(|file| file.text == Span::NONE) {
                file.text = text;
            }
            self.inclusions.push(Inclusion { text, file, directive, line_marks, line_starts: OnceLock::new() });
        }
        shift
    }

    /// Adds a directive that stands for an option.
    pub fn add_option(&mut self, directive: &str) -> Span {
        self.add_text(directive, None, Span::NONE)
    }

    /// Numbers the line that starts at `address`, and perhaps renames its file.
    pub fn add_line_mark(&mut self, address: u32, line: u32, name: Option<&Path>) {
        let named = name.map(|name| self.file_named(name));
        let index = self.inclusion_index(address);
        let inclusion = &mut self.inclusions[index];
        let file = named.or(inclusion.line_marks.last().map_or(inclusion.file, |mark| mark.file));
        inclusion.line_marks.push(LineMark { address, line, file });
    }

    /// Returns what to add to an address in `body` to get its address in this expansion, or `None` if the space is full.
    #[inline]
    pub fn add_expansion(&mut self, name: Span, body: Span, invocation: Span) -> Option<u32> {
        let start = self.expansions.last().map_or(FIRST_EXPANSION, |last| last.addresses.end + 1);
        let end = start.checked_add(body.end - body.start + 1)? - 1;
        let (addresses, origin) = (Span { start, end }, self.origin(invocation.start));
        self.expansions.push(Expansion { addresses, body: body.start, name: name.start, invocation, origin });
        Some(start - body.start)
    }

    fn add_text(&mut self, text: &str, file: Option<u32>, directive: Span) -> Span {
        self.buffer.reserve(text.len() + PADDING.len() + 1);
        self.buffer.push('\n');
        let start = self.buffer.len() as u32;
        decode::append_with_plain_line_ends(&mut self.buffer, text);
        let text = Span { start, end: self.buffer.len() as u32 };
        self.buffer.push_str(PADDING);
        self.inclusions.push(Inclusion { text, file, directive, line_marks: Vec::new(), line_starts: OnceLock::new() });
        text
    }

    fn file_named(&mut self, name: &Path) -> u32 {
        let next = self.files.len() as u32;
        let index = match self.files.first() {
            Some(first) if first.name != name => *self.files_by_name.entry(name.to_owned()).or_insert(next),
            _ => 0,
        };
        if index == next {
            self.files.push(File { name: name.to_owned(), text: Span::NONE });
        }
        index
    }

    fn inclusion_index(&self, address: u32) -> usize {
        self.inclusions.partition_point(|inclusion| inclusion.text.start <= address).saturating_sub(1)
    }
}
