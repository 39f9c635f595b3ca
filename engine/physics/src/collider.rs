//! The shape and surface of a thing.

use std::ops::{BitOr, Not};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rapier3d::geometry::{Group, InteractionGroups, InteractionTestMode};
use vulkiln_scene::{Geometry, Scene, Transform};

use crate::math::{comparable, comparable_affine};
use crate::shape::{Meshes, Shape};

/// A set of the 32 collision layers. Combine them with `|` and `!`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Layers(u32);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// No layer.
    pub const NONE: Self = Self(0);
    /// Layer 0, which things are on unless told otherwise.
    pub const DEFAULT: Self = Self::layer(0);

    /// One of the layers 0 to 31. Any other number gives no layer.
    pub const fn layer(number: u32) -> Self {
        Self(1u32.unbounded_shl(number))
    }

    pub(crate) fn meeting(self, others: Self) -> InteractionGroups {
        let [own, others] = [self.0, others.0].map(Group::from_bits_retain);
        InteractionGroups::new(own, others, InteractionTestMode::And)
    }

    pub(crate) fn overlaps(self, group: Group) -> bool {
        self.0 & group.bits() != 0
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Layers {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// A component that gives an entity a shape to collide with. With no [`Body`](crate::Body) it is fixed scenery.
///
/// Shapes are centred on the entity and scaled with it. Clones share what is built from a mesh.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Collider {
    pub(crate) parts: Vec<(Affine3A, Shape)>,
    pub(crate) friction: f32,
    pub(crate) restitution: f32,
    pub(crate) sensor: bool,
    pub(crate) layers: Layers,
    pub(crate) collides_with: Layers,
}

/// Shapes.
impl Collider {
    pub(crate) const FRICTION: f32 = 0.5;

    fn of(parts: Vec<(Affine3A, Shape)>) -> Self {
        let (layers, collides_with) = (Layers::DEFAULT, Layers::ALL);
        Self { parts, friction: Self::FRICTION, restitution: 0.0, sensor: false, layers, collides_with }
    }

    fn single(shape: Shape) -> Self {
        Self::of(vec![(Affine3A::IDENTITY, shape)])
    }

    /// With the friction, layers and other settings of another.
    #[doc(hidden)]
    pub fn with_settings_of(self, other: &Self) -> Self {
        Self { parts: self.parts, ..*other }
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::capsule(radius, 2.0 * radius)
    }

    /// A box of this full size.
    pub fn cuboid(size: Vec3) -> Self {
        Self::single(Shape::Cuboid(size.map(comparable)))
    }

    /// A cylinder with round ends around the Y axis. The height includes the ends, and is at least the diameter.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::single(Shape::Capsule { radius: comparable(radius), height: comparable(height) })
    }

    /// A cylinder around the Y axis.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::single(Shape::Cylinder { radius: comparable(radius), height: comparable(height) })
    }

    /// The triangles of a mesh, solid from both sides and hollow. A dynamic body uses their convex hull instead.
    pub fn mesh(geometry: impl Into<Arc<Geometry>>) -> Self {
        Self::meshes([(geometry.into(), Affine3A::IDENTITY)])
    }

    /// The triangles of several placed meshes, as one.
    pub fn meshes(parts: impl IntoIterator<Item = (Arc<Geometry>, Affine3A)>) -> Self {
        Self::single(Shape::Triangles(Meshes::new(parts.into_iter().collect())))
    }

    /// The triangles of a whole model. Skins and morph targets do not deform them.
    pub fn scene_mesh(scene: &Scene) -> Self {
        Self::meshes(placed_meshes(scene))
    }

    /// The smallest convex shape around a mesh.
    pub fn hull(geometry: impl Into<Arc<Geometry>>) -> Self {
        Self::hull_around([(geometry.into(), Affine3A::IDENTITY)])
    }

    /// One convex shape around several placed meshes.
    pub fn hull_around(parts: impl IntoIterator<Item = (Arc<Geometry>, Affine3A)>) -> Self {
        Self::single(Shape::Hull(Meshes::new(parts.into_iter().collect())))
    }

    /// One convex shape around a whole model.
    pub fn scene_hull(scene: &Scene) -> Self {
        Self::hull_around(placed_meshes(scene))
    }

    /// Several placed shapes as one. Only the shapes are taken: the surface and the layers are the whole's.
    pub fn compound(parts: impl IntoIterator<Item = (Transform, Collider)>) -> Self {
        Self::of(parts.into_iter().flat_map(|(transform, part)| part.placed(transform).parts).collect())
    }

    /// Moved away from the entity's origin.
    pub fn offset(self, offset: Vec3) -> Self {
        self.placed(Transform::at(offset))
    }

    /// Scaled, turned and moved within the entity.
    pub fn placed(mut self, transform: Transform) -> Self {
        for (placement, _) in &mut self.parts {
            *placement = comparable_affine(transform.to_affine() * *placement);
        }
        self
    }
}

/// The surface.
impl Collider {
    /// With this coefficient of friction; the default is 0.5. A contact has the geometric mean of its two.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction: comparable(friction), ..self }
    }

    /// Giving back this share of an impact's speed; the default is 0. A contact has the greater of its two.
    pub fn restitution(self, restitution: f32) -> Self {
        Self { restitution: comparable(restitution), ..self }
    }

    /// Reporting what overlaps it, and stopping nothing.
    pub fn sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    /// On these layers.
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Meeting only things on these layers. Two things meet if each accepts the other.
    pub fn collides_with(self, layers: Layers) -> Self {
        Self { collides_with: layers, ..self }
    }
}

fn placed_meshes(scene: &Scene) -> Vec<(Arc<Geometry>, Affine3A)> {
    let mut parts = Vec::new();
    for (node, _) in scene.nodes() {
        for geometry in scene.primitives(node).iter().map(|primitive| &primitive.geometry) {
            parts.extend(scene.placements(node, geometry).map(|placement| (geometry.clone(), placement)));
        }
    }
    parts
}
