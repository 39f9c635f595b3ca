//! The simulation, driven as the engine drives it, against values worked out by hand.

mod bad_input;
mod bodies;
mod characters;
mod events;
mod joints;
mod queries;

use glam::{Vec3, vec3};
use hecs::{DynamicBundle, Entity, World};
use vulkiln_physics::{Body, Character, Collider, Joint, Physics};
use vulkiln_scene::Transform;

const STEP: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 9.81;

#[derive(Default)]
struct Stage {
    world: World,
    physics: Physics,
}

impl Stage {
    /// With a floor whose top is at 0.
    fn floored() -> (Self, Entity) {
        let mut stage = Self::default();
        let floor = stage.block(vec3(-100.0, -1.0, -100.0), vec3(100.0, 0.0, 100.0));
        (stage, floor)
    }

    fn spawn(&mut self, components: impl DynamicBundle) -> Entity {
        let entity = self.world.spawn(components);
        self.sync();
        entity
    }

    fn block(&mut self, least: Vec3, most: Vec3) -> Entity {
        self.spawn((Transform::at(least.midpoint(most)), Collider::cuboid(most - least)))
    }

    fn ball(&mut self, position: Vec3, body: Body) -> Entity {
        self.spawn((Transform::at(position), body, Collider::sphere(0.5)))
    }

    fn insert(&mut self, entity: Entity, component: impl hecs::Component) {
        self.world.insert_one(entity, component).unwrap();
        self.sync();
    }

    fn despawn(&mut self, entity: Entity) {
        self.world.despawn(entity).unwrap();
        self.physics.remove(entity);
    }

    fn sync(&mut self) {
        type Parts<'a> = (Entity, &'a Transform, Option<&'a Body>, Option<&'a Collider>, Option<&'a Character>);
        for (entity, transform, body, collider, character) in self.world.query_mut::<Parts>() {
            self.physics.sync(entity, *transform, body, collider, character);
        }
        for (entity, joint) in self.world.query_mut::<(Entity, &Joint)>() {
            self.physics.sync_joint(entity, Some(joint));
        }
    }

    fn run(&mut self, steps: u32) {
        for _ in 0..steps {
            self.sync();
            self.physics.step(STEP);
            for (entity, translation, rotation) in self.physics.moved() {
                let mut transform = self.world.get::<&mut Transform>(entity).unwrap();
                *transform = Transform { translation, rotation, ..*transform };
            }
        }
    }

    fn transform(&self, entity: Entity) -> Transform {
        *self.world.get::<&Transform>(entity).unwrap()
    }

    fn at(&self, entity: Entity) -> Vec3 {
        self.transform(entity).translation
    }
}

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::at(vec3(x, y, z))
}

#[track_caller]
fn near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
fn close(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.distance(expected) <= tolerance, "{found} is not within {tolerance} of {expected}");
}
