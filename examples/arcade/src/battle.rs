//! The rules: the ship, what flies, and what it hits.

use vulkiln::hecs::Component;
use vulkiln::prelude::*;

use crate::art::{Art, BOMB, SHIP, SHOT, at};
use crate::fleet::{Fleet, Invader};
use crate::{FIELD, Screen};

pub const WAVES: u32 = 2;
const SHIP_HEIGHT: f32 = FIELD.y - 14.0;

/// The player's ship.
pub struct Ship;

/// What an invader drops.
pub struct Bomb;

struct Shot;

/// Pixels a second, downward.
struct Fall(f32);

/// The seconds since it began.
struct Explosion(f32);

pub struct Battle {
    pub score: u32,
    pub lives: u32,
    pub fleet: Fleet,
    ship: Entity,
    until_loaded: f32,
    /// The seconds for which the ship cannot be hit again.
    shield: f32,
}

impl Battle {
    pub fn new(world: &mut World, art: &Art) -> Self {
        world.clear();
        let sprite = art.sheet.sprite(SHIP).shader("shield.sprite");
        let ship = world.spawn((at(Vec2::new(FIELD.x / 2.0, SHIP_HEIGHT)), sprite, Ship));
        Self { score: 0, lives: 3, fleet: Fleet::arrive(world, art, 1), ship, until_loaded: 0.0, shield: 0.0 }
    }

    /// Plays one fixed step, and says how the battle has ended if it has.
    pub fn step(&mut self, context: &mut Context, art: &Art) -> Result<Option<Screen>> {
        let seconds = context.clock.delta();
        let ship = self.steer(context, art)?;
        let world = &mut context.world;
        if let Some(place) = self.fleet.march(world, seconds) {
            world.spawn((at(place), art.sheet.sprite(BOMB), Fall(70.0), Bomb));
        }
        let mut gone = Vec::new();
        for (entity, transform, fall) in world.query_mut::<(Entity, &mut Transform, &Fall)>() {
            transform.translation.y += fall.0 * seconds;
            gone.extend((!(-8.0..FIELD.y + 8.0).contains(&transform.translation.y)).then_some(entity));
        }
        gone.into_iter().for_each(|entity| world.despawn(entity));
        self.strike(context, art, ship)?;

        let invaders = Fleet::places(&context.world);
        if self.lives == 0 || invaders.iter().any(|place| place.y > SHIP_HEIGHT - 12.0) {
            return Ok(Some(Screen::Lost));
        }
        if invaders.is_empty() {
            if self.fleet.wave == WAVES {
                return Ok(Some(Screen::Won));
            }
            self.fleet = Fleet::arrive(&mut context.world, art, self.fleet.wave + 1);
        }
        Ok(None)
    }

    /// Moves and fires, and says where the ship now is.
    fn steer(&mut self, context: &mut Context, art: &Art) -> Result<Vec2> {
        let Context { world, input, clock, audio, .. } = context;
        let place = &mut world.get_mut::<Transform>(self.ship)?.translation;
        place.x = (place.x + input.axis("left", "right") * 110.0 * clock.delta()).clamp(10.0, FIELD.x - 10.0);
        let place = place.truncate();
        self.until_loaded -= clock.delta();
        self.shield = (self.shield - clock.delta()).max(0.0);
        if (input.down("fire") || input.pressed("fire")) && self.until_loaded <= 0.0 {
            self.until_loaded = 0.3;
            world.spawn((at(place - Vec2::Y * 8.0), art.sheet.sprite(SHOT).additive(), Fall(-240.0), Shot));
            audio.play(Play::new(&art.shoot).volume(0.5).pan(side(place)));
        }
        Ok(place)
    }

    fn strike(&mut self, context: &mut Context, art: &Art, ship: Vec2) -> Result {
        let Context { world, audio, .. } = context;
        for (invader, place) in all::<Invader>(world) {
            if let Some(shot) = touching::<Shot>(world, place) {
                self.score += world.get::<Invader>(invader)?.points;
                world.despawn(shot);
                world.despawn(invader);
                world.spawn((at(place), art.sheet.sprite(art.explosion.frame(0.0)), Explosion(0.0)));
                audio.play(Play::new(&art.explode).pan(side(place)));
            }
        }
        if let Some(bomb) = touching::<Bomb>(world, ship).filter(|_| self.shield == 0.0) {
            (self.lives, self.shield) = (self.lives - 1, 1.5);
            world.despawn(bomb);
            world.spawn((at(ship), art.sheet.sprite(art.explosion.frame(0.0)), Explosion(0.0)));
            world.set_hidden(self.ship, self.lives == 0);
            audio.play(&art.hit);
        }
        Ok(())
    }

    /// What only shows, and so goes by frames.
    pub fn animate(&self, context: &mut Context, art: &Art) -> Result {
        let Context { world, clock, canvas, .. } = context;
        let beat = |rate: f64| (clock.elapsed() * rate) as usize % 2;
        for (sprite, invader) in world.query_mut::<(&mut Sprite, &Invader)>() {
            sprite.region = art.sheet.region(invader.first_cell + beat(3.0));
        }
        let shield = if self.lives > 0 { self.shield } else { 0.0 };
        let ship = world.get_mut::<Sprite>(self.ship)?;
        (ship.region, ship.instance.x) = (art.sheet.region(SHIP + beat(12.0)), shield);
        canvas.camera.effects[0].set("jolt", (shield - 1.0).max(0.0));

        let mut over = Vec::new();
        for (entity, sprite, Explosion(age)) in world.query_mut::<(Entity, &mut Sprite, &mut Explosion)>() {
            *age += clock.delta();
            sprite.region = art.sheet.region(art.explosion.frame(*age));
            over.extend(art.explosion.is_finished(*age).then_some(entity));
        }
        over.into_iter().for_each(|entity| world.despawn(entity));
        Ok(())
    }
}

fn all<T: Component>(world: &World) -> Vec<(Entity, Vec2)> {
    world
        .query::<(Entity, &Transform, &T)>()
        .iter()
        .map(|(entity, at, _)| (entity, at.translation.truncate()))
        .collect()
}

fn touching<T: Component>(world: &World, place: Vec2) -> Option<Entity> {
    all::<T>(world).into_iter().find(|(_, other)| (*other - place).abs().max_element() < 8.0).map(|(entity, _)| entity)
}

/// How far to the left or right a sound from this place is heard.
fn side(place: Vec2) -> f32 {
    place.x / FIELD.x - 0.5
}
