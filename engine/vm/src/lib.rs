//! Runs GLSL on the CPU, 64 invocations at a time in SIMD lanes, and across threads. It needs no Vulkan.
//!
//! [`Functions`] calls the functions of a file from Rust:
//!
//! ```
//! use glam::Vec2;
//! use vulkiln_vm::Functions;
//!
//! let shapes = Functions::from_text("shapes.glsl", "float ring(vec2 p, float r) { return abs(length(p) - r); }")?;
//! let distance: f32 = shapes.call("ring", (Vec2::new(3.0, 4.0), 2.0))?;
//! assert_eq!(distance, 3.0);
//! # Ok::<(), vulkiln_vm::Error>(())
//! ```
//!
//! A [`Kernel`] runs a whole vertex, fragment or compute shader, and can [`Trace`] one pixel.

mod bindings;
mod buffer;
mod data;
mod decode;
mod error;
mod functions;
mod jobs;
mod kernel;
mod math;
mod report;
mod row;
mod texture;
mod trace;
mod value;
mod wave;

pub use bindings::Bindings;
pub use buffer::Buffer;
pub use data::Data;
pub use error::{Cause, Error, Fault};
pub use functions::Functions;
pub use kernel::{Inputs, Kernel, Outputs};
pub use report::{Print, Report};
pub use texture::{Compare, Extent, Filter, Format, Sampler, Texture, Wrap};
pub use value::Value;

// For Vulkiln's other crates. Nothing is promised of these.
#[doc(hidden)]
pub use functions::{Test, TestOutcome};
#[doc(hidden)]
pub use trace::{Step, StepKind, Trace};
