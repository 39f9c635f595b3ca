//! A small game to which things happen.
//!
//! `troubled_game FAULT CALLS` shows a toy and a green label in a window. The fault with that index in `Fault::ALL`
//! strikes after that many calls, and a dozen frames later the game prints whether it did. With `stay` it then runs on.
//!
//! `troubled_game storage|defaults LETTER` saves a value that is made of that letter, with no display.

use vulkiln::device::testing::{Fault, Faults, RecordingDriver};
use vulkiln::egui;
use vulkiln::prelude::*;

struct Troubled {
    toy: Toy,
    faults: Faults,
    frames: u32,
    stays: bool,
}

impl Game for Troubled {
    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        self.toy.draw(&mut context.device, &mut context.pipelines, &ToyInputs::default(), target)?;
        self.frames += u32::from(context.pipelines.is_idle());
        match self.frames {
            4 => context.window.request_size(150, 110),
            12.. if !self.stays => context.exit(),
            _ => {}
        }
        Ok(())
    }

    fn ui(&mut self, _: &mut Context, ui: &mut egui::Ui) {
        ui.label(egui::RichText::new("HHH").size(40.0).color(egui::Color32::from_rgb(0, 204, 51)));
    }

    fn end(&mut self, _: &mut Context) {
        println!("struck: {}", self.faults.have_struck());
    }
}

fn save(kind: &str, letter: &str, game: Troubled) -> Result {
    let app = App::new("").size(8, 8).data_folder(".").asset_folder(".").cache_folder(None);
    let mut run = app.device(|| RecordingDriver::default().device()).headless(|_| Ok(game))?;
    run.draw()?;
    let Context { storage, pipelines, .. } = run.context();
    if kind == "storage" {
        return storage.save("slot", &letter.repeat(4000));
    }
    pipelines.program("toy.frag").set("level", f32::from(letter.as_bytes()[0]))?;
    Ok(pipelines.program("toy.frag").save_defaults().map(drop)?)
}

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (faults, stays) = (Faults::new(), arguments.len() > 2);
    let game = Troubled { toy: Toy::new("toy.frag"), faults: faults.clone(), frames: 0, stays };
    let Ok(fault) = arguments[0].parse::<usize>() else {
        return save(&arguments[0], &arguments[1], game).map_or_else(|error| error.report(), |()| ExitCode::SUCCESS);
    };
    let faults = faults.at(arguments[1].parse().unwrap(), Fault::ALL[fault]);
    App::new("Troubled").size(160, 120).asset_folder(".").hot_reload(false).faults(faults).run(|_| Ok(game))
}
