//! Where each drawn thing is: its transform on the GPU, and its bounds for culling.
//!
//! An object is one primitive of a node, at one of its placements. A node's objects are next to each other, in rows
//! that later nodes get once it is removed. A frame visits only the nodes that are new or have moved.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::ops::Range;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use range_alloc::RangeAllocator;
use vulkiln_device::{Buffer, Device, Result, shader_struct};
use vulkiln_scene::{Bounds, NodeId, Revision, Scene};

use super::hierarchy::Hierarchy;
use super::{Batch, BatchId, Batches};
use crate::buffers::Table;
use crate::view::Frustum;

/// Runs of changed objects that are no farther apart than this are uploaded as one.
const MERGED_GAP: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ObjectId(NonZeroU32);

impl ObjectId {
    pub(super) fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

shader_struct! {
    /// See `mesh/mesh.vert`.
    #[derive(Clone, Copy, Default)]
    struct Object {
        placement: [Vec4; 3],
        instance: Vec4,
    }

    /// What culling needs to know of an object. See `culling/mark.comp`.
    #[derive(Clone, Copy)]
    pub(crate) struct Extent {
        least: Vec3,
        batch: u32,
        most: Vec3,
        /// The longest of its placement's axes; negative if it is mirrored.
        signed_scale: f32,
    }
}

impl Extent {
    pub(super) fn around(bounds: Bounds) -> Self {
        Self { least: bounds.min, batch: 0, most: bounds.max, signed_scale: 1.0 }
    }

    /// Empty if it is hidden, removed, or not placed by finite numbers.
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.least, max: self.most }
    }

    pub fn batch(&self) -> BatchId {
        BatchId(self.batch)
    }

    pub fn scale(&self) -> f32 {
        self.signed_scale.abs()
    }

    pub fn is_mirrored(&self) -> bool {
        self.signed_scale < 0.0
    }
}

pub(crate) struct Objects {
    records: Table<Object>,
    extents: Table<Extent>,
    /// Each object's placement in the last frame. Empty unless motion is drawn.
    previous: Table<[Vec4; 3]>,
    /// The objects of each node, by its index.
    of_nodes: Vec<Range<u32>>,
    space: RangeAllocator<u32>,
    /// The objects that have come or gone since the last update.
    added: Vec<Range<usize>>,
    removed: Vec<Range<usize>>,
    /// The nodes that move with their joints.
    skinned: BTreeSet<NodeId>,
    /// Those whose reach is unknown.
    unbounded: Vec<ObjectId>,
    hierarchy: Hierarchy,
    pose: Revision,
    /// The nodes to place at the next update.
    pending: Vec<NodeId>,
    /// The objects that were placed in the last update.
    changed: Vec<Range<usize>>,
    /// Where objects have left or entered, for shadow maps to see and then clear.
    pub disturbed: Vec<Bounds>,
}

impl Default for Objects {
    fn default() -> Self {
        Self {
            records: Table::new("objects"),
            extents: Table::new("extents"),
            previous: Table::new("previous placements"),
            of_nodes: Vec::new(),
            space: RangeAllocator::new(0..u32::MAX),
            added: Vec::new(),
            removed: Vec::new(),
            skinned: BTreeSet::new(),
            unbounded: Vec::new(),
            hierarchy: Hierarchy::default(),
            pose: Revision::default(),
            pending: Vec::new(),
            changed: Vec::new(),
            disturbed: Vec::new(),
        }
    }
}

/// How far a vertex hook moves vertices.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    None,
    /// In the mesh's units.
    Within(f32),
    /// The object must not be culled. Shadow maps, which have to end somewhere, allow for half its own radius.
    Unknown,
}

impl Reach {
    fn grow(self, bounds: Bounds, placement: &Affine3A) -> Bounds {
        let margin = match self {
            Self::None => return bounds,
            Self::Within(reach) => placement.matrix3.abs() * Vec3::splat(reach.max(0.0)),
            Self::Unknown => Vec3::splat(bounds.radius() / 2.0),
        };
        Bounds { min: bounds.min - margin, max: bounds.max + margin }
    }
}

/// Reading.
impl Objects {
    pub fn len(&self) -> usize {
        self.extents.rows.len()
    }

    pub fn extent(&self, object: ObjectId) -> &Extent {
        &self.extents.rows[object.index()]
    }

    pub fn all_bounds(&self) -> Bounds {
        self.hierarchy.bounds()
    }

