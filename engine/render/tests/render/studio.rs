//! A small stage: an orthographic camera that sees X and Y from -1 to 1, in the dark, with every effect off.

use glam::{Quat, Vec2, Vec3, Vec4};
use vulkiln_device::{Device, Format, Texture, TextureDescription, TextureUsage};
use vulkiln_live::{HotReload, Pipelines};
use vulkiln_render::{Renderer, Settings, TargetLook, TargetViewer, ToneMap};
use vulkiln_scene::{Camera, Environment, Geometry, Light, Material, NodeId, Projection, Scene, Transform};
use vulkiln_testing::{Needs, gpu_test, on_each_driver};

pub const SIZE: u32 = 64;
/// The width of a pixel in the world.
pub const PIXEL: f32 = 2.0 / SIZE as f32;

pub struct Studio<'a> {
    pub device: &'a mut Device,
    pub pipelines: Pipelines,
    pub renderer: Renderer,
    pub scene: Scene,
    pub camera: Camera,
    pub settings: Settings,
    viewer: TargetViewer,
}

pub fn studio(test: impl FnOnce(Studio)) {
    gpu_test(Needs::new(), |device| test(Studio::new(device, HotReload::Off)));
}

pub fn studio_on_each_driver(test: impl FnOnce(Studio)) {
    on_each_driver(Needs::new(), |device| test(Studio::new(device, HotReload::Off)));
}

impl<'a> Studio<'a> {
    pub fn new(device: &'a mut Device, hot_reload: HotReload) -> Self {
        let mut pipelines = Pipelines::new(device, hot_reload);
        let renderer = Renderer::new(device, &mut pipelines).unwrap();
        let projection = Projection::Orthographic { half_height: 1.0, near: 0.0, far: 20.0 };
        let camera = Camera::new(Transform::at(Vec3::Z * 10.0).to_affine(), projection);
        let settings = Settings::new().exposure(Some(1.0)).tone_map(ToneMap::None).shadow_size(512);
        let settings = settings.msaa(1).ambient_occlusion(false).bloom(false);
        let mut studio =
            Self { device, pipelines, renderer, scene: Scene::new(), camera, settings, viewer: TargetViewer::new() };
        studio.clear(0.0);
        studio
    }

    /// Empties the scene, and surrounds it with this radiance.
    pub fn clear(&mut self, radiance: f32) {
        self.scene = Scene::new();
        self.scene.environment = Environment::Uniform(Vec3::splat(radiance));
    }

    pub fn add(&mut self, geometry: Geometry, material: Material, at: Transform) -> NodeId {
        let material = self.scene.add_material(material);
        self.scene.add_object(geometry, material, at)
    }

    /// Adds a rectangle that faces the camera.
    pub fn card(&mut self, material: Material, center: impl Into<Vec3>, size: impl Into<Vec2>) -> NodeId {
        self.add(Geometry::plane(size.into()), material, facing_camera(center))
    }

    /// Adds a card that fills the picture, at Z = 0.
    pub fn wall(&mut self, material: Material) -> NodeId {
        self.card(material, Vec3::ZERO, [2.5, 2.5])
    }

    /// Adds a sun that makes a white wall exactly 1.
    pub fn add_sun(&mut self, toward: Vec3) {
        let light = Light::directional(std::f32::consts::PI / toward.normalize().z);
        self.scene.add_light(light, Transform::at(toward).looking_at(Vec3::ZERO));
    }

    pub fn pipelines_built(&self) -> u64 {
        self.device.pipeline_builder().pipelines_built()
    }

    /// One of the last frame's targets, as the inspector shows it.
    pub fn view_target(&mut self, name: &str, range: impl Into<Option<[f32; 2]>>) -> Picture {
        let (_, source) = self.renderer.targets().find(|(found, _)| *found == name).unwrap();
        let (target, mut look) = (self.target(Format::Rgba32Float), TargetLook::default());
        look.range = range.into();
        for _ in 0..2 {
            self.pipelines.wait().unwrap_or_else(|error| panic!("{error}"));
            self.viewer.draw(self.device, &mut self.pipelines, source, &look, target).unwrap();
        }
        self.read(target)
    }

    pub fn target(&mut self, format: Format) -> Texture {
        let description = TextureDescription::new("picture", format, SIZE, SIZE).usage(TextureUsage::TARGET);
        self.device.create_texture(&description).unwrap()
    }

    /// Draws one frame, with whatever pipelines there are.
    pub fn draw(&mut self, target: Texture) {
        let Self { device, pipelines, renderer, scene, camera, settings, .. } = self;
        renderer.draw(device, pipelines, scene, camera, settings, target).unwrap();
        device.submit().unwrap();
    }

    pub fn settle(&mut self, target: Texture) {
        self.draw(target);
        while !self.renderer.is_settled() {
            self.pipelines.wait().unwrap_or_else(|error| panic!("{error}"));
            self.draw(target);
        }
    }

    /// The settled picture, in linear values.
    pub fn picture(&mut self) -> Picture {
        let target = self.target(Format::Rgba32Float);
        self.settle(target);
        let picture = self.read(target);
        self.device.destroy_texture(target);
        picture
    }

    pub fn read(&mut self, target: Texture) -> Picture {
        Picture(bytemuck::pod_collect_to_vec(&self.device.read_texture(target).unwrap()))
    }
}

/// Turns a plane, which faces up, toward the camera.
pub fn facing_camera(center: impl Into<Vec3>) -> Transform {
    Transform::at(center.into()).rotated(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2))
}

/// A surface that follows Lambert's law exactly.
pub fn matt(albedo: f32) -> Material {
    Material::dielectric(Vec3::splat(albedo), 1.0).with(|material| material.specular = 0.0)
}

pub fn white() -> Material {
    Material::unlit(Vec3::ONE)
}

pub struct Picture(Vec<Vec4>);

impl Picture {
    /// The pixel that holds a point of the world.
    pub fn at(&self, x: f32, y: f32) -> Vec4 {
        self.0[((1.0 - y) / PIXEL) as usize * SIZE as usize + ((x + 1.0) / PIXEL) as usize]
    }

    /// Each pixel, with the place of its centre in the world.
    pub fn pixels(&self) -> impl Iterator<Item = (Vec2, Vec4)> {
        let place = |index: u32| (Vec2::new((index % SIZE) as f32, (index / SIZE) as f32) + 0.5) * PIXEL - 1.0;
        (0..).zip(&self.0).map(move |(index, pixel)| (place(index) * Vec2::new(1.0, -1.0), *pixel))
    }

    /// The integral of red along the row at `y`: the width of something white on black.
    pub fn width_at(&self, y: f32) -> f32 {
        (0..SIZE).map(|column| self.at((column as f32 + 0.5) * PIXEL - 1.0, y).x * PIXEL).sum()
    }

    /// Checks the red of each pixel for which there is an expected value.
    #[track_caller]
    pub fn check(&self, tolerance: f32, expected: impl Fn(Vec2) -> Option<f32>) {
        let known = self.pixels().filter_map(|(place, pixel)| Some((place, pixel.x, expected(place)?)));
        let (place, found, wanted) = known.max_by(|a, b| (a.1 - a.2).abs().total_cmp(&(b.1 - b.2).abs())).unwrap();
        assert!((found - wanted).abs() <= tolerance, "at {place}: found {found}, expected {wanted}");
    }
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected}");
}

#[track_caller]
pub fn assert_color(found: Vec4, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(found.truncate().abs_diff_eq(expected, tolerance), "found {found}, expected {expected}");
}

pub fn srgb_from_linear(linear: f32) -> f32 {
    if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
