//! Star Guard: shoot down two waves of invaders before they land. Arrows move, Space fires and Escape pauses.

mod art;
mod battle;
mod fleet;
mod screens;

use vulkiln::prelude::*;

use crate::art::Art;
use crate::battle::Battle;
pub use crate::battle::{Bomb, Ship};
pub use crate::fleet::Invader;

/// The playing field, in the sprites' pixels.
const FIELD: Vec2 = Vec2::new(320.0, 180.0);

/// What the player is looking at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    /// The first menu.
    Title,
    /// The battle.
    Playing,
    /// The battle, standing still.
    Paused,
    /// Every wave has been shot down.
    Won,
    /// The ship is gone, or the invaders have landed.
    Lost,
}

/// The game.
pub struct Arcade {
    screen: Screen,
    art: Art,
    battle: Battle,
    best: u32,
    /// Whether the menu's mark is on "Quit".
    would_quit: bool,
}

impl Arcade {
    /// Loads the assets and the best score, and shows the title.
    pub fn new(context: &mut Context) -> Result<Self> {
        let input = &mut context.input;
        input.bind("left", (Key::ArrowLeft, Key::A, Pad::LeftStickLeft, Pad::DpadLeft));
        input.bind("right", (Key::ArrowRight, Key::D, Pad::LeftStickRight, Pad::DpadRight));
        input.bind("other", (Key::ArrowUp, Key::ArrowDown, Pad::DpadUp, Pad::DpadDown));
        input.bind("fire", (Key::Space, Pad::West));
        input.bind("choose", (Key::Enter, Pad::South));
        input.bind("pause", (Key::Escape, Pad::Start));

        context.canvas.camera = Camera2d::letterbox(FIELD).effect("tube.post");
        context.canvas.background = Some(Color::hex(0x0b0a1e));
        let art = Art::load(&mut context.assets);
        context.audio.play_music(&art.music);
        let best = context.storage.load("best").unwrap_or_else(|error| {
            error.report();
            None
        });
        let battle = Battle::new(&mut context.world, &art);
        Ok(Self { screen: Screen::Title, art, battle, best: best.unwrap_or(0), would_quit: false })
    }

    /// What the player is looking at.
    pub fn screen(&self) -> Screen {
        self.screen
    }

    /// The points of this battle.
    pub fn score(&self) -> u32 {
        self.battle.score
    }

    fn finish(&mut self, context: &mut Context, screen: Screen) {
        self.screen = screen;
        context.audio.play(if screen == Screen::Won { &self.art.win } else { &self.art.lose });
        if self.battle.score > self.best {
            self.best = self.battle.score;
            // A disk that is full should not end the game.
            let _ = context.storage.save("best", &self.best).map_err(|error| error.report());
        }
    }

    fn follow_menu(&mut self, context: &mut Context) {
        self.would_quit ^= context.input.pressed("other");
        if !context.input.pressed("choose") {
            return;
        }
        if self.would_quit {
            return context.exit();
        }
        if self.screen != Screen::Paused {
            self.battle = Battle::new(&mut context.world, &self.art);
        }
        self.screen = Screen::Playing;
    }
}

impl Game for Arcade {
    fn fixed_update(&mut self, context: &mut Context) -> Result {
        if self.screen == Screen::Playing
            && let Some(screen) = self.battle.step(context, &self.art)?
        {
            self.finish(context, screen);
        }
        Ok(())
    }

    fn update(&mut self, context: &mut Context) -> Result {
        match (self.screen, context.input.pressed("pause")) {
            (Screen::Playing, true) => self.screen = Screen::Paused,
            (Screen::Paused, true) => (self.screen, self.would_quit) = (Screen::Playing, false),
            (Screen::Playing, false) => {}
            _ => self.follow_menu(context),
        }
        context.clock.set_paused(self.screen == Screen::Paused);
        self.battle.animate(context, &self.art)?;
        screens::draw(self, context);
        Ok(())
    }
}
