//! A fitting control for each type of uniform.

use std::ops::Range;

use egui::collapsing_header::CollapsingState;
use egui::{DragValue, Slider, SliderClamping, Ui, vec2};
use vulkiln_shader::program::{Uniform, Value};
use vulkiln_shader::reflect::Scalar;

use super::theme;

/// The number beside a slider.
const FIELD_WIDTH: f32 = 52.0;
const DIGIT_WIDTH: f32 = 7.0;

/// Picked colours are rounded to this many steps, so that they read well once saved.
const COLOR_STEPS: f64 = 10_000.0;

/// What shapes a control.
#[derive(Clone, Copy)]
pub(super) struct Hints<'a> {
    /// Where there is no range, a slider has room around this.
    pub usual: &'a Value,
    pub range: Option<[f64; 2]>,
    pub step: Option<f64>,
    pub color: bool,
}

impl<'a> From<&'a Uniform> for Hints<'a> {
    fn from(uniform: &'a Uniform) -> Self {
        Self { usual: &uniform.value, range: uniform.range, step: uniform.step, color: uniform.color }
    }
}

/// Edits a value that is no array. An array only gets its type, and a button that unfolds its [`elements`].
pub(super) fn control(ui: &mut Ui, hints: Hints, value: &mut Value, fold: &mut CollapsingState) {
    match value.shape().length {
        Some(_) => _ = ui.horizontal(|ui| theme::fold_title(ui, fold, value.shape().to_string())),
        None => Editor { hints, value }.element(ui, 0),
    }
}

/// An array's elements, one to a row.
pub(super) fn elements(ui: &mut Ui, hints: Hints, value: &mut Value, fold: &mut CollapsingState) {
    let Some(length) = value.shape().length else { return };
    fold.show_body_unindented(ui, |ui| {
        for index in 0..length as usize {
            theme::row(ui, format!("    [{index}]"), |ui| {
                theme::before_icon(ui, |ui| Editor { hints, value }.element(ui, index));
            });
        }
    });
}

struct Editor<'a> {
    hints: Hints<'a>,
    value: &'a mut Value,
}

