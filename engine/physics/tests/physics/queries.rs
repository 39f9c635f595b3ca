use std::f32::consts::{FRAC_PI_4, SQRT_2};

use glam::Quat;
use vulkiln_physics::{Filter, Layers};
use vulkiln_scene::{Color, Geometry, Material, Scene};

use crate::*;

#[test]
fn rays_find_every_shape_at_its_scaled_size_before_any_step() {
    let mut scene = Scene::new();
    let material = scene.add_material(Material::default());
    scene.add_object(Geometry::cuboid(Vec3::ONE), material, at(2.0, 0.0, 0.0));
    let diamond = at(0.0, 0.0, 0.0).rotated(Quat::from_rotation_z(FRAC_PI_4));
    let reaches = [
        (Collider::sphere(0.5), 0.5),
        (Collider::cuboid(vec3(3.0, 1.0, 1.0)), 1.5),
        (Collider::capsule(0.25, 2.0), 0.25),
        (Collider::cylinder(0.75, 2.0), 0.75),
        (Collider::mesh(Geometry::cuboid(Vec3::ONE)), 0.5),
        (Collider::hull(Geometry::cuboid(Vec3::ONE)).offset(Vec3::X), 1.5),
        (Collider::scene_mesh(&scene), 2.5),
        (Collider::scene_hull(&scene), 2.5),
        (Collider::compound([(diamond, Collider::cuboid(Vec3::ONE))]), SQRT_2 / 2.0),
    ];
    for (collider, reach) in reaches {
        for scale in [Vec3::ONE, Vec3::splat(2.0), vec3(3.0, 1.0, 2.0), vec3(2.0, -2.0, 2.0)] {
            let mut stage = Stage::default();
            let entity = stage.spawn((at(0.0, 0.0, 0.0).scaled(scale), collider.clone()));
            let hit = stage.physics.cast_ray(Vec3::X * 10.0, Vec3::X * -3.0, f32::INFINITY, Filter::SOLID).unwrap();
            assert_eq!(hit.entity, entity);
            near(hit.distance, 10.0 - reach * scale.x, 0.01);
        }
    }
}

#[test]
fn queries_follow_moves_and_removals_at_once() {
    let (mut stage, floor) = Stage::floored();
    let ball = stage.ball(Vec3::Y * 5.0, Body::dynamic());
    stage.run(1);
    let below = |stage: &Stage, x| stage.physics.cast_ray(vec3(x, 9.0, 0.0), Vec3::NEG_Y, 20.0, Filter::SOLID).unwrap();
    stage.insert(ball, at(30.0, 5.0, 0.0));
    assert_eq!([below(&stage, 0.0).entity, below(&stage, 30.0).entity], [floor, ball]);
    stage.insert(ball, at(30.0, 5.0, 0.0).scaled(Vec3::splat(4.0)));
    near(below(&stage, 30.0).distance, 2.0, 1e-4);
    stage.despawn(ball);
    let heir = stage.ball(vec3(-30.0, 1.0, 0.0), Body::dynamic());
    assert_eq!([below(&stage, 30.0).entity, below(&stage, -30.0).entity], [floor, heir]);
    stage.run(60);
    near(below(&stage, -30.0).distance, 8.0, 0.01);
}

#[test]
fn filters_casts_and_overlaps() {
    let (mut stage, floor) = Stage::floored();
    let sensor = stage.spawn((at(0.0, 6.0, 0.0), Collider::sphere(1.0).sensor()));
    let red = stage.spawn((at(0.0, 3.0, 0.0), Collider::sphere(1.0).layers(Layers::layer(1))));
    let physics = &stage.physics;
    let first = |filter| physics.cast_ray(Vec3::Y * 10.0, Vec3::NEG_Y, 20.0, filter).map(|hit| hit.entity);
    assert_eq!(first(Filter::SOLID), Some(red));
    assert_eq!(first(Filter::SOLID.with_sensors()), Some(sensor));
    assert_eq!(first(Filter::SOLID.excluding(red)), Some(floor));
    assert_eq!(first(Filter::SOLID.layers(Layers::DEFAULT)), Some(floor));
    assert_eq!(physics.cast_ray(Vec3::Y * 10.0, Vec3::NEG_Y, 5.9, Filter::SOLID), None);

    // The centres meet 1.5 apart, in a 3-4-5 triangle.
    let hit = physics.cast_sphere(vec3(0.9, 10.0, 0.0), 0.5, Vec3::NEG_Y, 20.0, Filter::SOLID).unwrap();
    near(hit.distance, 5.8, 1e-3);
    close(hit.normal, vec3(0.6, 0.8, 0.0), 1e-3);
    close(hit.point, vec3(0.6, 3.8, 0.0), 1e-3);
    assert_eq!(physics.overlap_sphere(Vec3::Y, 1.1, Filter::SOLID), [floor, red]);
    assert_eq!(physics.overlap_sphere(Vec3::Y, 0.9, Filter::SOLID), []);

    let turned = at(20.0, 5.0, 0.0).rotated(Quat::from_rotation_x(2.0 * FRAC_PI_4));
    stage.spawn((turned, Collider::mesh(Geometry::cuboid(Vec3::splat(2.0)))));
    let hit = stage.physics.cast_sphere(vec3(20.2, 9.0, 0.5), 0.5, Vec3::NEG_Y, f32::INFINITY, Filter::SOLID).unwrap();
    close(hit.point, vec3(20.2, 6.0, 0.5), 0.01);
    close(hit.normal, Vec3::Y, 0.01);
}

#[test]
fn debug_lines_show_edges_joints_and_contacts() {
    let (mut stage, floor) = Stage::floored();
    let cube = stage.spawn((at(0.0, 0.5, 0.0), Body::dynamic(), Collider::hull(Geometry::cuboid(Vec3::ONE))));
    stage.spawn((Joint::rope(floor, cube, 5.0),));
    stage.run(2);
    let length = |wanted: Color| {
        let mut sum = 0.0;
        stage.physics.debug_lines(|from, to, color| sum += if color == wanted { from.distance(to) } else { 0.0 });
        sum
    };
    near(length(Color::hex(0xa0a0a0)), 4.0 * 401.0, 0.01);
    near(length(Color::GREEN), 12.0, 0.01);
    near(length(Color::hex(0xff00ff)), 1.0, 0.01);
    near(length(Color::RED), 0.2, 0.01);
}
