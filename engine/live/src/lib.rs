//! Pipelines that follow their shader files: watched, built in the background, and swapped in between frames.
//!
//! Describe a [`Program`] and ask [`Pipelines`] for it. In each frame call [`Pipelines::update`] and
//! [`Pipelines::prepare`], and then draw with [`Pipelines::bind`]. A save that does not build leaves the last good
//! pipeline in place.
//!
//! A [`UserProgram`] is a toy, surface or effect: a file that runs inside one of the engine's shaders, with uniforms and
//! textures of its own.

mod builds;
mod cache;
mod error;
mod files;
mod folder;
mod job;
mod messages;
mod pictures;
mod pipelines;
mod program;
mod reader;
mod recipe;
mod registers;
mod source;
mod stage;
mod watch;

#[cfg(fuzzing)]
pub use cache::fuzzing;
pub use error::BuildError;
pub use messages::Printing;
pub use pipelines::{Event, HotReload, LivePipeline, Pipelines};
pub use program::{ParameterError, SaveDefaultsError, UserProgram};
pub use source::{Library, Program, ShaderSource};

// For Vulkiln's other crates. Nothing is promised of these.
#[doc(hidden)]
pub use cache::{CacheKey, DiskCache};
#[doc(hidden)]
pub use pictures::{LivePicture, PictureDecoder, PictureFile, Pixels, Texels};
#[doc(hidden)]
pub use registers::{CpuPrograms, ProbedStage};
#[doc(hidden)]
pub use watch::{Change, Watcher};

const THREADS_START: &str = "the system should be able to start a thread";

/// Drivers' compilers recurse deeply, and expect the stack of a main thread.
fn thread(name: &str) -> std::thread::Builder {
    std::thread::Builder::new().name(format!("vulkiln {name}")).stack_size(16 << 20)
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> std::thread::JoinHandle<()> {
    thread(name).spawn(work).expect(THREADS_START)
}
