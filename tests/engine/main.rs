//! The engine from outside: the `vulkiln` command and the examples, with real windows and real files.

#![cfg(target_os = "linux")]

mod bad_input;
#[path = "../programs/busy.rs"]
mod busy;
mod controls;
mod cpu;
mod debugger;
mod examples;
mod faults;
mod first_game;
mod full_disks;
mod games;
mod gpus;
mod input;
mod inspector;
mod limits;
mod render;
mod saved_forms;
mod scene_files;
mod shaders;
mod shipping;
mod steady;
mod stored;
mod support;
mod tutorial;
mod viewer;
mod windows;
mod world;
