//! The scene as it stays on the GPU. Each frame compares revisions, and uploads only what has changed.

mod materials;
mod meshes;
mod objects;
mod textures;
mod vertices;

use std::ops::Range;
use std::sync::Arc;

use vulkiln_device::{Buffer, Device, Result};
use vulkiln_scene::{NodeId, Primitive, Revisions, Scene};

pub(crate) use self::materials::SLOTS;
use self::materials::{BoundMaterial, Materials};
use self::meshes::{Mesh, Meshes};
use self::objects::{Objects, Reach};
pub(crate) use self::objects::{rows, skinned_space};
pub(crate) use self::textures::{filters_anisotropically, shrink, shrink_factor, shrink_sources};
pub(crate) use self::vertices::{Attributes, pack_vertices};
use crate::context::Context;
use crate::passes::deform::Deformed;
use crate::style::{MaterialFeatures, MeshPass, Style};
use crate::variants::Variants;

#[derive(Default)]
pub(crate) struct Resident {
    pub batches: Vec<Batch>,
    /// The batches, in the order that changes the least state between draws.
    pub order: Vec<usize>,
    /// The distinct styles of the batches.
    pub styles: Vec<Style>,
    /// How each of them is drawn in this frame.
    pub shown: Vec<Shown>,
    pub objects: Objects,
    /// Goes up whenever something would be drawn differently.
    pub generation: u64,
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

/// Objects that share a geometry and a material, and so can be one instanced draw.
pub(crate) struct Batch {
    pub primitive: Primitive,
    pub mesh: Mesh,
    /// A skinned or morphed node has vertices, and so a batch, of its own.
    pub deformed: Option<Deformed>,
    pub objects: Range<u32>,
    /// An index into [`Resident::styles`].
    pub style: usize,
    pub material: Option<BoundMaterial>,
    pub is_culled: bool,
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
        let rebuilt = now.structure != self.seen.structure;
        if rebuilt {
            // Should this fail half way, the next frame starts again.
            self.seen = Revisions::default();
            self.rebuild(context.device, scene)?;
        }
        if rebuilt || now.materials != self.seen.materials {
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
                self.seen.materials = now.materials;
            }
        }
        if let Some(&Some(forward)) = passes.first() {
            self.follow_surfaces(context, variants, forward, time);
        }
        let posed = rebuilt || now.pose != self.seen.pose;
        if self.objects.update(context.device, scene, posed)? {
            self.generation += 1;
        }
        (self.seen.structure, self.seen.pose) = (now.structure, now.pose);
        Ok(self.seen == now && self.shown.iter().map(|shown| &shown.key).eq(&self.styles))
    }

    /// Catches up with users' surfaces, any of which may have been saved since the last frame.
    fn follow_surfaces(&mut self, context: &mut Context, variants: &mut Variants, forward: MeshPass, time: f32) {
        let (mut changed, mut shaped_by) = (false, (0, None));
        for (index, &style) in self.styles.iter().enumerate() {
            let key = variants.or_stand_in(context.pipelines, style, forward);
            let mut shown = Shown { key, style: key };
            if let Some(program) = variants.program(key)
                && let Some(outline) = program.outline()
            {
                shown.style = key.under(&outline);
                if shown.style.has_custom_shape() && shown.style.is_in(MeshPass::Shadow) {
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
            self.allow_for_vertex_hooks();
        }
    }

    fn allow_for_vertex_hooks(&mut self) {
        for batch in &mut self.batches {
            let hooked = self.shown[batch.style].style.features.contains(MaterialFeatures::CUSTOM_VERTEX);
            let reach = match batch.material.as_ref().and_then(|material| material.vertex_reach) {
                _ if !hooked => Reach::None,
                Some(reach) if reach.is_finite() => Reach::Within(reach),
                _ => Reach::Unknown,
            };
            batch.is_culled = reach != Reach::Unknown;
            self.objects.set_reach(&batch.objects, reach);
        }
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
                style: 0,
                material: None,
                is_culled: true,
            });
        }
        self.meshes.drop_unused(device);
        Ok(())
    }

    fn assign_materials(&mut self, device: &mut Device, scene: &Scene, styles: Vec<Style>) -> Result<()> {
        self.generation += 1;
        self.shown.clear();
        self.order.clear();
        for (batch, style) in self.batches.iter_mut().zip(styles) {
            let id = scene.material_of(&batch.primitive);
            batch.style = self.styles.partition_point(|other| *other < style);
            batch.material = Some(self.materials.get(device, id, scene.material(id))?);
        }
        self.materials.drop_unused(device);
        self.order.extend(0..self.batches.len());
        self.order.sort_by_key(|&index| (self.batches[index].style, scene.material_of(&self.batches[index].primitive)));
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
