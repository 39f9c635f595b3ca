//! The islands and all that stands on them.

use std::f32::consts::TAU;

use vulkiln::app::Assets;
use vulkiln::device::GpuKind;
use vulkiln::prelude::*;
use vulkiln::scene::Fog;

pub const LAVA_HEIGHT: f32 = -2.0;
pub const BEACON: Vec3 = Vec3::new(-0.5, 2.8, -46.0);

/// The middle of each island's top, with its width and length.
const ISLANDS: [([f32; 3], [f32; 2]); 7] = [
    ([0.0, 0.0, 0.0], [8.0, 8.0]),
    ([0.0, 0.6, -8.0], [4.0, 4.5]),
    ([5.5, 1.2, -9.5], [4.0, 5.0]),
    ([5.5, 1.2, -18.5], [5.0, 9.0]),
    ([5.5, 1.2, -36.0], [6.0, 6.0]),
    ([-0.5, 2.0, -37.5], [3.5, 4.5]),
    ([-0.5, 2.8, -45.0], [6.5, 7.0]),
];

pub const GEMS: [[f32; 3]; 5] =
    [[0.0, 1.4, -8.0], [5.5, 2.0, -9.0], [5.5, 2.0, -21.8], [5.5, 2.0, -36.5], [-0.5, 2.8, -37.5]];

/// The raft that crosses the widest gap.
pub struct Ferry;

/// It rolls from side to side, and burns.
pub struct Fireball;

pub struct Gem;

pub struct Island {
    /// Where the hero comes back after a fall: at its near end, where nothing rolls.
    pub refuge: Vec3,
}

/// It goes to and fro between its middle plus and minus `reach`.
struct Patrol {
    middle: Vec3,
    reach: Vec3,
    period: f32,
}

/// What every round is made of. It is kept, so that a restart loads and uploads nothing.
pub struct Kit {
    pub robot: Handle<Model>,
    pub lamp: Shape,
    islands: Vec<(Shape, Vec3)>,
    lava: Shape,
    crag: Shape,
    gem: Shape,
    fireball: Shape,
    ferry: Shape,
    crates: Shape,
    beacon: Shape,
}

impl Kit {
    pub fn load(assets: &mut Assets) -> Self {
        let rock: Handle<Material> = Material::dielectric(Color::WHITE, 0.9).with_surface("island.surface").into();
        let island = |(top, [width, length]): ([f32; 3], [f32; 2])| {
            let size = Vec3::new(width, top[1] - LAVA_HEIGHT + 0.5, length);
            (Shape::new(Geometry::rounded_cuboid(size, 0.2), &rock), size)
        };
        let outline = |points: &[[f32; 2]]| Vec::from_iter(points.iter().copied().map(Vec2::from));
        let crag = outline(&[[0.0, 1.0], [0.16, 0.95], [0.24, 0.55], [0.34, 0.45], [0.5, 0.0]]);
        let gem = outline(&[[0.0, 0.28], [0.18, 0.28], [0.33, 0.1], [0.0, -0.38]]);
        let beacon = outline(&[[0.0, 1.1], [0.6, 1.4], [0.65, 1.3], [0.2, 0.9], [0.2, 0.25], [0.6, 0.0]]);
        let brass: Handle<Material> = Material::metal(Color::hex(0xe8b868), 0.35).into();
        let glowing = |color: Vec3| Material::dielectric(Color::BLACK, 0.5).with(|it| it.emissive = color);
        Self {
            robot: assets.load("robot.glb"),
            lamp: Shape::new(Geometry::sphere_with_sides(0.07, 12), glowing(Vec3::new(1.0, 4.0, 5.0))),
            islands: ISLANDS.map(island).into(),
            lava: Shape::new(Geometry::plane(Vec2::splat(900.0)), Material::default().with_surface("lava.surface")),
            crag: Shape::new(Geometry::lathe(7, &crag), &rock),
            gem: Shape::new(Geometry::lathe(6, &gem), Material::default().with_surface("gem.surface")),
            fireball: Shape::new(Geometry::sphere_with_sides(0.4, 20), glowing(Vec3::new(6.0, 1.4, 0.2))),
            ferry: Shape::new(Geometry::rounded_cuboid(Vec3::new(3.0, 0.4, 3.4), 0.1), &brass),
            crates: Shape::new(
                Geometry::rounded_cuboid(Vec3::splat(0.7), 0.05),
                Material::dielectric(Color::hex(0xb07a45), 0.7),
            ),
            beacon: Shape::new(Geometry::lathe(24, &beacon), &brass),
        }
    }
}

