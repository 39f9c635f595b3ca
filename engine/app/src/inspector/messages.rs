//! What running shaders say: `printf`, `assert` and the loop guard, on the screen and on standard error.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use egui::{Color32, DragValue, Label, Link, RichText, Ui};
use vulkiln_device::FRAMES_IN_FLIGHT;
use vulkiln_shader::program::{Message, MessageKind, Messages};

use super::errors::Report;
use super::theme;
use crate::editor::Place;
use crate::notices::{file_name, print};
use crate::{Context, Key};

/// Standard error gets a frame's prints at most this often, only if they are new, and only so many of them.
const PRINT_INTERVAL: Duration = Duration::from_secs(1);
const MOST_LINES_PRINTED: usize = 20;

const MOST_LINES_SHOWN: usize = 200;
const LONGEST_QUOTE: usize = 140;

/// A fault that comes and goes with the frames stays long enough to be read and clicked.
const FAULT_STAYS: Duration = Duration::from_secs(3);

/// A frame's messages are copied in the next frame, and read once that has finished.
const FRAMES_TO_HEAR: usize = FRAMES_IN_FLIGHT + 2;

#[derive(Default)]
pub(crate) struct Console {
    /// From the top left. Until the pointer has been seen, the middle.
    pixel: Option<[u32; 2]>,
    pinned: bool,
    every_pixel: bool,
    prints: Vec<Message>,
    dropped: bool,
    /// Whether anything was printed since the last reload. The panel then stays, also over pixels that say nothing.
    has_printed: bool,
    /// For how many more frames messages may come from the shaders that a reload has replaced.
    stale_frames: usize,
    faults: Vec<Fault>,
    told_faults: HashSet<Place>,
    told_prints: Vec<Message>,
    told_at: Option<Instant>,
}

struct Fault {
    place: Place,
    text: String,
    /// When it was first missing from a frame.
    ended: Option<Instant>,
}

impl Console {
    pub fn new(pinned: Option<[u32; 2]>) -> Self {
        Self { pixel: pinned, pinned: pinned.is_some(), ..Self::default() }
    }

    pub fn follow_pointer(&mut self, context: &Context) {
        if let Some(pointer) = context.input.pointer().filter(|_| !self.pinned) {
            self.pixel = Some(pointer.as_uvec2().min(glam::UVec2::from(context.size()) - 1).into());
        }
    }

    /// The one pixel that may print, unless all may.
    pub fn aim(&mut self, context: &Context) -> Option<[u32; 2]> {
        self.pinned ^= self.has_printed && context.input.pressed(Key::F2);
        (!self.every_pixel).then(|| self.pixel(context))
    }

    fn pixel(&self, context: &Context) -> [u32; 2] {
        self.pixel.unwrap_or(context.size().map(|side| side / 2))
    }

    /// After a reload, lines have moved and faults may be mended.
    pub fn forget(&mut self) {
        self.faults.clear();
        self.told_faults.clear();
        self.stale_frames = FRAMES_TO_HEAR;
    }

    pub fn count_frame(&mut self) {
        if self.stale_frames == 1 {
            self.has_printed = !self.prints.is_empty();
        }
        self.stale_frames = self.stale_frames.saturating_sub(1);
    }

    /// Takes a frame's messages. If `patient`, they wait for their turn on standard error.
    pub fn receive(&mut self, messages: Messages, patient: bool) {
        let (prints, faults): (Vec<_>, Vec<_>) =
            messages.list.into_iter().partition(|it| it.kind == MessageKind::Print);
        for known in &mut self.faults {
            let goes_on = faults.iter().any(|fault| place(fault) == known.place);
            known.ended = (!goes_on).then(|| known.ended.unwrap_or_else(Instant::now));
        }
        if self.stale_frames == 0 {
            faults.iter().for_each(|fault| self.add_fault(fault));
        }
        self.has_printed |= !prints.is_empty();
        (self.prints, self.dropped) = (prints, messages.dropped);
        if !patient || self.told_at.is_none_or(|at| at.elapsed() >= PRINT_INTERVAL) {
            self.tell_prints();
        }
    }

    fn add_fault(&mut self, message: &Message) {
        let place = place(message);
        if self.faults.iter().all(|known| known.place != place) {
            let text = fault_text(message);
            if self.told_faults.insert(place.clone()) {
                print(&text);
            }
            self.faults.push(Fault { place, text, ended: None });
        }
    }

