//! Storage buffers, and atomic operations.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use vulkiln_shader::registers::code::Atomic;

/// The memory of a `buffer` block. Clones share it.
#[derive(Clone, Debug)]
pub struct Buffer(Arc<[AtomicU32]>);

/// The last word is filled up with zeros.
pub(crate) fn words_of(bytes: &[u8]) -> impl ExactSizeIterator<Item = u32> {
    bytes.chunks(4).map(|bytes| match bytes.try_into() {
        Ok(whole) => u32::from_le_bytes(whole),
        Err(_) => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)),
    })
}

impl Buffer {
    /// A buffer with these bytes, laid out as the block says.
    pub fn new(bytes: &[u8]) -> Buffer {
        Buffer(words_of(bytes).map(AtomicU32::new).collect())
    }

    /// A buffer of this many bytes.
    pub fn zeros(size: usize) -> Buffer {
        Buffer((0..size.div_ceil(4)).map(|_| AtomicU32::new(0)).collect())
    }

    /// What it holds now.
    pub fn words(&self) -> Vec<u32> {
        self.0.iter().map(|word| word.load(Relaxed)).collect()
    }

    pub(crate) fn atomics(&self) -> &[AtomicU32] {
        &self.0
    }
}

/// Returns what the word held.
pub(crate) fn atomic(word: &AtomicU32, kind: Atomic, value: u32, comparand: u32) -> u32 {
    let updated = |old: u32| {
        Some(match kind {
            Atomic::Load => return None,
            Atomic::CompareExchange if old != comparand => return None,
            Atomic::Exchange | Atomic::CompareExchange => value,
            Atomic::Add => old.wrapping_add(value),
            Atomic::FloatAdd => (f32::from_bits(old) + f32::from_bits(value)).to_bits(),
            Atomic::SignedMinimum => old.cast_signed().min(value.cast_signed()).cast_unsigned(),
            Atomic::SignedMaximum => old.cast_signed().max(value.cast_signed()).cast_unsigned(),
            Atomic::UnsignedMinimum => old.min(value),
            Atomic::UnsignedMaximum => old.max(value),
            Atomic::And => old & value,
            Atomic::Or => old | value,
            Atomic::Xor => old ^ value,
        })
    };
    word.fetch_update(SeqCst, SeqCst, updated).unwrap_or_else(|old| old)
}
