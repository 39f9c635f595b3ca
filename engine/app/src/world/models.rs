//! Models in the world: their copies, their named nodes and their animation.

use std::sync::Arc;

use hecs::Entity;
use vulkiln_scene::{Animator, Handle, Instance, Model, Node, NodeId, Transform};

use super::looks::{LookId, Made};
use super::motion::take_changes;
use super::{EntityError, World};

/// Models.
impl World {
    /// The entity that stands for the node with this name in an entity's model, such as a bone. Move it, hide it, or
    /// make it the parent of a sword. It is there at once, even while the model loads, and lasts through reloads.
    ///
    /// Its [`Transform`] is the node's own. Animation sets that before each update, so the update has the last word.
    pub fn node(&mut self, model: Entity, name: &str) -> Result<Entity, EntityError> {
        self.sync();
        if let Some(&known) = self.children(model).iter().find(|&&child| self.records[child].part() == Some(name)) {
            return Ok(known);
        }
        let part = self.spawn_child(model, ())?;
        self.records[part].family().part = Some(name.to_owned());
        self.bind_part(model, part);
        Ok(part)
    }

    /// The names of the nodes of an entity's model, once that has loaded.
    pub fn node_names(&mut self, model: Entity) -> Vec<String> {
        self.sync();
        let nodes = self.model_of(model).into_iter().flat_map(|model| model.scene.nodes());
        nodes.map(|(_, node)| node.name.clone()).filter(|name| !name.is_empty()).collect()
    }

    pub(super) fn model_of(&self, entity: Entity) -> Option<&Arc<Model>> {
        match &self.looks.get(self.records.get(entity)?.look?).made {
            Some(Made::Model(model, _)) => Some(model),
            _ => None,
        }
    }

    /// Makes an entity's node show a look in place of the one that it had.
    pub(super) fn wear(&mut self, entity: Entity, id: Option<LookId>) {
        let (before, look) = (self.model_of(entity).cloned(), id.map(|id| self.looks.get(id)));
        let record = &mut self.records[entity];
        let (had_look, version) = (std::mem::replace(&mut record.look, id).is_some(), look.map_or(0, |it| it.version));
        let (was_current, made) =
            (std::mem::replace(&mut record.worn, version) == version, look.and_then(|it| it.made.as_ref()));
        match made {
            Some(Made::Mesh(mesh, _)) => self.scene.set_mesh(record.node, Some(*mesh)),
            _ if had_look => self.scene.set_mesh(record.node, None),
            _ => {}
        }
        let instance = match (made, record.instance()) {
            // Only the surfaces differ, so the pose stays.
            (Some(Made::Model(model, prefab)), Some(instance))
                if was_current && before.is_some_and(|it| Arc::ptr_eq(&it, model)) =>
            {
                return self.scene.change_prefab(&model.scene, instance, prefab);
            }
            (Some(Made::Model(model, prefab)), _) => {
                let root = Node::default().with(|root| root.parent = Some(record.node));
                Some(self.scene.instantiate(&model.scene, prefab, root))
            }
            (_, Some(_)) => None,
            (_, None) => return,
        };
        let old = std::mem::replace(&mut record.family().instance, instance);
        for part in self.children(entity).to_vec() {
            self.bind_part(entity, part);
        }
        old.iter().map(Instance::root).for_each(|root| self.scene.remove_node(root));
    }

    /// Makes a part an ordinary entity. The parts whose nodes are beneath its own become its descendants.
    pub(super) fn leave_model(&mut self, part: Entity) {
        let Some(owner) = self.parent(part).filter(|_| self.records[part].part().is_some()) else { return };
        let parts =
            Vec::from_iter(self.children(owner).iter().copied().filter(|&it| self.records[it].part().is_some()));
        for &other in &parts {
            let nodes = std::iter::successors(Some(self.records[other].node), |&node| self.scene.node(node).parent);
            let above =
                nodes.skip(1).filter_map(|node| parts.iter().copied().find(|&it| self.records[it].node == node));
            let above = Vec::from_iter(above);
            if above.contains(&part) {
                self.leave_parent(other);
                self.records[above[0]].family().children.push(other);
                (self.records[other].parent, self.records[other].family().part) = (Some(above[0]), None);
            }
        }
        self.records[part].family().part = None;
    }

