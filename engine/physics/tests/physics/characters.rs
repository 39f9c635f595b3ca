use glam::{Quat, Vec2};
use vulkiln_physics::{CharacterState, Filter, Layers};
use vulkiln_scene::Geometry;

use crate::*;

/// A character moved as a game would move it.
struct Hero {
    entity: Entity,
    rise: f32,
}

impl Hero {
    fn new(stage: &mut Stage, feet: Vec3) -> Self {
        Self { entity: stage.spawn((Transform::at(feet), Character::new(1.8, 0.3))), rise: 0.0 }
    }

    fn standing(stage: &mut Stage, above: Vec3) -> Self {
        let mut hero = Self::new(stage, above);
        assert!(hero.walk(stage, Vec3::ZERO, 60).grounded);
        hero
    }

    fn walk(&mut self, stage: &mut Stage, across: Vec3, steps: u32) -> CharacterState {
        for _ in 0..steps {
            self.rise -= 25.0 * STEP;
            stage.physics.move_character(self.entity, across.with_y(self.rise));
            stage.run(1);
            let state = stage.physics.character(self.entity);
            if state.grounded || state.hit_ceiling {
                self.rise = 0.0;
            }
        }
        stage.physics.character(self.entity)
    }

    /// Never leaving the ground, and never slowed.
    #[track_caller]
    fn stride(&mut self, stage: &mut Stage, across: Vec3, steps: u32) {
        for _ in 0..steps {
            let state = self.walk(stage, across, 1);
            let smooth = state.velocity.with_y(0.0).distance(across) < 0.02;
            assert!(state.grounded && smooth, "at {} going {across}: {state:?}", stage.at(self.entity));
        }
    }
}

/// A box of each kind of collider.
fn boxes(size: Vec3) -> [Collider; 3] {
    [Collider::cuboid(size), Collider::mesh(Geometry::cuboid(size)), Collider::hull(Geometry::cuboid(size))]
}

/// A floor, and a slope that rises from the origin along X.
fn ramp(degrees: f32, kind: usize) -> Stage {
    let (mut stage, _) = Stage::floored();
    let collider = boxes(vec3(40.0, 1.0, 20.0))[kind].clone().offset(Vec3::Y * -0.5);
    stage.spawn((at(0.0, 0.0, 0.0).rotated(Quat::from_rotation_z(degrees.to_radians())), collider));
    stage
}

#[test]
fn seams_in_floors_and_walls_are_not_felt() {
    for (tile, far) in boxes(Vec3::ONE).iter().flat_map(|tile| [(tile, 0.0), (tile, 300.0)]) {
        let mut stage = Stage::default();
        for x in (0..12).map(|x| x as f32 + far) {
            for (y, z) in [(-0.5, 0.0), (-0.5, 1.0), (0.5, 2.0), (1.5, 2.0)] {
                stage.spawn((at(x, y, z), tile.clone()));
            }
        }
        let mut hero = Hero::standing(&mut stage, vec3(far, 0.5, 0.5));
        for (across, steps) in [(Vec3::X * 7.0, 60), (Vec3::X * -0.3, 200), (vec3(-4.0, 0.0, 0.5), 60)] {
            hero.stride(&mut stage, across, steps);
            near(stage.at(hero.entity).y, 0.0, 1e-3);
        }
        hero.walk(&mut stage, vec3(5.0, 0.0, 5.0), 60);
        close(stage.at(hero.entity), vec3(far + 7.0, 0.0, 1.2), 0.02);
    }
}

#[test]
fn it_lands_exactly_from_any_speed_and_jumps_clear() {
    for speed in [1.0, 30.0, 390.0] {
        let mut stage = Stage::default();
        let floor = stage.spawn((at(0.0, 0.0, 0.0), Collider::mesh(Geometry::plane(Vec2::splat(500.0)))));
        let mut hero = Hero { rise: -speed, ..Hero::new(&mut stage, Vec3::Y * 10.0) };
        assert_eq!(hero.walk(&mut stage, Vec3::X, 60).ground, Some(floor));
        close(stage.at(hero.entity), Vec3::X, 1e-3);
        near(stage.physics.events()[0].impact().unwrap().speed, (speed * speed + 500.0).sqrt(), 0.6);
        hero.rise = 1.0;
        assert!(!hero.walk(&mut stage, Vec3::X, 1).grounded);
    }
}

#[test]
fn a_ceiling_stops_a_jump() {
    let (mut stage, _) = Stage::floored();
    stage.block(vec3(-5.0, 2.0, -5.0), vec3(5.0, 3.0, 5.0));
    let mut hero = Hero { rise: 20.0, ..Hero::standing(&mut stage, Vec3::ZERO) };
    assert!(hero.walk(&mut stage, Vec3::ZERO, 1).hit_ceiling);
    near(stage.at(hero.entity).y, 0.2, 1e-3);
}

