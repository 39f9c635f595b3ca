//! The engine from outside: the `vulkiln` command and the examples, with real windows and real files.

#![cfg(target_os = "linux")]

mod bad_input;
mod controls;
mod examples;
mod render;
mod support;
mod viewer;
mod windows;