    /// Gives a part the node that has its name, or else an empty one.
    fn bind_part(&mut self, owner: Entity, part: Entity) {
        let Some(name) = self.records[part].part() else { return };
        let (model, instance) = (self.model_of(owner), self.records[owner].instance());
        let found = model.zip(instance).and_then(|(model, instance)| instance.node(model.scene.find_node(name)?));
        let found = found.filter(|&node| self.scene.has_node(node));
        if model.is_some() && found.is_none() {
            self.complaints.push(format!("{}: it has no node {name:?}", self.file_of(owner)));
        }
        let above = Some(self.records[owner].node);
        let node = found.unwrap_or_else(|| self.scene.add_node(Node::default().with(|node| node.parent = above)));
        let old = std::mem::replace(&mut self.records[part].node, node);
        let children = self.children(part).iter().map(|&child| self.records[child].node);
        let beneath: Vec<NodeId> = children.chain(self.records[part].instance().map(Instance::root)).collect();
        let is_directly_beneath =
            |world: &Self, child| world.scene.has_node(child) && world.scene.node(child).parent == Some(old);
        for child in beneath {
            if is_directly_beneath(self, child) {
                self.scene.set_parent(child, Some(node));
            }
        }
        if self.scene.has_node(old) {
            self.scene.set_hidden(node, self.scene.node(old).hidden);
            // A node of the old model goes with the rest of it, once every part has left.
            if self.scene.node(old).parent == above {
                self.scene.remove_node(old);
            }
        }
        let record = &mut self.records[part];
        (record.has.light, record.has.emitter, record.has.instance_value, record.worn) = (false, false, false, 0);
        let (before, edited) = (record.family().pose, self.local_transform(part));
        self.read_pose(part);
        if let Ok(transform) = self.get_mut::<Transform>(part) {
            take_changes(transform, before, edited);
        }
    }

    /// Makes a part's transform that of its node.
    fn read_pose(&mut self, part: Entity) {
        let record = &mut self.records[part];
        let pose = self.scene.node(record.node).transform;
        (record.from, record.to, record.family().pose) = (pose, pose, pose);
        let _ = self.entities.insert_one(part, pose);
    }

    fn file_of(&self, entity: Entity) -> String {
        self.get::<Handle<Model>>(entity).map(|model| model.path().display().to_string()).unwrap_or_default()
    }

    /// Moves every animator on, and poses its model.
    pub(crate) fn animate(&mut self, seconds: f32) {
        self.sync();
        let (mut parts, mut posed, mut complaints): (Vec<(Entity, Transform)>, _, _) =
            (Vec::new(), Vec::new(), Vec::new());
        for (entity, animator) in self.entities.query_mut::<(Entity, &mut Animator)>() {
            let record = &self.records[entity];
            let Some(instance) = record.instance() else { continue };
            let pose = |scene: &vulkiln_scene::Scene, part: Entity| scene.node(self.records[part].node).transform;
            let own = record.children().iter().filter(|&&child| self.records[child].part().is_some());
            parts.extend(own.map(|&part| (part, pose(&self.scene, part))));
            animator.attach(instance);
            animator.advance(seconds);
            animator.apply(&mut self.scene);
            posed.extend(parts.drain(..).filter(|&(part, before)| pose(&self.scene, part) != before).map(|it| it.0));
            complaints.extend(animator.take_notices().into_iter().map(|complaint| (entity, complaint)));
            #[cfg(feature = "physics")]
            self.simulation.follow(&self.records, record.children());
        }
        posed.into_iter().for_each(|part| self.read_pose(part));
        for (entity, complaint) in complaints {
            self.complaints.push(format!("{}: {complaint}", self.file_of(entity)));
        }
    }
}