    /// Calls `found` once for each object that may be in the frustum, or with none for every object.
    pub fn search(&self, frustum: Option<&Frustum>, mut found: impl FnMut(ObjectId)) {
        let Some(frustum) = frustum else { return (0..self.len()).map(ObjectId::new).for_each(found) };
        self.unbounded.iter().copied().for_each(&mut found);
        self.hierarchy.search(&self.extents.rows, frustum, &mut |object| {
            if self.unbounded.binary_search(&object).is_err() {
                found(object);
            }
        });
    }

    pub fn records(&self) -> Option<Buffer> {
        self.records.buffer()
    }

    pub fn extents(&self) -> Option<Buffer> {
        self.extents.buffer()
    }

    pub fn previous_placements(&self) -> Option<Buffer> {
        self.previous.buffer()
    }

    fn of_node(&self, node: NodeId) -> Range<usize> {
        self.of_nodes.get(node.index()).map_or(0..0, |objects| objects.start as usize..objects.end as usize)
    }
}

/// Changing.
impl Objects {
    /// Adds a node's objects: a number of each of some batches.
    pub(super) fn add_node(&mut self, scene: &Scene, node: NodeId, parts: &[(BatchId, usize)]) {
        let count: usize = parts.iter().map(|(_, count)| count).sum();
        let Some(Ok(objects)) = (count > 0).then(|| self.space.allocate_range(count as u32)) else { return };
        let empty = Extent::around(Bounds::EMPTY);
        self.extents.rows.resize(self.len().max(objects.end as usize), empty);
        self.of_nodes.resize(self.of_nodes.len().max(node.index() + 1), 0..0);
        self.of_nodes[node.index()] = objects;
        let objects = self.of_node(node);
        let batches = parts.iter().flat_map(|&(BatchId(batch), count)| std::iter::repeat_n(batch, count));
        self.extents.rows[objects.clone()].iter_mut().zip(batches).for_each(|(extent, batch)| extent.batch = batch);
        self.skinned.extend(scene.node(node).skin.map(|_| node));
        append(&mut self.added, objects, 0);
        self.pending.push(node);
    }

    /// Takes away the objects of whichever node had this one's index.
    pub(super) fn remove_node(&mut self, node: NodeId, mut left: impl FnMut(BatchId)) {
        let objects = self.of_node(node);
        if objects.is_empty() {
            return;
        }
        for extent in &mut self.extents.rows[objects.clone()] {
            self.disturbed.push(extent.bounds());
            left(std::mem::replace(extent, Extent::around(Bounds::EMPTY)).batch());
        }
        self.space.free_range(std::mem::take(&mut self.of_nodes[node.index()]));
        self.unbounded.retain(|object| !objects.contains(&object.index()));
        self.removed.push(objects);
    }

    /// For when the reach of some batches has changed.
    pub(super) fn follow_reach(&mut self, scene: &Scene, batches: &Batches, has_changed: impl Fn(BatchId) -> bool) {
        for (node, _) in scene.nodes() {
            if self.extents.rows[self.of_node(node)].iter().any(|extent| has_changed(extent.batch())) {
                self.pending.push(node);
            }
        }
        self.unbounded.retain(|it| batches[self.extents.rows[it.index()].batch()].reach == Reach::Unknown);
    }

    /// Places and uploads what is new or has moved. With `motion`, the last frame's placements are kept too.
    pub(super) fn update(&mut self, device: &mut Device, scene: &Scene, batches: &Batches, motion: bool) -> Result<()> {
        self.keep_previous(device, motion)?;
        let pose = std::mem::replace(&mut self.pose, scene.revisions().pose);
        if !self.removed.is_empty() {
            self.skinned.retain(|&node| scene.has_node(node));
        }
        if pose != self.pose {
            self.pending.extend(scene.posed_since(pose).filter(|&node| scene.node(node).mesh.is_some()));
            self.pending.extend(self.skinned.iter().filter(|&&node| scene.pose_revision(node) > pose));
        }
        self.changed.clear();
        if self.pending.is_empty() && self.removed.is_empty() {
            return Ok(());
        }
        let (known, unbounded, mut nodes) =
            (self.records.rows.len(), self.unbounded.len(), std::mem::take(&mut self.pending));
        self.records.rows.resize(self.len(), Object::default());
        nodes.sort_unstable_by_key(|&node| (self.of_node(node).start, node));
        nodes.dedup();
        nodes.iter().for_each(|&node| self.place(scene, batches, node, known));
        if self.unbounded.len() != unbounded {
            self.unbounded.sort_unstable();
            self.unbounded.dedup();
        }
        let mut hierarchy = std::mem::take(&mut self.hierarchy);
        let moved = nodes.drain(..).map(|node| self.of_node(node)).chain(self.removed.iter().cloned());
        hierarchy.update(&self.extents.rows, moved.flatten().map(ObjectId::new));
        (self.hierarchy, self.pending) = (hierarchy, nodes);

        self.disturbed.extend(self.extents.rows[known..].iter().map(Extent::bounds).reduce(Bounds::union));
        if motion {
            self.previous.rows.resize(self.len(), Default::default());
            for object in self.added.iter().cloned().flatten() {
                self.previous.rows[object] = self.records.rows[object].placement;
            }
            self.previous.upload(device, &self.added)?;
        }
        self.added.clear();
        // No list names a removed object, so the GPU's copy of its row can stay as it is.
        self.removed.clear();
        self.records.upload(device, &self.changed)?;
        self.extents.upload(device, &self.changed)
    }

