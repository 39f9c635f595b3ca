//! Turns a file's bytes into UTF-8 text whose lines end in `\n`.

use std::borrow::Cow;
use std::hash::BuildHasher;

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

/// Tells one decoded text from another.
pub(crate) fn fingerprint(text: &str) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(text)
}

#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Utf8,
    Utf16 { big_endian: bool },
}

impl Encoding {
    pub fn of(file: &[u8]) -> Encoding {
        match file {
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Encoding::Utf16 { big_endian: file[0] == 0xFE },
            _ => Encoding::Utf8,
        }
    }

    pub fn encode_ascii(self, text: &str) -> Vec<u8> {
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::Utf16 { big_endian } => {
                text.bytes().flat_map(|it| if big_endian { [0, it] } else { [it, 0] }).collect()
            }
        }
    }

    /// Each character of a file, its byte-order mark too, with how many bytes it takes there.
    fn characters(self, file: &[u8]) -> Vec<(char, usize)> {
        const UNKNOWN: char = char::REPLACEMENT_CHARACTER;
        let Encoding::Utf16 { big_endian } = self else {
            let chunks = file.utf8_chunks().flat_map(|chunk| {
                let invalid = Some((UNKNOWN, chunk.invalid().len())).filter(|invalid| invalid.1 > 0);
                chunk.valid().chars().map(|letter| (letter, letter.len_utf8())).chain(invalid)
            });
            return chunks.collect();
        };
        let (pairs, rest) = file.as_chunks();
        let units =
            pairs.iter().map(|&pair| if big_endian { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) });
        let letters =
            char::decode_utf16(units).map(|letter| letter.map_or((UNKNOWN, 2), |it| (it, it.len_utf16() * 2)));
        letters.chain(rest.iter().map(|_| (UNKNOWN, 1))).collect()
    }
}

/// A file's text as the compiler holds it, and for each of its bytes and for its end the offset in the file.
pub(crate) fn decode_with_offsets(file: &[u8]) -> (String, Vec<usize>) {
    let (mut text, mut offsets, mut offset, mut previous) = (String::new(), Vec::new(), 0, ' ');
    for (letter, length) in Encoding::of(file).characters(file) {
        if (offset, letter) != (0, '\u{FEFF}') && (previous, letter) != ('\r', '\n') {
            text.push(if letter == '\r' { '\n' } else { letter });
            offsets.resize(text.len(), offset);
        }
        (offset, previous) = (offset + length, letter);
    }
    offsets.push(offset);
    (text, offsets)
}
