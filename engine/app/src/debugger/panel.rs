//! The debugger's window.

use egui::{
    Align, Align2, Area, Button, Color32, DragValue, Id, Label, Layout, Link, Order, Rect, RichText, Sense, Slider, Ui,
    Window, pos2, vec2,
};
use vulkiln_render::PixelTrace;
use vulkiln_vm::{StepKind, Trace};

use super::study::{Move, Study};
use super::{Session, listing, report, variables};
use crate::Context;
use crate::editor::Place;
use crate::inspector::theme::{self, DIM, ERROR, ERROR_FILL, MARGIN, PANEL, WARNING, card};
use crate::notices::file_name;

const LARGEST_WIDTH: f32 = 640.0;
const LEAST_WIDTH: f32 = 340.0;

impl Session {
    /// `floor` is where the panels along the bottom begin. Returns a place to open in the editor.
    pub(super) fn show(&mut self, context: &Context, egui: &egui::Context, floor: f32) -> Option<Place> {
        let Some(pixel) = self.pixel else {
            self.invite(egui);
            return None;
        };
        theme::mark_pixel(egui, pixel);
        let room = egui.content_rect().with_max_y(floor).shrink(MARGIN);
        let size = vec2((room.width() * 0.48).clamp(LEAST_WIDTH, LARGEST_WIDTH), room.height());
        let covers_pixel = pixel[0] as f32 / egui.pixels_per_point() > room.right() - size.x - MARGIN;
        let start =
            Rect::from_min_size(pos2(if covers_pixel { room.left() } else { room.right() - size.x }, room.top()), size);
        let window = Window::new("Debugger").id(self.id).title_bar(false).frame(card(PANEL)).fade_in(false);
        let shown = window.default_rect(start).min_size([LEAST_WIDTH, 200.0]).constrain_to(room).show(egui, |ui| {
            ui.set_min_size(ui.available_size());
            self.header(context, pixel, ui);
            self.body(context, ui)
        });
        shown?.inner?
    }

    fn invite(&mut self, egui: &egui::Context) {
        let area = Area::new(Id::unique("debugger's invitation")).anchor(Align2::CENTER_TOP, [0.0, MARGIN]);
        area.order(Order::Foreground).fade_in(false).show(egui, |ui| {
            card(theme::ACCENT).show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.add(Label::new(RichText::new("Click a pixel to debug it").color(Color32::WHITE)).extend());
                    self.is_closing |= ui.button("Cancel").on_hover_text("F8").clicked();
                });
            });
        });
    }

    fn header(&mut self, context: &Context, mut pixel: [u32; 2], ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.label(RichText::new("Debugger").heading().color(Color32::WHITE));
            for ((coordinate, side), name) in pixel.iter_mut().zip(context.size()).zip(["x ", "y "]) {
                ui.add(DragValue::new(coordinate).range(0..=side - 1).prefix(name)).on_hover_text("From the top left");
            }
            // While time runs there is always a next trace on its way.
            if self.prober.is_busy() && context.clock.is_paused() {
                ui.label(RichText::new("tracing…").color(DIM));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.is_closing |= ui.button("Close").on_hover_text("F8").clicked();
            });
        });
        if self.pixel != Some(pixel) {
            self.pick(pixel);
        }
    }

    fn body(&mut self, context: &Context, ui: &mut Ui) -> Option<Place> {
        if let Some(watched) = &mut self.watched {
            ui.separator();
            if !watched.show(ui) {
                self.watched = None;
            }
        }
        ui.separator();
        let (pixel, runs) = self.traces.as_ref()?;
        if runs.is_empty() {
            let text = match context.pipelines.errors().is_empty() {
                true => capitalised(&report::not_among(None, *pixel, std::iter::empty())) + ". Click another.",
                false => "A program can be debugged once its error is mended.".to_owned(),
            };
            ui.add(Label::new(text).wrap());
            return None;
        }
        if let Some(index) = tabs(runs, self.chosen, ui) {
            self.choose(index, None);
        }
        let run = &self.traces.as_ref()?.1[self.chosen];
        let trace = run
            .trace
            .as_ref()
            .inspect_err(|fault| _ = ui.add(Label::new(RichText::new(*fault).monospace().color(ERROR)).wrap()))
            .ok()?;
        outcome(run, trace, ui);
        let study = self.study.as_mut()?;
        let (mut way, mut clicked) = (findings(trace, ui), None);
        way = way.or(controls(trace, study, ui));
        way = way.or(whereabouts(trace, study, &mut clicked, ui));

        let height = (ui.available_height() - 16.0).max(60.0);
        way = way.or(listing::show(ui, trace, study, height * 0.66));
        ui.separator();
        if let Some(watched) = variables::show(ui, run, trace, study, height * 0.34) {
            self.watched = Some(watched);
        }
        way.into_iter().for_each(|way| study.go(trace, way));
        clicked
    }
}

fn capitalised(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}

/// Returns the one that was clicked.
fn tabs(runs: &[PixelTrace], chosen: usize, ui: &mut Ui) -> Option<usize> {
    if runs.len() == 1 {
        return None;
    }
    let tabs = ui.horizontal_wrapped(|ui| {
        let mut clicked = None;
        for (index, run) in runs.iter().enumerate() {
            let has_nan = run.trace.as_ref().is_ok_and(|trace| trace.first_nan().is_some());
            let mark = if run.is_unseen() {
                " (unseen)"
            } else if has_nan {
                " (NaN)"
            } else {
                ""
            };
            let tab = ui.add(Button::selectable(index == chosen, file_name(&run.path) + mark));
            clicked = clicked.or(tab.on_hover_text("They are in the order of drawing").clicked().then_some(index));
        }
        clicked
    });
    tabs.inner
}

