//! The renderer: scenes by clustered forward shading, toys, and egui's output.
//!
//! ```no_run
//! use vulkiln_live::{HotReload, Pipelines};
//! use vulkiln_render::{Renderer, Settings};
//! use vulkiln_scene::Model;
//!
//! # fn picture(device: &mut vulkiln_device::Device) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
//! let mut pipelines = Pipelines::new(device, HotReload::Off);
//! let mut renderer = Renderer::new(device, &mut pipelines)?;
//! let scene = Model::load("helmet.glb")?.scene;
//! let camera = scene.default_camera(16.0 / 9.0);
//! let rgba = renderer.capture(device, &mut pipelines, &scene, &camera, &Settings::new(), [1280, 720])?;
//! # Ok(rgba)
//! # }
//! ```
//!
//! Everything draws into a target of any colour format, and is sRGB-encoded exactly once. A target of floats gets
//! linear values.

mod buffers;
mod canvas;
mod color_table;
mod context;
#[cfg(feature = "cpu")]
mod cpu;
mod custom;
mod draws;
mod exposure;
mod frame;
mod passes;
mod program;
mod renderer;
mod resident;
mod settings;
mod shot;
mod showcase;
mod style;
mod target_viewer;
mod targets;
mod toy;
mod ui;
mod variants;
mod view;

use vulkiln_live::Library;

pub use crate::canvas::CanvasPainter;
pub use crate::color_table::ColorTable;
pub use crate::renderer::{CaptureError, Renderer};
pub use crate::settings::{AntiAliasing, DebugView, Settings, ToneMap, UnknownName};
pub use crate::shot::Shot;
pub use crate::showcase::{Showcase, showcase};
pub use crate::toy::{Toy, ToyInputs, ToyKeyboard};
pub use crate::ui::UiPainter;

// For Vulkiln's other crates. Nothing is promised of these.
#[cfg(feature = "cpu")]
#[doc(hidden)]
pub use crate::cpu::{GpuRun, PixelTrace, trace_fragments, trace_spirv};
#[doc(hidden)]
pub use crate::showcase::preview;
#[doc(hidden)]
pub use crate::target_viewer::{TargetLook, TargetViewer};
#[cfg(feature = "cpu")]
#[doc(hidden)]
pub use crate::toy::{CpuToy, CpuToyError, CpuToyLog};

/// The engine's GLSL. Other shaders can include it, as in `#include <vulkiln/lib/color.glsl>`.
pub static SHADERS: Library =
    Library::new("vulkiln", vulkiln_shader_library::FOLDER, vulkiln_shader_library::FILES).trusted();
