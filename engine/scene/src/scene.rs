//! The tree of nodes and the things that they share.

use std::sync::Arc;

use glam::{Affine3A, Vec4};

use crate::history::History;
use crate::{
    Animation, AnimationId, Bounds, Camera, Environment, Fog, Geometry, Light, Material, MaterialId, Mesh, MeshId,
    Node, NodeId, Primitive, Revision, Revisions, Skin, SkinId, Transform, VariantId,
};

/// Everything that is drawn, and what lights it. World transforms are always up to date.
///
/// Methods panic on an id that this scene did not give out.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The light from far away, and the background.
    pub environment: Environment,
    /// The air.
    pub fog: Option<Fog>,
    /// Parents come before their children.
    nodes: Vec<Placed>,
    /// So that finding the lights does not visit every node.
    lights: Vec<NodeId>,
    meshes: Vec<Mesh>,
    materials: Vec<Material>,
    skins: Vec<Skin>,
    animations: Vec<Arc<Animation>>,
    variants: Vec<String>,
    variant: Option<VariantId>,
    history: History,
    /// Kept so that moving a node allocates nothing.
    stack: Vec<NodeId>,
}

#[derive(Clone, Debug)]
struct Placed {
    node: Node,
    children: Vec<NodeId>,
    world: Affine3A,
}

/// Building.
impl Scene {
    /// An empty scene under the default sky.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a material.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        MaterialId::new(push(&mut self.materials, material, &mut self.history))
    }

    /// Adds a mesh, which any number of nodes can then show.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        for primitive in &mesh.primitives {
            let mut materials = primitive.variants.iter().map(|pair| pair.1).chain([primitive.material]);
            assert!(materials.all(|id| id.index() < self.materials.len()), "the mesh's material is of another scene");
        }
        MeshId::new(push(&mut self.meshes, mesh, &mut self.history))
    }

    /// Adds a node.
    pub fn add_node(&mut self, node: Node) -> NodeId {
        assert!(node.mesh.is_none_or(|id| id.index() < self.meshes.len()), "the node's mesh is of another scene");
        assert!(node.skin.is_none_or(|id| id.index() < self.skins.len()), "the node's skin is of another scene");
        let id = NodeId::new(self.nodes.len());
        let world = self.place(&node);
        if let Some(parent) = node.parent {
            self.nodes[parent.index()].children.push(id);
        }
        if node.light.is_some() {
            self.lights.push(id);
        }
        push(&mut self.nodes, Placed { node, children: Vec::new(), world }, &mut self.history);
        self.history.add_node();
        id
    }

    /// Adds a mesh of one shape, and a node that shows it.
    pub fn add_object(&mut self, geometry: impl Into<Arc<Geometry>>, material: MaterialId, at: Transform) -> NodeId {
        let mesh = self.add_mesh(Mesh::new(geometry, material));
        self.add_node(Node { mesh: Some(mesh), ..Node::new(at) })
    }

    /// Adds a node with a light.
    pub fn add_light(&mut self, light: Light, at: Transform) -> NodeId {
        self.add_node(Node { light: Some(light), ..Node::new(at) })
    }

    /// Adds a skin whose joints are already in the scene.
    pub fn add_skin(&mut self, skin: Skin) -> SkinId {
        assert!(skin.joints.iter().all(|joint| joint.0.index() < self.nodes.len()), "a joint is of another scene");
        SkinId::new(push(&mut self.skins, skin, &mut self.history))
    }

    /// Adds an animation of nodes that are already in the scene.
    pub fn add_animation(&mut self, animation: Animation) -> AnimationId {
        let mut nodes = animation.channels().iter().map(|channel| channel.node());
        assert!(nodes.all(|node| node.index() < self.nodes.len()), "an animated node is of another scene");
        AnimationId::new(push(&mut self.animations, Arc::new(animation), &mut self.history))
    }

    /// Adds a name for a choice of materials. See [`Primitive::variants`].
    pub fn add_variant(&mut self, name: impl Into<String>) -> VariantId {
        VariantId::new(push(&mut self.variants, name.into(), &mut self.history))
    }
}

fn push<T>(list: &mut Vec<T>, item: T, history: &mut History) -> usize {
    history.revisions.structure = Revision::next();
    list.push(item);
    list.len() - 1
}