    /// What the last update placed is now where it was a frame ago.
    fn keep_previous(&mut self, device: &mut Device, motion: bool) -> Result<()> {
        if !motion {
            self.previous.destroy(device);
            return Ok(());
        }
        let kept = self.previous.rows.len();
        self.previous.rows.extend(self.records.rows[kept..].iter().map(|record| record.placement));
        for object in self.changed.iter().cloned().flatten() {
            self.previous.rows[object] = self.records.rows[object].placement;
        }
        self.previous.upload(device, &self.changed)
    }

    /// Objects from `known` on are placed for the first time.
    fn place(&mut self, scene: &Scene, batches: &Batches, node: NodeId, known: usize) {
        let objects = self.of_node(node);
        let mut index = objects.start;
        while index < objects.end {
            let batch = self.extents.rows[index].batch;
            let Batch { primitive, reach, .. } = &batches[BatchId(batch)];
            let (geometry, mut values) = (&primitive.geometry, scene.node(node).instance_values.iter().cycle());
            let posed = scene.posed_bounds(node, geometry);
            let first_joint = scene.skin_of(node, geometry).and_then(|skin| scene.joint_matrices(skin).next());
            for placement in scene.placements(node, geometry) {
                let handedness = first_joint.unwrap_or(placement).matrix3.determinant();
                let bounds = posed.transformed(&placement);
                let placement = if first_joint.is_some() { skinned_space(scene, node) } else { placement };
                let bounds = Some(reach.grow(bounds, &placement));
                let bounds = bounds.filter(|bounds| bounds.radius().is_finite() && scene.is_shown(node));
                let axes = [placement.x_axis, placement.y_axis, placement.z_axis].map(|axis| axis.length_squared());
                let signed_scale = Vec3::from(axes).max_element().sqrt().copysign(handedness);
                let extent = Extent { batch, signed_scale, ..Extent::around(bounds.unwrap_or_default()) };
                let before = std::mem::replace(&mut self.extents.rows[index], extent);
                self.disturbed.extend((index < known).then(|| before.bounds().union(extent.bounds())));
                self.unbounded.extend((*reach == Reach::Unknown).then(|| ObjectId::new(index)));
                let instance = values.next().copied().unwrap_or_default();
                self.records.rows[index] = Object { placement: rows(placement), instance };
                index += 1;
            }
        }
        append(&mut self.changed, objects, MERGED_GAP);
    }

    /// Leaves it empty.
    pub(super) fn destroy(&mut self, device: &mut Device) {
        self.records.destroy(device);
        self.extents.destroy(device);
        self.previous.destroy(device);
        *self = Self::default();
    }
}

/// Lengthens the last run in place of adding one, if the new one follows it within a gap.
fn append(runs: &mut Vec<Range<usize>>, run: Range<usize>, gap: usize) {
    match runs.last_mut() {
        _ if run.is_empty() => {}
        Some(last) if (last.end..=last.end + gap).contains(&run.start) => last.end = run.end,
        _ => runs.push(run),
    }
}

/// The space that a skinned mesh is posed in: its node's, so that a surface sees it as it sees any other mesh. The
/// joints alone place the mesh, so a node that has been squashed flat gives way to the world.
pub(crate) fn skinned_space(scene: &Scene, node: NodeId) -> Affine3A {
    let world = scene.world_transform(node);
    let axes = [world.x_axis, world.y_axis, world.z_axis].map(|axis| axis.length());
    let longest = axes.into_iter().fold(0.0, f32::max);
    let volume = world.matrix3.determinant().abs();
    if volume.is_normal() && volume > 1e-3 * longest.powi(3) { world } else { Affine3A::IDENTITY }
}

/// A transform as a `mat3x4`, which has no padding.
pub(crate) fn rows(transform: Affine3A) -> [Vec4; 3] {
    let matrix = Mat4::from(transform);
    [matrix.row(0), matrix.row(1), matrix.row(2)]
}
