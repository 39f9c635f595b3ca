//! The parts that a scene is made of, and their ids.

use std::sync::Arc;

use glam::{Affine3A, Vec4};

use crate::slots::Id;
use crate::{Geometry, Light, Projection, Transform};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32, u32);

        impl Id for $name {
            fn at(index: u32, generation: u32) -> Self {
                Self(index, generation)
            }

            fn parts(self) -> (u32, u32) {
                (self.0, self.1)
            }
        }

        impl $name {
            /// A small number, for tables beside the scene: its place in the order of adding, until something is
            /// removed. The number of what has been removed is used again.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A node of one scene.
    NodeId,
    /// A mesh of one scene.
    MeshId,
    /// A material of one scene.
    MaterialId,
    /// A skin of one scene.
    SkinId,
    /// An animation of one scene.
    AnimationId,
    /// A named choice of materials in one scene.
    VariantId,
}

/// A place in the scene's tree, and what is attached to it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Node {
    /// A name for people, and for [`Scene::find_node`](crate::Scene::find_node).
    pub name: String,
    /// The node that it moves with.
    pub parent: Option<NodeId>,
    /// Its placement relative to the parent.
    pub transform: Transform,
    /// Whether it and all beneath it are left out of the picture, lights included.
    pub hidden: bool,
    /// What is drawn here.
    pub mesh: Option<MeshId>,
    /// The joints that place the mesh's vertices, in place of this node.
    pub skin: Option<SkinId>,
    /// The weight of each of the mesh's morph targets. Missing ones are zero.
    pub morph_weights: Vec<f32>,
    /// If not empty, the mesh is drawn once at each of these placements, relative to the node.
    pub instances: Vec<Affine3A>,
    /// What surfaces read as `instance`: one value for the node, or one for each of `instances`. Too few are repeated,
    /// and with none it is zero.
    pub instance_values: Vec<Vec4>,
    /// The light that shines from here.
    pub light: Option<Light>,
    /// The camera that looks from here.
    pub camera: Option<Projection>,
}

impl Node {
    /// An empty node.
    pub fn new(transform: Transform) -> Self {
        Self { transform, ..Self::default() }
    }

    /// With some fields changed: `Node::new(transform).with(|node| node.mesh = Some(mesh))`.
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }
}

/// Things that are drawn together at a node.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// A name for people.
    pub name: String,
    /// Its parts.
    pub primitives: Vec<Primitive>,
}

impl Mesh {
    /// A mesh of one part.
    pub fn new(geometry: impl Into<Arc<Geometry>>, material: MaterialId) -> Self {
        Self { name: String::new(), primitives: vec![Primitive::new(geometry, material)] }
    }
}

/// A shape with one material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Primitive {
    /// The shape. Primitives that share one share its memory on the GPU too.
    pub geometry: Arc<Geometry>,
    /// Its material, unless the scene's chosen variant names another.
    pub material: MaterialId,
    /// Its material in each variant that changes it.
    pub variants: Vec<(VariantId, MaterialId)>,
}

impl Primitive {
    /// A shape with a material.
    pub fn new(geometry: impl Into<Arc<Geometry>>, material: MaterialId) -> Self {
        Self { geometry: geometry.into(), material, variants: Vec::new() }
    }

    pub(crate) fn materials(&self) -> impl Iterator<Item = MaterialId> {
        self.variants.iter().map(|(_, material)| *material).chain([self.material])
    }
}

/// The joints that deform a mesh.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Skin {
    /// Each joint's node, and the matrix from the mesh's space to that joint's own in the bind pose.
    pub joints: Vec<(NodeId, Affine3A)>,
}

impl Skin {
    /// A skin of these joints and inverse bind matrices.
    pub fn new(joints: Vec<(NodeId, Affine3A)>) -> Self {
        Self { joints }
    }
}
