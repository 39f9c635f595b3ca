//! Cuts one text into pieces, and skips what needs no cutting.

use memchr::memchr3;

use super::piece::{Piece, Role};
use super::scan::{self, CLASSES, Class, Comment};
use crate::names::{Names, Symbol};
use crate::source::{PADDING, Span};
use crate::token::TokenKind;

/// A place in the source map's buffer. It is copied to look ahead.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lexer {
    pub position: usize,
    end: usize,
    /// In a directive the end of the line is a piece, and is not passed.
    pub in_directive: bool,
    at_line_start: bool,
    /// The start of a comment that ran to the end of the text.
    pub unclosed_comment: Option<u32>,
}

impl Lexer {
    pub fn new(text: Span) -> Lexer {
        Lexer { position: text.start as usize, end: text.end as usize, at_line_start: true, ..Lexer::default() }
    }

    /// A lexer for the rest of a directive.
    pub fn for_directive(text: Span) -> Lexer {
        Lexer { in_directive: true, at_line_start: false, ..Lexer::new(text) }
    }

    #[inline(never)]
    pub fn next(&mut self, source: &str, names: &mut Names) -> Piece {
        self.next_inline(source, names)
    }

    /// [`Self::next`] for the loop that most tokens go through.
    #[inline(always)]
    pub fn next_inline(&mut self, source: &str, names: &mut Names) -> Piece {
        let text = source.as_bytes();
        let before = self.position;
        let mut start = before;
        loop {
            // Whether one space comes first is the least predictable thing about a token, so it takes no branch.
            start += usize::from(text[start] == b' ');
            let (kind, end) = match CLASSES[text[start] as usize] {
                Class::Letter => (TokenKind::Identifier, scan::word_end(text, start)),
                Class::Operator => scan::operator(text, start),
                Class::Digit => (TokenKind::Number, scan::number_end(text, start)),
                Class::Dot if text[start + 1].is_ascii_digit() => (TokenKind::Number, scan::number_end(text, start)),
                Class::Dot => (TokenKind::Dot, start + 1),
                Class::Space => {
                    start = scan::indent_end(text, start + 1);
                    continue;
                }
                Class::Newline if !self.in_directive => {
                    self.at_line_start = true;
                    start = scan::indent_end(text, start + 1);
                    continue;
                }
                Class::Slash => match self.skip_comment(text, start) {
                    Some(end) => {
                        start = end;
                        continue;
                    }
                    None => scan::operator(text, start),
                },
                Class::Other if text[start..].starts_with(b"\\\n") => {
                    start += 2;
                    continue;
                }
                Class::Newline | Class::Other => return self.take_rare(before, start, source, names, rare),
            };
            if text[end] == b'\\' {
                return self.take_rare(before, start, source, names, spliced);
            }
            let spelled = matches!(kind, TokenKind::Identifier | TokenKind::Number);
            let symbol = if spelled { names.intern_range(source, start..end) } else { Symbol::EMPTY };
            self.position = end;
            self.at_line_start = false;
            return Piece { kind, role: Role::Token, spaced: start != before, symbol, span: span(start, end) };
        }
    }

    /// Passes the lexer by value, so that the hot loop can keep it in registers.
    #[inline(always)]
    fn take_rare(
        &mut self,
        before: usize,
        start: usize,
        source: &str,
        names: &mut Names,
        read: fn(Lexer, &str, &mut Names) -> Piece,
    ) -> Piece {
        let piece = read(Lexer { position: start, ..*self }, source, names);
        self.position = piece.span.end as usize;
        self.at_line_start = false;
        Piece { spaced: scan::splices_end(source.as_bytes(), before) < start, ..piece }
    }

    /// The end of the comment at `start`, if that slash starts one.
    #[inline(always)]
    fn skip_comment(&mut self, text: &[u8], start: usize) -> Option<usize> {
        match scan::comment(text, start, self.end) {
            Comment::None => None,
            Comment::EndsAt(end) => Some(end),
            Comment::Unclosed => {
                self.unclosed_comment = Some(start as u32);
                Some(self.end)
            }
        }
    }

    /// Moves to the next `wanted` byte outside comments and strings, or else to the end.
    fn seek(&mut self, text: &[u8], wanted: u8, mut comment_seen: impl FnMut(usize, usize)) -> bool {
        while let Some(offset) = text.get(self.position..self.end).and_then(|rest| memchr3(wanted, b'/', b'"', rest)) {
            let found = self.position + offset;
            self.position = match text[found] {
                b'/' => self.skip_comment(text, found).inspect(|&end| comment_seen(found, end)).unwrap_or(found + 1),
                b'"' => scan::string_end(text, found).unwrap_or_else(|line_end| line_end),
                _ => {
                    self.position = found;
                    return true;
                }
            };
        }
        self.position = self.end;
        false
    }

