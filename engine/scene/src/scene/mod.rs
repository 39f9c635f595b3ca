//! The tree of nodes and the things that they share.

mod building;
mod changing;
mod prefab;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Affine3A;

pub use self::prefab::{Instance, Prefab};
use crate::history::History;
use crate::slots::{Shared, Slots};
use crate::{
    Animation, AnimationId, Bounds, Camera, Emitter, Environment, Fog, Geometry, Light, Lines, Material, MaterialId,
    Mesh, MeshId, Node, NodeId, Primitive, Revision, Revisions, Skin, SkinId, VariantId,
};

/// Everything that is drawn, and what lights it. World transforms are always up to date.
///
/// Methods panic on an id that this scene did not give out, or whose thing has been removed.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The light from far away, and the background.
    pub environment: Environment,
    /// The air.
    pub fog: Option<Fog>,
    /// Lines for debugging.
    pub lines: Lines,
    nodes: Slots<NodeId, Placed>,
    /// So that finding the lights does not visit every node.
    lights: Vec<NodeId>,
    emitters: BTreeMap<NodeId, Emitter>,
    meshes: Slots<MeshId, Shared<Mesh>>,
    materials: Slots<MaterialId, Shared<Material>>,
    skins: Slots<SkinId, Shared<Skin>>,
    animations: Slots<AnimationId, Arc<Animation>>,
    variants: Slots<VariantId, String>,
    variant: Option<VariantId>,
    history: History,
    /// Kept so that moving nodes allocates nothing.
    stack: Vec<NodeId>,
    moved: Vec<NodeId>,
}

#[derive(Clone, Debug)]
struct Placed {
    node: Node,
    children: Vec<NodeId>,
    /// Where it is among its parent's children.
    place: u32,
    world: Affine3A,
    is_shown: bool,
}

