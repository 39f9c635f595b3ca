//! A Vulkan engine with its own GLSL compiler: save a shader and see it at once; break it and lose nothing.
//!
//! Start from the [`prelude`]. This is a whole program, whose two shaders reload as they are saved:
//!
//! ```no_run
#![doc = include_str!("../examples/triangle.rs")]
//! ```
//!
//! Each module is a crate that can also be used alone. From the top down: [`app`] opens the window and runs the loop,
//! [`render`] draws a [`scene`], [`live`] keeps pipelines in step with their files, [`device`] is the safe GPU API
//! that [`vulkan`] implements, and [`shader`] is the compiler.

pub use egui;
pub use glam;
pub use vulkiln_app as app;
pub use vulkiln_device as device;
pub use vulkiln_live as live;
pub use vulkiln_render as render;
pub use vulkiln_scene as scene;
pub use vulkiln_shader as shader;
pub use vulkiln_vulkan as vulkan;

/// What most programs need: `use vulkiln::prelude::*`.
pub mod prelude {
    pub use std::process::ExitCode;

    pub use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
    pub use vulkiln_app::{App, Button, Context, FlyCamera, Game, Key, OrbitCamera, Pad, Result, Stick};
    pub use vulkiln_device::{
        Blend, Buffer, BufferUsage, ColorTarget, Compare, ComputeState, Cull, DepthTarget, Format, GraphicsState,
        IndexFormat, RenderTargets, SamplerDescription, Texture, TextureDescription, TextureUsage, VertexLayout,
        shader_struct,
    };
    pub use vulkiln_live::{LivePipeline, Program, UserProgram};
    pub use vulkiln_render::{Renderer, Settings, Toy, ToyInputs};
    pub use vulkiln_scene::{
        Animator, Camera, CustomShader, Environment, Geometry, Light, Material, Model, Scene, Transform,
    };
}
