use std::f32::consts::PI;

use glam::{Quat, Vec2};
use vulkiln_physics::Layers;
use vulkiln_scene::Geometry;

use crate::*;

#[test]
fn bodies_fall_as_their_gravity_and_damping_say() {
    let mut stage = Stage::default();
    let plain = stage.ball(Vec3::ZERO, Body::dynamic());
    let light = stage.spawn((at(5.0, 0.0, 0.0), Body::dynamic().gravity_scale(0.5)));
    let slowed = stage.ball(Vec3::Z * 5.0, Body::dynamic().gravity_scale(0.0).damping(1.0).velocity(Vec3::X));
    stage.run(60);
    near(stage.at(plain).y, -GRAVITY / 2.0, 0.03);
    near(stage.physics.velocity(plain).y, -GRAVITY, 1e-3);
    near(stage.at(light).y, -GRAVITY / 4.0, 0.02);
    near(stage.physics.velocity(slowed).x, (-1f32).exp(), 0.005);
}

#[test]
fn a_bounce_rises_by_the_square_of_the_restitution() {
    let (mut stage, _) = Stage::floored();
    let ball = stage.spawn((at(0.0, 5.5, 0.0), Body::dynamic(), Collider::sphere(0.5).restitution(0.8)));
    // It lands after 1.01 s and rises for 0.81 s.
    stage.run(110);
    near(stage.at(ball).y - 0.5, 5.0 * 0.64, 0.15);
}

#[test]
fn friction_stops_a_box_in_the_textbook_distance_on_a_mesh() {
    let mut stage = Stage::default();
    stage.spawn((at(0.0, 0.0, 0.0), Collider::mesh(Geometry::plane(Vec2::splat(40.0)))));
    let body = Body::dynamic().velocity(Vec3::X * 5.0).lock_rotations();
    let puck = stage.spawn((at(-1.0, 0.5, 0.0), body, Collider::cuboid(Vec3::ONE)));
    stage.run(240);
    close(stage.at(puck), vec3(25.0 / GRAVITY - 1.0, 0.5, 0.0), 0.08);
    assert_eq!(stage.physics.moved().len(), 0, "it sleeps");
}

#[test]
fn impulses_and_forces_meet_the_mass_and_last_one_step() {
    let mut stage = Stage::default();
    stage.physics.set_gravity(Vec3::ZERO);
    let ball = stage.ball(Vec3::ZERO, Body::dynamic().mass(2.0));
    stage.physics.apply_impulse(ball, Vec3::X * 4.0);
    stage.physics.apply_force(ball, Vec3::Y * 120.0);
    // The inertia is 2/5 m r² = 0.2.
    stage.physics.apply_torque(ball, Vec3::Z * 12.0);
    stage.run(5);
    close(stage.physics.velocity(ball), vec3(2.0, 1.0, 0.0), 1e-3);
    close(stage.physics.angular_velocity(ball), Vec3::Z, 1e-3);
    let scaled = at(9.0, 0.0, 0.0).scaled(Vec3::splat(2.0));
    let water = stage.spawn((scaled, Body::dynamic().density(1000.0), Collider::sphere(0.5)));
    near(stage.physics.mass(water).unwrap(), 4000.0 / 3.0 * PI, 0.1);
}

#[test]
fn changes_and_teleports_keep_the_velocity() {
    let mut stage = Stage::default();
    let floating = Body::dynamic().gravity_scale(0.0);
    let ball = stage.ball(Vec3::ZERO, floating.velocity(Vec3::X));
    stage.run(1);
    stage.insert(ball, floating.mass(7.0));
    stage.insert(ball, Collider::cuboid(Vec3::ONE));
    stage.insert(ball, at(0.0, 10.0, 0.0));
    stage.run(60);
    close(stage.at(ball), vec3(1.0, 10.0, 0.0), 1e-3);
    near(stage.physics.mass(ball).unwrap(), 7.0, 1e-4);
    stage.insert(ball, Body::fixed());
    stage.run(10);
    close(stage.at(ball), vec3(1.0, 10.0, 0.0), 1e-3);
    stage.insert(ball, Body::dynamic());
    stage.run(60);
    near(stage.at(ball).y, 10.0 - GRAVITY / 2.0, 0.03);
}

