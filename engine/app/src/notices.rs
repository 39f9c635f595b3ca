//! What the engine tells the person at the keyboard, on standard error and on the screen.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Align2, Area, Color32, Frame, Id, Label, Order, RichText, ScrollArea, Ui};
use vulkiln_live::{Event, Pipelines};

use crate::Error;

const CONFIRMATION_STAYS: Duration = Duration::from_secs(2);
const MARGIN: f32 = 8.0;
const ERROR_FILL: Color32 = Color32::from_rgb(72, 12, 16);
const CONFIRMATION_FILL: Color32 = Color32::from_rgb(14, 62, 34);

/// Writes a line to standard error. Unlike `eprintln!` it does not panic when the terminal has gone.
pub(crate) fn print(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// What an error other than a shader's is about. Each has at most one at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    Frame,
    Model,
    Environment,
    Grading,
    Drop,
}

#[derive(Default)]
pub(crate) struct Notices {
    errors: BTreeMap<Subject, String>,
    confirmation: Option<(String, Instant)>,
}

impl Notices {
    /// Shows an error until [`Notices::clear`].
    pub fn fail(&mut self, subject: Subject, error: &Error) {
        let text = error.labelled();
        if self.errors.get(&subject) != Some(&text) {
            print(&text);
        }
        self.errors.insert(subject, text);
        self.confirmation = None;
    }

    pub fn clear(&mut self, subject: Subject) {
        self.errors.remove(&subject);
    }

    pub fn confirm_reload(&mut self, file: &Path, time: Duration) {
        let name = file.file_name().unwrap_or_default().display();
        let text = format!("reloaded {name} in {:.0} ms", time.as_secs_f64().max(0.001) * 1e3);
        print(&text);
        self.confirmation = Some((text, Instant::now()));
    }

    pub fn collect(&mut self, pipelines: &mut Pipelines) {
        for event in pipelines.take_events() {
            match event {
                Event::Reloaded { file, time } => self.confirm_reload(&file, time),
                Event::Failed(error) => {
                    print(Error::from(error).labelled());
                    self.confirmation = None;
                }
                Event::Warned(warnings) => print(warnings.to_string().trim_end()),
                _ => {}
            }
        }
    }

    pub fn show(&mut self, ui: &Ui, pipelines: &Pipelines) {
        let shader_errors = pipelines.errors().into_iter().map(|error| Error::from(error.clone()).labelled());
        let errors: Vec<_> = shader_errors.chain(self.errors.values().cloned()).collect();
        if !errors.is_empty() {
            error_panel(ui, &errors);
        }
        self.confirmation.take_if(|(_, since)| since.elapsed() > CONFIRMATION_STAYS);
        if let Some((text, _)) = &self.confirmation {
            let area =
                Area::new(Id::unique("reloaded")).anchor(Align2::RIGHT_TOP, [-MARGIN, MARGIN]).interactable(false);
            area.order(Order::Foreground).fade_in(false).show(ui.ctx(), |ui| {
                card(CONFIRMATION_FILL)
                    .show(ui, |ui| ui.add(Label::new(RichText::new(text).color(Color32::WHITE)).extend()));
            });
        }
    }
}

/// Along the bottom, and never up to the middle: the picture that survived is the point.
fn error_panel(ui: &Ui, errors: &[String]) {
    let room = ui.ctx().content_rect().size();
    let area = Area::new(Id::unique("errors")).anchor(Align2::LEFT_BOTTOM, [MARGIN, -MARGIN]);
    area.order(Order::Foreground).fade_in(false).show(ui.ctx(), |ui| {
        card(ERROR_FILL).show(ui, |ui| {
            ui.set_width((room.x - 4.0 * MARGIN).max(1.0));
            let height = (room.y * 0.45 - 3.0 * MARGIN).max(1.0);
            ScrollArea::both().auto_shrink([false, true]).max_height(height).min_scrolled_height(height).show(
                ui,
                |ui| {
                    for error in errors {
                        ui.add(
                            Label::new(RichText::new(error).monospace().color(Color32::from_rgb(255, 224, 220)))
                                .extend(),
                        );
                    }
                },
            );
        });
    });
}

fn card(fill: Color32) -> Frame {
    Frame::new().fill(fill).inner_margin(MARGIN).corner_radius(4)
}
