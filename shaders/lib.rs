//! The engine's GLSL. A crate can package only the files beneath it, so this folder is a crate of its own.

mod includer;

pub use includer::{NAME, WithLibrary, embedded};

/// Where the files were when this crate was built.
pub const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

/// Each shader's path below [`FOLDER`], and its text.
pub const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
