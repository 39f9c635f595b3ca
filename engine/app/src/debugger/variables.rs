//! The table of what a step can see.

use egui::{Button, Color32, Label, Rect, RichText, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use vulkiln_render::PixelTrace;
use vulkiln_vm::{StepKind, Trace, Value};

use super::study::Study;
use super::watch::Watched;
use crate::inspector::theme::{self, DIM, ERROR, TEXT, WARNING};

const NAME_WIDTH: f32 = 120.0;

/// Returns what to watch, if that was asked for.
pub(super) fn show(ui: &mut Ui, run: &PixelTrace, trace: &Trace, study: &Study, height: f32) -> Option<Watched> {
    let (cursor, mut wanted) = (study.cursor(), None);
    let visit = study.outline.visit(cursor);
    let area =
        ScrollArea::vertical().id_salt("variables").auto_shrink(false).max_height(height).min_scrolled_height(height);
    area.show(ui, |ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 16.0);
        ui.spacing_mut().button_padding = vec2(5.0, 0.0);
        for (index, step) in visit.steps.iter().filter_map(|&index| Some((index, trace.step(index)?))) {
            let name = match step.kind() {
                StepKind::Return => "result",
                StepKind::Condition | StepKind::NonFinite => step.name(),
                _ => continue,
            };
            if let Some(value) = step.value().filter(|value| index <= cursor && row(ui, name, value, true)) {
                wanted = Watched::new(run, index, None, &value);
            }
        }
        // The latest come first, since they are what the line is about.
        for (name, value, writer) in study.variables.iter().rev() {
            if row(ui, name, value, visit.steps.contains(writer)) {
                // Other pixels may have another index, so an element is known only where it was written.
                let is_element = name.contains('[');
                let (index, variable) = if is_element { (*writer, None) } else { (cursor, Some(name.as_str())) };
                wanted = Watched::new(run, index, variable, value);
            }
        }
        if study.variables.is_empty() {
            theme::note(ui, "There are no variables yet.");
        }
    });
    wanted
}

/// Says whether it is to be shown over the picture.
fn row(ui: &mut Ui, name: &str, value: &Value, is_new: bool) -> bool {
    let line = ui.horizontal(|ui| {
        let button = ui.add(Button::new(RichText::new("Show").small()));
        button.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Show {name}")));
        ui.allocate_ui(vec2(NAME_WIDTH, 16.0), |ui| {
            ui.set_width(NAME_WIDTH);
            ui.add(Label::new(RichText::new(name).monospace().color(if is_new { TEXT } else { DIM })).truncate());
        });
        swatch(ui, &value.numbers());
        let color = if !value.is_finite() {
            ERROR
        } else if is_new {
            WARNING
        } else {
            TEXT
        };
        let text = Label::new(RichText::new(format!("{value:.6}")).monospace().color(color));
        ui.add(text.truncate().show_tooltip_when_elided(false))
            .on_hover_text(RichText::new(value.to_string()).monospace());
        button.on_hover_text("As colour, over the whole picture").clicked()
    });
    line.inner
}

/// Only for what may be a colour.
pub(super) fn swatch(ui: &mut Ui, numbers: &[f64]) {
    let (rect, _): (Rect, _) = ui.allocate_exact_size(vec2(12.0, 12.0), Sense::hover());
    if let [red, green, blue] | [red, green, blue, _] = *numbers
        && [red, green, blue].iter().all(|channel| (0.0..=1.0).contains(channel))
    {
        let [red, green, blue] = [red, green, blue].map(|channel| (channel * 255.0).round() as u8);
        ui.painter().rect_filled(rect, 2, Color32::from_rgb(red, green, blue));
    }
}
