//! Objects that share a geometry and a material, and so can be one instanced draw.

use std::collections::{HashMap, HashSet};
use std::ops::Index;
use std::sync::Arc;

use slab::Slab;
use vulkiln_device::{Buffer, Device, Result};
use vulkiln_scene::{MaterialId, MeshId, NodeId, Primitive, Scene, VariantId};

use super::materials::BoundMaterial;
use super::meshes::{Mesh, Meshes};
use super::objects::Reach;
use crate::passes::deform::{Deformed, RestPoses};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct BatchId(pub(super) u32);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    geometry_address: usize,
    material: MaterialId,
    variants: Vec<(VariantId, MaterialId)>,
    deformed_node: Option<NodeId>,
}

pub(crate) struct Batch {
    pub primitive: Primitive,
    pub mesh: Mesh,
    /// A skinned or morphed node has vertices, and so a batch, of its own.
    pub deformed: Option<Deformed>,
    /// Its place in the order that changes the least state between draws.
    pub rank: u32,
    /// An index into [`Resident::styles`](super::Resident::styles).
    pub style: usize,
    pub material: Option<BoundMaterial>,
    pub reach: Reach,
    key: Key,
    objects: usize,
    /// While the scene has this, the batch outlasts its objects: a game's next bullet then uploads and builds nothing.
    source: MeshId,
}

/// Where a batch's vertices are in this frame, and were in the last.
pub(crate) struct Vertices {
    pub current: Buffer,
    pub previous: Buffer,
    pub base: i32,
}

impl Batch {
    pub fn vertices(&self) -> Vertices {
        let Mesh { buffer, base_vertex, .. } = self.mesh;
        self.deformed
            .as_ref()
            .map_or(Vertices { current: buffer, previous: buffer, base: base_vertex }, Deformed::vertices)
    }
}

#[derive(Default)]
pub(crate) struct Batches {
    all: Slab<Batch>,
    ids: HashMap<Key, BatchId>,
    meshes: Meshes,
    rest_poses: RestPoses,
    /// Whether any has come or gone since this was last cleared.
    pub(super) has_changed: bool,
    /// Whether any has lost its last object since the last sweep.
    has_emptied: bool,
}

impl Batches {
    pub fn iter(&self) -> impl Iterator<Item = &Batch> {
        self.all.iter().map(|(_, batch)| batch)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (BatchId, &mut Batch)> {
        self.all.iter_mut().map(|(index, batch)| (BatchId(index as u32), batch))
    }

    pub fn get_mut(&mut self, id: BatchId) -> &mut Batch {
        &mut self.all[id.0 as usize]
    }

    /// Counts some objects of a node towards the batch for a primitive of the mesh `source`.
    pub(super) fn join(
        &mut self,
        device: &mut Device,
        scene: &Scene,
        (node, source): (NodeId, MeshId),
        primitive: &Primitive,
        objects: usize,
    ) -> Result<BatchId> {
        let Primitive { geometry, material, variants, .. } = primitive;
        let deformed_node = Deformed::is_needed(scene, node, geometry).then_some(node);
        let geometry_address = Arc::as_ptr(geometry).addr();
        let key = Key { geometry_address, material: *material, variants: variants.clone(), deformed_node };
        if let Some(&id) = self.ids.get(&key) {
            let batch = &mut self.all[id.0 as usize];
            (batch.objects, batch.source) = (batch.objects + objects, source);
            // The node may have another skin.
            batch.deformed.iter_mut().for_each(Deformed::forget_pose);
            return Ok(id);
        }
        let mesh = self.meshes.get(device, geometry)?;
        let deformed = deformed_node.map(|node| self.rest_poses.deform(device, node, geometry)).transpose()?;
        let (primitive, reach, id) = (primitive.clone(), Reach::None, BatchId(self.all.vacant_key() as u32));
        self.ids.insert(key.clone(), id);
        self.all.insert(Batch {
            primitive,
            mesh,
            deformed,
            rank: 0,
            style: 0,
            material: None,
            reach,
            key,
            objects,
            source,
        });
        self.has_changed = true;
        Ok(id)
    }

    /// Takes one object from a batch.
    pub(super) fn leave(&mut self, id: BatchId) {
        let batch = &mut self.all[id.0 as usize];
        batch.objects -= 1;
        self.has_emptied |= batch.objects == 0;
    }

    /// Frees the batches that can get no object again, and the shapes that no batch has.
    pub(super) fn sweep(&mut self, device: &mut Device, scene: &Scene, meshes_have_gone: bool) {
        if !std::mem::take(&mut self.has_emptied) && !meshes_have_gone {
            return;
        }
        let count = self.all.len();
        self.all.retain(|_, batch| {
            let stays = batch.objects > 0 || batch.deformed.is_none() && scene.has_mesh(batch.source);
            if !stays {
                self.ids.remove(&batch.key);
                batch.deformed.take().into_iter().for_each(|deformed| deformed.destroy(device));
            }
            stays
        });
        self.has_changed |= self.all.len() != count;
        if self.all.len() != count || meshes_have_gone {
            self.drop_unused_shapes(device);
        }
    }

    /// Shapes stay until the next sweep, when it is known which of them the next scene has too.
    pub(super) fn clear(&mut self, device: &mut Device) {
        self.all.drain().filter_map(|batch| batch.deformed).for_each(|deformed| deformed.destroy(device));
        self.ids.clear();
        self.has_changed = true;
    }

    pub(super) fn drop_unused_shapes(&mut self, device: &mut Device) {
        let used: HashSet<usize> = self.ids.keys().map(|key| key.geometry_address).collect();
        self.meshes.retain(device, |address| used.contains(&address));
        self.rest_poses.retain(device, |address| used.contains(&address));
    }
}

impl Index<BatchId> for Batches {
    type Output = Batch;

    fn index(&self, id: BatchId) -> &Batch {
        &self.all[id.0 as usize]
    }
}
