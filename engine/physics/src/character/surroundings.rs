//! Measuring from an upright capsule to the convex pieces around it.
//!
//! Everything rests on projecting a point, which is exact for boxes and triangles. A general shape cast gives normals
//! that are a little off, and a character then catches on seams and creeps down slopes.

use hecs::Entity;
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::shape::{Shape, Triangle};
use rapier3d::prelude::{PhysicsWorld, QueryFilter, Ray, RigidBodyHandle};

use super::Character;
use crate::object::entity_of;

/// How deep a move may graze a surface without being stopped by it. This is what hides the seams in a floor.
pub const SLOP: f32 = 0.002;
/// The widest gap that counts as touching.
const NEAR: f32 = 2.0 * SLOP;

/// The nearest point of a piece.
#[derive(Clone, Copy)]
pub struct Touch {
    pub entity: Entity,
    pub body: RigidBodyHandle,
    /// The mass, if the body is dynamic.
    pub mass: Option<f32>,
    pub fixed: bool,
    pub point: Vector,
    /// Towards the capsule.
    pub normal: Vector,
    /// Negative where they overlap.
    pub gap: f32,
}

/// What can stop a move.
#[derive(Clone, Copy)]
pub enum Obstacles {
    All,
    Except(Entity),
    Scenery,
}

impl Obstacles {
    fn include(self, owner: &Touch) -> bool {
        match self {
            Self::All => true,
            Self::Except(entity) => owner.entity != entity,
            Self::Scenery => owner.fixed,
        }
    }
}

enum Solid<'a> {
    Whole(&'a dyn Shape),
    Triangle(Triangle),
}

struct Piece<'a> {
    solid: Solid<'a>,
    pose: Pose,
    bounds: Aabb,
    /// Whose it is, with the measurements left blank.
    owner: Touch,
}

impl Piece<'_> {
    fn shape(&self) -> &dyn Shape {
        match &self.solid {
            Solid::Whole(shape) => *shape,
            Solid::Triangle(triangle) => triangle,
        }
    }

    fn nearest_to_sphere(&self, centre: Vector, radius: f32) -> Touch {
        let local = self.pose.inverse_transform_point(centre);
        let projection = self.shape().project_local_point(local, false);
        let sign = if projection.is_inside { -1.0 } else { 1.0 };
        let offset = (local - projection.point) * sign;
        let normal = (self.pose.rotation * offset).normalize_or(Vector::Y);
        Touch { point: self.pose * projection.point, normal, gap: offset.length() * sign - radius, ..self.owner }
    }
}

pub struct Surroundings<'a> {
    pieces: Vec<Piece<'a>>,
    radius: f32,
    height: f32,
}

impl<'a> Surroundings<'a> {
    /// Everything that a character could meet while it is carried by `carry` and then moves by `motion`.
    pub fn gather(
        world: &'a PhysicsWorld,
        entity: Entity,
        character: &Character,
        feet: Vector,
        carry: Vector,
        motion: Vector,
    ) -> Self {
        let mut surroundings = Self { pieces: Vec::new(), radius: character.radius, height: character.height };
        // Sliding can turn a move in any direction, and slopes add a climb or a drop to it.
        let climb = motion.with_y(0.0).length() * character.max_slope.tan();
        let climb = climb + character.step_height + character.snap_distance;
        let mut region = surroundings.swept(feet, carry).loosened(motion.length() + character.radius);
        region.mins.y -= climb;
        region.maxs.y += climb;
        let filter = QueryFilter::new().exclude_sensors().groups(character.layers.meeting(character.collides_with));
        for (part, _) in world.query_pipeline_with_filter(filter).intersect_aabb_conservative(region) {
            let collider = &world.colliders[part];
            let other = entity_of(collider.user_data);
            let Some(handle) = collider.parent().filter(|_| other != entity) else { continue };
            let (body, pose) = (&world.bodies[handle], *collider.position());
            let (mass, fixed) = (body.is_dynamic().then(|| body.mass()), body.is_fixed());
            let owner = Touch { entity: other, body: handle, mass, fixed, point: feet, normal: Vector::Y, gap: 0.0 };
            let mut add = |solid, bounds| surroundings.pieces.push(Piece { solid, pose, bounds, owner });
            match collider.shape().as_trimesh() {
                None => add(Solid::Whole(collider.shape()), collider.compute_aabb()),
                Some(mesh) => {
                    for index in mesh.bvh().intersect_aabb(&region.transform_by(&pose.inverse())) {
                        let triangle = mesh.triangle(index);
                        add(Solid::Triangle(triangle), triangle.aabb(&pose));
                    }
                }
            }
        }
        surroundings
    }

