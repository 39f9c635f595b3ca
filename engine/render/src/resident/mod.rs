//! The scene as it stays on the GPU. Each frame compares revisions, and uploads only what has changed.

mod hierarchy;
mod materials;
mod meshes;
mod objects;
mod textures;
mod vertices;

use std::collections::HashMap;
use std::sync::Arc;

use vulkiln_device::{Buffer, Device, Result};
use vulkiln_scene::{MaterialId, NodeId, Primitive, Revisions, Scene, VariantId};

pub(crate) use self::materials::SLOTS;
use self::materials::{BoundMaterial, Materials};
use self::meshes::{Mesh, Meshes};
use self::objects::Objects;
pub(crate) use self::objects::{Extent, ObjectId, Reach, rows, skinned_space};
pub(crate) use self::textures::{filters_anisotropically, shrink, shrink_factor, shrink_sources};
pub(crate) use self::vertices::{Attributes, pack_vertices};
use crate::context::Context;
use crate::passes::deform::Deformed;
use crate::style::{MaterialFeatures, MeshPass, Style};
use crate::variants::Variants;

#[derive(Default)]
pub(crate) struct Resident {
    pub batches: Vec<Batch>,
    /// The distinct styles of the batches.
    pub styles: Vec<Style>,
    /// How each of them is drawn in this frame.
    pub shown: Vec<Shown>,
    pub objects: Objects,
    /// Goes up whenever something would be drawn differently, other than by moving.
    pub generation: u64,
    batch_ids: HashMap<BatchKey, BatchId>,
    meshes: Meshes,
    materials: Materials,
    seen: Revisions,
    /// All that the shapes which users' surfaces make depend on: the sum of their versions, and the time.
    shaped_by: (u64, Option<f32>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shown {
    /// What to ask [`Variants`] for.
    pub key: Style,
    /// The same, with the modes and hooks that its surface has at present.
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct BatchId(u32);

impl BatchId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(PartialEq, Eq, Hash)]
struct BatchKey {
    geometry_address: usize,
    material: MaterialId,
    variants: Vec<(VariantId, MaterialId)>,
    deformed_node: Option<NodeId>,
}

/// Objects that share a geometry and a material, and so can be one instanced draw.
pub(crate) struct Batch {
    pub primitive: Primitive,
    pub mesh: Mesh,
    /// A skinned or morphed node has vertices, and so a batch, of its own.
    pub deformed: Option<Deformed>,
    /// Its place in the order that changes the least state between draws.
    pub rank: u32,
    /// An index into [`Resident::styles`].
    pub style: usize,
    pub material: Option<BoundMaterial>,
    pub reach: Reach,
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
    /// Catches up with the scene. An edit to a material waits until it can be drawn in all `passes`, of which the first
    /// is the forward pass, so that nothing vanishes meanwhile. Returns whether nothing is waiting or standing in.
    pub fn update(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        scene: &Scene,
        passes: &[Option<MeshPass>],
        time: f32,
    ) -> Result<bool> {
        let now = scene.revisions();
        // Should this fail half way, the next frame starts again.
        let mut seen = std::mem::take(&mut self.seen);
        let replaced = now.lineage != seen.lineage;
        if replaced {
            self.forget_scene(context.device);
        }
        let batches = self.batches.len();
        self.add_nodes(context.device, scene)?;
        if replaced {
            self.meshes.drop_unused(context.device);
        }
        let rebuilt = replaced || self.batches.len() != batches;
        if rebuilt || now.materials != seen.materials {
            let style = |Batch { primitive, .. }: &Batch| {
                let material = scene.material(scene.material_of(primitive));
                let program = material.surface.as_ref().map(|surface| variants.add_program(context.pipelines, surface));
                Style::new(&primitive.geometry, material, program)
            };
            let styles: Vec<Style> = self.batches.iter().map(style).collect();
            let mut distinct = styles.clone();
            distinct.sort_unstable();
            distinct.dedup();
            if rebuilt || variants.are_built(context.pipelines, &distinct, passes) {
                self.styles = distinct;
                self.assign_materials(context.device, scene, styles)?;
                variants.keep_programs(&self.styles);
                seen.materials = now.materials;
            }
        }
        if let Some(&Some(forward)) = passes.first() {
            self.follow_surfaces(context, variants, scene, forward, time);
        }
        let motion = passes.contains(&Some(MeshPass::Depth { motion: true }));
        self.objects.update(context.device, scene, &self.batches, motion)?;
        self.seen = now;
        self.seen.materials = seen.materials;
        Ok(self.seen == now && self.shown.iter().map(|shown| &shown.key).eq(&self.styles))
    }

    /// Catches up with users' surfaces, any of which may have been saved since the last frame.
    fn follow_surfaces(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        scene: &Scene,
        forward: MeshPass,
        time: f32,
    ) {
        let (mut changed, mut shaped_by) = (false, (0, None));
        for (index, &style) in self.styles.iter().enumerate() {
            let key = variants.or_stand_in(context.pipelines, style, forward);
            let mut shown = Shown { key, style: key };
            if let Some(program) = variants.program(key)
                && let Some(outline) = program.outline()
            {
                shown.style = key.under(&outline);
                if shown.style.has_custom_shape() && shown.style.casts_shadows() {
                    shaped_by =
                        (shaped_by.0 + program.version(), shaped_by.1.or(outline.mentions("time").then_some(time)));
                }
            }
            changed |= self.shown.get(index) != Some(&shown);
            match self.shown.get_mut(index) {
                Some(known) => *known = shown,
                None => self.shown.push(shown),
            }
        }
        if changed || self.shaped_by != shaped_by {
            self.generation += 1;
        }
        self.shaped_by = shaped_by;
        if changed {
            self.allow_for_vertex_hooks(scene);
        }
    }

    fn allow_for_vertex_hooks(&mut self, scene: &Scene) {
        let mut changed = Vec::new();
        for (index, batch) in self.batches.iter_mut().enumerate() {
            let hooked = self.shown[batch.style].style.features.contains(MaterialFeatures::CUSTOM_VERTEX);
            let reach = match batch.material.as_ref().and_then(|material| material.vertex_reach) {
                _ if !hooked => Reach::None,
                Some(reach) if reach.is_finite() => Reach::Within(reach),
                _ => Reach::Unknown,
            };
            changed.extend((std::mem::replace(&mut batch.reach, reach) != reach).then_some(index));
        }
        if !changed.is_empty() {
            self.objects.follow_reach(scene, &self.batches, |batch| changed.binary_search(&batch.index()).is_ok());
        }
    }

    /// Meshes and materials stay until it is known which of them the next scene has too.
    fn forget_scene(&mut self, device: &mut Device) {
        self.batches.drain(..).filter_map(|batch| batch.deformed).for_each(|deformed| deformed.destroy(device));
        self.batch_ids.clear();
        self.objects.destroy(device);
        self.meshes.forget_uses();
    }

    fn add_nodes(&mut self, device: &mut Device, scene: &Scene) -> Result<()> {
        let mut parts = Vec::new();
        for (node, _) in scene.nodes_after(self.objects.node_count()) {
            parts.clear();
            for primitive in scene.primitives(node).iter().filter(|it| !it.geometry.indices().is_empty()) {
                let count = scene.placements(node, &primitive.geometry).count();
                parts.push((self.batch_for(device, scene, node, primitive)?, count));
            }
            self.objects.add_node(scene, node, &parts);
        }
        Ok(())
    }

    fn batch_for(
        &mut self,
        device: &mut Device,
        scene: &Scene,
        node: NodeId,
        primitive: &Primitive,
    ) -> Result<BatchId> {
        let Primitive { geometry, material, variants, .. } = primitive;
        let deformed_node = Deformed::is_needed(scene, node, geometry).then_some(node);
        let geometry_address = Arc::as_ptr(geometry).addr();
        let key = BatchKey { geometry_address, material: *material, variants: variants.clone(), deformed_node };
        if let Some(&id) = self.batch_ids.get(&key) {
            return Ok(id);
        }
        let (id, mesh) = (BatchId(self.batches.len() as u32), self.meshes.get(device, geometry)?);
        let deformed = deformed_node.map(|node| Deformed::new(device, node, geometry)).transpose()?;
        let (primitive, reach) = (primitive.clone(), Reach::None);
        self.batches.push(Batch { primitive, mesh, deformed, rank: 0, style: 0, material: None, reach });
        self.batch_ids.insert(key, id);
        Ok(id)
    }

    fn assign_materials(&mut self, device: &mut Device, scene: &Scene, styles: Vec<Style>) -> Result<()> {
        self.generation += 1;
        self.shown.clear();
        for (batch, style) in self.batches.iter_mut().zip(styles) {
            let id = scene.material_of(&batch.primitive);
            batch.style = self.styles.partition_point(|other| *other < style);
            batch.material = Some(self.materials.get(device, id, scene.material(id))?);
        }
        self.materials.drop_unused(device);
        let mut order: Vec<&mut Batch> = self.batches.iter_mut().collect();
        order.sort_by_key(|batch| (batch.style, scene.material_of(&batch.primitive), batch.mesh.buffer));
        (0..).zip(order).for_each(|(rank, batch)| batch.rank = rank);
        Ok(())
    }

    pub fn batch(&self, id: BatchId) -> &Batch {
        &self.batches[id.index()]
    }

    /// With the modes and hooks that its surface has at present.
    pub fn style_of(&self, batch: &Batch) -> &Style {
        &self.shown[batch.style].style
    }

    pub fn destroy(mut self, device: &mut Device) {
        self.forget_scene(device);
        self.meshes.drop_unused(device);
        self.materials.drop_unused(device);
    }
}

/// GPU copies of things, kept for as long as each round of updates asks for them.
struct Cache<K, V>(HashMap<K, (V, bool)>);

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

    fn forget_uses(&mut self) {
        self.0.values_mut().for_each(|(_, used)| *used = false);
    }

    /// Removes what has not been asked for since the last call.
    fn take_unused(&mut self) -> impl Iterator<Item = V> {
        self.0.extract_if(|_, (_, used)| !std::mem::take(used)).map(|(_, (value, _))| value)
    }
}
