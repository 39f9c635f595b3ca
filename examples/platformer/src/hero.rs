//! The robot: how it runs and jumps, and how that looks and sounds.

use vulkiln::prelude::*;

use crate::Screen;
use crate::course::Kit;
use crate::sounds::Sounds;

const SPEED: f32 = 5.5;
const JUMP_SPEED: f32 = 9.5;
const GRAVITY: f32 = 25.0;
/// A jump still counts this long after the edge, or this long before the landing.
const GRACE: f32 = 0.12;

pub struct Hero {
    pub entity: Entity,
    /// The model is a child, so that it can turn by frames while the capsule goes by steps.
    model: Entity,
    velocity: Vec3,
    since_ground: f32,
    since_press: f32,
}

impl Hero {
    pub fn spawn(world: &mut World, kit: &Kit, place: Vec3) -> Result<Self> {
        let dust = Emitter::new("dust.particles").rate(0.0);
        let entity = world.spawn((Transform::at(place), Character::new(1.2, 0.3), dust));
        let mut animator = Animator::playing("Idle");
        animator.add_event("Run", 0.0, "footstep");
        animator.add_event("Run", 0.3, "footstep");
        animator.layer("greeting").mask(&["UpperArm.R"]);
        let model = world.spawn_child(entity, (kit.robot.clone(), animator))?;
        let hand = world.node(model, "Hand.L")?;
        world.spawn_child(hand, (Transform::at(Vec3::new(0.0, -0.08, 0.08)), kit.lamp.clone()))?;
        Ok(Self { entity, model, velocity: Vec3::ZERO, since_ground: 0.0, since_press: f32::INFINITY })
    }

    pub fn step(&mut self, context: &mut Context, sounds: &Sounds, is_steered: bool) -> Result {
        let Context { world, input, clock, audio, .. } = context;
        let (state, seconds) = (world.physics().character(self.entity), clock.delta());
        if state.grounded && self.velocity.y < -5.0 {
            audio.play(&sounds.land);
            world.get_mut::<Emitter>(self.entity)?.burst(16);
        }
        if state.grounded || state.hit_ceiling {
            self.velocity.y = 0.0;
        }
        self.since_ground = if state.grounded { 0.0 } else { self.since_ground + seconds };
        self.since_press = if is_steered && input.pressed("jump") { 0.0 } else { self.since_press + seconds };
        if self.since_ground < GRACE && self.since_press < GRACE {
            (self.velocity.y, self.since_ground, self.since_press) = (JUMP_SPEED, GRACE, GRACE);
            audio.play(&sounds.jump);
        }
        let wish = if is_steered { input.vector("left", "right", "back", "forward") * SPEED } else { Vec2::ZERO };
        self.velocity = self.velocity.move_towards(Vec3::new(wish.x, self.velocity.y, -wish.y), 60.0 * seconds);
        self.velocity.y -= GRAVITY * seconds;
        world.physics().move_character(self.entity, self.velocity);
        Ok(())
    }

    pub fn put_back(&mut self, world: &mut World, place: Vec3) -> Result {
        self.velocity = Vec3::ZERO;
        Ok(world.teleport(self.entity, Transform::at(place))?)
    }

    /// Waves with one arm, whatever the rest of it is doing.
    pub fn wave(&self, world: &mut World) -> Result {
        world.get_mut::<Animator>(self.model)?.layer("greeting").cross_fade("Wave", 0.1).once();
        Ok(())
    }

    pub fn present(&self, context: &mut Context, sounds: &Sounds, screen: Screen) -> Result {
        let Context { world, clock, audio, .. } = context;
        let is_running = self.velocity.with_y(0.0).length() > 0.5;
        let clip = match screen {
            Screen::Won => "Cheer",
            _ if self.since_ground >= GRACE && self.velocity.y > 0.0 => "Jump",
            _ if self.since_ground >= GRACE => "Fall",
            _ if is_running => "Run",
            _ => "Idle",
        };
        let animator = world.get_mut::<Animator>(self.model)?;
        animator.cross_fade(clip, 0.15);
        let greeting = animator.layer("greeting");
        if greeting.playback("Wave").is_some_and(|wave| wave.has_finished()) {
            greeting.fade_out(0.2);
        }
        if animator.events().any(|event| event == "footstep") {
            audio.play(Play::new(&sounds.step).volume(0.6));
            world.get_mut::<Emitter>(self.entity)?.burst(3);
        }
        if is_running || screen == Screen::Won {
            let heading = Quat::from_rotation_y(if is_running { self.velocity.x.atan2(self.velocity.z) } else { 0.0 });
            let rotation = &mut world.get_mut::<Transform>(self.model)?.rotation;
            *rotation = rotation.rotate_towards(heading, 14.0 * clock.delta());
        }
        Ok(())
    }
}
