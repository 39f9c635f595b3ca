//! The menu, in egui, and what is kept between runs. The mouse, the keyboard and gamepads all work it.

use vulkiln::egui::{self, Align2, Color32, RichText};
use vulkiln::prelude::*;

use crate::Screen;

#[derive(Clone, Copy)]
pub enum Choice {
    Start,
    Resume,
    Quit,
}

pub struct Menu {
    marked: usize,
    clicked: Option<Choice>,
    volume: f32,
    best_seconds: Option<f32>,
}

impl Menu {
    pub fn load(context: &mut Context) -> Self {
        // A file that cannot be read is reported, and the game starts without it.
        let load = |name| context.storage.load::<f32>(name).map_err(|error| error.report()).unwrap_or_default();
        Self { marked: 0, clicked: None, volume: load("volume").unwrap_or(0.8), best_seconds: load("best") }
    }

    pub fn record(&mut self, context: &Context, seconds: f32, is_won: bool) {
        if is_won && self.best_seconds.is_none_or(|best| seconds < best) {
            self.best_seconds = Some(seconds);
            save(context, "best", seconds);
        }
    }

    pub fn update(&mut self, context: &mut Context, screen: Screen) -> Option<Choice> {
        context.audio.set_group_volume(Group::MASTER, self.volume);
        let (input, choices) = (&context.input, choices(screen));
        if choices.is_empty() {
            self.marked = 0;
            return None;
        }
        if input.pressed("back") {
            self.marked += 1;
        } else if input.pressed("forward") {
            self.marked += choices.len() - 1;
        }
        self.marked %= choices.len();
        self.clicked.take().or(input.pressed("choose").then_some(choices[self.marked].1))
    }

    pub fn show(&mut self, context: &mut Context, ui: &mut egui::Ui, screen: Screen) {
        let (heading, color) = match screen {
            Screen::Playing => return,
            Screen::Title => ("Ember Isles", Color32::from_rgb(255, 190, 90)),
            Screen::Paused => ("Paused", Color32::WHITE),
            Screen::Won => ("The beacon is lit", Color32::from_rgb(120, 230, 120)),
            Screen::Lost => ("Out of lives", Color32::from_rgb(255, 90, 95)),
        };
        let frame = egui::Frame::new().fill(Color32::from_black_alpha(215)).corner_radius(14).inner_margin(24);
        egui::Area::new(egui::Id::unique("menu")).anchor(Align2::LEFT_CENTER, [48.0, 0.0]).show(ui.ctx(), |ui| {
            frame.show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 10.0;
                ui.label(RichText::new(heading).size(40.0).color(color));
                ui.label(
                    RichText::new("Gather the gems, and light the beacon.\nArrows run, and Space jumps.").size(16.0),
                );
                if let Some(best) = self.best_seconds {
                    ui.label(RichText::new(format!("Best time: {best:.1} s")).size(16.0));
                }
                for (index, &(text, choice)) in choices(screen).iter().enumerate() {
                    let button = egui::Button::new(RichText::new(text).size(22.0)).selected(index == self.marked);
                    if ui.add_sized([290.0, 40.0], button).clicked() {
                        self.clicked = Some(choice);
                    }
                }
                if ui
                    .add(egui::Slider::new(&mut self.volume, 0.0..=1.0).show_value(false).text("Volume"))
                    .drag_stopped()
                {
                    save(context, "volume", self.volume);
                }
                let mut is_fullscreen = context.window.is_fullscreen();
                if ui.checkbox(&mut is_fullscreen, "Full screen").changed() {
                    context.window.set_fullscreen(is_fullscreen);
                }
            });
        });
    }
}

fn choices(screen: Screen) -> &'static [(&'static str, Choice)] {
    match screen {
        Screen::Playing => &[],
        Screen::Title => &[("Play", Choice::Start), ("Quit", Choice::Quit)],
        Screen::Paused => &[("Go on", Choice::Resume), ("Start again", Choice::Start), ("Quit", Choice::Quit)],
        Screen::Won | Screen::Lost => &[("Play again", Choice::Start), ("Quit", Choice::Quit)],
    }
}

/// A disk that is full should not end the game.
fn save(context: &Context, name: &str, value: f32) {
    let _ = context.storage.save(name, &value).map_err(|error| error.report());
}