    fn tell_prints(&mut self) {
        if self.prints.is_empty() || self.prints == self.told_prints {
            return;
        }
        for message in self.prints.iter().take(MOST_LINES_PRINTED) {
            print(format_args!("{}:{}: {}", message.path.display(), message.line, with_pixel(message)));
        }
        self.rest(MOST_LINES_PRINTED).into_iter().for_each(print);
        self.told_prints.clone_from(&self.prints);
        self.told_at = Some(Instant::now());
    }

    fn rest(&self, listed: usize) -> Option<String> {
        let more = self.prints.len().saturating_sub(listed);
        match (more, self.dropped) {
            (0, false) => None,
            (0, true) => Some("and more".to_owned()),
            (_, dropped) => Some(format!("and {}{more} more", if dropped { "over " } else { "" })),
        }
    }

    pub fn has_faulted(&self) -> bool {
        !self.told_faults.is_empty()
    }

    pub(super) fn reports(&mut self) -> impl Iterator<Item = Report> {
        self.faults.retain(|fault| fault.ended.is_none_or(|at| at.elapsed() < FAULT_STAYS));
        self.faults.iter().map(|fault| Report { text: fault.text.clone(), place: Some(fault.place.clone()) })
    }

    pub fn has_printed(&self) -> bool {
        self.has_printed
    }

    /// Returns the place that was clicked.
    pub fn show(&mut self, context: &Context, ui: &mut Ui) -> Option<Place> {
        ui.horizontal_wrapped(|ui| self.choose_pixel(context, ui));
        if self.pinned && !self.every_pixel {
            theme::mark_pixel(ui.ctx(), self.pixel(context));
        }
        (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (egui::vec2(12.0, 2.0), 0.0);
        let mut clicked = None;
        for message in self.prints.iter().take(MOST_LINES_SHOWN) {
            ui.horizontal_top(|ui| {
                let name = format!("{}:{}", file_name(&message.path), message.line);
                if ui.add(Link::new(RichText::new(name).monospace())).clicked() {
                    clicked = Some(place(message));
                }
                let text = if self.every_pixel { with_pixel(message) } else { message.text.trim_end().to_owned() };
                ui.add(Label::new(RichText::new(text).monospace()).wrap());
            });
        }
        let silence = || self.prints.is_empty().then(|| "Nothing is printed at this pixel.".to_owned());
        self.rest(MOST_LINES_SHOWN).or_else(silence).into_iter().for_each(|text| theme::note(ui, text));
        clicked
    }

    fn choose_pixel(&mut self, context: &Context, ui: &mut Ui) {
        ui.label(RichText::new("printf").color(Color32::WHITE));
        let mut pixel = self.pixel(context);
        let mut edited = false;
        for ((coordinate, side), name) in pixel.iter_mut().zip(context.size()).zip(["x ", "y "]) {
            let field = DragValue::new(coordinate).range(0..=side - 1).clamp_existing_to_range(false).prefix(name);
            edited |= ui.add_enabled(!self.every_pixel, field).on_hover_text("From the top left").changed();
        }
        if edited {
            (self.pixel, self.pinned) = (Some(pixel), true);
        }
        ui.checkbox(&mut self.pinned, "Pin (F2)");
        ui.checkbox(&mut self.every_pixel, "All pixels");
    }
}

fn place(message: &Message) -> Place {
    Place { file: message.path.clone(), line: message.line, column: message.column }
}

fn with_pixel(message: &Message) -> String {
    let text = message.text.trim_end();
    message.pixel.map_or_else(|| text.to_owned(), |[x, y]| format!("{text} (pixel {x},{y})"))
}

/// In the form of the compiler's errors.
fn fault_text(fault: &Message) -> String {
    let Message { path, line, column, .. } = fault;
    let gutter = " ".repeat(line.to_string().len());
    let quote = source_line(fault).map(|text| format!("\n{line} | {text}")).unwrap_or_default();
    format!("error: {}\n{gutter}--> {}:{line}:{column}{quote}", with_pixel(fault), path.display())
}

fn source_line(message: &Message) -> Option<String> {
    let file = vulkiln_files::read(&message.path, 64).ok()?;
    let line = String::from_utf8_lossy(file.split(|&byte| byte == b'\n').nth(message.line.checked_sub(1)? as usize)?);
    Some(line.trim().chars().take(LONGEST_QUOTE).map(|letter| if letter.is_control() { ' ' } else { letter }).collect())
}
