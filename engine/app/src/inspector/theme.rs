//! How the engine's tools look, and the small parts that they share.

use egui::collapsing_header::{CollapsingState, paint_default_icon};
use egui::{
    Align, Button, CollapsingHeader, Color32, FontId, Frame, Id, Label, LayerId, Layout, Order, Painter, Rect,
    Response, RichText, Role, Sense, Shadow, Shape, Stroke, StrokeKind, Style, TextStyle, Ui, Visuals, WidgetInfo,
    WidgetText, pos2, vec2,
};

pub const MARGIN: f32 = 8.0;
const ROW_HEIGHT: f32 = 20.0;
const LABEL_WIDTH: f32 = 84.0;

pub const PANEL: Color32 = Color32::from_rgb(24, 25, 29);
pub const TEXT: Color32 = Color32::from_rgb(222, 224, 230);
pub const DIM: Color32 = Color32::from_rgb(140, 144, 156);
pub const ACCENT: Color32 = Color32::from_rgb(196, 96, 40);
pub const PRIMARY_BUTTON: Color32 = Color32::from_rgb(44, 98, 168);
pub const LINK: Color32 = Color32::from_rgb(130, 186, 255);
pub const ERROR: Color32 = Color32::from_rgb(255, 128, 120);
pub const WARNING: Color32 = Color32::from_rgb(240, 196, 96);
pub const ERROR_FILL: Color32 = Color32::from_rgb(48, 16, 20);
pub const CONFIRMATION_FILL: Color32 = Color32::from_rgb(14, 62, 34);

/// Applied to the tools alone, so that a game's own interface keeps its look.
pub fn style() -> Style {
    let mut style = Style { visuals: Visuals::dark(), ..Style::default() };
    style.text_styles.insert(TextStyle::Heading, FontId::proportional(14.0));
    style.text_styles.insert(TextStyle::Small, FontId::proportional(11.0));
    style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding) = (vec2(5.0, 4.0), vec2(6.0, 2.0));
    (spacing.interact_size.y, spacing.slider_rail_height, spacing.indent) = (ROW_HEIGHT, 6.0, 16.0);
    spacing.scroll.floating_allocated_width = MARGIN;
    let visuals = &mut style.visuals;
    (visuals.window_fill, visuals.hyperlink_color, visuals.weak_text_color) = (PANEL, LINK, Some(DIM));
    (visuals.selection.bg_fill, visuals.selection.stroke.color) = (ACCENT, Color32::WHITE);
    (visuals.slider_trailing_fill, visuals.indent_has_left_vline) = (true, false);
    visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.5 };
    visuals.popup_shadow = Shadow::NONE;
    let widgets = &mut visuals.widgets;
    for (widget, grey) in
        [(&mut widgets.inactive, 44), (&mut widgets.open, 52), (&mut widgets.hovered, 60), (&mut widgets.active, 72)]
    {
        let fill = Color32::from_rgb(grey, grey + 2, grey + 8);
        (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius, widget.expansion) = (fill, fill, 3.into(), 0.0);
    }
    (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
    widgets.noninteractive.bg_stroke.color = Color32::from_rgb(46, 48, 56);
    style
}

pub fn card(fill: Color32) -> Frame {
    Frame::new().fill(fill).inner_margin(MARGIN).corner_radius(6)
}

/// A part of the inspector that folds. Says whether it is open.
pub fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) -> bool {
    ui.separator();
    CollapsingHeader::new(title).show_unindented(ui, contents).body_returned.is_some()
}

/// An arrow and a text, either of which folds and unfolds something.
pub fn fold_title(ui: &mut Ui, fold: &mut CollapsingState, text: impl Into<WidgetText>) -> Response {
    fold.show_toggle_button(ui, paint_default_icon);
    let response = ui.add(Label::new(text).sense(Sense::click()));
    if response.clicked() {
        fold.toggle(ui);
    }
    response
}

