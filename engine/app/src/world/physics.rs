//! Keeps the simulation and the entities in step.

use hecs::Entity;
use vulkiln_physics::{Body, Character, Collider, Joint, Physics};
use vulkiln_scene::Transform;

use super::records::{Record, Records};
use super::{FittedCollider, Shape, World};

type Physical<'a> = (Option<&'a Body>, Option<&'a Collider>, Option<&'a Character>, Option<&'a Joint>);

#[derive(Default)]
pub(super) struct Simulation {
    pub physics: Physics,
    /// How many entities are in it.
    members: usize,
    had_members: bool,
    /// Those beneath an entity that has moved.
    carried: Vec<Entity>,
    moved: Vec<(Entity, glam::Vec3, glam::Quat)>,
}

impl Simulation {
    pub fn remove(&mut self, record: &Record) {
        if record.has.physics {
            self.physics.remove(record.entity);
            self.members -= 1;
        }
    }

    /// Notes that these entities, and all beneath them, have been moved by what they hang from.
    pub fn follow(&mut self, records: &Records, entities: &[Entity]) {
        if self.members > 0 {
            let mut next = self.carried.len();
            self.carried.extend(entities);
            while let Some(&entity) = self.carried.get(next) {
                self.carried.extend(records[entity].children());
                next += 1;
            }
        }
    }
}

/// Physics.
impl World {
    /// The simulation, for commands and questions. It knows of everything that has been spawned so far.
    pub fn physics(&mut self) -> &mut Physics {
        self.sync();
        self.sync_physics(&[]);
        &mut self.simulation.physics
    }

    pub(super) fn sync_physics(&mut self, dirty: &[Entity]) {
        if dirty.is_empty() && self.simulation.carried.is_empty() {
            return;
        }
        if self.entities.archetypes().any(|archetype| archetype.has::<FittedCollider>()) {
            dirty.iter().for_each(|&entity| self.fit_collider(entity));
        }
        let is_physical = |it: &hecs::Archetype| {
            it.has::<Body>() || it.has::<Collider>() || it.has::<Character>() || it.has::<Joint>()
        };
        // A game that has never had physics pays nothing for what it moves.
        if !self.entities.archetypes().any(is_physical) {
            return;
        }
        let mut carried = std::mem::take(&mut self.simulation.carried);
        let mut components = self.entities.view::<Physical>();
        for &entity in dirty.iter().chain(&carried) {
            let Some((body, collider, character, joint)) = components.get_mut(entity) else { continue };
            let is_member = body.is_some() || collider.is_some() || character.is_some() || joint.is_some();
            let was_member = std::mem::replace(&mut self.records[entity].has.physics, is_member);
            if is_member || was_member {
                let transform = self.world_transform(entity).unwrap_or_default();
                self.simulation.physics.sync(entity, transform, body, collider, character);
                self.simulation.physics.sync_joint(entity, joint);
                self.simulation.members = self.simulation.members + usize::from(is_member) - usize::from(was_member);
            }
        }
        carried.clear();
        self.simulation.carried = carried;
    }

    fn fit_collider(&mut self, entity: Entity) {
        let Ok(kind) = self.get::<FittedCollider>(entity).map(|it| *it) else { return };
        let record = &self.records[entity];
        let Some(look) = record.look.map(|look| self.looks.get(look)).filter(|look| look.made.is_some()) else {
            return;
        };
        let wanted = Some((kind, look.mesh_source(), look.version));
        if std::mem::replace(&mut self.records[entity].has.fitted, wanted) == wanted {
            return;
        }
        let geometry = self.get::<Shape>(entity).ok().and_then(|shape| shape.geometry.get());
        let mut collider = match (kind, self.model_of(entity), geometry) {
            (FittedCollider::Mesh, Some(model), _) => Collider::scene_mesh(&model.scene),
            (FittedCollider::Hull, Some(model), _) => Collider::scene_hull(&model.scene),
            (FittedCollider::Mesh, _, Some(geometry)) => Collider::mesh(geometry),
            (FittedCollider::Hull, _, Some(geometry)) => Collider::hull(geometry),
            _ => return,
        };
        if let Ok(former) = self.get::<Collider>(entity) {
            collider = collider.with_settings_of(&former);
        }
        let _ = self.entities.insert_one(entity, collider);
    }

    pub(super) fn simulate(&mut self, seconds: f32) {
        self.sync_physics(&[]);
        let Simulation { physics, members, had_members, moved, .. } = &mut self.simulation;
        // The step after the last member has gone still ends its contacts.
        if *members == 0 && physics.step_events().is_empty() && !*had_members {
            return;
        }
        *had_members = *members > 0;
        physics.step(seconds);
        let mut moved = std::mem::take(moved);
        moved.extend(physics.moved());
        for (entity, position, rotation) in moved.drain(..) {
            let space = self.parent(entity).map(|_| self.space_of(entity));
            let Ok(transform) = self.entities.query_one_mut::<&mut Transform>(entity) else { continue };
            (transform.translation, transform.rotation) = match space {
                None => (position, rotation),
                Some(space) => (
                    space.inverse().transform_point3(position),
                    Transform::from_affine(space).rotation.inverse() * rotation,
                ),
            };
            self.records[entity].follow(*transform, true);
            self.note_move(entity);
        }
        self.simulation.moved = moved;
        self.place();
    }

    /// After each update.
    pub(crate) fn end_physics_frame(&mut self) {
        // While no step runs, nothing else takes in what animation has carried.
        self.sync_physics(&[]);
        self.simulation.physics.clear_events();
        if self.draws_physics {
            self.sync();
            self.simulation.physics.debug_lines(|from, to, color| self.scene.lines.line(from, to, color));
        }
    }
}
