//! Adding things to a scene, and removing them.

use std::sync::Arc;

use super::Placed;
use crate::{
    Animation, AnimationId, Emitter, Geometry, Light, Material, MaterialId, Mesh, MeshId, Node, NodeId, Primitive,
    Revision, Scene, Skin, SkinId, Transform, VariantId,
};

/// Adding.
impl Scene {
    /// An empty scene under the default sky.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a material.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        self.materials.share(material)
    }

    /// Adds a mesh, which any number of nodes can then show.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        mesh.primitives.iter().flat_map(Primitive::materials).for_each(|id| self.materials.add_user(id));
        self.meshes.share(mesh)
    }

    /// Adds a node.
    pub fn add_node(&mut self, node: Node) -> NodeId {
        node.mesh.into_iter().for_each(|id| self.meshes.add_user(id));
        node.skin.into_iter().for_each(|id| self.skins.add_user(id));
        let ((world, is_shown), has_light) = (self.place(&node), node.light.is_some());
        let id = self.nodes.insert(Placed { node, children: Vec::new(), place: 0, world, is_shown });
        self.join_parent(id);
        self.lights.extend(has_light.then_some(id));
        self.history.restructure(id);
        id
    }

    /// Adds a mesh of one shape, and a node that shows it. The mesh goes with the node.
    pub fn add_object(&mut self, geometry: impl Into<Arc<Geometry>>, material: MaterialId, at: Transform) -> NodeId {
        let mesh = self.add_mesh(Mesh::new(geometry, material));
        let node = self.add_node(Node { mesh: Some(mesh), ..Node::new(at) });
        self.remove_mesh(mesh);
        node
    }

    /// Adds a node with a light.
    pub fn add_light(&mut self, light: Light, at: Transform) -> NodeId {
        self.add_node(Node { light: Some(light), ..Node::new(at) })
    }

    /// Adds a node with an emitter.
    pub fn add_emitter(&mut self, emitter: Emitter, at: Transform) -> NodeId {
        let node = self.add_node(Node::new(at));
        self.emitters.insert(node, emitter);
        node
    }

    /// Adds a skin whose joints are already in the scene.
    pub fn add_skin(&mut self, skin: Skin) -> SkinId {
        assert!(skin.joints.iter().all(|joint| self.has_node(joint.0)), "a joint is of another scene");
        self.skins.share(skin)
    }

    /// Adds an animation of nodes that are already in the scene.
    pub fn add_animation(&mut self, animation: Animation) -> AnimationId {
        let mut nodes = animation.channels().iter().map(|channel| channel.node());
        assert!(nodes.all(|node| self.has_node(node)), "an animated node is of another scene");
        self.animations.insert(Arc::new(animation))
    }

    /// Adds a name for a choice of materials. See [`Primitive::variants`].
    pub fn add_variant(&mut self, name: impl Into<String>) -> VariantId {
        self.variants.insert(name.into())
    }

    pub(super) fn join_parent(&mut self, id: NodeId) {
        if let Some(parent) = self.node(id).parent {
            self.nodes[id].place = self.children(parent).len() as u32;
            self.nodes[parent].children.push(id);
        }
    }

    /// The last sibling takes its place, so that leaving a large family costs no more than leaving a small one.
    pub(super) fn leave_parent(&mut self, id: NodeId) {
        let (Some(parent), place) = (self.node(id).parent, self.nodes[id].place) else { return };
        self.nodes[parent].children.swap_remove(place as usize);
        if let Some(&sibling) = self.children(parent).get(place as usize) {
            self.nodes[sibling].place = place;
        }
    }
}

/// Removing. It does nothing to what is already gone.
impl Scene {
    /// Removes a node and everything beneath it.
    pub fn remove_node(&mut self, id: NodeId) {
        if !self.has_node(id) {
            return;
        }
        self.leave_parent(id);
        self.stack.push(id);
        while let Some(id) = self.stack.pop() {
            self.set_mesh(id, None);
            self.set_skin(id, None);
            self.set_light(id, None);
            self.emitters.remove(&id);
            self.history.restructure(id);
            self.stack.extend(self.nodes.remove(id).into_iter().flat_map(|placed| placed.children));
        }
    }

    /// Removes a mesh as soon as no node shows it.
    pub fn remove_mesh(&mut self, id: MeshId) {
        let ended = self.meshes.disown(id);
        self.forget_mesh(ended);
    }

    /// Removes a material as soon as no mesh has it.
    pub fn remove_material(&mut self, id: MaterialId) {
        if self.materials.disown(id).is_some() {
            self.history.revisions.removal = Revision::next();
        }
    }

    /// Removes a skin as soon as no node has it.
    pub fn remove_skin(&mut self, id: SkinId) {
        self.skins.disown(id);
    }

    pub(super) fn forget_mesh(&mut self, ended: Option<Mesh>) {
        let Some(mesh) = ended else { return };
        mesh.primitives.iter().flat_map(Primitive::materials).for_each(|id| drop(self.materials.remove_user(id)));
        self.history.revisions.removal = Revision::next();
    }
}
