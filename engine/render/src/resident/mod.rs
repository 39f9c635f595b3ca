//! The scene as it stays on the GPU. Each frame compares revisions, and uploads only what has changed.

mod materials;
mod meshes;
mod objects;
mod textures;
mod vertices;

use std::ops::Range;
use std::sync::Arc;

use vulkiln_device::{Bindings, Buffer, Device, Result};
use vulkiln_scene::{NodeId, Primitive, Revisions, Scene};

use self::materials::Materials;
pub(crate) use self::materials::SLOTS;
use self::meshes::{Mesh, Meshes};
use self::objects::Objects;
pub(crate) use self::objects::rows;
pub(crate) use self::textures::{shrink, shrink_factor, shrink_sources};
pub(crate) use self::vertices::{Attributes, pack_vertices};
use crate::passes::deform::Deformed;
use crate::variants::Surface;

#[derive(Default)]
pub(crate) struct Resident {
    pub batches: Vec<Batch>,
    /// The batches, in the order that changes the least state between draws.
    pub order: Vec<usize>,
    /// The distinct surfaces of the batches.
    pub surfaces: Vec<Surface>,
    pub objects: Objects,
    /// Goes up whenever something would be drawn differently.
    pub generation: u64,
    meshes: Meshes,
    materials: Materials,
    seen: Revisions,
}

/// Objects that share a geometry and a material, and so can be one instanced draw.
pub(crate) struct Batch {
    pub primitive: Primitive,
    pub mesh: Mesh,
    /// A skinned or morphed node has vertices, and so a batch, of its own.
    pub deformed: Option<Deformed>,
    pub objects: Range<u32>,
    /// An index into [`Resident::surfaces`].
    pub surface: usize,
    pub material: Option<Bindings>,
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

impl Resident {
    /// Catches up with the scene. An edit to a material waits until `are_built` says that it can be drawn, so that
    /// nothing vanishes meanwhile. Returns whether no edit is waiting.
    pub fn update(
        &mut self,
        device: &mut Device,
        scene: &Scene,
        are_built: impl FnOnce(&[Surface]) -> bool,
    ) -> Result<bool> {
        let now = scene.revisions();
        let rebuilt = now.structure != self.seen.structure;
        if rebuilt {
            // Should this fail half way, the next frame starts again.
            self.seen = Revisions::default();
            self.rebuild(device, scene)?;
        }
        if rebuilt || now.materials != self.seen.materials {
            let surface = |Batch { primitive, .. }: &Batch| {
                Surface::new(&primitive.geometry, scene.material(scene.material_of(primitive)))
            };
            let surfaces: Vec<Surface> = self.batches.iter().map(surface).collect();
            if rebuilt || are_built(&surfaces) {
                self.assign_materials(device, scene, surfaces)?;
                self.seen.materials = now.materials;
                self.generation += 1;
            }
        }
        let posed = rebuilt || now.pose != self.seen.pose;
        self.generation += u64::from(self.objects.update(device, scene, posed)?);
        (self.seen.structure, self.seen.pose) = (now.structure, now.pose);
        Ok(self.seen == now)
    }

    fn rebuild(&mut self, device: &mut Device, scene: &Scene) -> Result<()> {
        self.order.clear();
        self.batches.drain(..).filter_map(|batch| batch.deformed).for_each(|deformed| deformed.destroy(device));
        self.objects.clear();
        for (primitive, nodes) in group(scene) {
            let geometry = &primitive.geometry;
            let start = self.objects.len();
            nodes.iter().for_each(|&node| self.objects.add(scene, node, geometry));
            let mesh = self.meshes.get(device, geometry)?;
            let deformed =
                Deformed::is_needed(scene, nodes[0], geometry).then(|| Deformed::new(device, nodes[0], geometry));
            let (primitive, objects) = (primitive.clone(), start..self.objects.len());
            self.batches.push(Batch {
                primitive,
                mesh,
                deformed: deformed.transpose()?,
                objects,
                surface: 0,
                material: None,
            });
        }
        self.meshes.drop_unused(device);
        Ok(())
    }

    fn assign_materials(&mut self, device: &mut Device, scene: &Scene, surfaces: Vec<Surface>) -> Result<()> {
        self.surfaces.clone_from(&surfaces);
        self.surfaces.sort_unstable();
        self.surfaces.dedup();
        self.order.clear();
        for (batch, surface) in self.batches.iter_mut().zip(surfaces) {
            let id = scene.material_of(&batch.primitive);
            batch.surface = self.surfaces.partition_point(|other| *other < surface);
            batch.material = Some(self.materials.get(device, id, scene.material(id))?);
        }
        self.materials.drop_unused(device);
        self.order.extend(0..self.batches.len());
        self.order
            .sort_by_key(|&index| (self.batches[index].surface, scene.material_of(&self.batches[index].primitive)));
        Ok(())
    }

    pub fn destroy(mut self, device: &mut Device) {
        self.batches.into_iter().filter_map(|batch| batch.deformed).for_each(|deformed| deformed.destroy(device));
        self.objects.destroy(device);
        self.meshes.drop_unused(device);
        self.materials.drop_unused(device);
    }
}

/// The primitives that can be drawn together, each with its nodes, in the order of the scene.
fn group(scene: &Scene) -> Vec<(&Primitive, Vec<NodeId>)> {
    let mut groups: Vec<(&Primitive, Vec<NodeId>)> = Vec::new();
    let mut known = std::collections::HashMap::new();
    for (node, _) in scene.nodes() {
        for primitive in scene.primitives(node).iter().filter(|primitive| !primitive.geometry.indices().is_empty()) {
            let alone = Deformed::is_needed(scene, node, &primitive.geometry).then_some(node);
            let key = (Arc::as_ptr(&primitive.geometry), primitive.material, &primitive.variants, alone);
            let index = *known.entry(key).or_insert(groups.len());
            if index == groups.len() {
                groups.push((primitive, Vec::new()));
            }
            groups[index].1.push(node);
        }
    }
    groups
}

/// GPU copies of things, kept for as long as each round of updates asks for them.
struct Cache<K, V>(std::collections::HashMap<K, (V, bool)>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<K: std::hash::Hash + Eq, V> Cache<K, V> {
    fn get(&mut self, key: K, create: impl FnOnce() -> Result<V>) -> Result<&mut V> {
        use std::collections::hash_map::Entry;
        let (value, used) = match self.0.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert((create()?, true)),
        };
        *used = true;
        Ok(value)
    }

    /// Removes what has not been asked for since the last call.
    fn take_unused(&mut self) -> impl Iterator<Item = V> {
        self.0.extract_if(|_, (_, used)| !std::mem::take(used)).map(|(_, (value, _))| value)
    }
}
