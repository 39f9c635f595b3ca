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
//! that [`vulkan`] implements, [`shader`] is the compiler, and [`vm`] runs shaders on the CPU.

pub use egui;
pub use glam;
pub use hecs;
pub use vulkiln_app as app;
#[cfg(feature = "audio")]
pub use vulkiln_audio as audio;
pub use vulkiln_device as device;
pub use vulkiln_live as live;
#[cfg(feature = "physics")]
pub use vulkiln_physics as physics;
pub use vulkiln_render as render;
pub use vulkiln_scene as scene;
pub use vulkiln_shader as shader;
pub use vulkiln_vm as vm;
pub use vulkiln_vulkan as vulkan;

/// What most programs need: `use vulkiln::prelude::*`.
pub mod prelude {
    pub use std::process::ExitCode;

    pub use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
    pub use hecs::Entity;
    #[cfg(feature = "physics")]
    pub use vulkiln_app::FittedCollider;
    pub use vulkiln_app::{
        App, Button, Context, FlyCamera, Game, Headless, InstanceValue, Key, Name, OrbitCamera, Pad, Properties,
        Result, SceneFile, Shape, Stick, Surfaces, Viewpoint, World,
    };
    #[cfg(feature = "audio")]
    pub use vulkiln_audio::{Group, Music, Play, Sound};
    pub use vulkiln_device::{
        Blend, Buffer, BufferUsage, ColorTarget, Compare, ComputeState, Cull, DepthTarget, Feedback, Format,
        GraphicsState, IndexFormat, RenderTargets, SamplerDescription, Texture, TextureDescription, TextureUsage,
        Topology, VertexLayout, shader_struct,
    };
    pub use vulkiln_live::{LivePipeline, Program, UserProgram};
    #[cfg(feature = "physics")]
    pub use vulkiln_physics::{Body, Character, Collider, Filter, Joint, Layers};
    pub use vulkiln_render::{Renderer, Settings, Toy, ToyInputs};
    pub use vulkiln_scene::{
        Align, Animator, Atlas, Camera, Camera2d, Canvas, Color, CustomShader, Emitter, Environment, Font, Geometry,
        Handle, Image, Light, Material, Model, Scene, Sky, Sprite, SpriteAnimation, TextureSlot, Transform,
    };
    pub use vulkiln_vm::Functions;
}
