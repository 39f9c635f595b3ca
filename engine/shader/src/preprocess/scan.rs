//! Finds where one token or comment ends. Every text is followed by `source::PADDING`, which these scans rely on.

use memchr::{memchr, memchr3};

use super::piece::OPERATORS;
use crate::token::TokenKind;

/// What a byte can start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Letter,
    Digit,
    Operator,
    Dot,
    Slash,
    Space,
    Newline,
    Other,
}

pub(super) static CLASSES: [Class; 256] = {
    let mut classes = [Class::Other; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Class::Letter,
            b'0'..=b'9' => Class::Digit,
            b'.' => Class::Dot,
            b'/' => Class::Slash,
            b' ' | b'\t' | 0x0B | 0x0C => Class::Space,
            b'\n' => Class::Newline,
            _ if !matches!(OPERATORS_BY_FIRST_BYTE[byte].alone, TokenKind::End) => Class::Operator,
            _ => Class::Other,
        };
        byte += 1;
    }
    classes
};

/// The operators that start with one byte; [`TokenKind::End`] where there is none.
#[derive(Clone, Copy)]
struct Family {
    alone: TokenKind,
    with_equal: TokenKind,
    doubled: TokenKind,
    doubled_with_equal: TokenKind,
}

static OPERATORS_BY_FIRST_BYTE: [Family; 256] = {
    let none = TokenKind::End;
    let mut families = [Family { alone: none, with_equal: none, doubled: none, doubled_with_equal: none }; 256];
    let mut index = 0;
    while index < OPERATORS.len() {
        let (spelling, kind) = (OPERATORS[index].0.as_bytes(), OPERATORS[index].1);
        let family = &mut families[spelling[0] as usize];
        match spelling {
            [_] => family.alone = kind,
            [_, b'='] => family.with_equal = kind,
            [_, _] => family.doubled = kind,
            _ => family.doubled_with_equal = kind,
        }
        index += 1;
    }
    families
};

/// The longest operator at `start`, and its end.
#[inline(always)]
pub(super) fn operator(text: &[u8], start: usize) -> (TokenKind, usize) {
    let (first, second) = (text[start], text[start + 1]);
    let family = OPERATORS_BY_FIRST_BYTE[first as usize];
    // `&` in place of `&&`: one branch that is seldom taken predicts better than two.
    if (second == b'=') & (family.with_equal != TokenKind::End) {
        (family.with_equal, start + 2)
    } else if !((second == first) & (family.doubled != TokenKind::End)) {
        (family.alone, start + 1)
    } else if text[start + 2] == b'=' && family.doubled_with_equal != TokenKind::End {
        (family.doubled_with_equal, start + 3)
    } else {
        (family.doubled, start + 2)
    }
}

const EACH_BYTE: u64 = u64::MAX / 255;

#[inline(always)]
fn word(text: &[u8], position: usize) -> u64 {
    text[position..].first_chunk().map_or(0, |&chunk| u64::from_le_bytes(chunk))
}

/// The end of a run of letters, digits and underscores, found eight bytes at a time.
#[inline(always)]
pub(super) fn word_end(text: &[u8], mut position: usize) -> usize {
    // Sets the top bit of each seven-bit byte that lies in the range. No sum carries into the next byte.
    let within = |bytes: u64, low: u8, high: u8| {
        (bytes + EACH_BYTE * u64::from(0x80 - low)) & !(bytes + EACH_BYTE * u64::from(0x7F - high))
    };
    loop {
        let bytes = word(text, position);
        let ascii = bytes & (EACH_BYTE * 0x7F);
        let lower_case = ascii | (EACH_BYTE * 0x20);
        let accepted = within(lower_case, b'a', b'z') | within(ascii, b'0', b'9') | within(ascii, b'_', b'_');
        let stops = (!accepted | bytes) & (EACH_BYTE * 0x80);
        if stops != 0 {
            return position + stops.trailing_zeros() as usize / 8;
        }
        position += 8;
    }
}

/// Skips up to eight spaces and tabs, with no branch.
#[inline(always)]
pub(super) fn indent_end(text: &[u8], position: usize) -> usize {
    let bytes = word(text, position);
    let run = |blank: u8| (bytes ^ (EACH_BYTE * u64::from(blank))).trailing_zeros();
    position + run(b' ').max(run(b'\t')) as usize / 8
}

/// Unlike C's, a number stops at a second dot (`1.0.xx` is a swizzle) and at the sign in `0xE+1`.
#[inline(always)]
pub(super) fn number_end(text: &[u8], start: usize) -> usize {
    let digits_end = |mut position: usize| {
        while text[position].is_ascii_digit() {
            position += 1;
        }
        position
    };
    let mut position = digits_end(start);
    if text[position] == b'.' {
        position = digits_end(position + 1);
    }
    if CLASSES[text[position] as usize] != Class::Letter {
        return position;
    }
    if matches!(text[position..], [b'e' | b'E', b'+' | b'-', ..]) {
        position += 2;
    }
    word_end(text, position)
}

/// The identifier, number or operator at `start`, and its end.
pub(super) fn token(text: &[u8], start: usize) -> Option<(TokenKind, usize)> {
    match CLASSES[text[start] as usize] {
        Class::Letter => Some((TokenKind::Identifier, word_end(text, start))),
        Class::Digit => Some((TokenKind::Number, number_end(text, start))),
        Class::Dot if text[start + 1].is_ascii_digit() => Some((TokenKind::Number, number_end(text, start))),
        Class::Operator | Class::Dot | Class::Slash => Some(operator(text, start)),
        Class::Space | Class::Newline | Class::Other => None,
    }
}

/// The end of the string whose quote is at `start`; as an error, the end of the line on which it is left open.
pub(super) fn string_end(text: &[u8], start: usize) -> Result<usize, usize> {
    let mut position = start + 1;
    loop {
        position += memchr3(b'"', b'\\', b'\n', &text[position..]).ok_or(position)?;
        match text[position..] {
            [b'"', ..] => return Ok(position + 1),
            [b'\\', b'\n', 0, ..] => return Err(position),
            [b'\\', ..] => position += 2,
            _ => return Err(position),
        }
    }
}

/// Skips each backslash that joins two lines.
#[inline]
pub(super) fn splices_end(text: &[u8], mut position: usize) -> usize {
    while text[position..].starts_with(b"\\\n") {
        position += 2;
    }
    position
}

/// Goes back over each backslash that joins two lines.
#[inline]
pub(super) fn splices_start(text: &[u8], mut position: usize) -> usize {
    while text[..position].ends_with(b"\\\n") {
        position -= 2;
    }
    position
}

pub(super) enum Comment {
    /// The slash starts no comment.
    None,
    EndsAt(usize),
    Unclosed,
}

/// The comment whose slash is at `start`, in a text that stops at `end`. A line comment leaves out its newline.
#[inline]
pub(super) fn comment(text: &[u8], start: usize, end: usize) -> Comment {
    let second = splices_end(text, start + 1);
    let mut position = second + 1;
    match text[second] {
        b'/' => loop {
            position += memchr(b'\n', &text[position..]).unwrap_or(0);
            if position >= end || text[position - 1] != b'\\' {
                return Comment::EndsAt(position.min(end));
            }
            position += 1;
        },
        b'*' => loop {
            let Some(offset) = memchr(b'/', &text[position..end]) else { return Comment::Unclosed };
            let star = splices_start(text, position + offset) - 1;
            position += offset + 1;
            if star > second && text[star] == b'*' {
                return Comment::EndsAt(position);
            }
        },
        _ => Comment::None,
    }
}
