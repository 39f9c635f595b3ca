//! What stands on the terrace: an armillary around an ember, and pots that each show off a material.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, IVec2, Quat, Vec2, Vec3};
use vulkiln_scene::{Channel, Geometry, Light, Material, Mesh, Node, Property, Scene, Transform};

use super::materials::{self, GOLD};
use super::noise::random;
use super::{add_copies, looped, outline};

const EMBER: Vec3 = Vec3::new(0.0, 1.95, 0.0);
const FIRE: Vec3 = Vec3::new(1.0, 0.3, 0.06);

pub(super) fn add(scene: &mut Scene, channels: &mut Vec<Channel>) {
    add_armillary(scene, channels);
    add_ember(scene, channels);
    add_pots(scene);
}

fn add_armillary(scene: &mut Scene, channels: &mut Vec<Channel>) {
    let brass = scene.add_material(Material::metal(GOLD, 0.28).with(|material| material.anisotropy = 0.5));
    let stem =
        [[0.0, 0.92], [0.07, 0.88], [0.05, 0.78], [0.13, 0.66], [0.07, 0.54], [0.16, 0.42], [0.42, 0.35], [0.46, 0.3]];
    scene.add_object(Geometry::lathe(20, &outline(&stem, 3)), brass, Transform::IDENTITY);

    // Each ring turns inside the one before, about an axis at right angles to that one's.
    let mut parent = scene.add_node(Node::new(Transform::at(EMBER)));
    for (index, (radius, speed, start)) in
        [(1.05, 1.0, 0.5), (0.9, -2.0, 1.0), (0.75, 3.0, 0.9), (0.6, -4.0, 1.2)].into_iter().enumerate()
    {
        let section = [
            [-0.02, 0.055],
            [0.01, 0.055],
            [0.025, 0.035],
            [0.025, -0.035],
            [0.01, -0.055],
            [-0.02, -0.055],
            [-0.02, 0.055],
        ];
        let band = Geometry::lathe(56, &section.map(|[out, up]| Vec2::new(radius + out, up)));
        let mesh = scene.add_mesh(Mesh::new(band, brass));
        let upright = if index == 0 { Quat::from_rotation_x(FRAC_PI_2) } else { Quat::from_rotation_y(FRAC_PI_2) };
        let pose = move |turn: f32| upright * Quat::from_rotation_z(start + speed * turn);
        let ring = Node::new(Transform::IDENTITY.rotated(pose(0.0)));
        parent = scene.add_node(
            ring.with(|it| (it.name, it.parent, it.mesh) = (format!("ring {}", index + 1), Some(parent), Some(mesh))),
        );
        channels.push(looped(parent, Property::Rotation, |turn| pose(turn).to_array()));
    }
}

fn add_ember(scene: &mut Scene, channels: &mut Vec<Channel>) {
    let glow = scene.add_material(Material::dielectric(Vec3::ZERO, 0.5).with(|it| it.emissive = FIRE * 14.0));
    let coal = scene.add_material(materials::ember());
    scene.add_object(Geometry::sphere(0.33), coal, Transform::at(EMBER));
    scene.add_light(Light::point(1.0).color(FIRE.lerp(Vec3::ONE, 0.08)).range(7.0), Transform::at(EMBER));

    let spark = Geometry::parametric([6, 3], |uv| {
        let outward = Quat::from_rotation_y(uv.x * TAU) * Quat::from_rotation_x(uv.y * PI) * Vec3::Y;
        (outward, outward)
    });
    let sparks = (0..70).map(|index| {
        let [turn, rise, out, size] = [0, 1, 2, 3].map(|lane| random(IVec2::new(index, lane)));
        let place =
            Quat::from_rotation_y(turn * TAU) * Vec3::new(0.4 + out * (0.6 + 1.6 * rise), 1.2 + 2.4 * rise, 0.0);
        Affine3A::from_translation(place) * Affine3A::from_scale(Vec3::splat(0.004 + 0.009 * size * size))
    });
    let swarm = add_copies(scene, spark, glow, sparks);
    channels.push(looped(swarm, Property::Rotation, |turn| Quat::from_rotation_y(2.0 * turn).to_array()));
}

fn add_pots(scene: &mut Scene) {
    let marble = scene.add_material(materials::marble());
    let steps = [[0.0, 0.3], [1.08, 0.3], [1.1, 0.28], [1.1, 0.15], [1.48, 0.15], [1.5, 0.13], [1.5, 0.0]];
    scene.add_object(Geometry::lathe(56, &steps.map(Vec2::from)), marble, Transform::IDENTITY);

    let amphora = [
        [0.07, 0.9],
        [0.11, 1.0],
        [0.14, 1.0],
        [0.085, 0.88],
        [0.11, 0.76],
        [0.28, 0.62],
        [0.26, 0.36],
        [0.13, 0.08],
        [0.15, 0.0],
    ];
    let jar = [[0.13, 0.5], [0.14, 0.62], [0.18, 0.62], [0.17, 0.55], [0.33, 0.42], [0.34, 0.22], [0.19, 0.0]];
    let bottle =
        [[0.02, 0.8], [0.04, 0.9], [0.065, 0.9], [0.04, 0.78], [0.06, 0.52], [0.23, 0.33], [0.24, 0.13], [0.12, 0.0]];
    let bowl =
        [[0.0, 0.07], [0.2, 0.11], [0.35, 0.27], [0.385, 0.29], [0.36, 0.2], [0.22, 0.07], [0.13, 0.03], [0.14, 0.0]];
    let pot = |points: &[[f32; 2]]| (Geometry::lathe(32, &outline(points, 3)), 0.0);
    let lustre = Material::metal(Vec3::new(0.62, 0.6, 0.65), 0.18)
        .with(|it| (it.iridescence, it.iridescence_ior, it.iridescence_thickness) = (1.0, 1.7, [430.0; 2]));
    let copper = Material::metal(Vec3::new(0.95, 0.56, 0.42), 0.25).with(|material| material.anisotropy = 0.7);
    let glass = Material::dielectric(Vec3::ONE, 0.02).with(|it| {
        (it.transmission, it.thickness, it.dispersion) = (1.0, 0.4, 1.0);
        (it.attenuation_color, it.attenuation_distance) = (Vec3::new(0.7, 0.93, 0.92), 1.0);
    });
    let wares = [
        (pot(&amphora), materials::gilt_cobalt(), [-1.75, 2.0], 0.42),
        (pot(&jar), materials::celadon(), [-0.75, 2.95], 0.16),
        (pot(&bowl), copper, [0.75, 3.1], 0.16),
        ((Geometry::sphere(0.33), 0.33), glass, [1.75, 2.25], 0.42),
        (pot(&bottle), lustre, [2.45, 0.9], 0.62),
    ];
    for ((geometry, lift), material, [x, z], height) in wares {
        let plinth = [
            [0.0, height],
            [0.36, height],
            [0.38, height - 0.02],
            [0.38, height - 0.06],
            [0.33, height - 0.08],
            [0.33, 0.05],
            [0.38, 0.03],
            [0.38, 0.0],
        ];
        scene.add_object(Geometry::lathe(32, &plinth.map(Vec2::from)), marble, Transform::at(Vec3::new(x, 0.0, z)));
        let material = scene.add_material(material);
        scene.add_object(geometry, material, Transform::at(Vec3::new(x, height + lift, z)));
    }
}
