//! The sounds.

use vulkiln::app::Assets;
use vulkiln::prelude::*;

pub struct Sounds {
    pub music: Handle<Music>,
    pub jump: Handle<Sound>,
    pub land: Handle<Sound>,
    pub step: Handle<Sound>,
    pub collect: Handle<Sound>,
    pub hurt: Handle<Sound>,
    pub hum: Handle<Sound>,
    pub win: Handle<Sound>,
    pub lose: Handle<Sound>,
}

impl Sounds {
    pub fn load(assets: &mut Assets) -> Self {
        Self {
            music: assets.load("sounds/music.flac"),
            jump: assets.load("sounds/jump.wav"),
            land: assets.load("sounds/land.wav"),
            step: assets.load("sounds/step.wav"),
            collect: assets.load("sounds/collect.wav"),
            hurt: assets.load("sounds/hurt.wav"),
            hum: assets.load("sounds/hum.wav"),
            win: assets.load("sounds/win.wav"),
            lose: assets.load("sounds/lose.wav"),
        }
    }
}
