//! Colliders and bodies. They are checked in every build, and placed in those that have physics.

use glam::Vec3;
#[cfg(feature = "physics")]
use vulkiln_physics::{Body, Collider, Layers};
use vulkiln_scene::{Geometry, Handle, Model};

use super::Result;
use super::looks::Form;
use super::table::Table;
use super::values::{ANY, NOT_NEGATIVE, POSITIVE, SHARE};

#[derive(Clone, PartialEq)]
pub(crate) struct ColliderPlan {
    solid: Solid,
    offset: Vec3,
    friction: f32,
    restitution: f32,
    sensor: bool,
    layer: u32,
}

#[derive(Clone, PartialEq)]
enum Solid {
    Box(Vec3),
    Sphere(f32),
    /// The radius and the height.
    Capsule(f32, f32),
    Cylinder(f32, f32),
    /// With whether it is the hull.
    Model(Handle<Model>, bool),
    Shape(Handle<Geometry>, bool),
}

#[derive(Clone, PartialEq)]
pub(crate) struct BodyPlan {
    kind: &'static str,
    mass: f32,
    damping: f32,
    angular_damping: f32,
    gravity_scale: f32,
    lock_rotations: bool,
}

impl ColliderPlan {
    pub(super) fn read(
        table: &mut Table,
        model: Option<&Handle<Model>>,
        shape: Option<&(Form, Handle<Geometry>)>,
    ) -> Result<Self> {
        let kind = table.one_of("kind", &["box", "sphere", "capsule", "cylinder", "mesh", "hull"], |name| name)?;
        let solid = match (kind, model, shape) {
            (Some("box"), ..) => Solid::Box(table.extent("size", 1.0, POSITIVE)?.into()),
            (Some("sphere"), ..) => Solid::Sphere(table.number("radius", 0.5, POSITIVE)?),
            (Some(upright @ ("capsule" | "cylinder")), ..) => {
                let solid = if upright == "capsule" { Solid::Capsule } else { Solid::Cylinder };
                solid(table.number("radius", 0.5, POSITIVE)?, table.number("height", 1.0, POSITIVE)?)
            }
            (None, _, Some((Form::Box { size, .. }, _))) => Solid::Box(*size),
            (None, _, Some((Form::Sphere { radius }, _))) => Solid::Sphere(*radius),
            (None, _, Some((Form::Cylinder { radius, height }, _))) => Solid::Cylinder(*radius, *height),
            (_, _, Some((_, geometry))) => Solid::Shape(geometry.clone(), kind == Some("hull")),
            (_, Some(model), _) => Solid::Model(model.clone(), kind == Some("hull")),
            (Some(_), None, None) => return Err(table.fault("kind", "the entity has no `model` or `shape` to fit")),
            (None, None, None) => return Err(table.missing("kind", "the entity has no `model` or `shape` to fit")),
        };
        Ok(Self {
            solid,
            offset: table.vector("offset", [0.0; 3], ANY)?.into(),
            friction: table.number("friction", 0.5, NOT_NEGATIVE)?,
            restitution: table.number("restitution", 0.0, SHARE)?,
            sensor: table.flag("sensor", false)?,
            layer: table.count("layer", 0, [0, 31])?,
        })
    }

    #[cfg(feature = "physics")]
    pub fn component(&self) -> Option<Collider> {
        let collider = match &self.solid {
            &Solid::Box(size) => Collider::cuboid(size),
            &Solid::Sphere(radius) => Collider::sphere(radius),
            &Solid::Capsule(radius, height) => Collider::capsule(radius, height),
            &Solid::Cylinder(radius, height) => Collider::cylinder(radius, height),
            Solid::Model(model, false) => Collider::scene_mesh(&model.get()?.scene),
            Solid::Model(model, true) => Collider::scene_hull(&model.get()?.scene),
            Solid::Shape(geometry, false) => Collider::mesh(geometry.get()?),
            Solid::Shape(geometry, true) => Collider::hull(geometry.get()?),
        };
        let collider = collider.offset(self.offset).friction(self.friction).restitution(self.restitution);
        Some(if self.sensor { collider.sensor() } else { collider }.layers(Layers::layer(self.layer)))
    }
}

impl BodyPlan {
    pub(super) fn read(table: &mut Table) -> Result<Self> {
        Ok(Self {
            kind: table.choice("kind", "dynamic", &["dynamic", "kinematic", "fixed"], |name| name)?,
            mass: table.number("mass", 1.0, POSITIVE)?,
            damping: table.number("damping", 0.0, NOT_NEGATIVE)?,
            angular_damping: table.number("angular_damping", 0.0, NOT_NEGATIVE)?,
            gravity_scale: table.number("gravity_scale", 1.0, ANY)?,
            lock_rotations: table.flag("lock_rotations", false)?,
        })
    }

    #[cfg(feature = "physics")]
    pub fn component(&self) -> Body {
        let body = match self.kind {
            "kinematic" => Body::kinematic(),
            "fixed" => Body::fixed(),
            _ => Body::dynamic(),
        };
        let body = body.mass(self.mass).damping(self.damping).angular_damping(self.angular_damping);
        if self.lock_rotations { body.lock_rotations() } else { body }.gravity_scale(self.gravity_scale)
    }
}
