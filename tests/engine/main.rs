//! The engine from outside: the `vulkiln` command and the examples, with real windows and real files.

#![cfg(target_os = "linux")]

mod bad_input;
mod controls;
mod cpu;
mod debugger;
mod examples;
mod first_game;
mod games;
mod input;
mod inspector;
mod render;
mod scene_files;
mod shaders;
mod shipping;
mod steady;
mod support;
mod tutorial;
mod viewer;
mod windows;
mod world;
