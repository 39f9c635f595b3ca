//! Parents and children, and finding entities.

use glam::Affine3A;
use hecs::{DynamicBundle, Entity};
use vulkiln_scene::{NodeId, Ray, RayHit, Transform};

use super::{EntityError, Name, World};

/// The hierarchy.
impl World {
    /// Makes an entity that moves with another, and goes with it.
    pub fn spawn_child(&mut self, parent: Entity, components: impl DynamicBundle) -> Result<Entity, EntityError> {
        self.records.get(parent).ok_or(EntityError::Gone(parent))?;
        let child = self.spawn(components);
        self.set_parent(child, Some(parent)).map(|()| child)
    }

    /// Makes an entity move with another, or with none. It keeps its [`Transform`], which is relative to the parent.
    pub fn set_parent(&mut self, entity: Entity, parent: Option<Entity>) -> Result<(), EntityError> {
        let node_of = |entity| self.records.get(entity).map(|record| record.node).ok_or(EntityError::Gone(entity));
        let (node, above) = (node_of(entity)?, parent.map(node_of).transpose()?);
        if !self.scene.set_parent(node, above) {
            return Err(EntityError::Cycle(entity));
        }
        self.leave_model(entity);
        self.leave_parent(entity);
        let record = &mut self.records[entity];
        (record.parent, record.snaps) = (parent, true);
        parent.into_iter().for_each(|parent| self.records[parent].family().children.push(entity));
        self.records.touch(entity);
        Ok(())
    }

    /// The entity that one moves with.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.records.get(entity)?.parent
    }

    /// The entities directly beneath one, oldest first.
    pub fn children(&self, entity: Entity) -> &[Entity] {
        self.records.get(entity).map_or(&[], |record| record.children())
    }

    pub(super) fn leave_parent(&mut self, entity: Entity) {
        if let Some(parent) = self.records[entity].parent.take() {
            // Many children are mostly removed from one end or the other.
            let children = &mut self.records[parent].family().children;
            if children.pop_if(|last| *last == entity).is_none()
                && let Some(index) = children.iter().position(|&child| child == entity)
            {
                children.remove(index);
            }
        }
    }

    /// Where an entity is in the world, as the game and the physics have it. Shear is lost.
    pub fn world_transform(&self, entity: Entity) -> Result<Transform, EntityError> {
        match self.records.get(entity).ok_or(EntityError::Gone(entity))?.parent {
            None => Ok(self.local_transform(entity)),
            Some(_) => Ok(Transform::from_affine(self.space_of(entity) * self.local_transform(entity).to_affine())),
        }
    }

    /// From the space that an entity's transform is in to the world's.
    pub(super) fn space_of(&self, mut entity: Entity) -> Affine3A {
        let mut space = Affine3A::IDENTITY;
        while let Some(parent) = self.parent(entity) {
            // Between a node of a model and the model's entity there are other nodes.
            let above = |node: &NodeId| self.scene.node(*node).parent.filter(|&it| it != self.records[parent].node);
            for node in std::iter::successors(above(&self.records[entity].node), above) {
                space = self.scene.node(node).transform.to_affine() * space;
            }
            (space, entity) = (self.local_transform(parent).to_affine() * space, parent);
        }
        space
    }

    pub(super) fn local_transform(&self, entity: Entity) -> Transform {
        self.get(entity).map_or(Transform::IDENTITY, |transform| *transform)
    }

    /// An entity with this [`Name`]. It visits all that have one.
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.query::<(Entity, &Name)>().iter().filter(|(_, it)| it.0 == name).map(|(entity, _)| entity).min()
    }

    /// The entity whose triangles a ray meets first, as they are drawn. It visits every entity.
    pub fn pick(&mut self, ray: Ray) -> Option<(Entity, RayHit)> {
        let hit = self.scene().pick(ray)?;
        let mut nodes = std::iter::successors(Some(hit.node), |&node| self.scene.node(node).parent);
        let owner = |node| self.records.iter().find(|record| record.node == node && record.part().is_none());
        Some((nodes.find_map(owner)?.entity, hit))
    }
}
