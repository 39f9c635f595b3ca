//! Ember Isles: gather the gems and light the beacon, without falling into the lava. Arrows or WASD run, Space jumps,
//! Escape pauses, and F3 shows the colliders.

mod course;
mod hero;
mod menu;
mod round;
mod sounds;

use vulkiln::egui;
use vulkiln::prelude::*;

use crate::course::Kit;
pub use crate::course::{Ferry, Fireball};
use crate::menu::{Choice, Menu};
use crate::round::Round;
use crate::sounds::Sounds;

/// What the player is looking at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    /// The first menu.
    Title,
    /// The course.
    Playing,
    /// The course, standing still.
    Paused,
    /// The beacon is lit.
    Won,
    /// The last life is gone.
    Lost,
}

/// The game.
pub struct Platformer {
    screen: Screen,
    kit: Kit,
    sounds: Sounds,
    round: Round,
    menu: Menu,
}

impl Platformer {
    /// Loads the assets and the settings, and shows the title.
    pub fn new(context: &mut Context) -> Result<Self> {
        let input = &mut context.input;
        input.bind("left", (Key::ArrowLeft, Key::A, Pad::LeftStickLeft));
        input.bind("right", (Key::ArrowRight, Key::D, Pad::LeftStickRight));
        input.bind("back", (Key::ArrowDown, Key::S, Pad::LeftStickDown));
        input.bind("forward", (Key::ArrowUp, Key::W, Pad::LeftStickUp));
        input.bind("jump", (Key::Space, Pad::South));
        input.bind("choose", (Key::Enter, Pad::South));
        input.bind("pause", (Key::Escape, Pad::Start));

        let (kit, sounds) = (Kit::load(&mut context.assets), Sounds::load(&mut context.assets));
        course::set_sky(context);
        context.audio.play_music(&sounds.music);
        let round = Round::new(context, &kit, &sounds)?;
        Ok(Self { screen: Screen::Title, kit, sounds, round, menu: Menu::load(context) })
    }

    /// What the player is looking at.
    pub fn screen(&self) -> Screen {
        self.screen
    }

    /// The player's entity.
    pub fn hero(&self) -> Entity {
        self.round.hero.entity
    }

    /// How many gems have been gathered, and how many lives are left.
    pub fn gems_and_lives(&self) -> (usize, u32) {
        (self.round.gems, self.round.lives)
    }

    fn follow(&mut self, context: &mut Context, choice: Choice) -> Result {
        match choice {
            Choice::Quit => context.exit(),
            Choice::Resume => self.screen = Screen::Playing,
            Choice::Start => {
                (self.round, self.screen) = (Round::new(context, &self.kit, &self.sounds)?, Screen::Playing)
            }
        }
        Ok(())
    }
}

impl Game for Platformer {
    fn fixed_update(&mut self, context: &mut Context) -> Result {
        if let Some(screen) = self.round.step(context, &self.sounds, self.screen == Screen::Playing)? {
            self.screen = screen;
            self.menu.record(context, self.round.seconds, screen == Screen::Won);
        }
        Ok(())
    }

    fn update(&mut self, context: &mut Context) -> Result {
        match (self.screen, context.input.pressed("pause")) {
            (Screen::Playing, true) => self.screen = Screen::Paused,
            (Screen::Paused, true) => self.screen = Screen::Playing,
            _ => {}
        }
        if let Some(choice) = self.menu.update(context, self.screen) {
            self.follow(context, choice)?;
        }
        context.clock.set_paused(self.screen == Screen::Paused);
        context.audio.set_group_paused(Group::EFFECTS, self.screen == Screen::Paused);
        context.world.draws_physics ^= context.input.pressed(Key::F3);
        self.round.present(context, &self.sounds, self.screen)
    }

    fn ui(&mut self, context: &mut Context, ui: &mut egui::Ui) {
        self.menu.show(context, ui, self.screen);
    }
}
