//! The scene as it stays on the GPU. Each frame compares revisions, and uploads only what has changed.

mod batches;
mod hierarchy;
mod materials;
mod meshes;
mod objects;
mod textures;
mod vertices;

use std::collections::HashMap;
use std::sync::Arc;

use vulkiln_device::{Device, Result, Texture};
use vulkiln_scene::{Image, NodeId, Revisions, Scene};

use self::batches::Batches;
pub(crate) use self::batches::{Batch, BatchId, Vertices};
use self::materials::Materials;
pub(crate) use self::materials::SLOTS;
use self::objects::Objects;
pub(crate) use self::objects::{Extent, ObjectId, Reach, rows, skinned_space};
pub(crate) use self::textures::{filters_anisotropically, shrink, shrink_factor, shrink_sources};
pub(crate) use self::vertices::{Attributes, pack_vertices};
use crate::context::Context;
use crate::style::{MaterialFeatures, MeshPass, Style};
use crate::variants::Variants;

#[derive(Default)]
pub(crate) struct Resident {
    pub batches: Batches,
    /// The distinct styles of the batches.
    pub styles: Vec<Style>,
    /// How each of them is drawn in this frame.
    pub shown: Vec<Shown>,
    pub objects: Objects,
    /// Goes up whenever something would be drawn differently, other than by moving.
    pub generation: u64,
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
            self.restructure(context.device, scene, scene.nodes().map(|(node, _)| node))?;
        } else if now.structure != seen.structure {
            let mut nodes: Vec<_> = scene.restructured_since(seen.structure).collect();
            nodes.sort_unstable();
            self.restructure(context.device, scene, nodes.into_iter())?;
        }
        let has_removed = replaced || now.removal != seen.removal;
        self.batches.sweep(context.device, scene, has_removed);
        if has_removed {
            variants.keep_programs(&self.styles, scene);
        }
        let rebuilt = std::mem::take(&mut self.batches.has_changed);
        if rebuilt || now.materials != seen.materials || self.materials.textures.are_stale() {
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
                variants.keep_programs(&self.styles, scene);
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
        for (id, batch) in self.batches.iter_mut() {
            let hooked = self.shown[batch.style].style.features.contains(MaterialFeatures::CUSTOM_VERTEX);
            let reach = match batch.material.as_ref().and_then(|material| material.vertex_reach) {
                _ if !hooked => Reach::None,
                Some(reach) if reach.is_finite() => Reach::Within(reach),
                _ => Reach::Unknown,
            };
            changed.extend((std::mem::replace(&mut batch.reach, reach) != reach).then_some(id.0));
        }
        if !changed.is_empty() {
            self.objects.follow_reach(scene, &self.batches, |batch| changed.binary_search(&batch.0).is_ok());
        }
    }

    /// Meshes and materials stay until it is known which of them the next scene has too.
    fn forget_scene(&mut self, device: &mut Device) {
        self.batches.clear(device);
        self.objects.destroy(device);
    }

    /// Makes the objects of these nodes anew, or takes them away.
    fn restructure(&mut self, device: &mut Device, scene: &Scene, nodes: impl Iterator<Item = NodeId>) -> Result<()> {
        let mut parts = Vec::new();
        for node in nodes {
            self.objects.remove_node(node, |batch| self.batches.leave(batch));
            let Some(mesh) = scene.has_node(node).then(|| scene.node(node).mesh).flatten() else { continue };
            parts.clear();
            for primitive in scene.primitives(node).iter().filter(|it| !it.geometry.indices().is_empty()) {
                let count = scene.placements(node, &primitive.geometry).count();
                parts.push((self.batches.join(device, scene, (node, mesh), primitive, count)?, count));
            }
            self.objects.add_node(scene, node, &parts);
        }
        Ok(())
    }

    fn assign_materials(&mut self, device: &mut Device, scene: &Scene, styles: Vec<Style>) -> Result<()> {
        self.generation += 1;
        self.shown.clear();
        for ((_, batch), style) in self.batches.iter_mut().zip(styles) {
            let id = scene.material_of(&batch.primitive);
            batch.style = self.styles.partition_point(|other| *other < style);
            batch.material = Some(self.materials.get(device, id, scene.material(id))?);
        }
        self.materials.drop_unused(device);
        let mut order: Vec<&mut Batch> = self.batches.iter_mut().map(|(_, batch)| batch).collect();
        order.sort_by_key(|batch| (batch.style, scene.material_of(&batch.primitive), batch.mesh.buffer));
        (0..).zip(order).for_each(|(rank, batch)| batch.rank = rank);
        Ok(())
    }

    pub fn batch(&self, id: BatchId) -> &Batch {
        &self.batches[id]
    }

    /// Copies a texture of the same size into a [rendered](Image::rendered) picture, for all that show it.
    pub fn fill_image(&mut self, device: &mut Device, image: &Arc<Image>, source: Texture) -> Result<()> {
        self.materials.textures.fill(device, image, source)
    }

    /// As [`Self::fill_image`], for materials that come later too.
    pub fn keep_image(&mut self, device: &mut Device, image: &Arc<Image>, source: Texture) -> Result<()> {
        self.materials.textures.keep(device, image, source)?;
        self.fill_image(device, image, source)
    }

    /// With the modes and hooks that its surface has at present.
    pub fn style_of(&self, batch: &Batch) -> &Style {
        &self.shown[batch.style].style
    }

    pub fn destroy(mut self, device: &mut Device) {
        self.forget_scene(device);
        self.batches.drop_unused_shapes(device);
        self.materials.textures.drop_kept(device, |_| true);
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

    /// Removes what has not been asked for since the last call.
    fn take_unused(&mut self) -> impl Iterator<Item = V> {
        self.0.extract_if(|_, (_, used)| !std::mem::take(used)).map(|(_, (value, _))| value)
    }
}