#[test]
fn gentle_slopes_are_walked_and_stood_on() {
    for (degrees, kind) in [10.0f32, 30.0, 48.0].into_iter().flat_map(|degrees| [0, 1, 2].map(|kind| (degrees, kind))) {
        let mut stage = ramp(degrees, kind);
        let mut hero = Hero::standing(&mut stage, Vec3::X * -2.0);
        hero.stride(&mut stage, Vec3::X * 8.0, 60);
        hero.stride(&mut stage, Vec3::ZERO, 120);
        let angle = degrees.to_radians();
        close(stage.at(hero.entity), vec3(6.0, 6.0 * angle.tan() + 0.3 / angle.cos() - 0.3, 0.0), 5e-3);
        hero.stride(&mut stage, vec3(-16.0, 0.0, 2.0), 30);
        close(stage.at(hero.entity), vec3(-2.0, 0.0, 1.0), 5e-3);
    }
}

#[test]
fn steep_slopes_are_walls_and_slides() {
    for (kind, speed) in [(0, 0.05), (0, 8.0), (1, 3.0), (2, 3.0)] {
        let mut stage = ramp(60.0, kind);
        let mut hero = Hero::new(&mut stage, vec3(2.0, 5.0, 0.0));
        assert!(!hero.walk(&mut stage, Vec3::X * speed, 30).grounded);
        assert!(hero.walk(&mut stage, Vec3::X * speed, 200).grounded);
        close(stage.at(hero.entity), vec3(-0.3 * 30f32.to_radians().tan(), 0.0, 0.0), 0.01);
    }
}

#[test]
fn stairs_are_climbed_and_descended_on_the_ground() {
    for (kind, speed) in [0, 1, 2].into_iter().flat_map(|kind| [0.5, 3.0, 9.0].map(|speed| (kind, speed))) {
        let (mut stage, _) = Stage::floored();
        for stair in (0..6).map(|stair| stair as f32) {
            stage.spawn((at(6.0 + 0.4 * stair, 0.125 + 0.25 * stair, 0.0), boxes(vec3(10.0, 0.25, 4.0))[kind].clone()));
        }
        let mut hero = Hero::standing(&mut stage, Vec3::ZERO);
        let steps = (6.0 * 60.0 / speed) as u32;
        for (way, height) in [(1.0, 1.5), (-1.0, 0.0)] {
            for _ in 0..steps {
                let state = hero.walk(&mut stage, Vec3::X * speed * way, 1);
                assert!(state.grounded, "{kind} {speed} {way} at {}", stage.at(hero.entity));
            }
            close(stage.at(hero.entity), vec3(3.0 + 3.0 * way, height, 0.0), 0.05);
        }
    }
}

#[test]
fn the_step_height_is_a_limit() {
    for (height, end) in [(0.3, vec3(4.0, 0.3, 0.0)), (0.32, Vec3::X * 0.7), (0.55, Vec3::X * 0.7)] {
        let (mut stage, _) = Stage::floored();
        stage.block(vec3(1.0, 0.0, -5.0), vec3(9.0, height, 5.0));
        let mut hero = Hero::standing(&mut stage, Vec3::ZERO);
        hero.walk(&mut stage, Vec3::X * 4.0, 60);
        close(stage.at(hero.entity), end, 0.01);
    }
}

#[test]
fn it_falls_from_a_cliff_and_stands_in_a_crevice() {
    let mut stage = Stage::default();
    stage.block(vec3(-5.0, -1.0, -5.0), vec3(0.0, 0.0, 5.0));
    let mut hero = Hero::standing(&mut stage, Vec3::X * 0.1);
    assert!(!hero.walk(&mut stage, Vec3::X * 2.0, 6).grounded);

    let mut stage = ramp(65.0, 0);
    let wall = Collider::cuboid(vec3(40.0, 1.0, 20.0)).offset(Vec3::Y * -0.5);
    stage.spawn((at(0.0, 0.0, 0.0).rotated(Quat::from_rotation_z(-65f32.to_radians())), wall));
    let mut hero = Hero::standing(&mut stage, vec3(0.5, 3.0, 0.0));
    hero.stride(&mut stage, Vec3::Z, 30);
    close(stage.at(hero.entity), vec3(0.0, 0.3 / 65f32.to_radians().cos() - 0.3, 0.5), 0.01);
}

