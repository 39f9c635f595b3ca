//! Asking what is where.

use glam::{Quat, Vec3};
use hecs::Entity;
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::parry::shape::{Ball, Shape};
use rapier3d::prelude::{self as rapier, ColliderHandle, QueryFilter, QueryPipeline, Ray};
use vulkiln_scene::Transform;

use crate::math::{FARTHEST, SMALLEST, inward, outward, pose, within};
use crate::object::entity_of;
use crate::{Collider, Layers, Physics};

/// What a query may find.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Filter {
    excluded: Option<Entity>,
    layers: Layers,
    sensors: bool,
}

impl Filter {
    /// Everything but sensors.
    pub const SOLID: Self = Self { excluded: None, layers: Layers::ALL, sensors: false };

    /// Without this entity, such as the one who is looking.
    pub fn excluding(self, entity: Entity) -> Self {
        Self { excluded: Some(entity), ..self }
    }

    /// Only things on one of these layers.
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// With sensors too.
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    fn accepts(&self, collider: &rapier::Collider) -> bool {
        (self.sensors || !collider.is_sensor())
            && (self.layers == Layers::ALL || self.layers.overlaps(collider.collision_groups().memberships))
            && self.excluded != Some(entity_of(collider.user_data))
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::SOLID
    }
}

/// What a cast met first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Whose collider it is.
    pub entity: Entity,
    /// The point on it, in the world.
    pub point: Vec3,
    /// The direction out of it there.
    pub normal: Vec3,
    /// How far the ray or the sphere's centre went.
    pub distance: f32,
}

/// Queries. A direction may have any length, and a distance may be infinite. Input that makes no sense finds nothing.
impl Physics {
    /// The first thing along a ray. From inside a solid shape, that is the shape, at no distance.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, max_distance: f32, filter: Filter) -> Option<Hit> {
        let (ray, reach) = ray(origin, direction, max_distance)?;
        let (handle, hit) = self.query(filter, |query| query.cast_ray_and_get_normal(&ray, reach, true))?;
        let normal = if hit.time_of_impact > 0.0 { hit.normal } else { -ray.dir };
        Some(self.hit(handle, ray.point_at(hit.time_of_impact), normal, hit.time_of_impact))
    }

    /// The first thing that a moving sphere meets. It passes what it touches at the start and is moving away from.
    pub fn cast_sphere(
        &self,
        origin: Vec3,
        radius: f32,
        direction: Vec3,
        max_distance: f32,
        filter: Filter,
    ) -> Option<Hit> {
        if (0.0..SMALLEST).contains(&radius) {
            return self.cast_ray(origin, direction, max_distance, filter);
        }
        let (ray, reach) = ray(origin, direction, max_distance).filter(|_| (0.0..=FARTHEST).contains(&radius))?;
        let options = ShapeCastOptions { max_time_of_impact: reach, stop_at_penetration: false, ..Default::default() };
        let start = Pose::from_translation(ray.origin);
        let (handle, hit) =
            self.query(filter, |query| query.cast_shape(&start, ray.dir, &Ball::new(radius), options))?;
        Some(self.hit(handle, hit.witness1, hit.normal1, hit.time_of_impact))
    }

    /// Everything that a sphere overlaps, each once.
    pub fn overlap_sphere(&self, centre: Vec3, radius: f32, filter: Filter) -> Vec<Entity> {
        self.overlap(&Collider::sphere(radius), Transform::at(centre), filter)
    }

    /// Everything that a collider's shape would overlap, each once.
    pub fn overlap(&self, collider: &Collider, at: Transform, filter: Filter) -> Vec<Entity> {
        let mut found = Vec::new();
        let scale = Transform { translation: Vec3::ZERO, rotation: Quat::IDENTITY, ..at }.to_affine();
        if within(at.translation, FARTHEST) && at.rotation.length_squared().is_normal() {
            for (place, shape) in collider.parts.iter().flat_map(|part| part.1.build(scale * part.0, false)) {
                self.collect_overlaps(pose(at.translation, at.rotation) * place, &*shape, filter, &mut found);
            }
        }
        found.sort();
        found.dedup();
        found
    }

    fn collect_overlaps(&self, place: Pose, shape: &dyn Shape, filter: Filter, found: &mut Vec<Entity>) {
        self.query(filter, |query| {
            found.extend(query.intersect_shape(place, shape).map(|(_, collider)| entity_of(collider.user_data)));
        });
    }

    fn query<T>(&self, filter: Filter, ask: impl FnOnce(QueryPipeline) -> T) -> T {
        let accepts = |_, collider: &rapier::Collider| filter.accepts(collider);
        ask(self.world.query_pipeline_with_filter(QueryFilter { predicate: Some(&accepts), ..Default::default() }))
    }

    fn hit(&self, handle: ColliderHandle, point: Vector, normal: Vector, distance: f32) -> Hit {
        let entity = entity_of(self.world.colliders[handle].user_data);
        Hit { entity, point: outward(point), normal: outward(normal), distance }
    }
}

fn ray(origin: Vec3, direction: Vec3, max_distance: f32) -> Option<(Ray, f32)> {
    let ray = Ray::new(inward(origin), inward(direction.try_normalize()?));
    (within(origin, FARTHEST) && max_distance >= 0.0).then_some((ray, max_distance.min(4.0 * FARTHEST)))
}
