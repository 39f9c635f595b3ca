//! Where each drawn thing is: its transform on the GPU, and its bounds for culling.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use vulkiln_device::{Buffer, BufferDescription, BufferUsage, Device, Result, shader_struct};
use vulkiln_scene::{Bounds, Geometry, NodeId, Revision, Scene};

shader_struct! {
    /// See `mesh/mesh.vert`.
    #[derive(Clone, Copy, Default)]
    struct Object {
        placement: [Vec4; 3],
        previous_placement: [Vec4; 3],
        instance: Vec4,
    }
}

/// Runs of changed objects that are no farther apart than this are uploaded as one.
const MERGED_GAP: usize = 16;

#[derive(Default)]
pub(crate) struct Objects {
    parts: Vec<Part>,
    records: Vec<Object>,
    bounds: Vec<Bounds>,
    mirrored: Vec<bool>,
    all_bounds: Bounds,
    /// With its length in objects.
    buffer: Option<(Buffer, usize)>,
    /// Whether something moved in the last frame, and so has a previous placement that is about to be out of date.
    settling: bool,
    changed: Vec<Range<usize>>,
}

/// The objects of one geometry at one node: one, or one for each instance.
struct Part {
    node: NodeId,
    geometry: Arc<Geometry>,
    objects: Range<usize>,
    reach: Reach,
    posed: Option<Revision>,
    moved_last_frame: bool,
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

impl Objects {
    pub fn len(&self) -> u32 {
        self.records.len() as u32
    }

    pub fn bounds(&self, object: u32) -> Bounds {
        self.bounds[object as usize]
    }

    pub fn all_bounds(&self) -> Bounds {
        self.all_bounds
    }

    pub fn is_mirrored(&self, object: u32) -> bool {
        self.mirrored[object as usize]
    }

    pub fn buffer(&self) -> Option<Buffer> {
        self.buffer.map(|(buffer, _)| buffer)
    }

    pub(super) fn clear(&mut self) {
        *self = Self { buffer: self.buffer, ..Self::default() };
    }

    pub(super) fn add(&mut self, scene: &Scene, node: NodeId, geometry: &Arc<Geometry>) {
        let objects = self.records.len()..self.records.len() + scene.placements(node, geometry).count();
        self.records.resize(objects.end, Object::default());
        self.bounds.resize(objects.end, Bounds::EMPTY);
        self.mirrored.resize(objects.end, false);
        let (geometry, reach) = (geometry.clone(), Reach::None);
        self.parts.push(Part { node, geometry, objects, reach, posed: None, moved_last_frame: false });
    }

    pub(super) fn set_reach(&mut self, objects: &Range<u32>, reach: Reach) {
        let [first, end] =
            [objects.start, objects.end].map(|at| self.parts.partition_point(|part| part.objects.start < at as usize));
        for part in self.parts[first..end].iter_mut().filter(|part| part.reach != reach) {
            (part.reach, part.posed, self.settling) = (reach, None, true);
        }
    }

    /// Uploads what has moved, if the pose may have changed, and says whether anything has.
    pub(super) fn update(&mut self, device: &mut Device, scene: &Scene, posed: bool) -> Result<bool> {
        if !posed && !self.settling {
            return Ok(false);
        }
        self.settling = false;
        for index in 0..self.parts.len() {
            let part = &mut self.parts[index];
            let (revision, objects) = (Some(scene.pose_revision(part.node)), part.objects.clone());
            let (is_new, moved) = (part.posed.is_none(), part.posed != revision);
            let moved_before = std::mem::replace(&mut part.moved_last_frame, moved);
            part.posed = revision;
            if moved || moved_before {
                self.place(scene, index, is_new);
                match self.changed.last_mut() {
                    Some(last) if objects.start <= last.end + MERGED_GAP => last.end = objects.end,
                    _ => self.changed.push(objects),
                }
            }
            self.settling |= moved;
        }
        if self.settling {
            let finite = self.bounds.iter().copied().filter(|bounds| bounds.radius().is_finite());
            self.all_bounds = finite.fold(Bounds::EMPTY, Bounds::union);
        }
        self.upload(device)?;
        Ok(self.settling)
    }

    fn place(&mut self, scene: &Scene, part: usize, is_new: bool) {
        let Part { node, geometry, objects, reach, .. } = &self.parts[part];
        let bounds = scene.posed_bounds(*node, geometry);
        let first_joint = scene.skin_of(*node, geometry).and_then(|skin| scene.joint_matrices(skin).next());
        let mut values = scene.node(*node).instance_values.iter().copied().cycle();
        for (index, placement) in objects.clone().zip(scene.placements(*node, geometry)) {
            self.mirrored[index] = first_joint.unwrap_or(placement).matrix3.determinant() < 0.0;
            let bounds = bounds.transformed(&placement);
            let placement = if first_joint.is_some() { skinned_space(scene, *node) } else { placement };
            self.bounds[index] = reach.grow(bounds, &placement);
            let (placement, instance) = (rows(placement), values.next().unwrap_or_default());
            let previous_placement = if is_new { placement } else { self.records[index].placement };
            self.records[index] = Object { placement, previous_placement, instance };
        }
    }

    fn upload(&mut self, device: &mut Device) -> Result<()> {
        // The count changes only when all objects are new, so nothing needs to be carried over.
        let count = self.records.len();
        if self.buffer.map_or(0, |(_, length)| length) != count {
            self.destroy(device);
            if count > 0 {
                let description = BufferDescription::array_of::<Object>("objects", BufferUsage::STORAGE, count);
                self.buffer = Some((device.create_buffer(&description)?, count));
            }
        }
        let Some((buffer, _)) = self.buffer else { return Ok(()) };
        self.changed.drain(..).try_for_each(|range| {
            device.write_buffer(buffer, (range.start * size_of::<Object>()) as u64, &self.records[range])
        })
    }

    pub(super) fn destroy(&mut self, device: &mut Device) {
        if let Some((buffer, _)) = self.buffer.take() {
            device.destroy_buffer(buffer);
        }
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
