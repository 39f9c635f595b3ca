//! The place: a tiled terrace, an arcade with banners, and hills.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, IVec2, Vec2, Vec3};
use vulkiln_scene::{Channel, Geometry, Material, MorphTarget, Property, Scene, Transform};

use super::noise::{layered, ramp, random};
use super::{add_copies, looped, materials, outline};

const ARCADE_RADIUS: f32 = 6.4;
const BAYS: i32 = 9;
const BAY_ANGLE: f32 = TAU / 18.0;
const COLUMN_HEIGHT: f32 = 2.7;

pub(super) fn add(scene: &mut Scene, channels: &mut Vec<Channel>) {
    let floor = scene.add_material(materials::tiles(8.0));
    scene.add_object(Geometry::plane(Vec2::splat(17.0)), floor, Transform::IDENTITY);
    add_arcade(scene);
    add_banners(scene, channels);
    add_hills(scene);
}

/// From a frame on the arcade, whose +Z faces the middle, to the world. Whole numbers are the middles of bays.
fn on_arcade(bay: f32) -> Affine3A {
    Affine3A::from_rotation_y(-bay * BAY_ANGLE) * Affine3A::from_translation(Vec3::NEG_Z * ARCADE_RADIUS)
}

fn add_arcade(scene: &mut Scene) {
    const STONES: i32 = 11;
    let stone = scene.add_material(materials::sandstone());
    let bays = || (-BAYS / 2..=BAYS / 2).map(|bay| bay as f32);
    let piers = || bays().map(|bay| bay - 0.5).chain([BAYS as f32 / 2.0]).map(on_arcade);
    let shaft =
        [[0.27, 2.58], [0.25, 2.48], [0.17, 2.36], [0.19, 2.33], [0.155, 2.3], [0.19, 0.36], [0.25, 0.3], [0.26, 0.2]];
    add_copies(scene, Geometry::lathe(16, &shaft.map(Vec2::from)), stone, piers());

    let block = |center: [f32; 3], size: [f32; 3]| {
        Affine3A::from_translation(center.into()) * Affine3A::from_scale(size.into())
    };
    let mut blocks = Vec::new();
    let span = ARCADE_RADIUS * (BAY_ANGLE / 2.0).sin();
    for pier in piers() {
        blocks.push(pier * block([0.0, 0.1, 0.0], [0.6, 0.2, 0.6]));
        blocks.push(pier * block([0.0, COLUMN_HEIGHT - 0.06, 0.0], [0.64, 0.12, 0.6]));
        blocks.push(pier * block([0.0, COLUMN_HEIGHT + 0.6, 0.0], [0.3, 1.2, 0.36]));
    }
    for bay in bays() {
        let frame = on_arcade(bay) * Affine3A::from_translation(Vec3::new(0.0, COLUMN_HEIGHT, 0.1));
        blocks.extend((0..STONES).map(|index| {
            let turn = Affine3A::from_rotation_z(((index as f32 + 0.5) / STONES as f32 - 0.5) * PI);
            let uneven = 0.05 * random(IVec2::new(index, bay as i32)) + if index == STONES / 2 { 0.08 } else { 0.0 };
            frame * turn * block([0.0, span - 0.13, 0.0], [0.292, 0.27 + uneven, 0.44 + uneven])
        }));
        blocks.push(frame * block([0.0, span + 0.14, 0.0], [2.0 * span + 0.06, 0.22, 0.5]));
        blocks.push(frame * block([0.0, span + 0.3, 0.0], [2.0 * span + 0.1, 0.1, 0.7]));
        blocks.push(frame * block([0.0, 0.16 - COLUMN_HEIGHT, -0.1], [2.0 * span - 0.5, 0.32, 0.3]));
    }
    add_copies(scene, Geometry::cuboid(Vec3::ONE), stone, blocks);
}

/// Two morph targets, a quarter of a wave apart, add up to a wave that travels.
fn add_banners(scene: &mut Scene, channels: &mut Vec<Channel>) {
    let flat = Geometry::parametric([16, 16], |uv| {
        let (fold, slope) = (uv.x * 3.0 * TAU).sin_cos();
        (Vec3::new((uv.x - 0.5) * 0.7, -1.8 * uv.y, 0.02 * fold * uv.y), Vec3::new(-0.54 * slope * uv.y, 0.0, 1.0))
    });
    let wave = |phase: f32| {
        let angle = move |uv: &Vec2| (uv.y * 6.0 + uv.x * 2.0 + phase).sin_cos();
        let mut target = MorphTarget::new(flat.uvs(0).iter().map(|uv| Vec3::Z * 0.07 * uv.y * angle(uv).0).collect());
        target.normals = flat.uvs(0).iter().map(|uv| Vec3::new(-0.2, 0.23, 0.0) * uv.y * angle(uv).1).collect();
        target
    };
    let cloth =
        Geometry::builder(flat.positions().into()).indices(flat.indices().into()).normals(flat.normals().into());
    let cloth =
        cloth.uvs(0, flat.uvs(0).into()).generate_tangents(0).morph_target(wave(0.0)).morph_target(wave(PI / 2.0));
    let (cloth, velvet) = (cloth.build().expect("the banner is well formed"), scene.add_material(materials::banner()));
    let hung = Affine3A::from_translation(Vec3::new(0.0, COLUMN_HEIGHT + 1.15, 0.5));
    let node = add_copies(scene, cloth, velvet, [-3.5, -1.5, 1.5, 3.5].map(|pier| on_arcade(pier) * hung));
    scene.set_morph_weights(node, &[1.0, 0.0]);
    channels.push(looped(node, Property::MorphWeights, |turn| Vec2::from_angle(-8.0 * turn).to_array()));
}

fn add_hills(scene: &mut Scene) {
    const FOOT: f32 = -14.0;
    let height = |at: Vec2| {
        let ridges = 1.0 - (2.0 * layered(at / 900.0 + 0.37, 7, 5) - 1.0).abs();
        FOOT + ridges.powi(3) * 40.0 * ramp(25.0, 330.0, at.length()) * ramp(450.0, 380.0, at.length())
    };
    let hills = Geometry::parametric([192, 32], |uv| {
        let at = Vec2::from_angle(-uv.x * TAU) * (20.0 + 430.0 * uv.y.powf(1.3));
        let slope = Vec2::new(height(at + Vec2::X), height(at + Vec2::Y)) - height(at);
        (Vec3::new(at.x, height(at), at.y), Vec3::new(-slope.x, 1.0, -slope.y))
    });
    let earth = scene.add_material(Material::dielectric(Vec3::new(0.42, 0.24, 0.13), 1.0));
    scene.add_object(hills, earth, Transform::IDENTITY);
    let rock = outline(&[[0.0, -0.02], [11.0, -0.02], [13.0, -0.6], [15.0, -6.0], [24.0, FOOT]], 1);
    scene.add_object(Geometry::lathe(32, &rock), earth, Transform::IDENTITY);
}