/// Reading.
impl Scene {
    /// All nodes, by their [indices](NodeId::index).
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().map(|(id, placed)| (id, &placed.node))
    }

    /// How many nodes there are.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Whether a node has not been removed.
    #[inline]
    pub fn has_node(&self, id: NodeId) -> bool {
        self.nodes.get(id).is_some()
    }

    /// Whether a mesh has not been removed.
    pub fn has_mesh(&self, id: MeshId) -> bool {
        self.meshes.get(id).is_some()
    }

    /// Whether neither a node nor any above it is [hidden](Node::hidden).
    #[inline]
    pub fn is_shown(&self, id: NodeId) -> bool {
        self.nodes[id].is_shown
    }

    /// A node and all beneath it, parents before their children.
    pub fn subtree(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        let mut stack = vec![root];
        std::iter::from_fn(move || stack.pop().inspect(|&id| stack.extend(self.children(id).iter().rev())))
    }

    /// A node.
    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id].node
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
        &self.nodes[id].children
    }

    /// From a node's space to the world's.
    #[inline]
    pub fn world_transform(&self, id: NodeId) -> Affine3A {
        self.nodes[id].world
    }

    /// A mesh.
    pub fn mesh(&self, id: MeshId) -> &Mesh {
        &self.meshes[id].value
    }

    /// The primitives that a node shows.
    pub fn primitives(&self, id: NodeId) -> &[Primitive] {
        self.node(id).mesh.map_or(&[], |mesh| &self.mesh(mesh).primitives)
    }

    /// All materials.
    pub fn materials(&self) -> impl Iterator<Item = (MaterialId, &Material)> {
        self.materials.iter().map(|(id, shared)| (id, &shared.value))
    }

    /// A material.
    pub fn material(&self, id: MaterialId) -> &Material {
        &self.materials[id].value
    }

    /// The material that a primitive has in the chosen variant.
    pub fn material_of(&self, primitive: &Primitive) -> MaterialId {
        let chosen = primitive.variants.iter().find(|(variant, _)| Some(*variant) == self.variant);
        chosen.map_or(primitive.material, |(_, material)| *material)
    }

    /// The names of the variants.
    pub fn variants(&self) -> impl Iterator<Item = (VariantId, &str)> {
        self.variants.iter().map(|(id, name)| (id, name.as_str()))
    }

    /// The chosen variant.
    pub fn variant(&self) -> Option<VariantId> {
        self.variant
    }

    /// A skin.
    pub fn skin(&self, id: SkinId) -> &Skin {
        &self.skins[id].value
    }

    /// For each joint of a skin, the matrix from the mesh's space to the world's in the present pose.
    pub fn joint_matrices(&self, id: SkinId) -> impl ExactSizeIterator<Item = Affine3A> {
        let world = |joint| self.nodes.get(joint).map_or(Affine3A::IDENTITY, |placed| placed.world);
        self.skin(id).joints.iter().map(move |&(joint, inverse_bind)| world(joint) * inverse_bind)
    }

    /// All animations.
    pub fn animations(&self) -> impl Iterator<Item = (AnimationId, &Animation)> {
        self.animations.iter().map(|(id, animation)| (id, &**animation))
    }

    /// An animation.
    pub fn animation(&self, id: AnimationId) -> &Arc<Animation> {
        &self.animations[id]
    }

    /// All lights, with their nodes. Hidden ones are among them.
    pub fn lights(&self) -> impl Iterator<Item = (NodeId, &Light)> {
        self.lights.iter().filter_map(|&id| Some((id, self.node(id).light.as_ref()?)))
    }

    /// All emitters, with their nodes. Hidden ones are among them.
    pub fn emitters(&self) -> impl Iterator<Item = (NodeId, &Emitter)> {
        self.emitters.iter().map(|(&id, emitter)| (id, emitter))
    }

    /// The emitter of a node.
    pub fn emitter(&self, id: NodeId) -> Option<&Emitter> {
        self.emitters.get(&id)
    }

    /// All cameras, where they now stand.
    pub fn cameras(&self) -> impl Iterator<Item = (NodeId, Camera)> {
        self.nodes().filter_map(|(id, node)| Some((id, Camera::new(self.world_transform(id), node.camera?))))
    }

    /// When each aspect of the scene last changed.
    #[doc(hidden)]
    pub fn revisions(&self) -> Revisions {
        self.history.revisions
    }

    /// Each node that has moved, been hidden or shown, or whose morph weights or instance values have changed, since a
    /// [`Revisions::pose`] of the same [lineage](Revisions::lineage). It visits no other node.
    #[doc(hidden)]
    pub fn posed_since(&self, pose: Revision) -> impl Iterator<Item = NodeId> {
        self.history.poses.since(pose).map(|index| self.nodes.id_at(index)).filter(|&id| self.has_node(id))
    }

    /// For each index whose node has been added, removed, or given another mesh or skin since a
    /// [`Revisions::structure`] of the same lineage, the node that has it or had it last.
    #[doc(hidden)]
    pub fn restructured_since(&self, structure: Revision) -> impl Iterator<Item = NodeId> {
        self.history.structures.since(structure).map(|index| self.nodes.id_at(index))
    }

    /// When a node, or a joint of its skin, last moved, or its morph weights changed.
    #[doc(hidden)]
    pub fn pose_revision(&self, id: NodeId) -> Revision {
        let joints = self.node(id).skin.iter().flat_map(|&skin| &self.skin(skin).joints);
        joints.map(|joint| self.history.poses.of(joint.0)).fold(self.history.poses.of(id), Revision::max)
    }

    /// The skin that deforms a geometry at a node, if the node has one and the geometry has joints.
    #[doc(hidden)]
    pub fn skin_of(&self, id: NodeId, geometry: &Geometry) -> Option<SkinId> {
        self.node(id).skin.filter(|_| !geometry.influences().is_empty())
    }

    /// Where a geometry is drawn for a node: once, or at each instance. A skinned one is already in world space.
    #[doc(hidden)]
    pub fn placements(&self, id: NodeId, geometry: &Geometry) -> impl Iterator<Item = Affine3A> {
        let (world, instances) = match self.skin_of(id, geometry) {
            Some(_) => (Affine3A::IDENTITY, &[][..]),
            None => (self.world_transform(id), &self.node(id).instances[..]),
        };
        instances.iter().map(move |instance| world * *instance).chain(instances.is_empty().then_some(world))
    }

    /// A box around a geometry as a node's morph weights and skin deform it, before [`Scene::placements`].
    #[doc(hidden)]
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
        let shown = self.nodes.iter().filter(|(_, placed)| placed.is_shown);
        shown.map(|(id, _)| self.node_bounds(id)).fold(Bounds::EMPTY, Bounds::union)
    }
}