pub fn set_sky(context: &mut Context) {
    let mut sky = Sky::default();
    (sky.sun_direction, sky.clouds, sky.ground) =
        (Vec3::new(-0.7, 0.5, 0.45).normalize(), 0.4, Vec3::new(0.3, 0.1, 0.05));
    let world = &mut context.world;
    world.environment = Environment::Sky(sky).into();
    world.fog = Some(Fog::new(0.004, 0.15));
    world.settings = Settings::new().exposure(Some(1.0)).shadow_cascades(2).shadow_distance(Some(35.0));
    if context.device.capabilities().gpu.kind == GpuKind::Software {
        (world.settings.msaa, world.settings.ambient_occlusion, world.settings.shadow_size) = (1, false, 1024);
    }
}

/// Spawns the course, and returns the beacon's flame.
pub fn build(world: &mut World, kit: &Kit) -> Result<Entity> {
    world.spawn((Transform::at(Vec3::Y * LAVA_HEIGHT), kit.lava.clone()));
    world.spawn((Transform::at(Vec3::new(2.0, LAVA_HEIGHT, -22.0)), Emitter::new("embers.particles").rate(120.0)));
    for ((top, _), (shape, size)) in ISLANDS.into_iter().zip(&kit.islands) {
        let middle = Vec3::from(top) - Vec3::Y * size.y / 2.0;
        let island = Island { refuge: Vec3::from(top) + Vec3::Z * (size.z / 2.0 - 1.2) };
        world.spawn((Transform::at(middle), shape.clone(), Collider::cuboid(*size), island));
    }
    for index in 0..18 {
        let wobble = |rate: f32| (index as f32 * rate).sin();
        let side = if index % 2 == 0 { -1.0 } else { 1.0 };
        let place = Vec3::new(2.5 + side * (17.0 + 7.0 * wobble(2.3)), LAVA_HEIGHT, 2.0 - 4.5 * index as f32);
        let size = Vec3::new(6.0, 7.0, 6.0) * (1.0 + 0.4 * wobble(1.7));
        world.spawn((Transform::at(place).rotated(Quat::from_rotation_y(index as f32)).scaled(size), kit.crag.clone()));
    }
    for (index, place) in GEMS.into_iter().enumerate() {
        let hue = InstanceValue(Vec4::X * (0.45 + 0.11 * index as f32));
        world.spawn((Transform::at(place.into()), kit.gem.clone(), hue, Collider::sphere(0.55).sensor(), Gem));
    }
    for place in [[-2.9, 0.35, -2.0], [-2.1, 0.35, -2.1], [-2.5, 1.05, -2.05], [2.6, 0.35, -1.0]] {
        let (body, collider) = (Body::dynamic().mass(8.0), Collider::cuboid(Vec3::splat(0.7)));
        world.spawn((Transform::at(place.into()), kit.crates.clone(), body, collider));
    }

    let crossing = Patrol { middle: Vec3::new(5.5, 1.0, -28.0), reach: Vec3::Z * 3.0, period: 6.0 };
    let deck = Collider::cuboid(Vec3::new(3.0, 0.4, 3.4));
    world.spawn((Transform::at(crossing.middle), kit.ferry.clone(), Body::kinematic(), deck, crossing, Ferry));
    let rolling = Patrol { middle: Vec3::new(5.5, 1.6, -17.5), reach: Vec3::X * 2.0, period: 2.5 };
    let (heat, shape) = (Collider::sphere(0.35).sensor(), kit.fireball.clone());
    let fireball = world.spawn((Transform::at(rolling.middle), shape, Body::kinematic(), heat, rolling, Fireball));
    let light = Light::point(4.0).color(Color::hex(0xff7a28)).range(4.0);
    world.spawn_child(fireball, (light, Emitter::new("flame.particles")))?;

    let beacon =
        world.spawn((Transform::at(BEACON), kit.beacon.clone(), Collider::cylinder(0.5, 1.4).offset(Vec3::Y * 0.7)));
    Ok(world.spawn_child(beacon, (Transform::at(Vec3::Y * 1.4), Emitter::new("flame.particles").rate(0.0)))?)
}

/// Puts what moves by itself where it is after this many seconds.
pub fn advance(world: &mut World, seconds: f32) {
    for (transform, patrol) in world.query_mut::<(&mut Transform, &Patrol)>() {
        transform.translation = patrol.middle + patrol.reach * (seconds * TAU / patrol.period).sin();
    }
    for (transform, _) in world.query_mut::<(&mut Transform, &Gem)>() {
        transform.rotation = Quat::from_rotation_y(1.5 * seconds);
    }
}
