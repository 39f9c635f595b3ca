use std::f32::consts::TAU;

use glam::Quat;

use crate::*;

fn hanging(position: Vec3) -> (Stage, Entity, Entity) {
    let mut stage = Stage::default();
    let hook = stage.spawn((at(0.0, 0.0, 0.0), Body::fixed()));
    let bob = stage.spawn((Transform::at(position), Body::dynamic().mass(2.0), Collider::sphere(0.1)));
    (stage, hook, bob)
}

#[test]
fn a_pendulum_has_the_textbook_period() {
    for hinged in [false, true] {
        let (mut stage, hook, bob) = hanging(Quat::from_rotation_z(0.1) * Vec3::NEG_Y * 2.0);
        stage.spawn((if hinged {
            Joint::hinge(hook, bob, Vec3::ZERO, Vec3::Z)
        } else {
            Joint::ball(hook, bob, Vec3::ZERO)
        },));
        let mut crossings = Vec::new();
        for step in 0..400 {
            let before = stage.at(bob).x;
            stage.run(1);
            if before > 0.0 && stage.at(bob).x <= 0.0 {
                crossings.push(step as f32 * STEP);
            }
        }
        near(crossings[1] - crossings[0], TAU * (2.0 / GRAVITY).sqrt(), 0.03);
    }
}

#[test]
fn each_joint_lets_a_weight_down_as_far_as_it_should() {
    let check = |joint: fn(Entity, Entity) -> Joint, start: Vec3, end: Vec3| {
        let (mut stage, hook, bob) = hanging(start);
        stage.spawn((joint(hook, bob),));
        stage.run(300);
        close(stage.at(bob), end, 0.02);
        assert_eq!(stage.physics.take_notices(), []);
    };
    let down = Vec3::NEG_Y;
    check(Joint::fixed, down, down);
    check(|a, b| Joint::rope(a, b, 3.0), down, down * 3.0);
    check(|a, b| Joint::spring(a, b, 1.0, 100.0, 20.0), down, down * (1.0 + 2.0 * GRAVITY / 100.0));
    check(|a, b| Joint::slider(a, b, Vec3::Y).limits(-0.5, 2.0), down, down * 1.5);
    check(|a, b| Joint::slider(a, b, Vec3::Y).servo(0.5, 200.0, 40.0), down, down * (0.5 + 2.0 * GRAVITY / 200.0));
    check(|a, b| Joint::slider(a, b, Vec3::Y).motor(-0.2, 1000.0), down, down * 2.0);
    let sagged = vec3(0.5f32.cos(), -0.5f32.sin(), 0.0);
    check(|a, b| Joint::hinge(a, b, Vec3::ZERO, Vec3::Z).limits(-0.5, 1.0), Vec3::X, sagged);
}

#[test]
fn a_motor_can_be_reversed_without_moving_the_limits() {
    let (mut stage, hook, wheel) = hanging(Vec3::ZERO);
    let hinge = Joint::hinge(hook, wheel, Vec3::ZERO, Vec3::Y).limits(-0.25, 2.0);
    let joint = stage.spawn((hinge.motor(1.0, 100.0),));
    stage.run(60);
    close(stage.transform(wheel).rotation.to_scaled_axis(), Vec3::Y, 0.02);
    stage.insert(joint, hinge.motor(-1.0, 100.0));
    stage.run(120);
    close(stage.transform(wheel).rotation.to_scaled_axis(), Vec3::Y * -0.25, 0.02);
}

#[test]
fn a_joint_waits_for_its_bodies_and_lets_go_of_them() {
    let (mut stage, hook, _) = hanging(Vec3::X * 9.0);
    let late = stage.spawn((at(0.0, -1.0, 0.0),));
    let joint = stage.spawn((Joint::fixed(hook, late),));
    stage.run(5);
    stage.insert(late, Body::dynamic());
    stage.run(200);
    near(stage.at(late).y, -1.0, 0.01);
    stage.despawn(hook);
    stage.run(60);
    near(stage.at(late).y, -1.0 - GRAVITY / 2.0, 0.1);
    stage.despawn(joint);
    stage.run(1);
}
