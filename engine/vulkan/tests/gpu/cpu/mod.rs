//! The VM beside lavapipe. `glsl/cpu.rs` and `differential` have more.

mod builtins;
mod fragments;
