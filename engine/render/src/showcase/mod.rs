//! The scene that is shown when no file is given: a potter's terrace in the evening, made entirely in code.

mod materials;
mod noise;
mod terrace;
mod wares;

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3};
use vulkiln_scene::{
    Animation, Camera, Channel, CustomShader, Environment, Fog, Geometry, Interpolation, Light, Material, MaterialId,
    Mesh, Node, NodeId, Property, Scene, Sky, Transform,
};

/// A scene made in code, with a camera for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Showcase {
    /// The scene. Its animation, if it has one, loops.
    pub scene: Scene,
    /// The view that it is made for.
    pub camera: Camera,
    /// What that camera looks at, and can orbit.
    pub target: Vec3,
}

/// Builds the showcase.
pub fn showcase() -> Showcase {
    let (mut scene, mut channels) = (Scene::new(), Vec::new());
    terrace::add(&mut scene, &mut channels);
    wares::add(&mut scene, &mut channels);
    scene.add_animation(Animation::new("evening", channels));

    let sun = Light::directional(6.0).color(Vec3::new(1.0, 0.8, 0.56));
    scene.add_light(sun, Transform::at(Vec3::new(-0.8, 0.42, 0.42)).looking_at(Vec3::ZERO));
    let mut sky = Sky::default();
    (sky.clouds, sky.intensity, sky.ground) = (0.5, 1.0, Vec3::new(0.4, 0.27, 0.18));
    scene.environment = Environment::Sky(sky);
    let mut fog = Fog::new(0.003, 0.05);
    fog.color = Vec3::new(1.0, 0.97, 1.0);
    scene.fog = Some(fog);

    let target = Vec3::new(0.0, 1.4, 0.0);
    Showcase { scene, camera: Camera::look_at(Vec3::new(0.9, 1.5, 7.6), target).fov(0.68), target }
}

/// A scene to try a surface in: a white dielectric sphere of radius 1 under the default sky, filling the middle of the
/// picture.
pub fn preview(surface: impl Into<CustomShader>) -> Showcase {
    let mut scene = Scene::new();
    let material = Material::dielectric(Vec3::ONE, 0.5).with_surface(surface);
    let material = scene.add_material(material.with(|material| material.name = "preview".to_owned()));
    scene.add_object(Geometry::sphere_with_sides(1.0, 96), material, Transform::IDENTITY);
    Showcase { scene, camera: Camera::look_at(Vec3::new(0.0, 0.7, 3.3), Vec3::ZERO), target: Vec3::ZERO }
}

/// Adds a node that shows a shape at each of these places.
fn add_copies(
    scene: &mut Scene,
    shape: Geometry,
    material: MaterialId,
    places: impl IntoIterator<Item = Affine3A>,
) -> NodeId {
    let mesh = scene.add_mesh(Mesh::new(shape, material));
    scene
        .add_node(Node::default().with(|node| (node.mesh, node.instances) = (Some(mesh), places.into_iter().collect())))
}

/// A curve over the whole animation, from a value at each angle of one turn.
fn looped<const N: usize>(node: NodeId, property: Property, value: impl Fn(f32) -> [f32; N]) -> Channel {
    const SECONDS: f32 = 40.0;
    const KEYS: u32 = 128;
    let shares = || (0..=KEYS).map(|key| key as f32 / KEYS as f32);
    let (times, values) = (shares().map(|share| share * SECONDS), shares().flat_map(|share| value(share * TAU)));
    Channel::new(node, property, Interpolation::Linear, times.collect(), values.collect())
        .expect("the keys are in order")
}

/// A Catmull-Rom curve through the points, with `steps` segments between each two.
fn outline(points: &[[f32; 2]], steps: usize) -> Vec<Vec2> {
    let last = points.len() - 1;
    let point = |step: usize| {
        let (index, t) = (step / steps, (step % steps) as f32 / steps as f32);
        let [a, b, c, d] =
            [index.saturating_sub(1), index, index + 1, index + 2].map(|at| Vec2::from(points[at.min(last)]));
        b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
    };
    (0..=last * steps).map(point).collect()
}