/// Changing.
impl Scene {
    /// Moves a node, and with it everything beneath it.
    pub fn set_transform(&mut self, id: NodeId, transform: Transform) {
        self.pose_mut(id).transform = transform;
        self.update_world([id]);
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

    /// Makes a skin deform a node's mesh, or none.
    pub fn set_skin(&mut self, id: NodeId, skin: Option<SkinId>) {
        assert!(skin.is_none_or(|id| id.index() < self.skins.len()), "the skin is of another scene");
        self.nodes[id.index()].node.skin = skin;
        self.history.revisions.structure = Revision::next();
        self.history.revisions.lineage = Revision::next();
    }

    /// The light of a node, to change it.
    pub fn light_mut(&mut self, id: NodeId) -> Option<&mut Light> {
        self.nodes[id.index()].node.light.as_mut()
    }

    /// A material, to change it.
    pub fn material_mut(&mut self, id: MaterialId) -> &mut Material {
        self.history.revisions.materials = Revision::next();
        &mut self.materials[id.index()]
    }

    /// Chooses a variant, or with `None` each primitive's own material.
    pub fn set_variant(&mut self, variant: Option<VariantId>) {
        self.variant = variant;
        self.history.revisions.materials = Revision::next();
    }

    /// The caller must then pass the node to `update_world`.
    pub(crate) fn pose_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()].node
    }

    /// Places these nodes and their descendants again. In ascending order, each is placed once.
    pub(crate) fn update_world(&mut self, changed: impl IntoIterator<Item = NodeId>) {
        let now = Revision::next();
        for root in changed {
            if self.history.posed(root) != now {
                self.stack.push(root);
            }
            while let Some(id) = self.stack.pop() {
                self.history.pose(id, now);
                let world = self.place(self.node(id));
                let placed = &mut self.nodes[id.index()];
                placed.world = world;
                self.stack.extend(&placed.children);
            }
        }
    }

    fn place(&self, node: &Node) -> Affine3A {
        let local = node.transform.to_affine();
        node.parent.map_or(local, |parent| self.world_transform(parent) * local)
    }
}

