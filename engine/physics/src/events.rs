//! Who touches whom.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use glam::Vec3;
use hecs::Entity;
use rapier3d::prelude::{
    ColliderHandle, ColliderSet, CollisionEvent, ContactPair, EventHandler, RigidBodySet, SoftBodySet,
    SoftBodyTearEvent,
};

use crate::Physics;
use crate::math::outward;
use crate::object::entity_of;

/// How two solid things met.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Where, in the world.
    pub point: Vec3,
    /// The direction from the event's first entity into its second.
    pub normal: Vec3,
    /// How fast they were closing along the normal.
    pub speed: f32,
}

/// What happened between two entities.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Contact {
    /// Two solid things met.
    Began(Impact),
    /// They parted, or one was removed.
    Ended,
    /// The second entity entered the first, a sensor.
    Entered,
    /// It left, or one of them was removed.
    Left,
}

/// The beginning or the end of a contact.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactEvent {
    /// The two, a sensor first. Either may have been despawned since.
    pub entities: [Entity; 2],
    /// What happened.
    pub contact: Contact,
}

impl ContactEvent {
    /// If `entity` is one of the two, the other.
    pub fn other(&self, entity: Entity) -> Option<Entity> {
        let [first, second] = self.entities;
        if entity == first { Some(second) } else { (entity == second).then_some(first) }
    }

    /// Whether they met or one entered the other, rather than parted.
    pub fn began(&self) -> bool {
        matches!(self.contact, Contact::Began(_) | Contact::Entered)
    }

    /// How they met, if they are solid and did.
    pub fn impact(&self) -> Option<Impact> {
        if let Contact::Began(impact) = self.contact { Some(impact) } else { None }
    }

    fn sensed(&self) -> bool {
        matches!(self.contact, Contact::Entered | Contact::Left)
    }
}

impl Physics {
    /// What began and ended in the last step. Read this in a game's fixed step.
    pub fn step_events(&self) -> &[ContactEvent] {
        &self.events.last_step
    }

    /// What began and ended in all the steps since the last update. Read this in a game's update.
    pub fn events(&self) -> &[ContactEvent] {
        &self.events.gathered
    }

    /// What an entity touches or, where either is a sensor, overlaps.
    pub fn touching(&self, entity: Entity) -> impl Iterator<Item = Entity> + use<> {
        let bits = entity.to_bits().get();
        let pairs = self.events.pairs.range((bits, 0, false)..=(bits, u64::MAX, true));
        let mut others: Vec<Entity> = pairs.filter_map(|(key, _)| Entity::from_bits(key.1)).collect();
        others.retain(|&other| self.objects.get(entity).and(self.objects.get(other)).is_some());
        others.dedup();
        others.into_iter()
    }

    /// Empties [`Physics::events`], and leaves [`Physics::step_events`]. The engine calls it after each update.
    #[doc(hidden)]
    pub fn clear_events(&mut self) {
        self.events.gathered.clear();
    }
}

#[derive(Default)]
pub(crate) struct Events {
    pub last_step: Vec<ContactEvent>,
    gathered: Vec<ContactEvent>,
    /// For two entities, in both orders, and whether by a sensor: how many of their parts touch, and which came first.
    pairs: BTreeMap<(u64, u64, bool), (u32, [Entity; 2])>,
    /// The owners of the colliders removed since the last step, whose contacts rapier has yet to end.
    retired: BTreeMap<(u32, u32), Entity>,
    /// The contacts of characters that were removed since the last step.
    pub orphaned: Vec<ContactEvent>,
}

impl Events {
    pub fn retire(&mut self, entity: Entity, colliders: &[ColliderHandle]) {
        self.retired.extend(colliders.iter().map(|collider| (collider.into_raw_parts(), entity)));
    }

    /// Turns changes between parts into events between entities. Beginnings count first, so that a contact that passes
    /// from one part to another, or to a rebuilt collider, goes on unbroken.
    pub fn record(&mut self, changes: &[ContactEvent]) {
        let (beginnings, ends) = (changes.iter().filter(|c| c.began()), changes.iter().filter(|c| !c.began()));
        for change in beginnings.chain(ends) {
            let [first, second] = change.entities.map(|entity| entity.to_bits().get());
            let keys = [(first, second, change.sensed()), (second, first, change.sensed())];
            let (before, entities) = self.pairs.get(&keys[0]).copied().unwrap_or((0, change.entities));
            let after = if change.began() { before + 1 } else { before.saturating_sub(1) };
            for key in keys {
                match after {
                    0 => self.pairs.remove(&key),
                    _ => self.pairs.insert(key, (after, entities)),
                };
            }
            if (before == 0) != (after == 0) {
                self.last_step.push(ContactEvent { entities, ..*change });
            }
        }
        self.gathered.extend(&self.last_step);
    }
}

/// Hears of contacts during rapier's step, while the bodies still have the velocities that they met with.
#[derive(Default)]
pub(crate) struct Collector(Mutex<Vec<([ColliderHandle; 2], Contact)>>);

impl Collector {
    pub fn into_changes(self, colliders: &ColliderSet, events: &mut Events) -> Vec<ContactEvent> {
        let retired = std::mem::take(&mut events.retired);
        let owner = |handle: ColliderHandle| match colliders.get(handle) {
            Some(collider) => Some(entity_of(collider.user_data)),
            None => retired.get(&handle.into_raw_parts()).copied(),
        };
        let heard = self.0.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter();
        heard
            .filter_map(|([a, b], contact)| Some(ContactEvent { entities: [owner(a)?, owner(b)?], contact }))
            .chain(events.orphaned.drain(..))
            .collect()
    }
}

impl EventHandler for Collector {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        pair: Option<&ContactPair>,
    ) {
        let mut handles = [event.collider1(), event.collider2()];
        let contact = match (event.started(), event.sensor()) {
            (true, false) => Contact::Began(pair.and_then(|pair| impact(bodies, colliders, pair)).unwrap_or_default()),
            (false, false) => Contact::Ended,
            (true, true) => Contact::Entered,
            (false, true) => Contact::Left,
        };
        if contact == Contact::Entered && !colliders[handles[0]].is_sensor() {
            handles.reverse();
        }
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((handles, contact));
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

/// At the deepest point of a contact.
pub(crate) fn impact(bodies: &RigidBodySet, colliders: &ColliderSet, pair: &ContactPair) -> Option<Impact> {
    let (manifold, deepest) = pair.find_deepest_contact()?;
    let [first, second] = [colliders.get(pair.collider1)?, colliders.get(pair.collider2)?];
    // The parts of our composite shapes, which are all meshes, have no placement of their own.
    let point = (first.position() * deepest.local_p1).midpoint(second.position() * deepest.local_p2);
    let normal = first.rotation() * manifold.local_n1;
    let closing = bodies[first.parent()?].velocity_at_point(point) - bodies[second.parent()?].velocity_at_point(point);
    Some(Impact { point: outward(point), normal: outward(normal), speed: closing.dot(normal).max(0.0) })
}
