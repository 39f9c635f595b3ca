//! Skins and morph targets, applied once a pose in compute, so that every later pass draws an ordinary mesh. A mesh
//! that no camera or shadow map draws keeps an old pose until one does.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use vulkiln_device::{Buffer, BufferUsage, ComputePass, ComputeState, Device, Result, shader_struct};
use vulkiln_live::{LivePipeline, Program};
use vulkiln_scene::{Geometry, NodeId, Revision, Scene};

use crate::SHADERS;
use crate::context::Context;
use crate::draws::DrawList;
use crate::resident::{Attributes, Resident, Vertices, pack_vertices, rows, skinned_space};

/// Set on the joint of each influence but a vertex's last that has any weight.
const MORE_FOLLOW: u32 = 1 << 31;

shader_struct! {
    /// See `mesh/deform.comp`.
    #[derive(Clone, Copy)]
    struct Mesh {
        vertex_count: u32,
        stride: u32,
        has_tangents: u32,
        influence_start: u32,
        influences_per_vertex: u32,
        morph_count: u32,
    }

    #[derive(Clone, Copy, Default)]
    struct Morph {
        positions: u32,
        normals: u32,
        tangents: u32,
        weight: f32,
    }
}

/// What all the nodes that deform one geometry start from.
struct RestPose {
    /// The vertices, then the influences, then the morph targets.
    source: Buffer,
    mesh: Mesh,
    targets: Vec<Morph>,
    _geometry: Arc<Geometry>,
}

/// By the geometry's address, which nothing else can have while the entry holds it.
#[derive(Default)]
pub(crate) struct RestPoses(HashMap<usize, Arc<RestPose>>);

impl RestPoses {
    pub fn deform(&mut self, device: &mut Device, node: NodeId, geometry: &Arc<Geometry>) -> Result<Deformed> {
        let (address, vertices) = (Arc::as_ptr(geometry).addr(), pack_vertices(geometry));
        let mut copy =
            || device.create_buffer_with("posed vertices", BufferUsage::VERTEX | BufferUsage::STORAGE, &vertices[..]);
        let posed = [copy()?, copy()?];
        let rest = Arc::clone(match self.0.entry(address) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Arc::new(RestPose::new(device, geometry, vertices)?)),
        });
        Ok(Deformed { node, rest, posed, revision: None, wanted: None, was_current: false, moved_this_frame: false })
    }

    pub fn retain(&mut self, device: &mut Device, is_used: impl Fn(usize) -> bool) {
        self.0.extract_if(|&address, _| !is_used(address)).for_each(|(_, rest)| device.destroy_buffer(rest.source));
    }
}

impl RestPose {
    fn new(device: &mut Device, geometry: &Arc<Geometry>, mut words: Vec<u32>) -> Result<Self> {
        let mesh = Mesh {
            vertex_count: geometry.positions().len() as u32,
            stride: Attributes::of(geometry).stride() / 4,
            has_tangents: (!geometry.tangents().is_empty()).into(),
            influence_start: words.len() as u32,
            influences_per_vertex: geometry.influences_per_vertex() as u32,
            morph_count: 0,
        };
        // Most vertices follow one or two joints, so those that count come first and the shader stops after them.
        for influences in geometry.influences().chunks(geometry.influences_per_vertex().max(1)) {
            let (end, mut weighty) =
                (words.len() + 2 * influences.len(), influences.iter().filter(|it| it.weight > 0.0).peekable());
            while let Some(it) = weighty.next() {
                words.extend([u32::from(it.joint) | weighty.peek().map_or(0, |_| MORE_FOLLOW), it.weight.to_bits()]);
            }
            words.resize(end, 0);
        }
        let mut append = |offsets: &[Vec3]| {
            let start = if offsets.is_empty() { 0 } else { words.len() as u32 };
            words.extend_from_slice(bytemuck::cast_slice(offsets));
            start
        };
        let targets = geometry.morph_targets().iter().map(|target| {
            let [positions, normals, tangents] =
                [&target.positions, &target.normals, &target.tangents].map(|it| append(it));
            Morph { positions, normals, tangents, weight: 0.0 }
        });
        let targets = targets.collect();
        let source = device.create_buffer_with("vertices at rest", BufferUsage::STORAGE, &words[..])?;
        Ok(Self { source, mesh, targets, _geometry: Arc::clone(geometry) })
    }
}

/// The vertices of one skinned or morphed node.
pub(crate) struct Deformed {
    node: NodeId,
    rest: Arc<RestPose>,
    /// The newest pose and the one before it.
    posed: [Buffer; 2],
    /// That of the newest pose, and that of the scene in this frame.
    revision: Option<Revision>,
    wanted: Option<Revision>,
    /// Whether the newest pose was the right one in the last frame. Motion from any other would be false.
    was_current: bool,
    moved_this_frame: bool,
}

