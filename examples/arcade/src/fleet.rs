//! The invaders, who march as one.

use vulkiln::prelude::*;

use crate::FIELD;
use crate::art::{Art, INVADERS, at};

const COLUMNS: usize = 7;
const MARGIN: f32 = 14.0;

/// One of the fleet.
pub struct Invader {
    pub(crate) first_cell: usize,
    pub(crate) points: u32,
}

pub struct Fleet {
    pub wave: u32,
    /// 1 to the right, -1 to the left.
    heading: f32,
    until_bomb: f32,
    bombs: usize,
}

impl Fleet {
    pub fn arrive(world: &mut World, art: &Art, wave: u32) -> Self {
        for (row, first_cell) in INVADERS.into_iter().enumerate() {
            for column in 0..COLUMNS {
                let place = Vec2::new(88.0 + 24.0 * column as f32, 26.0 + 18.0 * row as f32);
                let invader = Invader { first_cell, points: 30 - 10 * row as u32 };
                world.spawn((at(place), art.sheet.sprite(first_cell), invader));
            }
        }
        Self { wave, heading: 1.0, until_bomb: 1.5, bombs: 0 }
    }

    /// Moves the fleet, the faster the fewer are left. It says where a bomb is dropped, if one is.
    pub fn march(&mut self, world: &mut World, seconds: f32) -> Option<Vec2> {
        let places = Self::places(world);
        let losses = (COLUMNS * INVADERS.len() - places.len()) as f32;
        let mut stride = Vec3::X * self.heading * (12.0 + 6.0 * self.wave as f32 + 1.5 * losses) * seconds;
        if places.iter().any(|place| !(MARGIN..FIELD.x - MARGIN).contains(&(place.x + stride.x))) {
            (stride, self.heading) = (Vec3::Y * 8.0, -self.heading);
        }
        for (transform, _) in world.query_mut::<(&mut Transform, &Invader)>() {
            transform.translation += stride;
        }

        self.until_bomb -= seconds;
        if self.until_bomb > 0.0 || places.is_empty() {
            return None;
        }
        (self.until_bomb, self.bombs) = (1.2 - 0.2 * self.wave as f32, self.bombs + 1);
        Some(places[self.bombs * 11 % places.len()])
    }

    pub fn places(world: &World) -> Vec<Vec2> {
        world.query::<(&Transform, &Invader)>().iter().map(|(transform, _)| transform.translation.truncate()).collect()
    }
}