/// Reading.
impl Scene {
    /// All nodes, parents before their children.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = (NodeId, &Node)> {
        self.nodes_after(0)
    }

    /// The nodes that were added after there were `count`.
    pub fn nodes_after(&self, count: usize) -> impl ExactSizeIterator<Item = (NodeId, &Node)> {
        (count..self.nodes.len()).map(|index| (NodeId::new(index), &self.nodes[index].node))
    }

    /// A node.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()].node
    }

    /// The first node with this name.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        self.nodes().find(|(_, node)| node.name == name).map(|(id, _)| id)
    }

    /// The nodes with no parent.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.nodes().filter(|(_, node)| node.parent.is_none()).map(|(id, _)| id)
    }

    /// The nodes directly beneath one.
    pub fn children(&self, id: NodeId) -> &[NodeId] {
        &self.nodes[id.index()].children
    }

    /// From a node's space to the world's.
    pub fn world_transform(&self, id: NodeId) -> Affine3A {
        self.nodes[id.index()].world
    }

    /// A mesh.
    pub fn mesh(&self, id: MeshId) -> &Mesh {
        &self.meshes[id.index()]
    }

    /// The primitives that a node shows.
    pub fn primitives(&self, id: NodeId) -> &[Primitive] {
        self.node(id).mesh.map_or(&[], |mesh| &self.mesh(mesh).primitives)
    }

    /// All materials.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.materials.iter().enumerate().map(|(index, material)| (MaterialId::new(index), material))
    }

    /// A material.
    pub fn material(&self, id: MaterialId) -> &Material {
        &self.materials[id.index()]
    }

    /// The material that a primitive has in the chosen variant.
    pub fn material_of(&self, primitive: &Primitive) -> MaterialId {
        let chosen = primitive.variants.iter().find(|(variant, _)| Some(*variant) == self.variant);
        chosen.map_or(primitive.material, |(_, material)| *material)
    }

    /// The names of the variants.
    pub fn variants(&self) -> impl ExactSizeIterator<Item = (VariantId, &str)> {
        self.variants.iter().enumerate().map(|(index, name)| (VariantId::new(index), name.as_str()))
    }

    /// The chosen variant.
    pub fn variant(&self) -> Option<VariantId> {
        self.variant
    }

    /// A skin.
    pub fn skin(&self, id: SkinId) -> &Skin {
        &self.skins[id.index()]
    }

    /// For each joint of a skin, the matrix from the mesh's space to the world's in the present pose.
    pub fn joint_matrices(&self, id: SkinId) -> impl ExactSizeIterator<Item = Affine3A> {
        self.skin(id).joints.iter().map(|(node, inverse_bind)| self.world_transform(*node) * *inverse_bind)
    }

    /// All animations.
    pub fn animations(&self) -> impl ExactSizeIterator<Item = (AnimationId, &Animation)> {
        self.animations.iter().enumerate().map(|(index, animation)| (AnimationId::new(index), &**animation))
    }

    /// An animation.
    pub fn animation(&self, id: AnimationId) -> &Arc<Animation> {
        &self.animations[id.index()]
    }

    /// All lights, with their nodes.
    pub fn lights(&self) -> impl Iterator<Item = (NodeId, &Light)> {
        self.lights.iter().filter_map(|&id| Some((id, self.node(id).light.as_ref()?)))
    }

    /// All cameras, where they now stand.
    pub fn cameras(&self) -> impl Iterator<Item = (NodeId, Camera)> {
        self.nodes().filter_map(|(id, node)| Some((id, Camera::new(self.world_transform(id), node.camera?))))
    }

    /// When each aspect of the scene last changed.
    pub fn revisions(&self) -> Revisions {
        self.history.revisions
    }

    /// Each node that has moved, or whose morph weights or instance values have changed, since a [`Revisions::pose`] of
    /// the same [lineage](Revisions::lineage). It visits no other node.
    pub fn posed_since(&self, pose: Revision) -> impl Iterator<Item = NodeId> {
        self.history.posed_since(pose)
    }

    /// When a node, or a joint of its skin, last moved, or its morph weights changed.
    pub fn pose_revision(&self, id: NodeId) -> Revision {
        let joints = self.node(id).skin.iter().flat_map(|&skin| &self.skin(skin).joints);
        joints.map(|joint| self.history.posed(joint.0)).fold(self.history.posed(id), Revision::max)
    }

    /// The skin that deforms a geometry at a node, if the node has one and the geometry has joints.
    pub fn skin_of(&self, id: NodeId, geometry: &Geometry) -> Option<SkinId> {
        self.node(id).skin.filter(|_| !geometry.influences().is_empty())
    }

    /// Where a geometry is drawn for a node: once, or at each instance. A skinned one is already in world space.
    pub fn placements(&self, id: NodeId, geometry: &Geometry) -> impl Iterator<Item = Affine3A> {
        let (world, instances) = match self.skin_of(id, geometry) {
            Some(_) => (Affine3A::IDENTITY, &[][..]),
            None => (self.world_transform(id), &self.node(id).instances[..]),
        };
        instances.iter().map(move |instance| world * *instance).chain(instances.is_empty().then_some(world))
    }

    /// A box around a geometry as a node's morph weights and skin deform it, before [`Scene::placements`].
    pub fn posed_bounds(&self, id: NodeId, geometry: &Geometry) -> Bounds {
        let weights = &self.node(id).morph_weights;
        match self.skin_of(id, geometry) {
            Some(skin) => geometry.skinned_bounds(weights, self.joint_matrices(skin)),
            None => geometry.morphed_bounds(weights),
        }
    }

    /// A box around what one node draws in the present pose, in world space.
    pub fn node_bounds(&self, id: NodeId) -> Bounds {
        let boxes = self.primitives(id).iter().flat_map(|Primitive { geometry, .. }| {
            let posed = self.posed_bounds(id, geometry);
            self.placements(id, geometry).map(move |placement| posed.transformed(&placement))
        });
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }

    /// A box around all that is drawn in the present pose. It visits every node.
    pub fn bounds(&self) -> Bounds {
        self.nodes().map(|(id, _)| self.node_bounds(id)).fold(Bounds::EMPTY, Bounds::union)
    }
}
