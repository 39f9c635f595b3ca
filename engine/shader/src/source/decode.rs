//! Turns a file's bytes into UTF-8 text whose lines end in `\n`.

use std::borrow::Cow;

/// Why bytes cannot be taken as a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    TooLarge,
    Utf32,
    Spirv,
}

/// Reads UTF-8 and UTF-16, with or without a byte-order mark. A byte that is not UTF-8 counts as Latin-1.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Unreadable> {
    Ok(match bytes {
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => return Err(Unreadable::Spirv),
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => return Err(Unreadable::Utf32),
        [0xFF, 0xFE, rest @ ..] | rest @ [1..=127, 0, 1..=127, 0, ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] | rest @ [0, 1..=127, 0, 1..=127, ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => str::from_utf8(rest).map_or_else(|_| mixed(rest), Cow::Borrowed),
    })
}

#[cold]
fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Cow<'static, str> {
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units).into()
}

#[cold]
fn mixed(bytes: &[u8]) -> Cow<'static, str> {
    let mut text = String::with_capacity(bytes.len() + 16);
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text.into()
}

/// Appends `text`, with `\r\n` and a lone `\r` as `\n`.
pub(super) fn append_with_plain_line_ends(buffer: &mut String, text: &str) {
    let mut copied = 0;
    for position in memchr::memchr_iter(b'\r', text.as_bytes()) {
        buffer.push_str(&text[copied..position]);
        copied = position + 1;
        if text.as_bytes().get(copied) != Some(&b'\n') {
            buffer.push('\n');
        }
    }
    buffer.push_str(&text[copied..]);
}
