//! The source, with each line's values beside it.

use egui::text::LayoutJob;
use egui::{Align2, Color32, CursorIcon, FontId, Rect, Role, ScrollArea, Sense, TextFormat, Ui, WidgetInfo, vec2};
use vulkiln_shader::reflect::DataType;
use vulkiln_vm::{Step, StepKind, Trace};

use super::outline::Line;
use super::study::{Move, Study};
use crate::inspector::theme::{ACCENT, DIM, ERROR, TEXT, WARNING};

const FONT: FontId = FontId::monospace(12.0);
const ROW_HEIGHT: f32 = 16.0;
const CURRENT_FILL: Color32 = Color32::from_rgb(66, 44, 32);
const FAINT: Color32 = Color32::from_rgb(96, 100, 112);

/// In characters. A line that leaves less than this has its values below it, whatever they are, so that no line moves
/// while stepping.
const ROOM_FOR_VALUES: usize = 34;
const GUTTER: usize = 5;
const LONGEST_LINE: usize = 400;

struct Row<'a> {
    line: Line,
    code: &'a str,
    has_code: bool,
    has_values: bool,
}

pub(super) fn is_faulty(step: &Step<'_>) -> bool {
    step.kind() == StepKind::FailedAssertion || step.value().is_some_and(|value| !value.is_finite())
}

/// What a step adds to its line, which already says the rest.
fn annotation(step: &Step<'_>) -> Option<String> {
    match (step.kind(), step.value()) {
        (StepKind::Pass(_) | StepKind::Print | StepKind::FailedAssertion, _) => Some(format!("{step:.4}")),
        (_, None) => None,
        (StepKind::Condition, Some(value)) => Some(value.to_string()),
        (StepKind::NonFinite, Some(value)) => Some(format!("{} = {value:.4}", step.name())),
        (StepKind::Parameter, Some(value)) if matches!(value.data_type(), DataType::Struct(_)) => None,
        _ => Some(format!("{step:.4}")),
    }
}

/// Returns where a click leads.
pub(super) fn show(ui: &mut Ui, trace: &Trace, study: &mut Study, height: f32) -> Option<Move> {
    let place = trace.step(study.cursor())?.place();
    let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&FONT, '0'));
    let (columns, mut rows) = ((ui.available_width() / letter) as usize, Vec::new());
    for (number, code) in (1..).zip(trace.program().file(place).text().lines()) {
        let (line, code) = ((place.file, number), &code[..code.floor_char_boundary(LONGEST_LINE)]);
        let runs = study.outline.times_visited(line) > 0;
        let is_long = GUTTER + code.chars().count() + ROOM_FOR_VALUES > columns;
        rows.push(Row { line, code, has_code: true, has_values: runs && !is_long });
        rows.extend((runs && is_long).then_some(Row { line, code, has_code: false, has_values: true }));
    }
    let current = rows.iter().position(|row| row.line.1 == place.line).filter(|_| std::mem::take(&mut study.has_moved));
    let mut clicked = None;
    let area = ScrollArea::both().id_salt("listing").auto_shrink(false).max_height(height).min_scrolled_height(height);
    area.animated(false).show_viewport(ui, |ui, view| {
        let (origin, top_of) = (ui.max_rect().min, |index: usize| index as f32 * ROW_HEIGHT);
        let visible = (view.top() / ROW_HEIGHT) as usize..(view.bottom() / ROW_HEIGHT).ceil() as usize;
        let mut width = 0f32;
        for (index, row) in rows.iter().enumerate().take(visible.end).skip(visible.start) {
            let rect = Rect::from_min_size(origin + vec2(0.0, top_of(index)), vec2(view.right(), ROW_HEIGHT));
            let (used, is_clicked) = row.show(ui, rect, trace, study, letter);
            width = width.max(used);
            clicked = clicked.or(is_clicked.then_some(row.line));
        }
        ui.set_min_size(vec2(width, top_of(rows.len())));
        if let Some(index) = current {
            let around = Rect::from_min_size(origin + vec2(view.left(), top_of(index)), vec2(1.0, ROW_HEIGHT));
            ui.scroll_to_rect(around.expand2(vec2(0.0, (height / 3.0).min(5.0 * ROW_HEIGHT))), None);
        }
    });
    study.outline.go_to_line(clicked?, study.cursor()).map(Move::To)
}

impl Row<'_> {
    /// Returns its width, and whether it was clicked.
    fn show(&self, ui: &Ui, rect: Rect, trace: &Trace, study: &Study, letter: f32) -> (f32, bool) {
        let (cursor, painter) = (study.cursor(), ui.painter());
        let (visit, times) = (study.outline.shown_visit(self.line, cursor), study.outline.times_visited(self.line));
        let sense = if times > 0 { Sense::click() } else { Sense::hover() };
        let response = ui.interact(rect, ui.scope_id().with((self.line, self.has_code)), sense);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, times > 0, format!("line {}", self.line.1)));
        if study.outline.visit(cursor).line == self.line {
            painter.rect_filled(rect, 0, CURRENT_FILL);
            painter.rect_filled(rect.with_max_x(rect.left() + 3.0), 0, ACCENT);
        } else if response.hovered() && times > 0 {
            painter.rect_filled(rect, 0, Color32::from_white_alpha(6));
        }

        let mut job = LayoutJob::default();
        let mut add = |text: &str, color| job.append(text, 0.0, TextFormat::simple(FONT, color));
        if self.has_code {
            let (code, comment) = self.code.split_at(self.code.find("//").unwrap_or(self.code.len()));
            let number = rect.left_center() + vec2((GUTTER - 1) as f32 * letter, 0.0);
            painter.text(number, Align2::RIGHT_CENTER, self.line.1, FONT, FAINT);
            add(code, if visit.is_some() { TEXT } else { DIM });
            add(comment, FAINT);
        } else {
            add(&self.code[..self.code.len() - self.code.trim_start().len()], FAINT);
        }
        for &index in visit.iter().filter(|_| self.has_values).flat_map(|visit| &visit.steps) {
            let Some((step, text)) = trace.step(index).and_then(|step| Some((step, annotation(&step)?))) else {
                continue;
            };
            let color = if is_faulty(&step) { ERROR } else { WARNING };
            add(&format!("  {text}"), if index <= cursor { color } else { color.gamma_multiply(0.5) });
        }
        let galley = painter.layout_job(job);
        let start = vec2(GUTTER as f32 * letter, (ROW_HEIGHT - galley.size().y) / 2.0);
        let width = start.x + galley.size().x;
        painter.galley(rect.min + start, galley, TEXT);
        let response = match times {
            0 => response,
            1 => response.on_hover_cursor(CursorIcon::PointingHand),
            _ => response
                .on_hover_cursor(CursorIcon::PointingHand)
                .on_hover_text(format!("Runs {times} times. Each click goes to the next.")),
        };
        (width, response.clicked())
    }
}
