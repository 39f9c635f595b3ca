//! What the world keeps beside each entity's components.

use std::ops::{Index, IndexMut};

use hecs::Entity;
use vulkiln_scene::{Instance, NodeId, Transform};

use super::looks::LookId;

pub(super) struct Record {
    pub entity: Entity,
    pub node: NodeId,
    /// Its transform before the last fixed step and now. It is drawn between the two.
    pub from: Transform,
    pub to: Transform,
    pub look: Option<LookId>,
    /// The version of the look that its node shows.
    pub worn: u64,
    pub parent: Option<Entity>,
    pub is_dirty: bool,
    pub is_moving: bool,
    /// Whether its transform has yet to be read for the first time, or it is to jump to it.
    pub snaps: bool,
    pub has: Has,
    /// What few entities have.
    pub family: Option<Box<Family>>,
}

/// Which components were last passed on. A node of a model keeps its own light until the entity has had one.
#[derive(Clone, Copy, Default)]
pub(super) struct Has {
    pub light: bool,
    pub emitter: bool,
    pub instance_value: bool,
    #[cfg(feature = "physics")]
    pub physics: bool,
    #[cfg(feature = "physics")]
    pub fitted: Option<(super::FittedCollider, vulkiln_scene::HandleId, u64)>,
}

#[derive(Default)]
pub(super) struct Family {
    pub children: Vec<Entity>,
    /// The nodes of its model.
    pub instance: Option<Instance>,
    /// If it stands for a node of its parent's model: that node's name.
    pub part: Option<String>,
    /// That node's transform as the model or its animation last gave it. Whatever differs is the game's doing.
    pub pose: Transform,
}

impl Record {
    pub fn new(entity: Entity, node: NodeId) -> Self {
        Self {
            entity,
            node,
            from: Transform::IDENTITY,
            to: Transform::IDENTITY,
            look: None,
            worn: 0,
            parent: None,
            is_dirty: false,
            is_moving: false,
            snaps: true,
            has: Has::default(),
            family: None,
        }
    }

    pub fn family(&mut self) -> &mut Family {
        self.family.get_or_insert_default()
    }

    pub fn children(&self) -> &[Entity] {
        self.family.as_ref().map_or(&[], |family| &family.children)
    }

    pub fn instance(&self) -> Option<&Instance> {
        self.family.as_ref()?.instance.as_ref()
    }

    pub fn part(&self) -> Option<&str> {
        self.family.as_ref()?.part.as_deref()
    }
}

/// By the entities' numbers, which hecs keeps dense.
#[derive(Default)]
pub(super) struct Records {
    all: Vec<Option<Record>>,
    /// The entities whose components may have changed since they were last passed on.
    pub dirty: Vec<Entity>,
}

impl Records {
    pub fn insert(&mut self, record: Record) {
        let (entity, index) = (record.entity, record.entity.id() as usize);
        self.all.resize_with(self.all.len().max(index + 1), || None);
        self.all[index] = Some(record);
        self.touch(entity);
    }

    pub fn remove(&mut self, entity: Entity) -> Option<Record> {
        self.all.get_mut(entity.id() as usize)?.take_if(|record| record.entity == entity)
    }

    pub fn get(&self, entity: Entity) -> Option<&Record> {
        self.all.get(entity.id() as usize)?.as_ref().filter(|record| record.entity == entity)
    }

    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut Record> {
        self.all.get_mut(entity.id() as usize)?.as_mut().filter(|record| record.entity == entity)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Record> {
        self.all.iter().flatten()
    }

    pub fn touch(&mut self, entity: Entity) {
        self.touch_number(entity.id());
    }

    pub fn touch_number(&mut self, number: u32) {
        if let Some(Some(record)) = self.all.get_mut(number as usize)
            && !std::mem::replace(&mut record.is_dirty, true)
        {
            self.dirty.push(record.entity);
        }
    }
}

impl Index<Entity> for Records {
    type Output = Record;

    fn index(&self, entity: Entity) -> &Record {
        self.get(entity).expect("every living entity has a record")
    }
}

impl IndexMut<Entity> for Records {
    fn index_mut(&mut self, entity: Entity) -> &mut Record {
        self.get_mut(entity).expect("every living entity has a record")
    }
}
