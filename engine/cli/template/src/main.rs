//! Roll the ball, and collect every ring before the time runs out.

#[cfg(test)]
mod tests;

use std::f32::consts::{FRAC_PI_2, TAU};

use vulkiln::prelude::*;

const RINGS: usize = 8;
const SECONDS: f32 = 20.0;
const ACCELERATION: f32 = 18.0;
const BALL_RADIUS: f32 = 0.5;
const FLOOR_SIZE: f32 = 12.0;

fn main() -> ExitCode {
    App::new(env!("CARGO_PKG_NAME")).run(Rings::new)
}

/// The game's state.
struct Rings {
    ball: Entity,
    velocity: Vec3,
    collected: usize,
    seconds_left: f32,
    chime: Handle<Sound>,
}

/// A component that marks what can be collected.
struct Ring;

impl Rings {
    fn new(context: &mut Context) -> Result<Self> {
        let Context { world, input, assets, .. } = context;
        input.bind("left", [Key::ArrowLeft, Key::A]);
        input.bind("right", [Key::ArrowRight, Key::D]);
        input.bind("down", [Key::ArrowDown, Key::S]);
        input.bind("up", [Key::ArrowUp, Key::W]);
        input.bind("restart", [Key::Enter, Key::Space]);

        world.clear();
        world.spawn((Viewpoint::new(), Transform::at(Vec3::new(0.0, 11.0, 12.0)).looking_at(Vec3::Z * 0.8)));
        let floor = Geometry::rounded_cuboid(Vec3::new(FLOOR_SIZE, 0.6, FLOOR_SIZE), 0.2);
        world.spawn((Shape::new(floor, Material::dielectric([0.08, 0.2, 0.22], 0.8)), Transform::at(Vec3::Y * -0.3)));
        let ring = Shape::new(Geometry::torus(0.35, 0.1), Material::metal([1.0, 0.7, 0.2], 0.35));
        for index in 0..RINGS {
            let around = Quat::from_rotation_y(TAU * index as f32 / RINGS as f32);
            let upright = around * Quat::from_rotation_x(FRAC_PI_2);
            world.spawn((Ring, ring.clone(), Transform::at(around * Vec3::new(4.5, 0.6, 0.0)).rotated(upright)));
        }
        let ball = Shape::new(Geometry::sphere(BALL_RADIUS), Material::default().with_surface("ball.surface"));
        let ball = world.spawn((ball, InstanceValue::default(), Transform::at(Vec3::Y * BALL_RADIUS)));
        Ok(Self { ball, velocity: Vec3::ZERO, collected: 0, seconds_left: SECONDS, chime: assets.load("collect.wav") })
    }

    /// What to tell the player once the game is over.
    fn ending(&self) -> Option<&'static str> {
        if self.collected == RINGS { Some("You win!") } else { (self.seconds_left <= 0.0).then_some("Time is up") }
    }

    /// Moves the ball, and returns where it is.
    fn roll(&mut self, context: &mut Context, seconds: f32) -> Result<Vec3> {
        let push = context.input.vector("left", "right", "down", "up");
        self.velocity += (Vec3::new(push.x, 0.0, -push.y) * ACCELERATION - 2.5 * self.velocity) * seconds;
        let ball = context.world.get_mut::<Transform>(self.ball)?;
        let edge = Vec3::splat(FLOOR_SIZE / 2.0 - BALL_RADIUS);
        let moved = (ball.translation + self.velocity * seconds).clamp(-edge, edge) - ball.translation;
        ball.translation += moved;
        ball.rotation = (Quat::from_scaled_axis(Vec3::Y.cross(moved) / BALL_RADIUS) * ball.rotation).normalize();
        self.velocity = moved / seconds;
        Ok(ball.translation)
    }
}

impl Game for Rings {
    /// Called 60 times a second, whatever the frame rate.
    fn fixed_update(&mut self, context: &mut Context) -> Result {
        let seconds = context.clock.fixed_delta();
        context.world.get_mut::<InstanceValue>(self.ball)?.0.x *= 1.0 - 6.0 * seconds;
        if self.ending().is_some() {
            if context.input.pressed("restart") {
                *self = Self::new(context)?;
            }
            return Ok(());
        }
        // The clock waits for the first move.
        if self.velocity != Vec3::ZERO || self.seconds_left < SECONDS {
            self.seconds_left = (self.seconds_left - seconds).max(0.0);
        }

        let ball = self.roll(context, seconds)?;
        let mut touched = Vec::new();
        for (ring, at, _) in context.world.query_mut::<(Entity, &mut Transform, &Ring)>() {
            at.rotation = (Quat::from_rotation_y(2.0 * seconds) * at.rotation).normalize();
            if at.translation.distance(ball) < BALL_RADIUS + 0.4 {
                touched.push(ring);
            }
        }
        for ring in touched {
            context.world.despawn(ring);
            context.world.get_mut::<InstanceValue>(self.ball)?.0.x = 1.0;
            context.audio.play(Play::new(&self.chime).pitch(1.0 + 0.06 * self.collected as f32));
            self.collected += 1;
        }
        Ok(())
    }

    /// Called before each frame.
    fn update(&mut self, context: &mut Context) -> Result {
        if context.input.pressed(Key::Escape) {
            context.exit();
        }
        let (size, hud) = (context.hud.size(), &mut context.hud);
        hud.rectangle([0.0, 0.0], [size.x, 52.0]).anchor([0.0, 0.0]).color(Color::BLACK.with_alpha(0.6));
        hud.text(format!("Rings {} / {RINGS}", self.collected), [20.0, 10.0]).size(28.0);
        hud.text(format!("{:.1} s", self.seconds_left), [size.x - 20.0, 10.0]).size(28.0).align(Align::Right);
        if let Some(ending) = self.ending() {
            hud.text(format!("{ending}\nPress Enter to play again"), size / 2.0).size(44.0).centered();
        } else if self.seconds_left == SECONDS {
            hud.text("Roll with the arrow keys or WASD", [size.x / 2.0, size.y - 32.0]).size(24.0).centered();
        }
        Ok(())
    }
}
