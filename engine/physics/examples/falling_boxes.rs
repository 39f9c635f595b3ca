//! Times 2,000 boxes falling into a heap, through `Physics` and through rapier alone, step about.

use std::time::{Duration, Instant};

use glam::{Quat, Vec3};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder, Rotation, Vector};
use vulkiln_physics::{Body, Collider, Physics};
use vulkiln_scene::Transform;

const STEPS: u32 = 240;

fn main() {
    let (mut world, mut physics, mut bare) = (hecs::World::new(), Physics::new(), PhysicsWorld::new());
    world.spawn((Transform::IDENTITY, Collider::cuboid(Vec3::new(200.0, 1.0, 200.0))));
    bare.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(100.0, 0.5, 100.0));
    for index in 0..2000 {
        let [x, y, z] = [index % 20, index / 400 + 2, index / 20 % 20].map(|cell| cell as f32 * 1.8);
        let rotation = Quat::from_scaled_axis(Vec3::new(x, y, z));
        let transform = Transform::at(Vec3::new(x, y, z)).rotated(rotation);
        world.spawn((transform, Body::dynamic(), Collider::cuboid(Vec3::ONE)));
        let pose = Pose::from_parts(Vector::new(x, y, z), Rotation::from_array(rotation.to_array()));
        bare.insert(RigidBodyBuilder::dynamic().pose(pose), ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    }

    let mut times: [Vec<Duration>; 4] = Default::default();
    for _ in 0..STEPS {
        let start = Instant::now();
        for (entity, transform, body, collider) in
            world.query_mut::<(hecs::Entity, &Transform, Option<&Body>, &Collider)>()
        {
            physics.sync(entity, *transform, body, Some(collider), None);
        }
        let synced = Instant::now();
        physics.step(1.0 / 60.0);
        physics.clear_events();
        let stepped = Instant::now();
        for (entity, position, rotation) in physics.moved() {
            *world.query_one_mut::<&mut Transform>(entity).expect("spawned above") =
                Transform::at(position).rotated(rotation);
        }
        let written = Instant::now();
        bare.step();
        for (list, time) in
            times.iter_mut().zip([synced - start, stepped - synced, written - stepped, written.elapsed()])
        {
            list.push(time);
        }
    }
    for (name, mut list) in ["sync", "step", "write back", "rapier alone"].into_iter().zip(times) {
        list.sort();
        println!("{name}: median {:.2?}", list[list.len() / 2]);
    }
}
