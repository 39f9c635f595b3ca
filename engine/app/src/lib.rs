//! The window and its loop, input, the world, assets, the on-screen tools, and the viewer behind `vulkiln run`.
//!
//! An [`App`] runs a [`Game`] in a window, or steps it with no display through [`Headless`].

mod app;
mod assets;
mod camera;
#[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "only the inspector starts one"))]
mod capture;
mod clock;
mod context;
#[cfg(feature = "tools")]
mod debugger;
#[cfg(feature = "tools")]
mod editor;
mod engine;
mod error;
mod gpu;
mod headless;
mod input;
#[cfg_attr(not(feature = "tools"), path = "no_tools.rs")]
mod inspector;
mod named_target;
mod notices;
mod output;
#[doc(hidden)]
pub mod pack;
mod painter;
mod panics;
mod scene_file;
mod stats;
mod storage;
mod system;
#[cfg(feature = "tools")]
mod viewer;
mod window;
mod world;

pub use app::{App, Game};
pub use assets::{Asset, Assets};
pub use camera::{FlyCamera, OrbitCamera};
pub use clock::Clock;
pub use context::Context;
pub use error::{Error, Result};
pub use headless::Headless;
pub use input::{Bindings, Button, Control, Controls, Input, InputEvent, Key, Pad, Source, Stick};
pub use named_target::NamedTarget;
pub use output::Picture;
pub use scene_file::{Properties, SceneFile};
pub use storage::Storage;
pub use window::Window;
#[cfg(feature = "physics")]
pub use world::FittedCollider;
pub use world::{EntityError, InstanceValue, Name, Output, Shape, Surfaces, Viewpoint, World};

// For Vulkiln's other crates. Nothing is promised of these.
#[cfg(feature = "tools")]
#[doc(hidden)]
pub use debugger::PixelReport;
#[doc(hidden)]
pub use system::{Checkup, Gpu};
#[cfg(feature = "tools")]
#[doc(hidden)]
pub use viewer::{CpuViewer, Viewer, ViewerOptions};
