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
    }
}

pub(crate) struct View {
    pub camera: Camera,
    pub size: [u32; 2],
    pub block: ViewBlock,
    /// Where each plane's value is negative, nothing is seen.
    planes: [Vec4; 6],
}

impl View {
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        let pixels = UVec2::from(size).as_vec2();
        let projection = camera.projection.matrix(pixels.x / pixels.y);
        let clip_from_world = projection * Mat4::from(camera.view());
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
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
        };
        Self { camera, size, block, planes: [w + x, w - x, w + y, w - y, z, w - z] }
    }

    /// With the time of this frame and of the last.
    pub fn at(mut self, time: f32, previous_time: f32) -> Self {
        (self.block.time, self.block.previous_time) = (time, previous_time);
        self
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
        let (center, half_size) = (bounds.center().extend(1.0), bounds.half_size().extend(0.0));
        self.planes.iter().all(|plane| plane.dot(center) + plane.abs().dot(half_size) >= 0.0)
    }
}
