//! A safe rendering device: resources behind checked handles, bound by name, with barriers derived for you.
//!
//! A [`Device`] records work in the order of the calls, and [`Device::submit`] ends the frame. Open one with the
//! `vulkiln-vulkan` crate.
//!
//! ```no_run
//! use glam::{Mat4, Vec3};
//! use vulkiln_device::*;
//!
//! shader_struct! {
//!     struct Camera { clip_from_world: Mat4 }
//! }
//! shader_struct! {
//!     struct Vertex { position: Vec3 }
//! }
//!
//! # fn draw(device: &mut Device, shaders: [&vulkiln_shader::Shader; 2], albedo: Texture) -> Result<()> {
//! // Once. Pipelines can be built on any thread.
//! let pipeline = device.pipeline_builder().graphics(
//!     "triangle",
//!     &shaders,
//!     &GraphicsState::new().vertex_buffer(VertexLayout::of::<Vertex>()).color(Format::Rgba8Srgb, Blend::REPLACE),
//! )?;
//! let corners = [Vec3::X, Vec3::Y, Vec3::NEG_X].map(|position| Vertex { position });
//! let vertices = device.create_buffer_with("corners", BufferUsage::VERTEX, &corners)?;
//! let sampler = device.sampler(&SamplerDescription::LINEAR)?;
//! let material = device.create_bindings("brick", [("albedo", albedo.sampled(sampler))]);
//! let picture = device
//!     .create_texture(&TextureDescription::new("picture", Format::Rgba8Srgb, 640, 480).usage(TextureUsage::TARGET))?;
//!
//! // Each frame.
//! let targets = RenderTargets::new("main").color(ColorTarget::clear(picture, [0.0, 0.0, 0.0, 1.0]));
//! device.render_pass(&targets, |pass| {
//!     pass.set_pipeline(&pipeline);
//!     pass.set_data("camera", &Camera { clip_from_world: Mat4::IDENTITY });
//!     pass.bind(1, material);
//!     pass.set_vertex_buffer(0, vertices);
//!     pass.draw(0..3, 0..1);
//! })?;
//! device.submit()?;
//!
//! let pixels = device.read_texture(picture)?;
//! # Ok(())
//! # }
//! ```
//!
//! Coordinates are Vulkan's: in clip space +Y points down and depth runs from 0 to 1.

mod bindings;
mod buffer;
mod capabilities;
mod data;
mod device;
#[doc(hidden)]
pub mod driver;
mod error;
mod feedback;
mod format;
mod frame;
mod handle;
mod pass;
mod pipeline;
mod probe;
mod readback;
mod sampler;
mod swapchain;
#[doc(hidden)]
pub mod testing;
mod texture;
mod timing;
mod tracking;
mod transfer;

pub use bindings::{Bindings, Name, Resource};
pub use buffer::{Buffer, BufferDescription, BufferSlice, BufferUsage};
pub use capabilities::{Capabilities, Features, FormatSupport, GpuInfo, GpuKind, Limits, Linking};
pub use data::ShaderData;
pub use device::{Device, DeviceId, FRAMES_IN_FLIGHT, ObjectCounts};
pub use error::{Error, Result};
pub use feedback::Feedback;
pub use format::Format;
pub use pass::{
    ColorTarget, ComputePass, DepthTarget, DrawIndexedIndirect, DrawIndirect, IndexFormat, Load, RenderPass,
    RenderTargets,
};
pub use pipeline::{
    Blend, BlendFactor, BlendOperation, ColorMask, Compare, ComputeState, Constant, Cull, DepthBias, FrontFace,
    GraphicsState, Pipeline, PipelineBuilder, Stencil, StencilOperation, Topology, VertexLayout,
};
pub use readback::Readback;
pub use sampler::{Filter, Sampler, SamplerDescription, Wrap};
pub use swapchain::{Swapchain, SwapchainOptions};
pub use texture::{Texture, TextureDescription, TextureInfo, TextureKind, TextureUsage, TextureView};
pub use timing::PassTiming;

// For Vulkiln's other crates. Nothing is promised of these.
#[doc(hidden)]
pub use data::{Field, Shape};
#[doc(hidden)]
pub use probe::{
    Bound, Copied, CopyId, DrawNumber, Painted, PaintedDepth, PendingProbe, Placement, ProbeReport, ProbeRequest,
    ProbedFragment,
};
