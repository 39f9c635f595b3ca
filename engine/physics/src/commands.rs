//! Pushing bodies about.

use glam::Vec3;
use hecs::Entity;
use rapier3d::dynamics::RigidBody;
use rapier3d::math::Vector;

use crate::Physics;
use crate::math::{FARTHEST, STRONGEST, inward, outward, within};

/// Commands, in world space. They do nothing to an entity that the simulation does not know, and forces and impulses
/// act only on dynamic bodies.
impl Physics {
    /// The velocity of a body's centre of mass, or the one that a character achieved. Zero for anything else.
    pub fn velocity(&self, entity: Entity) -> Vec3 {
        self.walkers.get(&entity).map_or_else(|| self.velocities(entity)[0], |walker| walker.state.velocity)
    }

    /// A body's spin: an axis as long as the radians per second.
    pub fn angular_velocity(&self, entity: Entity) -> Vec3 {
        self.velocities(entity)[1]
    }

    /// The mass of a dynamic body.
    pub fn mass(&self, entity: Entity) -> Option<f32> {
        self.body(entity).filter(|body| body.is_dynamic()).map(RigidBody::mass)
    }

    /// Sets the velocity of a dynamic body, or of a kinematic one, which keeps it until it is set again.
    pub fn set_velocity(&mut self, entity: Entity, velocity: Vec3) {
        self.steer(entity, velocity, 0, RigidBody::set_linvel);
    }

    /// Sets the spin likewise.
    pub fn set_angular_velocity(&mut self, entity: Entity, velocity: Vec3) {
        self.steer(entity, velocity, 1, RigidBody::set_angvel);
    }

    /// Adds `impulse / mass` to the velocity at once.
    pub fn apply_impulse(&mut self, entity: Entity, impulse: Vec3) {
        self.push(entity, impulse, |body, impulse| body.apply_impulse(impulse, true));
    }

    /// An impulse at a point, which also spins the body.
    pub fn apply_impulse_at(&mut self, entity: Entity, impulse: Vec3, point: Vec3) {
        if let Some(point) = self.accept(entity, point, FARTHEST) {
            self.push(entity, impulse, |body, impulse| body.apply_impulse_at_point(impulse, point, true));
        }
    }

    /// Changes the spin at once.
    pub fn apply_angular_impulse(&mut self, entity: Entity, impulse: Vec3) {
        self.push(entity, impulse, |body, impulse| body.apply_torque_impulse(impulse, true));
    }

    /// Adds a force for the next step.
    pub fn apply_force(&mut self, entity: Entity, force: Vec3) {
        self.push_for_a_step(entity, force, |body, force| body.add_force(force, true));
    }

    /// Adds a force at a point for the next step.
    pub fn apply_force_at(&mut self, entity: Entity, force: Vec3, point: Vec3) {
        if let Some(point) = self.accept(entity, point, FARTHEST) {
            self.push_for_a_step(entity, force, |body, force| body.add_force_at_point(force, point, true));
        }
    }

    /// Adds a torque for the next step.
    pub fn apply_torque(&mut self, entity: Entity, torque: Vec3) {
        self.push_for_a_step(entity, torque, |body, torque| body.add_torque(torque, true));
    }

    pub(crate) fn body(&self, entity: Entity) -> Option<&RigidBody> {
        self.world.bodies.get(self.objects.get(entity)?.handle)
    }

    pub(crate) fn accept(&mut self, entity: Entity, vector: Vec3, limit: f32) -> Option<Vector> {
        self.objects.get(entity)?;
        if !within(vector, limit) {
            self.notices.give(entity, "a velocity, force or impulse is not a number or is huge, so it is ignored");
            return None;
        }
        Some(inward(vector))
    }

    fn velocities(&self, entity: Entity) -> [Vec3; 2] {
        let measured = || self.body(entity).map(|body| [body.linvel(), body.angvel()]);
        self.driven.get(&entity).copied().or_else(measured).unwrap_or_default().map(outward)
    }

    fn steer(&mut self, entity: Entity, velocity: Vec3, which: usize, set: fn(&mut RigidBody, Vector, bool)) {
        let Some(velocity) = self.accept(entity, velocity, FARTHEST) else { return };
        if self.body(entity).is_some_and(RigidBody::is_kinematic) && !self.walkers.contains_key(&entity) {
            self.driven.entry(entity).or_default()[which] = velocity;
        } else if let Some(object) = self.objects.get(entity) {
            set(&mut self.world.bodies[object.handle], velocity, true);
        }
    }

    fn push(&mut self, entity: Entity, amount: Vec3, apply: impl FnOnce(&mut RigidBody, Vector)) {
        if let (Some(amount), Some(object)) = (self.accept(entity, amount, STRONGEST), self.objects.get(entity)) {
            apply(&mut self.world.bodies[object.handle], amount);
        }
    }

    fn push_for_a_step(&mut self, entity: Entity, amount: Vec3, apply: impl FnOnce(&mut RigidBody, Vector)) {
        self.push(entity, amount, apply);
        self.forced.extend(self.objects.get(entity).map(|object| object.handle));
    }
}
