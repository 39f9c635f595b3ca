//! The profiler: the CPU's and the GPU's time in each pass.

use egui::{Align2, Rect, Role, Sense, TextStyle, Ui, WidgetInfo, vec2};
use vulkiln_device::{Features, PassTiming};

use super::theme::{self, ACCENT, DIM, TEXT};
use crate::Context;

/// The share of the latest frame in each figure. Less would lag, and more would flicker.
const SMOOTHING: f32 = 0.1;
/// A pass that no longer runs is listed until its figures have faded to this many milliseconds.
const FADED: f32 = 1e-3;
const COLUMN_WIDTH: f32 = 58.0;

/// Smoothed, in the order of the frame. Passes of one name count as one.
#[derive(Default)]
pub(super) struct Timings {
    rows: Vec<Row>,
    frame: Option<f32>,
}

struct Row {
    name: String,
    /// On the CPU, and on the GPU.
    milliseconds: [Option<f32>; 2],
}

impl Timings {
    pub fn show(&mut self, context: &Context, ui: &mut Ui) {
        self.follow([context.device.cpu_timings(), context.device.timings()]);
        let latest = ui.input(|input| input.unstable_dt) * 1e3;
        let frame = *self.frame.insert(smooth(self.frame, latest));
        let (rate, draws) = (1e3 / frame.max(1e-3), context.device.draw_count());
        ui.label(format!("{frame:.1} ms a frame, {rate:.0} a second, {draws} draws"));
        ui.spacing_mut().item_spacing.y = 2.0;
        let totals =
            [0, 1].map(|side| self.rows.iter().filter_map(|row| row.milliseconds[side]).fold(0.0, |a, b| a + b));
        line(ui, "ms", ["CPU", "GPU"].map(|title| (title.to_owned(), 0.0)));
        for Row { name, milliseconds } in &self.rows {
            let cell =
                |side: usize| milliseconds[side].map(|time| (format!("{time:.2}"), time / totals[side].max(1e-6)));
            line(ui, name, [0, 1].map(|side| cell(side).unwrap_or_default()));
        }
        line(ui, "all", totals.map(|total| (format!("{total:.2}"), 0.0)));
        if !context.device.capabilities().features.contains(Features::TIMESTAMPS) {
            theme::note(ui, "This GPU cannot time its passes.");
        }
    }

    fn follow(&mut self, latest: [&[PassTiming]; 2]) {
        let mut place = 0;
        for PassTiming { name, .. } in latest[0] {
            let found = self.rows.iter().position(|row| row.name == *name);
            if found.is_none() {
                self.rows.insert(place, Row { name: name.clone(), milliseconds: [None; 2] });
            }
            place = place.max(found.unwrap_or(place) + 1);
        }
        self.rows.retain_mut(|Row { name, milliseconds }| {
            for (shown, passes) in milliseconds.iter_mut().zip(latest) {
                let times =
                    passes.iter().filter(|pass| pass.name == *name).map(|pass| pass.duration.as_secs_f32() * 1e3);
                let faded = || shown.map(|before| smooth(Some(before), 0.0)).filter(|&time| time > FADED);
                *shown = times.reduce(|a, b| a + b).map(|time| smooth(*shown, time)).or_else(faded);
            }
            *milliseconds != [None; 2]
        });
    }
}

fn smooth(before: Option<f32>, latest: f32) -> f32 {
    before.map_or(latest, |before| before + (latest - before) * SMOOTHING)
}

/// Each cell is a text, and the share of its column that a bar behind it fills.
fn line(ui: &mut Ui, name: &str, cells: [(String, f32); 2]) {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 17.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{name}: {}, {}", cells[0].0, cells[1].0)));
    let (names, mut left) = area.split_left_right_at_x(area.right() - 2.0 * COLUMN_WIDTH);
    let (painter, body) = (ui.painter(), TextStyle::Body.resolve(ui.style()));
    painter.with_clip_rect(names).text(names.left_center(), Align2::LEFT_CENTER, name, body, DIM);
    for (text, share) in cells {
        let cell;
        (cell, left) = left.split_left_right_at_x(left.left() + COLUMN_WIDTH);
        let cell = cell.shrink2(vec2(2.0, 0.0));
        painter.rect_filled(
            Rect::from_min_size(cell.min, cell.size() * vec2(share, 1.0)),
            2,
            ACCENT.gamma_multiply(0.6),
        );
        painter.text(cell.right_center(), Align2::RIGHT_CENTER, text, TextStyle::Monospace.resolve(ui.style()), TEXT);
    }
}