    /// Moves to the end of the line without interning anything, and returns what it passed.
    pub fn skip_line(&mut self, text: &[u8]) -> Span {
        let start = self.position.min(self.end);
        while text[self.position] != b'\n' || text[self.position - 1] == b'\\' {
            if text[self.position] == b'\n' {
                self.position += 1;
            }
            if !self.seek(text, b'\n', |_, _| {}) {
                break;
            }
        }
        span(start, self.position)
    }

    /// From the end of a line, moves past the `#` of the next directive, and returns its place.
    pub fn skip_to_directive(&mut self, text: &[u8]) -> Option<Span> {
        // The end of the last comment that had only blanks and comments before it on its line.
        let mut leading_comment_end = 0;
        loop {
            let found = self.seek(text, b'#', |start, end| {
                if starts_line(text, start, leading_comment_end) {
                    leading_comment_end = end;
                }
            });
            if !found {
                return None;
            }
            self.position += 1;
            if starts_line(text, self.position - 1, leading_comment_end) {
                let hash = span(self.position - 1, self.position);
                // glslang takes `##else` in skipped text for `#else`, and shaders in use rely on it.
                if text[self.position] == b'#' && text[self.position + 1].is_ascii_lowercase() {
                    self.position += 1;
                }
                return Some(hash);
            }
        }
    }
}

fn starts_line(text: &[u8], mut position: usize, leading_comment_end: usize) -> bool {
    loop {
        position = scan::splices_start(text, position);
        match CLASSES[text[position - 1] as usize] {
            Class::Space => position -= 1,
            class => return class == Class::Newline || position == leading_comment_end,
        }
    }
}

#[inline(always)]
fn span(start: usize, end: usize) -> Span {
    Span { start: start as u32, end: end as u32 }
}

/// Reads what is not an identifier, number or operator.
fn rare(lexer: Lexer, source: &str, names: &mut Names) -> Piece {
    let (text, start) = (source.as_bytes(), lexer.position);
    if start >= lexer.end || text[start] == b'\n' {
        let role = if lexer.in_directive { Role::EndOfLine } else { Role::EndOfFile };
        return Piece::marker(role, span(start.min(lexer.end), start.min(lexer.end)));
    }
    let second = scan::splices_end(text, start + 1);
    let stray_end = match text[start] {
        b'#' if lexer.at_line_start => return Piece::marker(Role::Directive, span(start, start + 1)),
        b'#' if text[second] == b'#' => return Piece::marker(Role::Paste, span(start, second + 1)),
        b'#' => return Piece::marker(Role::Hash, span(start, start + 1)),
        b'"' => match scan::string_end(text, start) {
            Ok(end) => {
                let symbol = names.intern(&source[start + 1..end - 1].replace("\\\n", ""));
                return Piece { kind: TokenKind::String, symbol, ..Piece::marker(Role::Token, span(start, end)) };
            }
            Err(line_end) => line_end,
        },
        0x80.. => start + text[start..].iter().take_while(|byte| !byte.is_ascii()).count(),
        _ => start + 1,
    };
    Piece { symbol: names.intern(&source[start..stray_end]), ..Piece::marker(Role::Stray, span(start, stray_end)) }
}

/// Reads a token that may go on after a backslash and a newline, by joining ever more of the text.
#[cold]
fn spliced(lexer: Lexer, source: &str, names: &mut Names) -> Piece {
    let text = source.as_bytes();
    let positions = || {
        let all = std::iter::successors(Some(lexer.position), |&position| Some(scan::splices_end(text, position + 1)));
        all.take_while(|&position| text[position].is_ascii_graphic())
    };
    let mut window = 8;
    loop {
        let mut joined: String = positions().take(window).map(|position| char::from(text[position])).collect();
        joined.push_str(PADDING);
        let (kind, length) = scan::token(joined.as_bytes(), 0).unwrap_or((TokenKind::End, 1));
        if length < window {
            let spelled = matches!(kind, TokenKind::Identifier | TokenKind::Number);
            let symbol = if spelled { names.intern(&joined[..length]) } else { Symbol::EMPTY };
            let end = positions().nth(length - 1).unwrap_or(lexer.position) + 1;
            return Piece { kind, symbol, ..Piece::marker(Role::Token, span(lexer.position, end)) };
        }
        window *= 2;
    }
}
