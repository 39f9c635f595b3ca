use glam::{Quat, Vec2};
use vulkiln_physics::Filter;
use vulkiln_scene::Geometry;

use crate::*;

#[test]
fn what_cannot_be_used_is_reported_once_and_harms_nothing() {
    let (good, ball, body) = (at(0.0, 1.0, 0.0), Collider::sphere(0.5), Body::dynamic());
    let mut cases = vec![
        (good, body, Collider::meshes([])),
        (good, Body::fixed(), Collider::meshes([])),
        (good, body, Collider::hull(Geometry::plane(Vec2::ONE))),
        (good, body, Collider::compound([])),
        (good, body, Collider::cuboid(Vec3::ZERO)),
        (good, body.mass(0.0), ball.clone()),
        (good.scaled(Vec3::ZERO), body, ball.clone()),
        (good.rotated(Quat::from_array([0.0; 4])), body, ball.clone()),
    ];
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        cases.extend([
            (at(bad, 0.0, 0.0), body, ball.clone()),
            (good.scaled(Vec3::splat(bad)), body, ball.clone()),
            (good, body, Collider::capsule(bad, 1.0)),
            (good, body, Collider::cylinder(1.0, bad)),
            (good, body, ball.clone().offset(Vec3::splat(bad))),
            (good, body, ball.clone().friction(bad).restitution(bad)),
            (good, body.density(bad).damping(bad).gravity_scale(bad), ball.clone()),
            (good, body.velocity(Vec3::splat(bad)), ball.clone()),
        ]);
    }
    for case in cases {
        let (mut stage, _) = Stage::floored();
        let bystander = stage.ball(vec3(9.0, 0.5, 0.0), body);
        let entity = stage.spawn(case.clone());
        stage.run(30);
        let notices = stage.physics.take_notices();
        assert!(notices.len() == 1 && notices[0].entity == Some(entity), "{case:?}: {notices:?}");
        close(stage.at(bystander), vec3(9.0, 0.5, 0.0), 0.01);
    }
}

#[test]
fn bad_commands_joints_characters_and_queries_do_nothing() {
    for bad in [f32::NAN, f32::NEG_INFINITY, -1e30] {
        let (mut stage, floor) = Stage::floored();
        let ball = stage.ball(Vec3::Y * 0.5, Body::dynamic());
        let hero = stage.spawn((at(5.0, 0.0, 0.0), Character::new(bad, bad).max_slope(bad).step_height(bad)));
        let vector = Vec3::splat(bad);
        stage.spawn((Joint::hinge(floor, ball, vector, vector).limits(1.0, bad).motor(bad, bad),));
        stage.spawn((Joint::rope(ball, ball, bad),));
        let physics = &mut stage.physics;
        physics.set_gravity(vector);
        physics.step(bad);
        physics.step(0.0);
        for entity in [ball, hero, Entity::DANGLING] {
            physics.set_velocity(entity, vector);
            physics.apply_impulse_at(entity, Vec3::X, vector);
            physics.apply_force(entity, vector);
            physics.move_character(entity, vector);
        }
        physics.apply_impulse(Entity::DANGLING, Vec3::X);
        assert_eq!(physics.cast_ray(vector, Vec3::Y, 1.0, Filter::SOLID), None);
        assert_eq!(physics.cast_ray(Vec3::Y, Vec3::ZERO, 1.0, Filter::SOLID), None);
        assert_eq!(physics.cast_sphere(Vec3::Y, bad, Vec3::NEG_Y, 9.0, Filter::SOLID), None);
        assert_eq!(physics.overlap_sphere(Vec3::Y, bad, Filter::SOLID), []);
        stage.run(30);
        close(stage.at(ball), Vec3::Y * 0.5, 0.01);
        close(stage.at(hero), Vec3::X * 5.0, 1e-3);
        assert_eq!(stage.physics.take_notices().len(), 7);
    }
}
