//! The scene that is shown when no file is given.

use glam::{Vec2, Vec3};
use vulkiln_scene::{Camera, Geometry, Material, Scene, Transform};

/// A scene made in code, with a camera for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Showcase {
    /// The scene.
    pub scene: Scene,
    /// The view that it is made for.
    pub camera: Camera,
    /// What that camera looks at, and can orbit.
    pub target: Vec3,
}

/// Builds the showcase.
pub fn showcase() -> Showcase {
    let mut scene = Scene::new();
    let floor = scene.add_material(Material::dielectric(Vec3::splat(0.5), 0.8));
    scene.add_object(Geometry::plane(Vec2::splat(20.0)), floor, Transform::IDENTITY);
    let sphere = std::sync::Arc::new(Geometry::sphere(0.4));
    for step in 0..5 {
        let (x, roughness) = (step as f32 - 2.0, step as f32 / 4.0);
        let gold = scene.add_material(Material::metal(Vec3::new(1.0, 0.77, 0.34), roughness));
        let paint = scene.add_material(Material::dielectric(Vec3::new(0.6, 0.05, 0.03), roughness));
        scene.add_object(sphere.clone(), gold, Transform::at(Vec3::new(x, 0.4, -0.6)));
        scene.add_object(sphere.clone(), paint, Transform::at(Vec3::new(x, 0.4, 0.6)));
    }
    let target = Vec3::Y * 0.4;
    Showcase { scene, camera: Camera::look_at(Vec3::new(2.0, 2.0, 5.0), target), target }
}
