//! The window and its loop, input, the on-screen tools, and the viewer behind `vulkiln run`.
//!
//! An [`App`] runs a [`Game`] in a window, or steps it with no display through [`Headless`].

mod app;
mod camera;
mod capture;
mod clock;
mod context;
mod editor;
mod engine;
mod error;
mod headless;
mod input;
mod inspector;
mod notices;
mod output;
mod stats;
mod storage;
mod system;
mod viewer;
mod window;

pub use app::{App, Game};
pub use camera::{FlyCamera, OrbitCamera};
pub use clock::Clock;
pub use context::Context;
pub use error::{Error, Result};
pub use headless::Headless;
pub use input::{Bindings, Button, Control, Controls, Input, InputEvent, Key, Pad, Source, Stick};
pub use inspector::NamedTarget;
pub use output::Picture;
pub use storage::Storage;
pub use system::{Checkup, Gpu};
pub use viewer::{Viewer, ViewerOptions};
pub use window::Window;
