//! The engine's tools on screen: the inspector's window, and the panels of errors and messages.

mod controls;
mod errors;
mod messages;
mod programs;
mod scene_files;
mod targets;
pub(crate) mod theme;
mod timings;
mod transport;

use std::sync::Arc;
use std::thread::JoinHandle;

use egui::{
    Align, Align2, Area, Button, Color32, Id, Label, Layout, Order, RichText, ScrollArea, Style, Ui,
    collapsing_header::CollapsingState, vec2,
};
use vulkiln_device::Texture;
use vulkiln_live::{Printing, UserProgram};
use vulkiln_shader::program::Messages;

use crate::debugger::Debugger;
use crate::editor::{self, Place};
use crate::notices::Subject;
use crate::{App, Context, Error, Game, Key, Result};
use errors::Report;
use messages::Console;
use scene_files::SceneFiles;
use targets::Targets;
use theme::{CONFIRMATION_FILL, ERROR_FILL, MARGIN, PANEL, card, section};
use timings::Timings;
use transport::Transport;

const WIDTH: f32 = 296.0;

/// In a narrower window the inspector starts folded, since it would hide the middle of the picture.
const LEAST_WIDTH_TO_UNFOLD: f32 = 640.0;

/// What the panels along the bottom may take of the height: the picture that survived is the point.
const MOST_FOR_PANELS: f32 = 0.45;

pub(crate) struct Inspector {
    shown: bool,
    /// Whether it was asked for. If not, its keys are the game's until it is shown.
    wanted: bool,
    available: bool,
    /// Whether passes are timed even while their figures are out of sight.
    always_timed: bool,
    timing: bool,
    /// Whether egui runs, and so can tell if the pointer is over the picture.
    has_ui: bool,
    style: Arc<Style>,
    console: Console,
    debugger: Debugger,
    /// The programs that the console's messages can be from.
    programs: Vec<u64>,
    scene_files: SceneFiles,
    targets: Targets,
    transport: Transport,
    timings: Timings,
    editors: Vec<JoinHandle<Result>>,
}

impl Inspector {
    pub fn new(app: &App, context: &Context) -> Self {
        let wanted = app.inspector == Some(true);
        Self {
            shown: wanted,
            wanted,
            available: app.inspector.unwrap_or(context.reloads()),
            always_timed: app.stats.is_some(),
            timing: false,
            has_ui: false,
            console: Console::new(app.print_pixel),
            debugger: Debugger::default(),
            programs: Vec::new(),
            scene_files: SceneFiles::default(),
            targets: Targets::default(),
            style: theme::style().into(),
            transport: Transport::default(),
            timings: Timings::default(),
            editors: Vec::new(),
        }
    }

    pub fn update(&mut self, context: &mut Context) {
        self.shown ^= self.available && context.input.pressed(Key::F1);
        if self.shown || self.wanted || self.debugger.is_open() {
            self.transport.follow_keys(context);
            if self.has_ui && context.input.pressed(Key::F8) {
                self.debugger.toggle(context);
            }
        }
        self.debugger.update(context);
        if !self.has_ui {
            self.console.follow_pointer(context);
        }
        self.scene_files.update(context);
        let pixel = self.console.aim(context);
        context.pipelines.set_printing(pixel.map_or(Printing::Everywhere, Printing::Pixel));
        for editor in self.editors.extract_if(.., |editor| editor.is_finished()) {
            if let Ok(Err(error)) = editor.join() {
                context.notices.fail(Subject::Action, &error);
            }
        }
    }

    /// Takes in what shaders have said.
    pub fn hear(&mut self, messages: Messages, patient: bool) {
        self.console.receive(messages, patient);
    }

    pub fn forget_messages(&mut self) {
        self.console.forget();
    }

    /// Whether a shader's assertion has failed, or the loop guard has stopped one.
    pub fn has_heard_fault(&self) -> bool {
        self.console.has_faulted()
    }

    pub fn let_go_of_device(&mut self, context: &mut Context) {
        if self.debugger.is_open() {
            self.debugger.toggle(context);
        }
        self.timing = false;
    }

    pub fn begin_frame(&mut self, context: &mut Context) -> Result {
        self.debugger.begin_frame(context)
    }

    /// Covers the frame with the value or the render target that was chosen, if any.
    pub fn draw(&mut self, game: &dyn Game, context: &mut Context, frame: Texture) -> Result {
        self.console.count_frame();
        self.debugger.end_frame(context, frame)?;
        if self.shown { self.targets.draw(game, context, frame) } else { Ok(()) }
    }

    pub fn show(&mut self, game: &mut dyn Game, context: &mut Context, ui: &Ui) {
        // Menus and tooltips take their style from the context, and not from what opened them.
        let egui = ui.ctx();
        let games_style = egui.global_style();
        egui.set_global_style(Arc::clone(&self.style));
        let mut clicked = None;
        let floor = self.panels(context, egui, &mut clicked);
        let was_timing = std::mem::take(&mut self.timing);
        if self.shown {
            self.window(game, context, egui, floor, &mut clicked);
        }
        clicked = self.debugger.show(context, egui, floor).or(clicked);
        // Only on a change, since a game may time its passes itself.
        if self.timing != was_timing {
            context.device.set_timing(self.timing || self.always_timed);
        }
        confirmation(context, egui);
        egui.set_global_style(games_style);
        self.has_ui = true;
        if !egui.is_pointer_over_egui() && !egui.egui_is_using_pointer() {
            self.console.follow_pointer(context);
        }
        if let Some(place) = clicked {
            self.open_editor(&place, context);
        }
    }