/// A name in the left column, and controls in the right. Returns the name's response.
pub fn row(ui: &mut Ui, name: impl Into<WidgetText>, controls: impl FnOnce(&mut Ui)) -> Response {
    let line = ui.horizontal_top(|ui| {
        let label =
            ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, ROW_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_size(vec2(LABEL_WIDTH, ROW_HEIGHT));
                ui.add(Label::new(name).truncate())
            });
        controls(ui);
        label.inner
    });
    line.inner
}

/// A column that leaves room for an icon at the right of its row.
pub fn before_icon(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let width = ui.available_width() - ICON_BUTTON_WIDTH - ui.spacing().item_spacing.x;
    ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), Layout::top_down(Align::Min), |ui| {
        ui.set_width(width);
        contents(ui);
    });
}

pub fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).small().color(DIM)).wrap());
}

/// Frames a pixel of the picture.
pub fn mark_pixel(egui: &egui::Context, [x, y]: [u32; 2]) {
    let middle = pos2(x as f32 + 0.5, y as f32 + 0.5) / egui.pixels_per_point();
    let painter = egui.layer_painter(LayerId::new(Order::Background, Id::unique("marked pixel")));
    let square = Rect::from_pos(middle).expand(5.0);
    painter.rect_stroke(square, 0, Stroke::new(1.0, Color32::WHITE), StrokeKind::Inside);
    painter.rect_stroke(square, 0, Stroke::new(2.0, ACCENT), StrokeKind::Outside);
}

/// Drawn with shapes, so that they are alike in weight and do not depend on a game's fonts.
#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Step,
    Restart,
    Reset,
}

const ICON_BUTTON_WIDTH: f32 = ROW_HEIGHT;

/// `name` is what screen readers say, and starts the tooltip.
pub fn icon_button(ui: &mut Ui, icon: Icon, name: &str, hint: &str) -> Response {
    let (framed, width) = if matches!(icon, Icon::Reset) { (false, ICON_BUTTON_WIDTH) } else { (true, 26.0) };
    let response = ui.add(Button::new("").frame_when_inactive(framed).min_size(vec2(width, ROW_HEIGHT)));
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    let color = ui.style().interact(&response).text_color();
    icon.paint(ui.painter(), Rect::from_center_size(response.rect.center(), vec2(10.0, 10.0)), color);
    response.on_hover_text(format!("{name} ({hint})"))
}

impl Icon {
    fn paint(self, painter: &Painter, area: Rect, color: Color32) {
        let at = |x: f32, y: f32| pos2(area.left() + x * area.width(), area.top() + y * area.height());
        let bar =
            |x: f32, width: f32| painter.rect_filled(Rect::from_min_max(at(x, 0.0), at(x + width, 1.0)), 0, color);
        let triangle = |corners: [(f32, f32); 3]| {
            painter.add(Shape::convex_polygon(corners.map(|(x, y)| at(x, y)).to_vec(), color, Stroke::NONE))
        };
        match self {
            Icon::Play => _ = triangle([(0.1, 0.0), (1.0, 0.5), (0.1, 1.0)]),
            Icon::Pause => _ = (bar(0.1, 0.3), bar(0.6, 0.3)),
            Icon::Step => _ = (triangle([(0.0, 0.0), (0.75, 0.5), (0.0, 1.0)]), bar(0.8, 0.2)),
            Icon::Restart => _ = (bar(0.0, 0.2), triangle([(1.0, 0.0), (1.0, 1.0), (0.25, 0.5)])),
            Icon::Reset => {
                let on_circle = |step: u8| (f32::from(step) * 0.3 - 2.3).sin_cos();
                let arc = (0..=16).map(on_circle).map(|(y, x)| at(0.5 + 0.45 * x, 0.5 + 0.45 * y));
                painter.line(arc.collect(), Stroke::new(1.3, color));
                triangle([(-0.05, -0.1), (0.45, 0.42), (-0.05, 0.42)]);
            }
        }
    }
}