#[test]
fn it_rides_a_platform_that_moves_and_turns() {
    for collider in boxes(vec3(6.0, 0.5, 6.0)) {
        let mut stage = Stage::default();
        let platform = stage.spawn((at(0.0, 0.0, 0.0), Body::kinematic(), collider));
        let mut hero = Hero::standing(&mut stage, vec3(2.0, 1.0, 0.0));
        for time in (1..300).map(|step| step as f32 * STEP) {
            let place = at(3.0 * time, 4.0 * (3.0 * time).sin(), 0.0).rotated(Quat::from_rotation_y(2.0 * time));
            stage.insert(platform, place);
            hero.stride(&mut stage, Vec3::ZERO, 1);
            close(stage.at(hero.entity), place.to_affine().transform_point3(vec3(2.0, 0.25, 0.0)), 2e-3);
            close(stage.transform(hero.entity).rotation * Vec3::X, place.rotation * Vec3::X, 2e-3);
        }
    }
}

#[test]
fn it_lands_on_a_rising_lift_and_can_turn_there() {
    let mut stage = Stage::default();
    let body = Body::kinematic().velocity(Vec3::Y * 8.0);
    let lift = stage.spawn((at(0.0, 0.0, 0.0), body, Collider::mesh(Geometry::plane(Vec2::splat(9.0)))));
    let mut hero = Hero::standing(&mut stage, Vec3::Y * 5.0);
    stage.insert(hero.entity, stage.transform(hero.entity).rotated(Quat::from_rotation_y(1.0)));
    close(hero.walk(&mut stage, Vec3::ZERO, 1).ground_velocity, Vec3::Y * 8.0, 1e-2);
    close(stage.at(hero.entity), stage.at(lift), 1e-3);
    stage.insert(hero.entity, at(50.0, 0.0, 0.0));
    assert!(!hero.walk(&mut stage, Vec3::ZERO, 1).grounded);
    close(stage.at(hero.entity), Vec3::X * 50.0, 0.01);
}

#[test]
fn a_moving_wall_pushes_it_but_not_through_scenery() {
    let (mut stage, _) = Stage::floored();
    stage.block(vec3(3.0, 0.0, -9.0), vec3(3.1, 3.0, 9.0));
    stage.spawn((at(-1.0, 1.0, 0.0), Body::kinematic().velocity(Vec3::X * 2.0), Collider::cuboid(vec3(1.0, 4.0, 9.0))));
    let mut hero = Hero::new(&mut stage, Vec3::ZERO);
    hero.walk(&mut stage, Vec3::ZERO, 60);
    close(stage.at(hero.entity), Vec3::X * 1.8, 1e-3);
    for _ in 0..120 {
        hero.walk(&mut stage, Vec3::ZERO, 1);
        let feet = stage.at(hero.entity);
        assert!(feet.x < 2.71 && feet.y > -0.01, "{feet}");
    }
}

#[test]
fn it_pushes_what_is_light_and_stands_on_crates() {
    // Friction holds 500 kg with 2450 N.
    for (mass, reached, tolerance) in [(10.0, 4.0, 0.35), (500.0, 0.7, 0.02)] {
        let (mut stage, _) = Stage::floored();
        let cube = stage.spawn((at(1.5, 0.5, 0.0), Body::dynamic().mass(mass), Collider::cuboid(Vec3::ONE)));
        let mut hero = Hero::standing(&mut stage, Vec3::ZERO);
        hero.walk(&mut stage, Vec3::X * 2.0, 120);
        near(stage.at(hero.entity).x, reached, tolerance);
        near(stage.at(cube).x - stage.at(hero.entity).x, 0.8, 0.05);
        stage.insert(hero.entity, Transform::at(stage.at(cube) + Vec3::Y * 2.0));
        assert_eq!(hero.walk(&mut stage, Vec3::ZERO, 120).ground, Some(cube));
        near(stage.at(hero.entity).y, 1.0, 0.01);
    }
}

#[test]
fn characters_block_each_other_unless_layers_say_not() {
    for (meets, reached) in [(Layers::ALL, 1.4), (Layers::DEFAULT, 4.0)] {
        let (mut stage, _) = Stage::floored();
        stage.spawn((at(2.0, 0.0, 0.0), Character::new(1.8, 0.3).layers(Layers::layer(1))));
        let mut hero = Hero::standing(&mut stage, Vec3::Y * -0.2);
        stage.insert(hero.entity, Character::new(1.8, 0.3).collides_with(meets));
        hero.walk(&mut stage, Vec3::X * 4.0, 60);
        close(stage.at(hero.entity), Vec3::X * reached, 0.01);
    }
}

