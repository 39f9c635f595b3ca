//! Copies of one scene inside another.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{Animation, Material, MaterialId, Mesh, MeshId, Node, NodeId, Primitive, Scene, Skin, SkinId};

/// The meshes and materials of a scene, such as a model's, brought into another. All its copies there share them.
#[derive(Debug)]
pub struct Prefab {
    meshes: HashMap<MeshId, MeshId>,
    materials: Vec<(MaterialId, MaterialId)>,
}

/// One copy of a scene's nodes inside another.
#[derive(Clone, Debug)]
pub struct Instance {
    root: NodeId,
    /// By the index of the original.
    pub(crate) nodes: Arc<[Option<NodeId>]>,
    pub(crate) animations: Vec<Arc<Animation>>,
}

impl Prefab {
    /// Each material of the original, with its copy.
    pub fn materials(&self) -> impl Iterator<Item = (MaterialId, MaterialId)> {
        self.materials.iter().copied()
    }
}

impl Instance {
    /// The node above all the copies. Removing it removes the instance.
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// The copies of all the original's nodes.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().flatten().copied()
    }

    /// The copy of one of the original's nodes.
    pub fn node(&self, original: NodeId) -> Option<NodeId> {
        *self.nodes.get(original.index())?
    }
}

/// Copying other scenes. Each method takes the `source` that the prefab was made from.
impl Scene {
    /// Brings in the meshes of `source`, in its chosen variant, and its materials as `restyle` leaves them.
    pub fn add_prefab(&mut self, source: &Scene, mut restyle: impl FnMut(&mut Material)) -> Prefab {
        let copy = |(id, material): (_, &Material)| (id, self.add_material(material.clone().with(&mut restyle)));
        let materials: Vec<_> = source.materials().map(copy).collect();
        let copies: HashMap<_, _> = materials.iter().copied().collect();
        let meshes = source.meshes.iter().map(|(id, shared)| {
            let copy = |it: &Primitive| Primitive::new(Arc::clone(&it.geometry), copies[&source.material_of(it)]);
            let primitives = shared.value.primitives.iter().map(copy).collect();
            (id, self.add_mesh(Mesh { name: shared.value.name.clone(), primitives }))
        });
        Prefab { meshes: meshes.collect(), materials }
    }

    /// Removes a prefab's meshes and materials as soon as nothing uses them.
    pub fn remove_prefab(&mut self, prefab: Prefab) {
        prefab.meshes.into_values().for_each(|mesh| self.remove_mesh(mesh));
        prefab.materials.into_iter().for_each(|(_, material)| self.remove_material(material));
    }

    /// Copies the nodes and skins of `source` beneath a new node.
    pub fn instantiate(&mut self, source: &Scene, prefab: &Prefab, root: Node) -> Instance {
        let root = self.add_node(root);
        let mut nodes = vec![None; source.nodes().last().map_or(0, |(id, _)| id.index() + 1)];
        for id in source.roots().flat_map(|top| source.subtree(top)) {
            let original = source.node(id);
            let parent = original.parent.map_or(Some(root), |parent| nodes[parent.index()]);
            let mesh = original.mesh.map(|mesh| prefab.meshes[&mesh]);
            nodes[id.index()] = Some(self.add_node(Node { parent, mesh, skin: None, ..original.clone() }));
        }
        for (id, emitter) in source.emitters() {
            self.emitters.extend(nodes[id.index()].map(|copy| (copy, emitter.clone())));
        }
        let animations = source.animations.iter().map(|(_, animation)| Arc::clone(animation)).collect();
        let instance = Instance { root, nodes: nodes.into(), animations };
        let mut skins: HashMap<SkinId, SkinId> = HashMap::new();
        for (id, skin) in source.nodes().filter_map(|(id, node)| Some((instance.node(id)?, node.skin?))) {
            let copy = skins.entry(skin).or_insert_with(|| {
                let joints = source.skin(skin).joints.iter();
                self.add_skin(Skin::new(
                    joints.map(|&(joint, bind)| (instance.node(joint).unwrap_or(root), bind)).collect(),
                ))
            });
            self.set_skin(id, Some(*copy));
        }
        skins.into_values().for_each(|skin| self.remove_skin(skin));
        instance
    }

    /// Makes an instance show the meshes of another prefab of the same source.
    #[doc(hidden)]
    pub fn change_prefab(&mut self, source: &Scene, instance: &Instance, prefab: &Prefab) {
        for (id, node) in source.nodes() {
            if let Some(copy) = instance.node(id).filter(|&copy| self.has_node(copy)) {
                self.set_mesh(copy, node.mesh.map(|mesh| prefab.meshes[&mesh]));
            }
        }
    }
}