    fn open_editor(&mut self, place: &Place, context: &mut Context) {
        context.notices.clear(Subject::Action);
        let started = match place.file.is_file() {
            true => editor::open(place),
            false => Err(Error::new(format!("{} is not a file that can be edited", place.file.display()))),
        };
        match started {
            Ok(editor) => self.editors.push(editor),
            Err(error) => context.notices.fail(Subject::Action, &error),
        }
    }

    /// Lays out the panels along the bottom, and returns where they begin.
    fn panels(&mut self, context: &mut Context, egui: &egui::Context, clicked: &mut Option<Place>) -> f32 {
        let programs: Vec<_> = context.pipelines.programs().iter().map(UserProgram::id).collect();
        if std::mem::replace(&mut self.programs, programs).iter().any(|old| !self.programs.contains(old)) {
            self.console.forget();
        }
        let screen = egui.content_rect();
        let mut reports: Vec<_> = context.pipelines.errors().into_iter().flat_map(Report::all_of).collect();
        reports.extend(context.notices.errors().map(|text| Report { text: text.to_owned(), place: None }));
        reports.extend(self.console.reports());
        let (mut floor, printing) = (screen.bottom(), self.console.has_printed());
        let share = if printing && !reports.is_empty() { MOST_FOR_PANELS / 2.0 } else { MOST_FOR_PANELS };
        let height = screen.height() * share - 3.0 * MARGIN;
        if !reports.is_empty() {
            floor = bottom_panel("errors", egui, floor, height, ERROR_FILL, |ui| {
                ui.spacing_mut().item_spacing.y = MARGIN;
                reports.iter().for_each(|report| *clicked = report.show(ui).or(clicked.take()));
            });
        }
        if printing {
            floor = bottom_panel("prints", egui, floor, height, PANEL, |ui| {
                *clicked = self.console.show(context, ui).or(clicked.take());
            });
        }
        floor
    }

    fn window(
        &mut self,
        game: &mut dyn Game,
        context: &mut Context,
        egui: &egui::Context,
        floor: f32,
        clicked: &mut Option<Place>,
    ) {
        let id = Id::unique("inspector");
        let roomy = egui.content_rect().width() >= LEAST_WIDTH_TO_UNFOLD;
        let mut fold = CollapsingState::load_with_default_open(egui, id, roomy);
        Area::new(id).default_pos([MARGIN, MARGIN]).default_size([0.0, 0.0]).fade_in(false).show(egui, |ui| {
            card(PANEL).show(ui, |ui| {
                ui.set_max_width(WIDTH);
                let title = RichText::new("Inspector").heading().color(Color32::WHITE);
                ui.horizontal(|ui| {
                    theme::fold_title(ui, &mut fold, title).on_hover_text("F1 hides and shows it");
                    if fold.is_open() {
                        ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.debugger_button(context, ui));
                    }
                });
                if fold.is_open() {
                    ui.set_width(WIDTH);
                    self.transport.show(&mut context.clock, ui);
                    let height = (floor - ui.cursor().top() - 2.0 * MARGIN).max(1.0);
                    scrolling(height).show(ui, |ui| self.sections(game, context, ui, clicked));
                }
            });
        });
        fold.store(egui);
    }

    fn debugger_button(&mut self, context: &mut Context, ui: &mut Ui) {
        let button = ui.add(Button::new("Debug a pixel").selected(self.debugger.is_open()));
        if button.on_hover_text("Steps through your shaders at the pixel that you click (F8)").clicked() {
            self.debugger.toggle(context);
        }
    }

    fn sections(&mut self, game: &mut dyn Game, context: &mut Context, ui: &mut Ui, clicked: &mut Option<Place>) {
        *clicked = self.scene_files.show(context, ui).or(clicked.take());
        *clicked = programs::show(context, ui).or(clicked.take());
        ui.push_id("game", |ui| game.inspect(context, ui));
        section(ui, "Render targets", |ui| self.targets.show(&game.targets(context), &context.device, ui));
        self.timing = section(ui, "Timings", |ui| self.timings.show(context, ui));
        section(ui, "Capture", |ui| self.transport.show_capture(context, ui));
    }
}

fn scrolling(height: f32) -> ScrollArea {
    ScrollArea::vertical().auto_shrink([false, true]).max_height(height).min_scrolled_height(height)
}

/// A card as wide as the window that stands on `floor`. Returns its top.
fn bottom_panel(
    name: &str,
    egui: &egui::Context,
    floor: f32,
    height: f32,
    fill: Color32,
    contents: impl FnOnce(&mut Ui),
) -> f32 {
    let screen = egui.content_rect();
    let area = Area::new(Id::unique(name)).anchor(Align2::LEFT_BOTTOM, [MARGIN, floor - screen.bottom() - MARGIN]);
    let shown = area.order(Order::Foreground).fade_in(false).show(egui, |ui| {
        card(fill).show(ui, |ui| {
            ui.set_width((screen.width() - 4.0 * MARGIN).max(1.0));
            scrolling(height.max(1.0)).hscroll(true).show(ui, contents);
        });
    });
    shown.response.rect.top()
}

fn confirmation(context: &mut Context, egui: &egui::Context) {
    let Some(text) = context.notices.show_confirmation() else { return };
    let area = Area::new(Id::unique("confirmation")).anchor(Align2::RIGHT_TOP, vec2(-MARGIN, MARGIN));
    area.interactable(false).order(Order::Foreground).fade_in(false).show(egui, |ui| {
        card(CONFIRMATION_FILL).show(ui, |ui| ui.add(Label::new(RichText::new(text).color(Color32::WHITE)).extend()));
    });
}