#[test]
fn kinematic_bodies_lift_others_and_keep_a_velocity() {
    let mut stage = Stage::default();
    let lift = stage.spawn((at(0.0, -0.5, 0.0), Body::kinematic(), Collider::cuboid(vec3(4.0, 1.0, 4.0))));
    let ball = stage.ball(Vec3::Y * 0.5, Body::dynamic());
    stage.run(200);
    for step in 1..=60 {
        stage.insert(lift, at(0.0, step as f32 * STEP - 0.5, 0.0));
        stage.run(1);
    }
    near(stage.at(ball).y, 1.5, 0.02);
    near(stage.physics.velocity(lift).y, 1.0, 1e-3);
    stage.physics.set_velocity(lift, Vec3::Y * 2.0);
    stage.physics.set_angular_velocity(lift, Vec3::Y);
    stage.run(60);
    near(stage.at(lift).y, 2.5, 1e-3);
    near(stage.transform(lift).rotation.angle_between(Quat::from_rotation_y(1.0)), 0.0, 2e-3);
}

#[test]
fn a_sleeping_body_falls_when_its_floor_moves_or_goes() {
    for remove in [false, true] {
        let (mut stage, floor) = Stage::floored();
        let ball = stage.ball(Vec3::Y * 0.5, Body::dynamic());
        stage.run(300);
        if remove {
            stage.despawn(floor)
        } else {
            stage.insert(floor, at(0.0, -50.0, 0.0))
        }
        stage.run(60);
        near(stage.at(ball).y, 0.5 - GRAVITY / 2.0, 0.2);
    }
}

#[test]
fn layers_choose_what_collides() {
    let (mut stage, _) = Stage::floored();
    let ghost = Collider::sphere(0.5).collides_with(!Layers::DEFAULT);
    let ghost = stage.spawn((at(0.0, 0.5, 0.0), Body::dynamic(), ghost));
    let other = stage.spawn((at(3.0, 0.5, 0.0), Body::dynamic(), Collider::sphere(0.5).layers(Layers::layer(4))));
    stage.run(60);
    near(stage.at(ghost).y, 0.5 - GRAVITY / 2.0, 0.03);
    near(stage.at(other).y, 0.5, 0.01);
}

#[test]
fn a_continuous_body_does_not_pass_a_thin_moving_wall() {
    let mut stage = Stage::default();
    stage.spawn((at(10.0, 0.0, 0.0), Body::kinematic(), Collider::cuboid(vec3(0.05, 9.0, 9.0))));
    let body = Body::dynamic().continuous().velocity(Vec3::X * 250.0);
    let bullet = stage.spawn((at(0.0, 0.0, 0.0), body, Collider::sphere(0.05)));
    stage.run(10);
    near(stage.at(bullet).x, 9.925, 0.05);
}

#[test]
fn two_runs_agree_bit_for_bit() {
    let run = || {
        let (mut stage, _) = Stage::floored();
        let place = |index: u32| vec3((index % 3) as f32 * 0.7, 1.0 + index as f32 * 0.9, (index % 5) as f32 * 0.3);
        let balls: Vec<_> = (0..40).map(|index| stage.ball(place(index), Body::dynamic())).collect();
        for pair in balls.chunks(2) {
            stage.spawn((Joint::rope(pair[0], pair[1], 2.0),));
        }
        stage.run(150);
        (balls.iter().map(|&ball| stage.transform(ball)).collect::<Vec<_>>(), stage.physics.events().to_vec())
    };
    let first = run();
    assert!(first.1.len() > 40);
    assert_eq!(first, run());
}
