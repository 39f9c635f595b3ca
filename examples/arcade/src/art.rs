//! The pictures and sounds.

use vulkiln::app::Assets;
use vulkiln::prelude::*;

/// Where things start in `sprites.png`, which has eight cells to a row.
pub const SHIP: usize = 0;
pub const INVADERS: [usize; 3] = [24, 16, 8];
pub const EXPLOSION: usize = 32;
pub const SHOT: usize = 40;
pub const BOMB: usize = 41;
pub const HEART: usize = 42;

pub struct Art {
    pub sheet: Atlas,
    pub explosion: SpriteAnimation,
    pub music: Handle<Music>,
    pub shoot: Handle<Sound>,
    pub explode: Handle<Sound>,
    pub hit: Handle<Sound>,
    pub win: Handle<Sound>,
    pub lose: Handle<Sound>,
}

impl Art {
    pub fn load(assets: &mut Assets) -> Self {
        let picture: Handle<Image> = assets.load("sprites.png");
        Self {
            sheet: Atlas::grid(Sprite::new(picture).crisp(), [16, 16], [8, 6]),
            explosion: SpriteAnimation::new(EXPLOSION..EXPLOSION + 6, 16.0).once(),
            music: assets.load("sounds/music.flac"),
            shoot: assets.load("sounds/shoot.wav"),
            explode: assets.load("sounds/explode.wav"),
            hit: assets.load("sounds/hit.wav"),
            win: assets.load("sounds/win.wav"),
            lose: assets.load("sounds/lose.wav"),
        }
    }
}

/// Where an entity stands on the canvas.
pub fn at(place: Vec2) -> Transform {
    Transform::at(place.extend(0.0))
}
