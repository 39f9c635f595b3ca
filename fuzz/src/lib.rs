//! What the fuzzers share. `fuzz/run` starts them.

pub mod findings;
#[cfg(feature = "gltf")]
pub mod models;
pub mod seeds;
pub mod shaders;
pub mod text;
pub mod validator;
pub mod words;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

/// A folder of this fuzzer's own.
pub fn folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(std::env::var_os("VULKILN_FUZZ_WORK").expect("fuzz/run sets this")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Puts a changed input back into libFuzzer's buffer, and returns its length.
pub fn replace(buffer: &mut [u8], most: usize, input: &[u8]) -> usize {
    let length = input.len().min(most).min(buffer.len());
    buffer[..length].copy_from_slice(&input[..length]);
    length
}
