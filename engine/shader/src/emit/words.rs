//! A section of a SPIR-V module.

use std::ops::{Deref, DerefMut};

use spirv::Op;

use crate::limits;

#[derive(Default)]
pub(super) struct Words(Vec<u32>);

impl Words {
    pub fn with_capacity(capacity: usize) -> Words {
        Words(Vec::with_capacity(capacity))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn extend(&mut self, words: &[u32]) {
        self.0.extend_from_slice(words);
    }

    pub fn into_vector(self) -> Vec<u32> {
        self.0
    }

    #[inline]
    pub fn add(&mut self, op: Op, operands: &[u32]) {
        self.0.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.0.extend_from_slice(operands);
    }

    /// An instruction with a string among its operands, cut to [`limits::STRING`] bytes or at a NUL.
    pub fn add_with_text(&mut self, op: Op, before: &[u32], text: &str, after: &[u32]) {
        let text = &text.as_bytes()[..text.floor_char_boundary(limits::STRING)];
        let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
        let (whole, rest) = text.as_chunks::<4>();
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        self.0.push(((2 + before.len() + whole.len() + after.len()) as u32) << 16 | op as u32);
        self.0.extend_from_slice(before);
        self.0.extend(whole.iter().chain([&last]).map(|&bytes| u32::from_le_bytes(bytes)));
        self.0.extend_from_slice(after);
    }
}

impl Deref for Words {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.0
    }
}

/// Splits a text into pieces that each fit one instruction. There is always at least one.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (piece, after) = rest?.split_at(rest?.floor_char_boundary(limits::STRING));
        rest = Some(after).filter(|after| !after.is_empty());
        Some(piece)
    })
}