fn outcome(run: &PixelTrace, trace: &Trace, ui: &mut Ui) {
    let numbers = |color: [f32; 4]| format!("({})", color.map(|channel| format!("{channel:.4}")).join(", "));
    ui.horizontal(|ui| match run.color() {
        Some(color) => {
            ui.label("Writes");
            variables::swatch(ui, &color.map(f64::from));
            ui.add(Label::new(RichText::new(numbers(color)).monospace()).truncate());
        }
        None if trace.fault().is_some() => _ = ui.label("Did not finish"),
        None => _ = ui.label("Discards the pixel"),
    });
    let warn = |ui: &mut Ui, text: String| _ = ui.add(Label::new(RichText::new(text).small().color(WARNING)).wrap());
    if run.gpu.as_ref().is_some_and(|gpu| gpu.is_hidden) {
        warn(ui, "Something else is in front of it at this pixel.".into());
    }
    if let Some(gpu) = run.gpu.as_ref().filter(|_| run.differs_from_gpu() && trace.fault().is_none()) {
        let did = gpu.color.map_or("discarded it".into(), |color| format!("wrote {}", numbers(color)));
        warn(ui, format!("The GPU {did}: the result hangs on rounding, or on what GLSL leaves undefined."));
    }
    if trace.is_cut() {
        warn(ui, format!("Only the first {} steps were recorded.", Trace::MOST_STEPS));
    }
}

/// What went wrong, each as a card that leads there.
fn findings(trace: &Trace, ui: &mut Ui) -> Option<Move> {
    let mut cards = Vec::new();
    let infinity = trace.first_non_finite().filter(|&first| trace.first_nan() != Some(first));
    let assertion = trace.steps().position(|step| step.kind() == StepKind::FailedAssertion);
    for (title, index) in [("First infinity", infinity), ("First NaN", trace.first_nan()), ("Assertion", assertion)] {
        if let Some((index, step)) = index.and_then(|index| Some((index, trace.step(index)?))) {
            cards.push((format!("{title}, line {}", step.place().line), format!("{step:.4}"), index));
        }
    }
    if let Some(fault) = trace.fault() {
        let title = fault.place().map_or("Stopped".into(), |place| format!("Stopped, line {}", place.line));
        cards.push((title, fault.cause().to_string(), trace.steps().len().saturating_sub(1)));
    }
    let mut clicked = None;
    for (title, text, index) in cards {
        let shown = card(ERROR_FILL).inner_margin(5).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.label(RichText::new(title).color(ERROR));
            ui.add(Label::new(RichText::new(text).monospace().color(Color32::WHITE)).wrap());
        });
        let response = shown.response.interact(Sense::click()).on_hover_cursor(egui::CursorIcon::PointingHand);
        clicked = clicked.or(response.clicked().then_some(Move::To(index)));
    }
    clicked
}

fn controls(trace: &Trace, study: &Study, ui: &mut Ui) -> Option<Move> {
    const BUTTONS: [(Move, &str, &str); 4] = [
        (Move::Back, "Back", "To the line before (F9)"),
        (Move::Over, "Next", "To the next line, over any calls (F10)"),
        (Move::Into, "Into", "Into what this line calls (F11)"),
        (Move::Out, "Out", "To the line that called this function (Shift+F11)"),
    ];
    let row = ui.horizontal(|ui| {
        let mut way = None;
        for (step, name, hint) in BUTTONS {
            let button = ui.add_enabled(study.destination(step).is_some(), Button::new(name));
            way = way.or(button.on_hover_text(hint).clicked().then_some(step));
        }
        let (mut cursor, count) = (study.cursor(), trace.steps().len());
        ui.spacing_mut().slider_width = ui.available_width().max(1.0);
        let slider = ui.add(Slider::new(&mut cursor, 0..=count - 1).show_value(false).smart_aim(false));
        way.or(slider.on_hover_text(format!("Step {} of {count}", cursor + 1)).changed().then_some(Move::To(cursor)))
    });
    row.inner
}

/// The file, and the calls and passes that the cursor is in.
fn whereabouts(trace: &Trace, study: &Study, clicked: &mut Option<Place>, ui: &mut Ui) -> Option<Move> {
    let (cursor, outline) = (study.cursor(), &study.outline);
    let location = trace.program().location(trace.step(cursor)?.place());
    let row = ui.horizontal_wrapped(|ui| {
        let link = ui.add(Link::new(format!("{}:{}", file_name(&location.file), location.line)));
        if link.on_hover_text("Open it in your editor").clicked() {
            *clicked = Some(Place { file: location.file, line: location.line, column: location.column });
        }
        let (mut way, scopes) = (None, outline.scopes(cursor).collect::<Vec<_>>());
        for (depth, scope) in scopes.iter().enumerate().rev() {
            ui.label(RichText::new("›").color(DIM));
            let Some(pass) = scope.pass else {
                let name = trace.step(*scope.steps.start()).map_or("", |step| step.name());
                // Where it called the next one from.
                let inner = scopes[..depth].iter().rfind(|inner| inner.pass.is_none());
                let label = ui.add(Label::new(RichText::new(name).monospace()).sense(Sense::click()));
                way = way
                    .or(inner.filter(|_| label.clicked()).and_then(|it| outline.out(*it.steps.start())).map(Move::To));
                continue;
            };
            ui.label(format!("pass {pass}"));
            for (forward, sign, name) in [(false, "−", "The pass before"), (true, "+", "The next pass")] {
                let other = outline.other_pass(scope, cursor, forward);
                let button = ui.add_enabled(other.is_some(), Button::new(sign).small());
                button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, other.is_some(), name));
                way = way.or(other.filter(|_| button.on_hover_text(name).clicked()).map(Move::To));
            }
        }
        way
    });
    row.inner
}