impl Editor<'_> {
    fn element(&mut self, ui: &mut Ui, index: usize) {
        let shape = self.value.shape();
        let (rows, count) = (usize::from(shape.rows), shape.element_components());
        let all = index * count..(index + 1) * count;
        let is_float = shape.scalar == Scalar::F32;
        if shape.scalar == Scalar::Bool {
            ui.horizontal(|ui| all.for_each(|index| self.checkbox(ui, index)));
        } else if shape.columns > 1 {
            // As a matrix is written on paper, though it is stored by columns.
            (0..rows).for_each(|row| self.fields(ui, all.clone().skip(row).step_by(rows)));
        } else if self.hints.color && is_float && rows >= 3 {
            self.swatch(ui, all.start..all.start + 3);
            self.fields(ui, all);
        } else if self.hints.range.is_some() || (is_float && rows == 1) {
            all.for_each(|index| self.slider(ui, index));
        } else {
            self.fields(ui, all);
        }
    }

    fn checkbox(&mut self, ui: &mut Ui, index: usize) {
        let mut checked = self.value.components()[index] != 0.0;
        if ui.checkbox(&mut checked, ()).changed() {
            self.value.set(index, checked.into());
        }
    }

    fn swatch(&mut self, ui: &mut Ui, channels: Range<usize>) {
        let mut color: [f32; 3] = std::array::from_fn(|index| self.value.components()[channels.start + index] as f32);
        let button = ui.scope(|ui| {
            ui.spacing_mut().interact_size.x = ui.available_width();
            ui.color_edit_button_rgb(&mut color)
        });
        if button.inner.changed() {
            for (index, channel) in channels.zip(color) {
                self.value.set(index, (f64::from(channel) * COLOR_STEPS).round() / COLOR_STEPS);
            }
        }
    }

    fn slider(&mut self, ui: &mut Ui, index: usize) {
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = ui.available_width() - FIELD_WIDTH - ui.spacing().item_spacing.x;
            let (mut number, [least, most]) = (self.value.components()[index], self.span(index));
            let slider = Slider::new(&mut number, least..=most).clamping(SliderClamping::Edits).show_value(false);
            if ui.add(slider.step_by(self.step().unwrap_or(0.0))).changed() {
                self.value.set(index, number);
            }
            self.field(ui, index, FIELD_WIDTH);
        });
    }

    fn fields(&mut self, ui: &mut Ui, indices: impl ExactSizeIterator<Item = usize>) {
        ui.horizontal(|ui| {
            let (gap, count) = (3.0, indices.len() as f32);
            ui.spacing_mut().item_spacing.x = gap;
            let width = ((ui.available_width() + gap) / count - gap).floor();
            indices.for_each(|index| self.field(ui, index, width));
        });
    }

    /// A number to drag, or to click and type. Only a declared range limits it.
    fn field(&mut self, ui: &mut Ui, index: usize, width: f32) {
        let (mut number, [least, most]) = (self.value.components()[index], self.span(index));
        let shown = shortened(number, self.value.shape().scalar, ((width - 4.0) / DIGIT_WIDTH) as usize);
        let limits = self.hints.range.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
        let mut field = DragValue::new(&mut number).speed((most - least) / 200.0).update_while_editing(false);
        field = field.range(limits[0]..=limits[1]).clamp_existing_to_range(false).clip_text(true);
        if self.value.shape().scalar != Scalar::F32 {
            field = field.speed(((most - least) / 200.0).max(0.1));
        }
        // Text that is left as it was shown must not round the value.
        let parse = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite() && text != shown);
        field = field.custom_formatter(|_, _| shown.clone()).custom_parser(parse);
        ui.spacing_mut().button_padding.x = 2.0;
        let response = ui.add_sized(vec2(width, ui.spacing().interact_size.y), field.min_size(vec2(width, 0.0)));
        if response.changed() {
            self.value.set(index, number);
        }
    }

    fn step(&self) -> Option<f64> {
        self.hints.step.or((self.value.shape().scalar != Scalar::F32).then_some(1.0))
    }

    fn span(&self, index: usize) -> [f64; 2] {
        self.hints
            .range
            .unwrap_or_else(|| likely_span(self.hints.usual.components().get(index).copied().unwrap_or(0.0)))
    }
}

/// In at most `room` characters, unless it is an integer.
fn shortened(number: f64, scalar: Scalar, room: usize) -> String {
    let whole = if scalar == Scalar::F32 { (number as f32).to_string() } else { return number.to_string() };
    if whole.len() <= room {
        return whole;
    }
    let decimals = room.saturating_sub(whole.find('.').unwrap_or(whole.len()) + 1);
    let rounded = format!("{number:.decimals$}");
    if rounded.len() > room || rounded.parse() == Ok(0.0) { format!("{number:.0e}") } else { rounded }
}

/// Where no range is declared: up to 1, or else to a round number at least twice the default.
fn likely_span(default: f64) -> [f64; 2] {
    let wanted = if default.abs() <= 1.0 { 1.0 } else { 2.0 * default.abs() };
    let power = 10f64.powf(wanted.log10().floor());
    let end = [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|&end| end >= wanted);
    let end = end.unwrap_or(10.0 * power);
    [if default < 0.0 { -end } else { 0.0 }, end]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_shortened_to_its_field_but_never_to_zero() {
        let texts = [0.4, 0.123456, -12.3456, 0.00002, 3e9].map(|number| shortened(number, Scalar::F32, 5));
        assert_eq!(texts, ["0.4", "0.123", "-12.3", "2e-5", "3e9"]);
    }

    #[test]
    fn a_slider_with_no_range_has_room_around_its_default() {
        let spans = [0.0, 0.4, 1.0, 2.0, 30.0, -0.5, -8.0].map(likely_span);
        assert_eq!(spans, [[0., 1.], [0., 1.], [0., 1.], [0., 5.], [0., 100.], [-1., 1.], [-20., 20.]]);
    }
}
