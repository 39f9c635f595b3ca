//! Pausing, stepping and scrubbing time, and saving what is shown.

use egui::{DragValue, ProgressBar, Slider, SliderClamping, Ui, vec2};

use super::theme::{self, Icon, icon_button};
use crate::capture::Capture;
use crate::notices::Subject;
use crate::{Clock, Context, Input, Key};

/// The time slider reaches at least this far, and then doubles as time passes its end.
const SHORTEST_TIMELINE: f64 = 15.0;

pub(super) struct Transport {
    timeline: f64,
    frames: u32,
    rate: u32,
}

impl Default for Transport {
    fn default() -> Self {
        Self { timeline: SHORTEST_TIMELINE, frames: 120, rate: 60 }
    }
}

impl Transport {
    pub fn show(&mut self, clock: &mut Clock, ui: &mut Ui) {
        ui.horizontal(|ui| {
            if icon_button(ui, Icon::Restart, "Restart", "F5").clicked() {
                clock.set_elapsed(0.0);
            }
            let (icon, name) = if clock.is_paused() { (Icon::Play, "Play") } else { (Icon::Pause, "Pause") };
            if icon_button(ui, icon, name, "F6").clicked() {
                clock.set_paused(!clock.is_paused());
            }
            if icon_button(ui, Icon::Step, "Step", "F7").clicked() {
                clock.nudge(1.0 / self.rate as f32);
            }
            self.timeline(clock, ui);
        });
    }

    fn timeline(&mut self, clock: &mut Clock, ui: &mut Ui) {
        const FIELD_WIDTH: f32 = 60.0;
        let mut time = clock.elapsed();
        self.timeline = if time == 0.0 && !clock.is_paused() { SHORTEST_TIMELINE } else { self.timeline };
        while time > self.timeline {
            self.timeline *= 2.0;
        }
        ui.spacing_mut().slider_width = (ui.available_width() - FIELD_WIDTH - ui.spacing().item_spacing.x).max(1.0);
        let slider = Slider::new(&mut time, 0.0..=self.timeline).clamping(SliderClamping::Edits).smart_aim(false);
        let scrubbed = ui.add(slider.show_value(false)).changed();
        let field = DragValue::new(&mut time).speed(0.01).fixed_decimals(2).suffix(" s").update_while_editing(false);
        let field = ui.add(field.range(-1e9..=1e9).min_size(vec2(FIELD_WIDTH, 0.0)));
        if scrubbed || field.changed() {
            clock.set_elapsed(time);
        }
        if scrubbed || field.changed() || field.has_focus() {
            clock.set_paused(true);
        }
    }

    pub fn show_capture(&mut self, context: &mut Context, ui: &mut Ui) {
        if let Some(capture) = &mut context.capture {
            ui.horizontal(|ui| {
                if ui.button("Stop").clicked() {
                    capture.stop();
                }
                let text = format!("{} of {}", capture.taken, capture.wanted);
                ui.add(ProgressBar::new(capture.taken as f32 / capture.wanted as f32).text(text));
            });
            return;
        }
        theme::row(ui, "Length", |ui| {
            ui.add(DragValue::new(&mut self.frames).range(1..=100_000).suffix(" frames"));
            ui.add(DragValue::new(&mut self.rate).range(1..=1000).suffix(" a second"));
        });
        ui.horizontal(|ui| {
            if ui.button("Save picture").on_hover_text("F12").clicked() {
                save_picture(context);
            }
            if ui.button("Save sequence").clicked() {
                match Capture::sequence(&context.capture_name, self.frames, self.rate) {
                    Ok(capture) => context.capture = Some(capture),
                    Err(error) => context.notices.fail(Subject::Action, &error),
                }
            }
        });
        theme::note(ui, "Files go to the working folder, without these panels.");
    }

    pub fn follow_keys(&self, context: &mut Context) {
        let Context { input, clock, .. } = context;
        let pressed = |key| Input::pressed(input, key);
        if pressed(Key::F5) {
            clock.set_elapsed(0.0);
        }
        clock.set_paused(clock.is_paused() != pressed(Key::F6));
        if pressed(Key::F7) {
            clock.nudge(1.0 / self.rate as f32);
        }
        if pressed(Key::F12) && context.capture.is_none() {
            save_picture(context);
        }
    }
}

fn save_picture(context: &mut Context) {
    context.capture = Some(Capture::picture(&context.capture_name));
}
