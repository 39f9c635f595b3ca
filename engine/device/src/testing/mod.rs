//! Drivers for tests: one that records in place of a GPU, and one that makes another fail.

mod faults;
mod recording;

pub use faults::{Fault, Faults};
pub use recording::RecordingDriver;