#[test]
fn a_long_wander_over_rough_ground_never_sinks() {
    let height = |x: f32, z: f32| 0.8 * (0.9 * x).sin() * (1.3 * z).cos() + 0.02 * (x * x + z * z);
    let terrain = Geometry::parametric([60, 60], |uv| {
        let Vec2 { x, y: z } = uv * 60.0 - 30.0;
        (vec3(x, height(x, z), z), Vec3::Y)
    });
    let mut stage = Stage::default();
    stage.spawn((at(0.0, 0.0, 0.0), Collider::mesh(terrain)));
    let mut hero = Hero::standing(&mut stage, Vec3::Y);
    let mut distance = 0.0;
    for turn in 0..100 {
        let before = stage.at(hero.entity);
        let across = Quat::from_rotation_y(turn as f32 * 2.4) * Vec3::X * 7.0;
        if hero.walk(&mut stage, across, 25).grounded && turn % 3 == 0 {
            hero.rise = 9.0;
        }
        let feet = stage.at(hero.entity);
        distance += feet.distance(before);
        let below = stage.physics.cast_ray(feet + Vec3::Y, Vec3::NEG_Y, 50.0, Filter::SOLID.excluding(hero.entity));
        assert!(below.is_some_and(|hit| hit.distance > 0.995), "{feet}: {below:?}");
    }
    assert!(distance > 250.0, "of 292 m it went {distance}");
}

#[test]
fn in_a_clutter_of_tilted_shapes_it_never_overlaps_or_sticks() {
    let mut seed = 7u32;
    let mut random = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    let (mut stage, _) = Stage::floored();
    for index in 0..200 {
        let size = vec3(random(), random(), random()) + 1.2;
        let [cuboid, mesh, hull] = boxes(size);
        let shapes = [cuboid, mesh, hull, Collider::sphere(size.x / 2.0), Collider::cylinder(size.x / 2.0, size.y)];
        let place = at(random() * 14.0, random() + 0.5, random() * 14.0);
        let rotation = Quat::from_scaled_axis(vec3(random(), random(), random()) * 2.0);
        stage.spawn((place.rotated(rotation), shapes[index % 5].clone()));
    }
    let mut hero = Hero::new(&mut stage, Vec3::Y * 5.0);
    let others = Filter::SOLID.excluding(hero.entity);
    let mut airborne = 0;
    for _ in 0..600 {
        let across = vec3(random(), 0.0, random()) * 9.0 - stage.at(hero.entity) * 0.3;
        for _ in 0..20 {
            let state = hero.walk(&mut stage, across, 1);
            let place = stage.transform(hero.entity);
            airborne = if state.grounded { 0 } else { airborne + 1 };
            for centre in [0.3, 0.6, 0.9, 1.2, 1.5].map(|height| place.translation + Vec3::Y * height) {
                assert_eq!(stage.physics.overlap_sphere(centre, 0.295, others), [], "{centre}");
            }
            assert!(airborne < 120 && state.velocity.with_y(0.0).length() < 40.0, "{place:?} {state:?}");
            if state.grounded && random() > 0.95 {
                hero.rise = 8.0;
            }
        }
    }
}

#[test]
fn it_keeps_its_place_on_a_rocking_deck_and_balls_bounce_off_it() {
    let mut stage = Stage::default();
    let deck = stage.spawn((at(0.0, 0.0, 0.0), Body::kinematic(), Collider::cuboid(vec3(8.0, 1.0, 8.0))));
    let mut hero = Hero::standing(&mut stage, vec3(3.0, 1.0, 0.0));
    for step in 1..=240 {
        let tilt = Quat::from_rotation_z(0.5 * (step as f32 / 120.0 * std::f32::consts::TAU).sin());
        stage.insert(deck, at(0.0, 0.0, 0.0).rotated(tilt));
        hero.stride(&mut stage, Vec3::ZERO, 1);
    }
    let body = Body::dynamic().gravity_scale(0.0).velocity(Vec3::X * 10.0);
    let ball = stage.spawn((at(0.0, 1.4, 0.0), body, Collider::sphere(0.2).restitution(0.5)));
    hero.stride(&mut stage, Vec3::ZERO, 40);
    close(stage.at(hero.entity), vec3(3.0, 0.5, 0.0), 2e-3);
    near(stage.physics.velocity(ball).x, -5.0, 0.1);
    let mut hits = stage.physics.events().iter().filter(|event| event.other(ball).is_some());
    near(hits.next().unwrap().impact().unwrap().speed, 10.0, 0.1);
    assert_eq!(hits.map(|event| event.began()).collect::<Vec<_>>(), [false]);
}