impl Deformed {
    pub fn is_needed(scene: &Scene, node: NodeId, geometry: &Geometry) -> bool {
        scene.skin_of(node, geometry).is_some() || !geometry.morph_targets().is_empty()
    }

    pub fn forget_pose(&mut self) {
        self.revision = None;
    }

    fn is_stale(&self) -> bool {
        self.revision != self.wanted
    }

    pub fn vertices(&self) -> Vertices {
        Vertices { current: self.posed[0], previous: self.posed[usize::from(self.moved_this_frame)], base: 0 }
    }

    pub fn destroy(self, device: &mut Device) {
        self.posed.into_iter().for_each(|buffer| device.destroy_buffer(buffer));
    }
}

#[derive(Default)]
pub(crate) struct Deform {
    pipeline: Option<LivePipeline>,
    /// The build that made the present poses.
    used: Option<vulkiln_device::Pipeline>,
    morphs: Vec<Morph>,
    joints: Vec<[Vec4; 3]>,
}

impl Deform {
    /// Finds out which poses are stale.
    pub fn begin_frame(&mut self, context: &mut Context, scene: &Scene, resident: &mut Resident) {
        if resident.batches.iter().all(|batch| batch.deformed.is_none()) {
            return;
        }
        let request =
            || context.pipelines.compute(Program::compute(SHADERS.file("mesh/deform.comp")), ComputeState::new());
        let live = self.pipeline.get_or_insert_with(request);
        let built = context.built(live);
        let reloaded = std::mem::replace(&mut self.used, built) != self.used;
        if reloaded {
            resident.generation += 1;
        }
        for deformed in resident.batches.iter_mut().filter_map(|(_, batch)| batch.deformed.as_mut()) {
            deformed.revision.take_if(|_| reloaded);
            let before = deformed.wanted.replace(scene.pose_revision(deformed.node));
            (deformed.was_current, deformed.moved_this_frame) =
                (before.is_some() && before == deformed.revision, false);
        }
    }

    /// Brings what some lists draw up to date.
    pub fn run<'a>(
        &mut self,
        device: &mut Device,
        scene: &Scene,
        resident: &mut Resident,
        lists: impl Iterator<Item = &'a DrawList> + Clone,
    ) -> Result<()> {
        let Some(pipeline) = self.used.clone() else { return Ok(()) };
        let drawn = lists.flat_map(|list| &list.draws).map(|draw| draw.batch);
        if !drawn.clone().any(|id| resident.batch(id).deformed.as_ref().is_some_and(Deformed::is_stale)) {
            return Ok(());
        }
        device.compute_pass("deform", |pass| {
            pass.set_pipeline(&pipeline);
            for id in drawn {
                let batch = resident.batches.get_mut(id);
                if let Some(deformed) = batch.deformed.as_mut().filter(|it| it.is_stale()) {
                    (deformed.revision, deformed.moved_this_frame) = (deformed.wanted, deformed.was_current);
                    deformed.posed.swap(0, 1);
                    self.pose(pass, scene, &batch.primitive.geometry, deformed);
                }
            }
        })
    }

    fn pose(&mut self, pass: &mut ComputePass<'_>, scene: &Scene, geometry: &Geometry, deformed: &Deformed) {
        /// The fewest workgroups along an axis that Vulkan promises, times their size.
        const ROW: u32 = 65_535 * 64;

        let weighted = deformed.rest.targets.iter().zip(&scene.node(deformed.node).morph_weights);
        self.morphs.clear();
        self.morphs.extend(
            weighted.filter(|(_, weight)| **weight != 0.0).map(|(target, &weight)| Morph { weight, ..*target }),
        );
        self.joints.clear();
        let mut mesh = Mesh { morph_count: self.morphs.len() as u32, ..deformed.rest.mesh };
        match scene.skin_of(deformed.node, geometry) {
            Some(skin) => {
                let from_world = skinned_space(scene, deformed.node).inverse();
                self.joints.extend(scene.joint_matrices(skin).map(|joint| rows(from_world * joint)));
            }
            None => mesh.influences_per_vertex = 0,
        }
        // A buffer cannot be empty, and a skin made in code may have too few joints.
        self.morphs.push(Morph::default());
        self.joints.resize(geometry.joint_count().max(1), rows(Default::default()));

        pass.push_constants(&mesh);
        pass.set("Source", deformed.rest.source);
        pass.set("Posed", deformed.posed[0]);
        pass.set_data("Morphs", &self.morphs[..]);
        pass.set_data("Joints", &self.joints[..]);
        pass.dispatch_threads([mesh.vertex_count.min(ROW), mesh.vertex_count.div_ceil(ROW), 1]);
    }
}
