//! The value that is shown as colour over the whole picture.

use egui::{Color32, DragValue, RichText, Ui};
use vulkiln_live::UserProgram;
use vulkiln_render::PixelTrace;
use vulkiln_shader::probe::{Watch, WatchLook};
use vulkiln_shader::reflect::DataType;
use vulkiln_vm::{StepKind, Trace, Value};

use super::study::Bookmark;
use crate::inspector::theme;

pub(super) struct Watched {
    pub program: UserProgram,
    pub watch: Watch,
    pub has_depth: bool,
    bookmark: Bookmark,
    /// How many elements or columns it has, and how many components each of those.
    shape: [u32; 2],
    look: WatchLook,
    fits_range: bool,
    /// Whether it is the value of the pass or call that is being looked at, rather than of the last.
    follows_cursor: bool,
}

fn shape(data_type: &DataType) -> [u32; 2] {
    match data_type {
        DataType::Vector(_, size) => [1, (*size).into()],
        DataType::Matrix { columns, rows, .. } => [(*columns).into(), (*rows).into()],
        DataType::Array { element, length, .. } => [length.unwrap_or(1), shape(element)[1]],
        DataType::Struct(block) => block.members.first().map_or([1, 1], |first| [1, shape(&first.data_type)[1]]),
        _ => [1, 1],
    }
}

impl Watched {
    /// Watches a variable as it is after a step, or with none the step's own value.
    pub fn new(run: &PixelTrace, index: usize, variable: Option<&str>, value: &Value) -> Option<Self> {
        let (trace, gpu) = (run.trace.as_ref().ok()?, run.gpu.as_ref()?);
        let step = trace.step(index)?;
        let (place, name) = (step.place(), step.name().to_owned());
        Some(Self {
            program: gpu.program.clone(),
            watch: Watch { place, step: name, variable: variable.map(str::to_owned), element: 0 },
            has_depth: gpu.has_depth,
            bookmark: Bookmark::new(trace, index)?,
            shape: shape(value.data_type()),
            look: WatchLook { range: [0.0, 1.0], component: None, occurrence: None },
            fits_range: true,
            follows_cursor: false,
        })
    }

    /// Moves with its line when the file has been edited.
    pub fn follow_edits(&mut self, runs: &[PixelTrace]) {
        let own = runs.iter().filter(|run| run.gpu.as_ref().is_some_and(|gpu| gpu.program == self.program));
        let mut traces = own.filter_map(|run| run.trace.as_ref().ok());
        if let Some((trace, index)) = traces.find_map(|trace| Some((trace, self.bookmark.find(trace)?)))
            && let Some((step, bookmark)) = trace.step(index).zip(Bookmark::new(trace, index))
        {
            (self.watch.place, self.bookmark) = (step.place(), bookmark);
        }
    }

    pub fn follow_cursor(&mut self, trace: &Trace, cursor: usize) {
        let site = (self.watch.place, self.watch.step.as_str());
        let times =
            trace.steps().take(cursor + 1).filter(|it| it.kind() != StepKind::Loop && (it.place(), it.name()) == site);
        self.look.occurrence = self.follows_cursor.then(|| times.count().max(1) as u32);
    }

    /// `measured` is what the value spanned in a recent frame.
    pub fn look(&mut self, measured: Option<[f32; 2]>) -> WatchLook {
        if let Some([low, high]) = measured.filter(|_| self.fits_range) {
            // Colours and shares should look like themselves.
            self.look.range = if low >= 0.0 && high <= 1.0 { [0.0, 1.0] } else { [low.min(0.0), high.max(0.0)] };
        }
        self.look
    }

    /// Says whether to go on watching.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        let Watch { place, step, variable, element } = &mut self.watch;
        let mut goes_on = true;
        ui.horizontal_wrapped(|ui| {
            ui.label("The picture shows");
            ui.label(RichText::new(variable.as_ref().unwrap_or(step)).monospace().color(Color32::WHITE));
            ui.label(format!("at line {}", place.line));
            goes_on = !ui.add(egui::Button::new("Stop").fill(theme::PRIMARY_BUTTON)).clicked();
            let hint = "Where the line runs more than once: the pass or call that you are in, and not the last";
            ui.checkbox(&mut self.follows_cursor, "This pass").on_hover_text(hint);
        });
        ui.horizontal_wrapped(|ui| {
            let [elements, components] = self.shape;
            if elements > 1 {
                ui.add(DragValue::new(element).range(0..=elements - 1).prefix("[").suffix("]").speed(0.05));
            }
            if components > 1 {
                ui.selectable_value(&mut self.look.component, None, "All");
                for (index, name) in (0..components).zip(["x", "y", "z", "w"]) {
                    ui.selectable_value(&mut self.look.component, Some(index), name);
                }
            }
            for (end, name) in self.look.range.iter_mut().zip(["black ", "white "]) {
                self.fits_range &= !ui.add(DragValue::new(end).speed(0.005).max_decimals(3).prefix(name)).changed();
            }
            ui.checkbox(&mut self.fits_range, "Fit");
        });
        theme::note(ui, "Magenta is NaN or infinity. Checks are pixels that do not reach the line.");
        goes_on
    }
}
