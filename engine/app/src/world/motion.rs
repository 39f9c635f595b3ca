//! Drawing between two fixed steps.
//!
//! What a step changes of a transform is drawn part of the way from its old value. What anything else changes is drawn
//! as it is, so a game can turn in its update what the physics moves.

use hecs::Entity;
use vulkiln_scene::Transform;

use super::records::Record;
use super::{EntityError, World};

/// Copies those of the translation, the rotation and the scale that differ between `before` and `now`.
pub(super) fn take_changes(into: &mut Transform, before: Transform, now: Transform) {
    fn take<T: PartialEq>(into: &mut T, before: T, now: T) {
        if before != now {
            *into = now;
        }
    }
    take(&mut into.translation, before.translation, now.translation);
    take(&mut into.rotation, before.rotation, now.rotation);
    take(&mut into.scale, before.scale, now.scale);
}

impl Record {
    /// Takes in its component, and says whether that has changed.
    pub(super) fn follow(&mut self, transform: Transform, is_stepping: bool) -> bool {
        let (before, snaps) = (std::mem::replace(&mut self.to, transform), std::mem::take(&mut self.snaps));
        if snaps {
            self.from = transform;
        } else if !is_stepping {
            take_changes(&mut self.from, before, transform);
        }
        snaps || before != transform
    }

    pub(super) fn shown(&self, share: f32) -> Transform {
        if self.from == self.to { self.to } else { self.from.lerp(self.to, share) }
    }
}

/// Motion.
impl World {
    /// Sets an entity's [`Transform`] so that it is never drawn on its way there, even from a fixed step, and so that
    /// a kinematic body pushes and carries nothing.
    pub fn teleport(&mut self, entity: Entity, transform: Transform) -> Result<(), EntityError> {
        self.insert(entity, (transform,))?;
        self.records[entity].snaps = true;
        #[cfg(feature = "physics")]
        if self.has::<vulkiln_physics::Body>(entity) {
            self.physics().arrive(entity);
        }
        Ok(())
    }

    /// Where an entity is drawn in the world: between its last two fixed steps. A camera should follow this.
    pub fn shown_transform(&mut self, entity: Entity) -> Result<Transform, EntityError> {
        self.sync();
        let record = self.records.get(entity).ok_or(EntityError::Gone(entity))?;
        Ok(Transform::from_affine(self.scene.world_transform(record.node)))
    }

    pub(crate) fn begin_step(&mut self) {
        self.sync();
        self.is_stepping = true;
        for &entity in &self.moving {
            self.records.get_mut(entity).into_iter().for_each(|record| record.from = record.to);
        }
    }

    pub(crate) fn end_step(&mut self, seconds: f32) {
        self.sync();
        #[cfg(feature = "physics")]
        self.simulate(seconds);
        #[cfg(not(feature = "physics"))]
        let _ = seconds;
        self.is_stepping = false;
    }

    /// Places what the steps have moved at this share of the way through the last.
    pub(crate) fn interpolate(&mut self, share: f32) {
        self.share_of_step = share;
        self.moving.retain(|&entity| {
            let Some(record) = self.records.get_mut(entity) else { return false };
            let shown = record.shown(share);
            if self.scene.node(record.node).transform != shown {
                self.placements.push((record.node, shown));
            }
            record.is_moving = record.from != record.to;
            record.is_moving
        });
        self.place();
    }

    /// For an entity whose record has taken in a new transform.
    pub(super) fn note_move(&mut self, entity: Entity) {
        let record = &mut self.records[entity];
        if !self.is_stepping || record.from == record.to {
            self.placements.push((record.node, record.shown(self.share_of_step)));
        } else if !std::mem::replace(&mut record.is_moving, true) {
            self.moving.push(entity);
        }
        #[cfg(feature = "physics")]
        self.simulation.follow(&self.records, self.records[entity].children());
    }

    pub(super) fn place(&mut self) {
        if !self.placements.is_empty() {
            self.placements.retain(|(node, _)| self.scene.has_node(*node));
            self.scene.set_transforms(self.placements.drain(..));
        }
    }
}