    /// What the capsule touches or overlaps.
    pub fn touches(&self, feet: Vector) -> impl Iterator<Item = Touch> {
        self.within(self.swept(feet, Vector::ZERO)).map(move |piece| self.nearest(piece, feet)).filter(|t| t.gap < NEAR)
    }

    /// The share of a move that is free, and what ends it.
    pub fn cast(&self, feet: Vector, motion: Vector, obstacles: Obstacles) -> Option<(f32, Touch)> {
        self.within(self.swept(feet, motion))
            .filter(|piece| obstacles.include(&piece.owner) && self.advance(piece, feet, motion, -SLOP).is_some())
            .filter_map(|piece| self.advance(piece, feet, motion, 0.0))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The normal of the first surface below a point.
    pub fn surface_below(&self, point: Vector, distance: f32) -> Option<Vector> {
        let ray = Ray::new(point, Vector::NEG_Y);
        self.within(Aabb::new(point - Vector::Y * distance, point).loosened(SLOP))
            .filter_map(|piece| piece.shape().cast_ray_and_get_normal(&piece.pose, &ray, distance, true))
            .min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))
            .filter(|hit| hit.time_of_impact > 0.0)
            .map(|hit| hit.normal)
    }

    fn within(&self, region: Aabb) -> impl Iterator<Item = &Piece<'a>> {
        self.pieces.iter().filter(move |piece| piece.bounds.intersects(&region))
    }

    fn swept(&self, feet: Vector, motion: Vector) -> Aabb {
        let (least, most) = (feet.min(feet + motion), feet.max(feet + motion));
        let side = Vector::new(self.radius, 0.0, self.radius);
        Aabb::new(least - side, most + side.with_y(self.height)).loosened(NEAR)
    }

    /// The distance to a convex piece is convex along the capsule's axis, and a normal tells which way it falls.
    fn nearest(&self, piece: &Piece, feet: Vector) -> Touch {
        let at = |height: f32| piece.nearest_to_sphere(feet + Vector::Y * height, self.radius);
        let (mut low, mut high) = (self.radius, self.height - self.radius);
        let bottom = at(low);
        if bottom.normal.y > -1e-4 {
            return bottom;
        }
        let mut touch = at(high);
        if touch.normal.y < 1e-4 {
            return touch;
        }
        for _ in 0..16 {
            let middle = low.midpoint(high);
            touch = at(middle);
            match touch.normal.y {
                ..-1e-4 => low = middle,
                1e-4.. => high = middle,
                _ => break,
            }
        }
        touch
    }

    /// Newton's method for the share of a move at which the gap closes to `gap`. On a convex function it never
    /// overshoots, so no speed is too high.
    fn advance(&self, piece: &Piece, feet: Vector, motion: Vector, gap: f32) -> Option<(f32, Touch)> {
        let (mut share, mut tries) = (0.0, 0);
        loop {
            let touch = self.nearest(piece, feet + motion * share);
            let closing = -touch.normal.dot(motion);
            if closing <= 1e-4 * motion.length() {
                return None;
            }
            if touch.gap - gap < 1e-4 || tries == 16 {
                return Some((share, touch));
            }
            share += (touch.gap - gap) / closing;
            tries += 1;
            if share > 1.0 {
                return None;
            }
        }
    }
}
