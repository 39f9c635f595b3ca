//! A camera as one pass sees through it.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use vulkiln_device::shader_struct;
use vulkiln_scene::{Bounds, Camera, Projection};

shader_struct! {
    /// See `lib/view.glsl`.
    #[derive(Clone, Copy)]
    pub(crate) struct ViewBlock {
        pub clip_from_world: Mat4,
        previous_clip_from_world: Mat4,
        eye: Vec3,
        orthographic: u32,
        right: Vec3,
        depth_slope: f32,
        up: Vec3,
        depth_offset: f32,
        forward: Vec3,
        frame_noise: f32,
        half_extent: Vec2,
        size: Vec2,
        jitter: Vec2,
        time: f32,
        previous_time: f32,
        detail_slack: f32,
    }
}

pub(crate) struct View {
    pub camera: Camera,
    pub size: [u32; 2],
    pub block: ViewBlock,
    pub frustum: Frustum,
}

/// The planes around a view, four at a time: their Xs, Ys, Zs and offsets. Where any is negative, nothing is seen.
#[derive(Clone, Copy, Default)]
pub(crate) struct Frustum {
    groups: [[Vec4; 4]; 6],
    count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Overlap {
    None,
    Part,
    Whole,
}

impl Frustum {
    fn new(clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        Self::within([w + x, w - x, w + y, w - y, z, w - z])
    }

    /// At most 24 planes. With none, everything is inside.
    pub fn within(planes: impl IntoIterator<Item = Vec4>) -> Self {
        let mut frustum = Self::default();
        for (index, plane) in planes.into_iter().enumerate() {
            (0..4).for_each(|row| frustum.groups[index / 4][row][index % 4] = plane[row]);
            frustum.count = index / 4 + 1;
        }
        frustum
    }

    /// A box near an edge of the frustum may be called partly inside although it is not.
    #[inline]
    pub fn overlap(&self, bounds: Bounds) -> Overlap {
        let (center, half) = (bounds.center(), bounds.half_size());
        let mut overlap = Overlap::Whole;
        for &[x, y, z, offset] in &self.groups[..self.count] {
            let distance = x * center.x + y * center.y + z * center.z + offset;
            let reach = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z;
            if !distance.cmpge(-reach).all() {
                return Overlap::None;
            } else if !distance.cmpge(reach).all() {
                overlap = Overlap::Part;
            }
        }
        overlap
    }
}

impl View {
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        let pixels = UVec2::from(size).as_vec2();
        let projection = camera.projection.matrix(pixels.x / pixels.y);
        let clip_from_world = projection * Mat4::from(camera.view());
        let block = ViewBlock {
            clip_from_world,
            previous_clip_from_world: clip_from_world,
            eye: camera.position,
            orthographic: matches!(camera.projection, Projection::Orthographic { .. }).into(),
            right: camera.rotation * Vec3::X,
            depth_slope: projection.z_axis.z,
            up: camera.rotation * Vec3::Y,
            depth_offset: projection.w_axis.z,
            forward: camera.forward(),
            frame_noise: 0.0,
            half_extent: camera.projection.half_extent(pixels.x / pixels.y, 1.0),
            size: pixels,
            jitter: Vec2::ZERO,
            time: 0.0,
            previous_time: 0.0,
            detail_slack: 0.0,
        };
        Self { camera, size, block, frustum: Frustum::new(clip_from_world) }
    }

    /// With the time of this frame and of the last.
    pub fn at(mut self, time: f32, previous_time: f32) -> Self {
        (self.block.time, self.block.previous_time) = (time, previous_time);
        self
    }

    /// With levels of detail that may be this many pixels from the full shape.
    pub fn allowing(mut self, pixels: f32) -> Self {
        self.block.detail_slack = pixels.max(0.0) * self.pixel_width(1.0);
        self
    }

    /// How far a level of detail at a depth may be from the full shape, in the world.
    pub fn detail_slack(&self, depth: f32) -> f32 {
        self.block.detail_slack * self.perspective(depth)
    }

    /// In the world, at a depth.
    pub fn pixel_width(&self, depth: f32) -> f32 {
        2.0 * self.block.half_extent.y / self.block.size.y * self.perspective(depth)
    }

    fn perspective(&self, depth: f32) -> f32 {
        if self.block.orthographic == 0 { depth.max(0.0) } else { 1.0 }
    }

    /// From the eye toward a point.
    pub fn direction_to(&self, point: Vec3) -> Vec3 {
        let Self { block: ViewBlock { eye, forward, orthographic, .. }, .. } = *self;
        if orthographic == 0 { (point - eye).normalize_or(forward) } else { forward }
    }

    /// How much nearer and farther than its centre a box reaches.
    pub fn half_depth(&self, bounds: Bounds) -> f32 {
        bounds.half_size().dot(self.block.forward.abs())
    }

    /// Shifts the picture by part of a pixel, and says where the last frame's camera was.
    pub fn jitter(&mut self, pixels: Vec2, previous_clip_from_world: Mat4, frame: u32) {
        let block = &mut self.block;
        block.jitter = pixels / block.size;
        block.clip_from_world = Mat4::from_translation((2.0 * block.jitter).extend(0.0)) * block.clip_from_world;
        block.previous_clip_from_world = previous_clip_from_world;
        block.frame_noise = (frame % 64) as f32 * 5.588_238;
    }

    /// Half the width and height of what is seen at a depth.
    pub fn half_extent(&self, depth: f32) -> Vec2 {
        self.camera.projection.half_extent(self.size[0] as f32 / self.size[1] as f32, depth)
    }

    /// The distance of a point along the view's axis.
    pub fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.block.eye).dot(self.block.forward)
    }

    /// False only if no part of the box is in view.
    pub fn may_see(&self, bounds: Bounds) -> bool {
        self.frustum.overlap(bounds) != Overlap::None
    }
}
