//! `#include`, and the stack of open files.

use std::path::Path;

use super::lexer::Lexer;
use super::limits::{MOST_INCLUDE_DEPTH, MOST_INCLUDES, MOST_SOURCE_BYTES};
use super::run::{Halt, Run, Step};
use crate::source::{Span, Unreadable};
use crate::token::TokenKind;
use crate::{IncludeRequest, IncludedFile};

/// What to go back to when an included file ends.
pub(super) struct OpenFile {
    lexer: Lexer,
    conditionals: usize,
    source_number: i32,
}

impl Run<'_> {
    /// Loads the file that the directive names. Returns its text, unless `#pragma once` leaves it out.
    pub fn include(&mut self, directive: Span) -> Step<Option<Span>> {
        let (file, span) = self.named_file(directive)?;
        let text = self.add_file(&file.name, &file.text, span)?;
        // One file can be reached by many paths, so it is known by its last name and its text.
        let is_same_file = |seen: &Span| {
            self.sources.buffer()[seen.range()] == self.sources.buffer()[text.range()]
                && self.sources.real_file_name(seen.start).file_name() == file.name.file_name()
        };
        Ok((!self.buffers.included_once.iter().any(is_same_file)).then_some(text))
    }

    /// Reads the file whose name ends the directive. Also returns the span of the whole directive.
    pub fn named_file(&mut self, directive: Span) -> Step<(IncludedFile, Span)> {
        let (name, relative) = self.header_name()?;
        self.expect_end_of_line(if self.sources.buffer()[directive.range()].ends_with("include") {
            "#include"
        } else {
            "#pragma"
        });
        let span = directive.to(name);
        self.includes += 1;
        if self.buffers.open_files.len() == MOST_INCLUDE_DEPTH {
            self.reports
                .error(span, format!("includes are nested more than {MOST_INCLUDE_DEPTH} deep"))
                .help("if a file includes itself, guard it with `#pragma once` or `#ifndef`");
            return Err(Halt);
        }
        if self.includes > MOST_INCLUDES {
            return Err(self.halt(span, format!("the shader includes files more than {MOST_INCLUDES} times")));
        }
        let written = &self.sources.buffer()[name.start as usize + 1..name.end as usize - 1];
        let request = IncludeRequest { name: written, from: self.sources.real_file_name(name.start), relative };
        match self.includer.include(request) {
            Ok(file) => Ok((file, span)),
            Err(error) => Err(self.halt(name, format!("cannot include `{written}`: {error}"))),
        }
    }

    /// The name with its quotes or angle brackets, and whether they are quotes. Backslashes in it escape nothing.
    pub fn header_name(&mut self) -> Step<(Span, bool)> {
        let opening = self.lex();
        let start = opening.span.start as usize;
        let rest = &self.sources.buffer().as_bytes()[start..];
        let closing = if opening.kind == TokenKind::Less { b'>' } else { b'"' };
        if (opening.kind == TokenKind::Less || rest[0] == b'"')
            && let Some(length) = memchr::memchr2(closing, b'\n', &rest[1..])
            && rest[length + 1] == closing
        {
            self.lexer.position = start + length + 2;
            return Ok((Span { end: self.lexer.position as u32, ..opening.span }, closing == b'"'));
        }
        self.expected("a file's name in quotes or angle brackets", opening);
        Err(Halt)
    }

    pub fn add_file(&mut self, name: &Path, bytes: &[u8], directive: Span) -> Step<Span> {
        self.sources.add_file(name, bytes, directive).map_err(|fault| {
            let name = name.display();
            let message = match fault {
                Unreadable::TooLarge => format!("with `{name}` the source passes {} MiB", MOST_SOURCE_BYTES >> 20),
                Unreadable::NotText => {
                    format!("`{name}` is binary, UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8")
                }
                Unreadable::Spirv => format!("`{name}` holds SPIR-V, not GLSL"),
            };
            self.halt(directive, message)
        })
    }

    pub fn open_file(&mut self, text: Span) {
        let lexer = std::mem::replace(&mut self.lexer, Lexer::new(text));
        let conditionals = self.buffers.conditionals.len();
        self.buffers.open_files.push(OpenFile { lexer, conditionals, source_number: self.source_number });
    }

    /// Returns whether there is a file to go back to.
    pub fn close_file(&mut self) -> bool {
        let outside = self.conditionals_outside_file();
        if !self.report_unclosed_comment()
            && let Some(open) = self.buffers.conditionals[outside..].last()
        {
            let span = open.opening;
            self.spoil(span, "this conditional has no `#endif`");
        }
        self.buffers.conditionals.truncate(outside);
        let Some(file) = self.buffers.open_files.pop() else { return false };
        (self.lexer, self.source_number) = (file.lexer, file.source_number);
        true
    }

    /// How many of the open conditionals belong to the files that include this one.
    pub fn conditionals_outside_file(&self) -> usize {
        self.buffers.open_files.last().map_or(0, |file| file.conditionals)
    }

    pub fn report_unclosed_comment(&mut self) -> bool {
        let Some(start) = self.lexer.unclosed_comment else { return false };
        self.spoil(Span { start, end: start + 2 }, "this comment has no closing `*/`");
        true
    }
}
