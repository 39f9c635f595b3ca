//! An example game in a window, for a test to play with real keys: `piloted_game arcade|platformer`.
//!
//! It prints the keys that its pilot wants, and time stands still until those are the ones that are held. So the game
//! goes the same way however slow the machine is. It plays to win, and then to lose, and prints each new screen.

mod pilots;

use vulkiln::egui;
use vulkiln::prelude::*;

use crate::pilots::{GLANCE, KEYS, Piloted};

struct Lockstep<G> {
    game: G,
    screen: String,
    wanted: Vec<Key>,
    leg: usize,
    has_won: bool,
    /// Whether time has passed since the pilot last looked.
    has_moved: bool,
    glances: u32,
}

impl<G: Piloted> Lockstep<G> {
    fn start(context: &mut Context) -> Result<Self> {
        context.clock.set_speed(0.0);
        let (game, screen, wanted) = (G::start(context)?, String::new(), Vec::new());
        Ok(Self { game, screen, wanted, leg: 0, has_won: false, has_moved: true, glances: 0 })
    }
}

impl<G: Piloted> Game for Lockstep<G> {
    fn fixed_update(&mut self, context: &mut Context) -> Result {
        self.game.fixed_update(context)
    }

    fn update(&mut self, context: &mut Context) -> Result {
        self.game.update(context)?;
        let screen = self.game.screen_name();
        if screen != self.screen {
            println!("{screen}");
            (self.has_won, self.screen) = (self.has_won || screen == "Won", screen);
            (self.has_moved, self.wanted) = (true, Vec::new());
        }
        if self.screen != "Playing" {
            return Ok(());
        }
        if std::mem::take(&mut self.has_moved) {
            let wanted = match self.has_won {
                true => self.game.keys_to_lose(&context.world),
                false => self.game.keys_to_win(&mut context.world, &mut self.leg),
            };
            if wanted != std::mem::replace(&mut self.wanted, wanted.clone()) {
                let names: Vec<_> =
                    KEYS.iter().filter(|(key, _)| wanted.contains(key)).map(|(_, name)| *name).collect();
                println!("hold {}", names.join(" "));
            }
        }
        if KEYS.iter().all(|(key, _)| context.input.down(*key) == self.wanted.contains(key)) {
            context.clock.nudge(GLANCE);
            context.clock.set_paused(false);
            (self.has_moved, self.glances) = (true, self.glances + 1);
        }
        Ok(())
    }

    /// Most frames of the play are left blank, which a software driver would take minutes over.
    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        if self.screen != "Playing" || self.has_moved && self.glances.is_multiple_of(25) {
            return self.game.draw(context, target);
        }
        Ok(context
            .device
            .render_pass(&RenderTargets::new("blank").color(ColorTarget::clear(target, [0.0; 4])), |_| {})?)
    }

    fn ui(&mut self, context: &mut Context, ui: &mut egui::Ui) {
        self.game.ui(context, ui);
    }
}

fn main() -> ExitCode {
    let name = std::env::args().nth(1).unwrap_or_default();
    let app =
        App::new(&name).size(480, 360).asset_folder(format!("{}/examples/{name}/assets", env!("CARGO_MANIFEST_DIR")));
    match name.as_str() {
        "arcade" => app.run(Lockstep::<arcade::Arcade>::start),
        _ => app.run(Lockstep::<platformer::Platformer>::start),
    }
}
