//! Errors with their source lines. A click on one asks for the editor.

use egui::text::LayoutJob;
use egui::{Color32, CursorIcon, FontId, Label, Sense, Stroke, TextFormat, Ui};
use vulkiln_live::BuildError;
use vulkiln_shader::{Diagnostic, MessageStyle};

use super::theme::{DIM, ERROR, LINK, TEXT, WARNING};
use crate::Error;
use crate::editor::Place;

/// A fault, as the terminal shows it.
pub(crate) struct Report {
    pub text: String,
    pub place: Option<Place>,
}

impl Report {
    pub fn all_of(error: &BuildError) -> Vec<Report> {
        let whole = |place| vec![Report { text: Error::from(error.clone()).labelled(), place }];
        match error {
            BuildError::Compile(diagnostics) => diagnostics.iter().map(Report::of_diagnostic).collect(),
            BuildError::Pipeline { path, .. } => whole(Some(Place::line(path, 1))),
            _ => whole(None),
        }
    }

    fn of_diagnostic(diagnostic: &Diagnostic) -> Report {
        let at = diagnostic.location();
        let place = Place { file: at.file.clone(), line: at.line.max(1), column: at.column.max(1) };
        Report { text: diagnostic.render(MessageStyle::Plain), place: Some(place) }
    }

    /// Returns its place if it was clicked.
    pub fn show(&self, ui: &mut Ui) -> Option<Place> {
        let background = ui.painter().add(egui::Shape::Noop);
        let text = ui.vertical(|ui| self.text(ui)).response.rect;
        let (place, row) = (self.place.as_ref()?, text.with_max_x(text.right().max(ui.clip_rect().right())));
        let response = ui.interact(row, ui.next_auto_id().with("report"), Sense::click());
        if response.hovered() {
            ui.painter().set(background, egui::Shape::rect_filled(row, 3, Color32::from_white_alpha(8)));
        }
        response.on_hover_cursor(CursorIcon::PointingHand).clicked().then(|| place.clone())
    }

    /// Source lines do not wrap, or the marks beneath them would point at the wrong text.
    fn text(&self, ui: &mut Ui) {
        let tone = if self.text.starts_with("warning") { WARNING } else { ERROR };
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, line) in self.text.trim_end().lines().enumerate() {
            let parts = parts(line, index == 0, tone);
            let label = Label::new(colored(parts));
            ui.add(if parts[0].0.ends_with('|') { label.extend() } else { label.wrap() });
        }
    }
}

fn colored(parts: [(&str, Color32); 2]) -> LayoutJob {
    let mut job = LayoutJob::default();
    for (text, color) in parts {
        let underline = if color == LINK { Stroke::new(1.0, LINK) } else { Stroke::NONE };
        job.append(text, 0.0, TextFormat { underline, ..TextFormat::simple(FontId::monospace(12.0), color) });
    }
    job
}

/// A line's label or gutter, and the rest of it, with their colours.
fn parts(line: &str, is_title: bool, tone: Color32) -> [(&str, Color32); 2] {
    let gutter = line.len() - line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).len();
    let is_numbered = !line[..gutter].trim().is_empty();
    let (end, start_color, color) = match &line[gutter..] {
        _ if is_title => (line.find(':').map_or(0, |colon| colon + 1), tone, Color32::WHITE),
        rest if rest.starts_with("--> ") => (gutter + 4, DIM, LINK),
        rest if rest.starts_with('|') => (gutter + 1, DIM, if is_numbered { TEXT } else { tone }),
        _ => (0, DIM, TEXT),
    };
    [(&line[..end], start_color), (&line[end..], color)]
}
