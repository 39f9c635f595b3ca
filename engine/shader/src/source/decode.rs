//! Turns a file's bytes into UTF-8 text whose lines end in `\n`.

use std::borrow::Cow;

/// Why bytes cannot be taken as a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    TooLarge,
    /// It starts with zero bytes, as UTF-32 does, and UTF-16 that has no byte-order mark.
    NotText,
    Spirv,
}

/// Reads UTF-8, or UTF-16 after a byte-order mark. Other bytes, such as Latin-1 in a comment, become U+FFFD.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Unreadable> {
    if bytes.starts_with(&spirv::MAGIC_NUMBER.to_le_bytes()) {
        return Err(Unreadable::Spirv);
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.bytes().take(2).any(|byte| byte == 0) { Err(Unreadable::NotText) } else { Ok(text) }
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
