//! Changing what is in a scene.

use glam::{Affine3A, Vec4};

use crate::{
    Emitter, Light, Material, MaterialId, MeshId, Node, NodeId, Revision, Scene, SkinId, Transform, VariantId,
};

/// Changing.
impl Scene {
    /// Moves a node, and with it everything beneath it.
    pub fn set_transform(&mut self, id: NodeId, transform: Transform) {
        self.set_transforms([(id, transform)]);
    }

    /// Moves many nodes. What is beneath several of them is placed once.
    pub fn set_transforms(&mut self, transforms: impl IntoIterator<Item = (NodeId, Transform)>) {
        let mut moved = std::mem::take(&mut self.moved);
        for (id, transform) in transforms {
            self.pose_mut(id).transform = transform;
            moved.push(id);
        }
        moved.sort_unstable();
        self.update_world(moved.drain(..));
        self.moved = moved;
    }

    /// Makes a node move with another, or with none. It keeps its transform, which is relative to the parent.
    ///
    /// Returns false, and changes nothing, if the node would become its own ancestor.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) -> bool {
        if std::iter::successors(parent, |&above| self.node(above).parent).any(|above| above == id) {
            return false;
        }
        self.leave_parent(id);
        self.pose_mut(id).parent = parent;
        self.join_parent(id);
        self.update_world([id]);
        true
    }

    /// Sets a node's [`Node::hidden`].
    pub fn set_hidden(&mut self, id: NodeId, hidden: bool) {
        if std::mem::replace(&mut self.pose_mut(id).hidden, hidden) != hidden {
            self.update_world([id]);
        }
    }

    /// Sets the weights of a node's morph targets.
    pub fn set_morph_weights(&mut self, id: NodeId, weights: &[f32]) {
        weights.clone_into(&mut self.pose_mut(id).morph_weights);
        self.update_world([id]);
    }

    /// Sets a node's [`Node::instance_values`].
    pub fn set_instance_values(&mut self, id: NodeId, values: &[Vec4]) {
        values.clone_into(&mut self.pose_mut(id).instance_values);
        self.update_world([id]);
    }

    /// Makes a node show another mesh, or none.
    pub fn set_mesh(&mut self, id: NodeId, mesh: Option<MeshId>) {
        if self.node(id).mesh != mesh {
            mesh.into_iter().for_each(|mesh| self.meshes.add_user(mesh));
            let ended =
                std::mem::replace(&mut self.pose_mut(id).mesh, mesh).and_then(|old| self.meshes.remove_user(old));
            self.forget_mesh(ended);
            self.history.restructure(id);
        }
    }

    /// Makes a skin deform a node's mesh, or none.
    pub fn set_skin(&mut self, id: NodeId, skin: Option<SkinId>) {
        if self.node(id).skin != skin {
            skin.into_iter().for_each(|skin| self.skins.add_user(skin));
            std::mem::replace(&mut self.pose_mut(id).skin, skin).and_then(|old| self.skins.remove_user(old));
            self.history.restructure(id);
        }
    }

    /// Gives a node another light, or none.
    pub fn set_light(&mut self, id: NodeId, light: Option<Light>) {
        match (std::mem::replace(&mut self.pose_mut(id).light, light), light) {
            (None, Some(_)) => self.lights.push(id),
            (Some(_), None) => self.lights.retain(|&other| other != id),
            _ => {}
        }
    }

    /// The light of a node, to change it.
    pub fn light_mut(&mut self, id: NodeId) -> Option<&mut Light> {
        self.nodes[id].node.light.as_mut()
    }

    /// Gives a node an emitter, or none. Particles live on for as long as the node has any emitter.
    pub fn set_emitter(&mut self, id: NodeId, emitter: Option<Emitter>) {
        assert!(self.has_node(id), "{id:?} has been removed, or is of another scene");
        match emitter {
            Some(emitter) => self.emitters.insert(id, emitter),
            None => self.emitters.remove(&id),
        };
    }

    /// The emitter of a node, to change it.
    pub fn emitter_mut(&mut self, id: NodeId) -> Option<&mut Emitter> {
        self.emitters.get_mut(&id)
    }

    /// A material, to change it.
    pub fn material_mut(&mut self, id: MaterialId) -> &mut Material {
        self.history.revisions.materials = Revision::next();
        &mut self.materials[id].value
    }

    /// Chooses a variant, or with `None` each primitive's own material.
    pub fn set_variant(&mut self, variant: Option<VariantId>) {
        self.variant = variant;
        self.history.revisions.materials = Revision::next();
    }

    /// The caller must then pass the node to `update_world`.
    #[inline]
    pub(crate) fn pose_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id].node
    }

    /// Places these nodes and their descendants again. If parents come before their children, each is placed once.
    pub(crate) fn update_world(&mut self, changed: impl IntoIterator<Item = NodeId>) {
        let now = Revision::next();
        for root in changed {
            if self.history.poses.of(root) != now {
                self.stack.push(root);
            }
            while let Some(id) = self.stack.pop() {
                self.history.pose(id, now);
                let place = self.place(self.node(id));
                let placed = &mut self.nodes[id];
                (placed.world, placed.is_shown) = place;
                self.stack.extend(&placed.children);
            }
        }
    }

    /// Its world transform, and whether it is shown.
    #[inline]
    pub(super) fn place(&self, node: &Node) -> (Affine3A, bool) {
        let local = node.transform.to_affine();
        match node.parent.map(|parent| &self.nodes[parent]) {
            Some(parent) => (parent.world * local, parent.is_shown && !node.hidden),
            None => (local, !node.hidden),
        }
    }
}
