//! The components that the engine acts on, other than those of the crates beneath it.

use glam::{Vec2, Vec4};
use vulkiln_render::Settings;
use vulkiln_scene::{Camera, CustomShader, Geometry, Handle, Image, Material, Projection};

/// What [`World::find`](crate::World::find) knows an entity by.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(pub String);

impl Name {
    /// From any text.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}

/// A mesh with one material. Entities with clones of one shape are drawn together.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// [Set](Handle::set) it to change the mesh for all that share it.
    pub geometry: Handle<Geometry>,
    /// [Update](Handle::update) it to change the material for all that share it.
    pub material: Handle<Material>,
}

impl Shape {
    /// From values, or from handles that other shapes share.
    pub fn new(geometry: impl Into<Handle<Geometry>>, material: impl Into<Handle<Material>>) -> Self {
        Self { geometry: geometry.into(), material: material.into() }
    }
}

/// `.surface` programs for the materials of an entity's model or shape. Entities with equal ones are drawn together.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Surfaces(Vec<(Option<String>, CustomShader)>);

impl Surfaces {
    /// One program for every material.
    pub fn all(surface: impl Into<CustomShader>) -> Self {
        Self(vec![(None, surface.into())])
    }

    /// A program for the materials with this name alone.
    pub fn only(material: &str, surface: impl Into<CustomShader>) -> Self {
        Self::default().and(material, surface)
    }

    /// With another program for the materials with this name.
    pub fn and(mut self, material: &str, surface: impl Into<CustomShader>) -> Self {
        self.0.push((Some(material.to_owned()), surface.into()));
        self
    }

    /// Gives a uniform a value in each of its programs.
    pub fn set(&mut self, uniform: &str, value: impl Into<vulkiln_scene::UniformValue>) {
        let value = value.into();
        self.0.iter_mut().for_each(|(_, surface)| surface.set(uniform, value.clone()));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn material_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|(name, _)| name.as_deref())
    }

    pub(super) fn apply(&self, material: &mut Material) {
        let chosen = self.0.iter().rfind(|(name, _)| name.as_ref().is_none_or(|name| *name == material.name));
        material.surface = chosen.map(|(_, surface)| surface.clone()).or(material.surface.take());
    }
}

/// What the surfaces of an entity's model or shape read as `instance`. Unlike a uniform, it does not part a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct InstanceValue(pub Vec4);

/// A collider that is made from an entity's model or shape, when that has loaded and whenever it is reloaded. The
/// engine inserts it as the entity's [`Collider`](vulkiln_physics::Collider). One that is there already stands in until
/// then, and keeps its settings, such as friction and layers.
#[cfg(feature = "physics")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FittedCollider {
    /// Its very triangles, as for a level.
    Mesh,
    /// The smallest convex shape around it.
    Hull,
}

/// A camera that looks along its entity's -Z. While the entity is hidden it draws nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Viewpoint {
    /// By default it sees 45 degrees from top to bottom, and from 5 cm on.
    pub projection: Projection,
    /// Where its picture goes.
    pub output: Output,
    /// Higher ones are drawn later, and cover lower ones. Those that draw a picture come before all that draw the window.
    pub order: i32,
    /// With none, it has [the world's](crate::World::settings).
    pub settings: Option<Settings>,
}

/// Where a [`Viewpoint`] draws.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Output {
    /// The part of the window from a top left corner to a bottom right one, where (1, 1) is its own.
    Window(Vec2, Vec2),
    /// A [rendered](Image::rendered) picture, which materials and sprites can show.
    Image(Handle<Image>),
}

impl Default for Viewpoint {
    fn default() -> Self {
        let projection = Projection::Perspective { vertical_fov: Camera::DEFAULT_FOV, near: 0.05, far: f32::INFINITY };
        Self { projection, output: Output::Window(Vec2::ZERO, Vec2::ONE), order: 0, settings: None }
    }
}

impl Viewpoint {
    /// A perspective camera that fills the window.
    pub fn new() -> Self {
        Self::default()
    }

    /// With this vertical field of view, in radians.
    pub fn fov(mut self, angle: f32) -> Self {
        if let Projection::Perspective { vertical_fov, .. } = &mut self.projection {
            *vertical_fov = angle;
        }
        self
    }

    /// With no perspective, seeing this many metres from top to bottom and a kilometre ahead.
    pub fn orthographic(self, height: f32) -> Self {
        Self { projection: Projection::Orthographic { half_height: height / 2.0, near: 0.0, far: 1000.0 }, ..self }
    }

    /// Drawing part of the window. See [`Output::Window`].
    pub fn region(self, top_left: impl Into<Vec2>, bottom_right: impl Into<Vec2>) -> Self {
        Self { output: Output::Window(top_left.into(), bottom_right.into()), ..self }
    }

    /// Drawing a [rendered](Image::rendered) picture.
    pub fn to_image(self, image: &Handle<Image>) -> Self {
        Self { output: Output::Image(image.clone()), ..self }
    }

    /// With this order.
    pub fn order(self, order: i32) -> Self {
        Self { order, ..self }
    }

    /// With settings of its own.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings: Some(settings), ..self }
    }
}
