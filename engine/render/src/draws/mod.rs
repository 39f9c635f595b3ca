//! From a view to a list of instanced draws: what is in its frustum, at which level of detail, and in which order.

mod record;

use std::ops::Range;

use glam::Vec3Swizzles;

pub(crate) use self::record::{Indirect, MeshPipelines, Recorder};
use crate::resident::{BatchId, Extent, ObjectId, Reach, Resident};
use crate::style::MaterialFeatures;
use crate::view::View;

/// Set in an instance that is drawn at a simpler level. See `mesh/instance.glsl`.
const SIMPLIFIED: u32 = 1 << 31;
/// Culling on the GPU counts the instances before each one in its draw, so a draw has no more than this.
const MOST_INSTANCES: usize = 2048;

/// About how much of its box a skinned mesh fills: the box is around its joints' boxes, and limbs are thin.
const FILLED_BY_DEFORMED: f32 = 0.25;
/// What is lower than this share of its width may be ground.
const FLAT: f32 = 0.05;

/// What one view draws. Its vectors are kept from frame to frame.
#[derive(Default)]
pub(crate) struct DrawList {
    /// The object of each instance.
    pub instances: Vec<u32>,
    pub draws: Vec<Draw>,
    /// How many times over the opaque things cover the picture, roughly.
    pub coverage: f32,
    /// The part of that which is level ground beneath the eye, and so hides next to nothing.
    pub ground_coverage: f32,
    pub triangles: u64,
    items: Vec<Item>,
}

pub(crate) struct Draw {
    pub batch: BatchId,
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    mirrored: bool,
}

/// An object in view. The order of the fields is that of drawing.
#[derive(Clone, Copy)]
struct Item {
    /// Opaque things by the doubling of distance that their far ends lie in, so that little is shaded and then covered,
    /// and floors and backdrops come last. Then what is see-through, from back to front.
    turn: u32,
    rank: u32,
    level: u8,
    mirrored: bool,
    object: ObjectId,
}

/// The first turn of what is see-through.
const SEE_THROUGH: u32 = 1 << 8;

impl DrawList {
    /// Lists what a camera sees.
    pub fn gather(&mut self, scene: &Resident, view: &View, culling: bool) {
        let (pixels, mut coverage, mut ground) = (view.size[0] as f32 * view.size[1] as f32, 0.0, 0.0);
        self.gather_by(scene, view, culling, |extent| {
            let (bounds, batch) = (extent.bounds(), scene.batch(extent.batch()));
            let (depth, half) = (view.depth_of(bounds.center()), bounds.half_size());
            if !scene.style_of(batch).is_opaque() {
                return Some(far_to_near(depth).max(SEE_THROUGH));
            }
            let area = 4.0 * (half.yzx() * half.zxy()).dot(view.direction_to(bounds.center()).abs());
            let filled = if batch.deformed.is_some() { FILLED_BY_DEFORMED } else { 1.0 };
            let share = (filled * area / view.pixel_width(depth).powi(2) / pixels).min(1.0);
            coverage += share;
            if half.y < FLAT * half.xz().min_element() && bounds.max.y < view.camera.position.y {
                ground += share;
            }
            Some((depth + bounds.radius()).max(0.0).to_bits() >> 23 & 0xff)
        });
        (self.coverage, self.ground_coverage) = (coverage, ground);
    }

    /// Lists what casts a shadow into a map.
    pub fn gather_casters(&mut self, scene: &Resident, view: &View, culling: bool) {
        let casts = |extent: &Extent| scene.style_of(scene.batch(extent.batch())).casts_shadows();
        self.gather_by(scene, view, culling, |extent| casts(extent).then_some(0));
    }

    fn gather_by(
        &mut self,
        scene: &Resident,
        view: &View,
        culling: bool,
        mut turn: impl FnMut(&Extent) -> Option<u32>,
    ) {
        self.items.clear();
        scene.objects.search(culling.then_some(&view.frustum), |object| {
            let extent = scene.objects.extent(object);
            if !extent.bounds().is_empty()
                && let Some(turn) = turn(extent)
            {
                let (rank, level) = (scene.batch(extent.batch()).rank, level_of_detail(scene, view, extent));
                self.items.push(Item { turn, rank, level, mirrored: extent.is_mirrored(), object });
            }
        });
        self.items.sort_unstable_by_key(|item| item.sort_key());
        self.merge(scene);
    }

    fn merge(&mut self, scene: &Resident) {
        self.instances.clear();
        self.draws.clear();
        self.triangles = 0;
        // A double-sided blend is two draws, so see-through instances are each a draw of their own.
        let is_alike = |a: &Item, b: &Item| (a.rank, a.level, a.mirrored) == (b.rank, b.level, b.mirrored);
        let runs = self.items.chunk_by(|a, b| b.turn < SEE_THROUGH && is_alike(a, b));
        for run in runs.flat_map(|run| run.chunks(MOST_INSTANCES)) {
            let (Item { level, mirrored, object, .. }, start) = (run[0], self.instances.len() as u32);
            let (batch, flag) = (scene.objects.extent(object).batch(), if level > 0 { SIMPLIFIED } else { 0 });
            let indices = scene.batch(batch).mesh.levels[usize::from(level)].indices.clone();
            self.triangles += (indices.len() / 3 * run.len()) as u64;
            self.instances.extend(run.iter().map(|item| item.object.index() as u32 | flag));
            self.draws.push(Draw { batch, indices, instances: start..self.instances.len() as u32, mirrored });
        }
    }

    /// The draws that are opaque, those before the first that looks behind itself, and the rest.
    pub fn phases(&self, scene: &Resident) -> [Range<usize>; 3] {
        let style = |draw: &Draw| scene.style_of(scene.batch(draw.batch));
        let opaque = self.draws.partition_point(|draw| style(draw).is_opaque());
        let before_glass = opaque + self.draws[opaque..].iter().take_while(|draw| !style(draw).looks_behind()).count();
        [0..opaque, opaque..before_glass, before_glass..self.draws.len()]
    }

    /// All that the materials of some draws use.
    pub fn features(&self, scene: &Resident, range: Range<usize>) -> MaterialFeatures {
        self.draws[range].iter().map(|draw| scene.style_of(scene.batch(draw.batch)).features).collect()
    }
}

impl Item {
    /// So that sorting takes one comparison.
    fn sort_key(&self) -> u128 {
        let shape = u64::from(self.level) << 33 | u64::from(self.mirrored) << 32 | self.object.index() as u64;
        u128::from(self.turn) << 96 | u128::from(self.rank) << 64 | u128::from(shape)
    }
}

/// A number that falls as the depth rises.
fn far_to_near(depth: f32) -> u32 {
    if depth.is_sign_negative() { depth.to_bits() } else { !depth.to_bits() & i32::MAX as u32 }
}

/// The simplest level whose error cannot be seen, even at the object's nearest point.
fn level_of_detail(scene: &Resident, view: &View, extent: &Extent) -> u8 {
    let batch = scene.batch(extent.batch());
    // A vertex hook can bend what was flat.
    if batch.mesh.levels.len() == 1 || batch.reach != Reach::None {
        return 0;
    }
    let slack = view.detail_slack(view.depth_of(extent.bounds().center()) - view.half_depth(extent.bounds()));
    batch.mesh.levels[1..].iter().take_while(|level| level.error * extent.scale() < slack).count() as u8
}
