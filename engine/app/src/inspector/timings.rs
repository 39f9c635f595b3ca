//! The GPU's time in each pass.

use egui::{Align2, Rect, Sense, TextStyle, Ui, vec2};
use vulkiln_device::{Features, PassTiming};

use super::theme::{self, ACCENT, TEXT};
use crate::Context;

/// The share of the latest frame in each figure. Less would lag, and more would flicker.
const SMOOTHING: f32 = 0.1;

/// Milliseconds, smoothed, in the order of the frame. Passes of one name count as one.
#[derive(Default)]
pub(super) struct Timings {
    passes: Vec<(String, f32)>,
    frame: Option<f32>,
}

impl Timings {
    pub fn show(&mut self, context: &Context, ui: &mut Ui) {
        self.follow(context.device.timings());
        let latest = ui.input(|input| input.unstable_dt) * 1e3;
        let frame = *self.frame.insert(smooth(self.frame, latest));
        let total: f32 = self.passes.iter().map(|(_, time)| time).sum();
        let (rate, draws) = (1e3 / frame.max(1e-3), context.device.draw_count());
        ui.label(format!("{frame:.1} ms a frame, {rate:.0} a second, {draws} draws"));
        if !context.device.capabilities().features.contains(Features::TIMESTAMPS) {
            return theme::note(ui, "This GPU cannot time its passes.");
        }
        ui.spacing_mut().item_spacing.y = 2.0;
        self.passes.iter().for_each(|(name, time)| bar(ui, name, *time, time / total.max(1e-6)));
        bar(ui, "all passes", total, 0.0);
    }

    fn follow(&mut self, latest: &[PassTiming]) {
        let mut passes: Vec<(String, f32)> = Vec::new();
        for pass in latest {
            let time = pass.duration.as_secs_f32() * 1e3;
            match passes.iter_mut().find(|(name, _)| *name == pass.name) {
                Some((_, sum)) => *sum += time,
                None => passes.push((pass.name.clone(), time)),
            }
        }
        for (name, time) in &mut passes {
            *time = smooth(self.passes.iter().find(|(other, _)| other == name).map(|(_, before)| *before), *time);
        }
        self.passes = passes;
    }
}

fn smooth(before: Option<f32>, latest: f32) -> f32 {
    before.map_or(latest, |before| before + (latest - before) * SMOOTHING)
}

fn bar(ui: &mut Ui, name: &str, milliseconds: f32, share: f32) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 17.0), Sense::hover());
    let (painter, text) = (ui.painter(), area.shrink2(vec2(4.0, 0.0)));
    painter.rect_filled(Rect::from_min_size(area.min, area.size() * vec2(share, 1.0)), 2, ACCENT.gamma_multiply(0.6));
    painter.text(text.left_center(), Align2::LEFT_CENTER, name, TextStyle::Body.resolve(ui.style()), TEXT);
    let figure = format!("{milliseconds:.2} ms");
    painter.text(text.right_center(), Align2::RIGHT_CENTER, figure, TextStyle::Monospace.resolve(ui.style()), TEXT);
}
