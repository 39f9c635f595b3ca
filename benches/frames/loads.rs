//! Vulkiln's worlds for the frame benchmark, built as a game would build them.

use std::collections::HashMap;

use vulkiln::app::Error;
use vulkiln::prelude::*;

use crate::crowds;
use crate::plan::Plan;

const BODIES: u32 = 2000;
const PARTICLES: u32 = 500_000;

/// On a scene's camera and its moving nodes: the node's index, and where the file has it.
pub struct Home(pub usize, pub Transform);

/// An entity for each node of a flat scene, as Bevy has.
pub fn scene(world: &mut World, scene: &Scene, plan: &Plan) -> Result {
    let (mut shapes, mut last) = (HashMap::new(), None);
    for (id, node) in scene.nodes() {
        let (place, home) = (node.transform, Home(id.index(), node.transform));
        if node.parent.is_some() || scene.primitives(id).len() > 1 {
            return Err(Error::new(format_args!("node {} has a parent or several primitives", id.index())));
        } else if let [primitive] = scene.primitives(id) {
            let make = || Shape::new(primitive.geometry.clone(), scene.material(primitive.material).clone());
            let shape = last.insert(shapes.entry(node.mesh).or_insert_with(make).clone()).clone();
            if plan.moves(id.index()) {
                world.spawn((place, shape, home))
            } else {
                world.spawn((place, shape))
            };
        } else if let Some(light) = node.light {
            world.spawn((place, light));
        } else if let Some(projection) = node.camera {
            let mut viewpoint = Viewpoint::new();
            viewpoint.projection = projection;
            world.spawn((place, viewpoint, home));
        }
    }
    // Bevy has no sun unless the file has, so the sky's is put under the horizon. A file's takes its place.
    let mut sky = Sky::default();
    sky.sun_direction = Vec3::NEG_Y;
    world.environment = Environment::Sky(sky).into();
    let out_of_view = std::env::var("OUT_OF_VIEW").map_or(Ok(0), |count| count.parse())?;
    last.into_iter().for_each(|shape| add_out_of_view(world, &shape, out_of_view));
    Ok(())
}

/// In a block that starts a kilometre behind the origin.
fn add_out_of_view(world: &mut World, shape: &Shape, count: u32) {
    for index in 0..count {
        let cell = Vec3::new((index % 100) as f32 - 50.0, (index / 100 % 100) as f32, (index / 10_000) as f32);
        world.spawn((Transform::at(cell * 2.0 + Vec3::Z * 1000.0), shape.clone()));
    }
}

pub fn sprites(context: &mut Context, plan: &Plan) {
    let sheet = Sprite::new(context.assets.load::<Image>(&plan.file)).crisp();
    let atlas = Atlas::grid(sheet, [crowds::CELL; 2], crowds::CELLS);
    context.canvas.camera.look_at(Vec2::ZERO);
    for (cell, [x, y], velocity) in (0..crowds::SPRITES).map(crowds::sprite) {
        context.world.spawn((atlas.sprite(cell), Transform::at(Vec3::new(x, y, 0.0)), velocity));
    }
}

pub fn characters(context: &mut Context, plan: &Plan) {
    let robot: Handle<Model> = context.assets.load(&plan.file);
    stage(&mut context.world, crowds::EYE.into(), crowds::FLOOR_SIDE);
    for (place, angle, start) in (0..crowds::CHARACTERS).map(crowds::character) {
        let mut animator = Animator::default();
        animator.play("Run").seek(start);
        context.world.spawn((
            robot.clone(),
            Transform::at(place.into()).rotated(Quat::from_rotation_y(angle)),
            animator,
        ));
    }
}

/// Boxes that fall into a heap.
pub fn bodies(world: &mut World) {
    stage(world, Vec3::new(0.0, 34.0, 40.0), 200.0);
    world.spawn((Transform::at(Vec3::Y * -0.5), Collider::cuboid(Vec3::new(200.0, 1.0, 200.0))));
    let shape = Shape::new(Geometry::cuboid(Vec3::ONE), Material::dielectric([0.8, 0.5, 0.2], 0.6));
    for index in 0..BODIES {
        let cell = Vec3::from([index % 20, index / 400 + 2, index / 20 % 20].map(|cell| cell as f32 * 1.8));
        let place = Transform::at(cell - Vec3::new(17.1, 0.0, 17.1)).rotated(Quat::from_scaled_axis(cell));
        world.spawn((place, shape.clone(), Body::dynamic(), Collider::cuboid(Vec3::ONE)));
    }
}

pub fn particles(world: &mut World) {
    let swirl = CustomShader::text("swirl.particles", include_str!("swirl.particles"));
    world.environment = Environment::Uniform(Vec3::ZERO).into();
    world.spawn((Viewpoint::new(), Transform::at(crowds::EYE.into()).looking_at(Vec3::ZERO)));
    world.spawn((Emitter::new(swirl).rate(0.0).with_burst(PARTICLES),));
}

/// A floor, a sun and a camera.
fn stage(world: &mut World, eye: Vec3, side: f32) {
    let facing_the_origin = |from: Vec3| Transform::at(from).looking_at(Vec3::ZERO);
    let material = Material::dielectric(crowds::FLOOR_COLOR, crowds::FLOOR_ROUGHNESS);
    world.spawn((Shape::new(Geometry::plane(Vec2::splat(side)), material),));
    world.spawn((Light::directional(crowds::SUN_LUX), facing_the_origin(crowds::TOWARD_SUN.into())));
    world.spawn((Viewpoint::new(), facing_the_origin(eye)));
}
