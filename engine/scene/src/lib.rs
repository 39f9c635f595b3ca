//! What there is to draw, as plain data: nodes, meshes, materials, lights, animation, and a glTF loader.
//!
//! Units and axes are glTF's: metres, radians, +Y up, cameras and lights facing along their -Z. Colours are linear.
//!
//! ```
//! use vulkiln_scene::glam::Vec3;
//! use vulkiln_scene::{Camera, Geometry, Material, Scene, Transform};
//!
//! let mut scene = Scene::new();
//! let gold = scene.add_material(Material::metal(Vec3::new(1.0, 0.77, 0.34), 0.3));
//! scene.add_object(Geometry::sphere(0.5), gold, Transform::at(Vec3::Y));
//! let camera = Camera::framing(scene.bounds(), 16.0 / 9.0);
//! assert!(camera.position.distance(Vec3::Y) > 0.5);
//! ```

mod animation;
mod bounds;
mod camera;
mod canvas;
mod color;
mod custom;
mod emitter;
mod environment;
mod error;
mod geometry;
mod gltf;
mod handle;
mod history;
mod image;
mod light;
mod lines;
mod material;
mod node;
mod overview;
mod ray;
mod scene;
mod slots;
mod transform;

pub use glam;

pub use crate::animation::{Animation, Animator, Channel, Clip, Interpolation, Layer, Playback, Property};
pub use crate::bounds::Bounds;
pub use crate::camera::{Camera, Projection};
#[doc(hidden)]
pub use crate::canvas::list as canvas_list;
pub use crate::canvas::{
    Align, Atlas, BlendMode, Camera2d, Canvas, Drawn, DrawnShape, DrawnSprite, DrawnText, Fit, Font, Sprite,
    SpriteAnimation, TextStyle, View2d,
};
pub use crate::color::Color;
pub use crate::custom::{CustomShader, UniformValue};
pub use crate::emitter::Emitter;
pub use crate::environment::{Environment, Fog, Panorama, Sky};
pub use crate::error::LoadError;
pub use crate::geometry::{Geometry, GeometryBuilder, GeometryError, Influence, Level, MorphTarget, Topology};
pub use crate::gltf::{Loader, Model, Progress};
pub use crate::handle::{Handle, HandleId, WeakHandle};
pub use crate::image::Image;
pub use crate::light::{Light, LightKind};
pub use crate::lines::Lines;
pub use crate::material::{AlphaMode, Filter, Material, Sampler, Shading, Texture, TextureSlot, Wrap};
pub use crate::node::{AnimationId, MaterialId, Mesh, MeshId, Node, NodeId, Primitive, Skin, SkinId, VariantId};
pub use crate::ray::{Ray, RayHit};
pub use crate::scene::{Instance, Prefab, Scene};
pub use crate::transform::Transform;

// For Vulkiln's other crates. Nothing is promised of these.
#[doc(hidden)]
pub use crate::history::{Revision, Revisions};
