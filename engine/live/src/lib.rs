//! Pipelines that follow their shader files: watched, built in the background, and swapped in between frames.
//!
//! Describe a [`Program`], ask [`Pipelines`] for it, and in each frame call [`Pipelines::update`] and then
//! [`Pipelines::get`]. A save that does not build leaves the last good pipeline in place.

mod builds;
mod error;
mod files;
mod pipelines;
mod recipe;
mod source;
mod stage;
mod watch;

pub use error::BuildError;
pub use pipelines::{Event, HotReload, LivePipeline, Pipelines};
pub use source::{Library, Program, ShaderSource};
pub use watch::{Change, Watcher};
