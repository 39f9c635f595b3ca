//! The simulation, and its step.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use hecs::Entity;
use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::math::{Pose, Rotation, Vector};
use rapier3d::pipeline::PhysicsWorld;

use crate::character::Walker;
use crate::events::{Collector, Events};
use crate::joint::Link;
use crate::math::{FARTHEST, inward, outward, outward_rotation, within};
use crate::notice::{Notice, Notices};
use crate::object::{Objects, entity_of};

/// The simulation: commands, queries and events, by entity.
///
/// The same calls in the same order give the same results, bit for bit, from one build of a game.
#[derive(Default)]
pub struct Physics {
    pub(crate) world: Box<PhysicsWorld>,
    pub(crate) objects: Objects,
    // Ordered maps, so that every run visits them alike.
    pub(crate) walkers: BTreeMap<Entity, Walker>,
    pub(crate) links: BTreeMap<Entity, Link>,
    /// The linear and angular velocities of the kinematic bodies that move by themselves.
    pub(crate) driven: BTreeMap<Entity, [Vector; 2]>,
    /// The bodies with a force to take away after the step.
    pub(crate) forced: Vec<RigidBodyHandle>,
    pub(crate) events: Events,
    pub(crate) notices: Notices,
    pub(crate) moved: Vec<(Entity, Vec3, Quat)>,
}

impl Physics {
    /// An empty simulation, with a gravity of 9.81 m/s² along -Y.
    pub fn new() -> Self {
        Self::default()
    }

    /// The acceleration of dynamic bodies.
    pub fn gravity(&self) -> Vec3 {
        outward(self.world.gravity)
    }

    /// Sets the acceleration of dynamic bodies. It does not act on characters.
    pub fn set_gravity(&mut self, gravity: Vec3) {
        if !within(gravity, FARTHEST) {
            self.notices.give(None, "the gravity given is not a number within a million, so it stays as it was");
        } else if gravity != self.gravity() {
            self.world.gravity = inward(gravity);
            self.world.wake_up_all(true);
        }
    }
}

/// For the engine, as are `sync` and `sync_joint`.
#[doc(hidden)]
impl Physics {
    /// Forgets an entity's body, collider, character and joint. Its contacts end in the next step.
    pub fn remove(&mut self, entity: Entity) {
        self.remove_object(entity);
        self.sync_joint(entity, None);
        self.notices.forget(entity);
    }

    /// Advances by at most a second. Less than a microsecond does nothing.
    pub fn step(&mut self, seconds: f32) {
        self.moved.clear();
        self.events.last_step.clear();
        if !(0.0..=1.0).contains(&seconds) {
            return self.notices.give(None, "a step of physics is not between 0 and 1 second, so it is skipped");
        }
        if seconds < 1e-6 {
            return;
        }
        self.world.integration_parameters.dt = seconds;
        self.attach_joints();
        self.drive(seconds);
        self.note_grounds();
        let collector = Collector::default();
        self.world.step_with_events(&(), &collector);
        self.finish_bodies();
        // Characters go last, so that they stand on things as those are drawn.
        let mut changes = collector.into_changes(&self.world.colliders, &mut self.events);
        self.move_characters(seconds, &mut changes);
        self.events.record(&changes);
    }

    /// The entities that the last step moved, with their places in the world.
    pub fn moved(&self) -> impl ExactSizeIterator<Item = (Entity, Vec3, Quat)> {
        self.moved.iter().copied()
    }

    /// What could not be used, since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices.fresh)
    }

    fn drive(&mut self, seconds: f32) {
        for (&entity, &[linear, angular]) in &self.driven {
            let Some(object) = self.objects.get(entity) else { continue };
            let body = &mut self.world.bodies[object.handle];
            let from = *body.next_position();
            let rotation = (Rotation::from_scaled_axis(angular * seconds) * from.rotation).normalize();
            body.set_next_kinematic_position(Pose::from_parts(from.translation + linear * seconds, rotation));
        }
    }

    fn finish_bodies(&mut self) {
        for handle in self.forced.drain(..) {
            if let Some(body) = self.world.bodies.get_mut(handle) {
                body.reset_forces(false);
                body.reset_torques(false);
            }
        }
        for handle in self.world.quarantine().bodies().to_vec() {
            let body = &mut self.world.bodies[handle];
            body.set_enabled(true);
            self.notices.give(entity_of(body.user_data), "a body's motion overflowed, so it was stopped");
        }
        for handle in self.world.islands.active_bodies() {
            let body = &self.world.bodies[handle];
            let entity = entity_of(body.user_data);
            if !body.is_dynamic() && !self.driven.contains_key(&entity) {
                continue;
            }
            let Some(object) = self.objects.get_mut(entity) else { continue };
            let place = (outward(body.translation()), outward_rotation(*body.rotation()));
            if place != (object.transform.translation, object.transform.rotation) {
                (object.transform.translation, object.transform.rotation) = place;
                self.moved.push((entity, place.0, place.1));
            }
        }
    }
}
