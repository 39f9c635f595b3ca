//! Players for the example games. They look at the world ten times a second, and can only hold keys.

use arcade::{Arcade, Bomb, Invader, Ship};
use platformer::{Ferry, Fireball, Platformer};
use vulkiln::hecs::Component;
use vulkiln::prelude::*;

/// The seconds between two looks.
pub const GLANCE: f32 = 0.1;

/// Every key that a pilot uses, with its name in X11.
pub const KEYS: [(Key, &str); 6] = [
    (Key::ArrowLeft, "Left"),
    (Key::ArrowRight, "Right"),
    (Key::ArrowUp, "Up"),
    (Key::ArrowDown, "Down"),
    (Key::Space, "space"),
    (Key::Enter, "Return"),
];

pub trait Piloted: Game + Sized {
    fn start(context: &mut Context) -> Result<Self>;

    /// `Title`, `Playing`, `Paused`, `Won` or `Lost`.
    fn screen_name(&self) -> String;

    /// The keys to hold until the next look. `leg` is the pilot's memory, and starts at 0.
    fn keys_to_win(&self, world: &mut World, leg: &mut usize) -> Vec<Key>;

    fn keys_to_lose(&self, world: &World) -> Vec<Key>;
}

fn places<T: Component>(world: &World) -> Vec<Vec3> {
    world.query::<(&Transform, &T)>().iter().map(|(transform, _)| transform.translation).collect()
}

fn toward(distance: f32, slack: f32, [less, more]: [Key; 2]) -> Option<Key> {
    (distance.abs() > slack).then_some(if distance < 0.0 { less } else { more })
}

const SIDEWAYS: [Key; 2] = [Key::ArrowLeft, Key::ArrowRight];

impl Piloted for Arcade {
    fn start(context: &mut Context) -> Result<Self> {
        Self::new(context)
    }

    fn screen_name(&self) -> String {
        format!("{:?}", self.screen())
    }

    /// It makes for a place ahead of the nearest invader, unless a bomb is about to land on the way.
    fn keys_to_win(&self, world: &mut World, last_sum: &mut usize) -> Vec<Key> {
        let (ship, invaders, bombs) = (places::<Ship>(world)[0], places::<Invader>(world), places::<Bomb>(world));
        let middle = (100.0 * invaders.iter().map(|place| place.x).sum::<f32>() / invaders.len() as f32) as usize;
        let speed = (middle as f32 - std::mem::replace(last_sum, middle) as f32) / 100.0 / GLANCE;
        let aims = invaders.iter().map(|place| place.x + speed.clamp(-60.0, 60.0) * (ship.y - place.y) / 240.0);
        let aim = aims.min_by(|a, b| (a - ship.x).abs().total_cmp(&(b - ship.x).abs())).unwrap_or(ship.x);
        let cost = |stride: &f32| {
            let near = bombs.iter().filter(|bomb| (-8.0..40.0).contains(&(ship.y - bomb.y)));
            let place = (ship.x + stride).clamp(10.0, 310.0);
            (aim - place).abs() + near.map(|bomb| 100.0 * (16.0 - (bomb.x - place).abs()).max(0.0)).sum::<f32>()
        };
        let stride = [0.0, -11.0, 11.0].into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0.0);
        toward(stride, 1.0, SIDEWAYS).into_iter().chain([Key::Space]).collect()
    }

    /// It catches the bombs.
    fn keys_to_lose(&self, world: &World) -> Vec<Key> {
        let ship = places::<Ship>(world)[0];
        let lowest =
            places::<Bomb>(world).into_iter().filter(|bomb| bomb.y < ship.y).max_by(|a, b| a.y.total_cmp(&b.y));
        lowest.and_then(|bomb| toward(bomb.x - ship.x, 6.0, SIDEWAYS)).into_iter().collect()
    }
}

impl Piloted for Platformer {
    fn start(context: &mut Context) -> Result<Self> {
        Self::new(context)
    }

    fn screen_name(&self) -> String {
        format!("{:?}", self.screen())
    }

    /// It runs from mark to mark, waits for the ferry, and jumps at edges and over the fireball.
    fn keys_to_win(&self, world: &mut World, leg: &mut usize) -> Vec<Key> {
        let (ferry, fireball) = (places::<Ferry>(world)[0], places::<Fireball>(world)[0]);
        let marks =
            [[0.0, -8.0], [5.5, -9.0], [5.5, -22.0], [ferry.x, ferry.z], [5.5, -36.5], [-0.5, -37.5], [-0.5, -46.0]];
        let hero = world.world_transform(self.hero()).unwrap().translation;
        let is_grounded = world.physics().character(self.hero()).grounded;
        let way = Vec3::new(marks[*leg][0] - hero.x, 0.0, marks[*leg][1] - hero.z);
        if way.abs().max_element() < 0.6 && is_grounded {
            *leg = (*leg + 1).min(marks.len() - 1);
            return Vec::new();
        }
        let waits = is_grounded
            && (*leg == 3 && hero.z > -23.0 && ferry.z < -26.0 || *leg == 4 && hero.z > -33.0 && ferry.z > -30.0);
        if waits {
            return Vec::new();
        }
        let ahead = hero + way.normalize_or_zero() * 0.6 + Vec3::Y;
        let filter = Filter::SOLID.excluding(self.hero());
        let is_at_edge = world.physics().cast_ray(ahead, Vec3::NEG_Y, 1.5, filter).is_none();
        let jumps = is_grounded && (is_at_edge || (1.2..2.2).contains(&(hero.z - fireball.z)));
        let keys = [toward(way.x, 0.45, SIDEWAYS), toward(way.z, 0.45, [Key::ArrowUp, Key::ArrowDown])];
        keys.into_iter().flatten().chain(jumps.then_some(Key::Space)).collect()
    }

    /// It walks into the lava.
    fn keys_to_lose(&self, _: &World) -> Vec<Key> {
        vec![Key::ArrowDown]
    }
}
