//! The entities and other tables of each scene file in the world, to edit and to save.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use egui::collapsing_header::CollapsingState;
use egui::{Button, Color32, ComboBox, RichText, ScrollArea, Sides, TextEdit, Ui};
use vulkiln_live::UserProgram;
use vulkiln_scene::{CustomShader, Handle, LoadError};
use vulkiln_shader::program::Value;

use super::controls::{self, Hints};
use super::theme::{self, DIM, Icon, PRIMARY_BUTTON, TEXT, WARNING};
use crate::editor::Place;
use crate::notices::{Notices, Subject, file_name, print};
use crate::scene_file::{Draft, Field, Holds, program_of};
use crate::{Context, Error, SceneFile};

const LIST_HEIGHT: f32 = 160.0;
const INDENT: f32 = 10.0;
const MOST_INDENTS: usize = 12;

/// A shorter list needs no search.
const LEAST_ROWS_TO_FILTER: usize = 16;

#[derive(Default)]
pub(super) struct SceneFiles {
    /// Also of files that have left the world with edits, for when they come back.
    panels: Vec<Panel>,
}

struct Panel {
    handle: Handle<SceneFile>,
    /// Of the handle, when the draft last followed it.
    version: u64,
    draft: Draft,
    filter: String,
    /// Each field's value when it was first shown. A slider's end must not run away as it is dragged.
    usual: HashMap<Vec<String>, Value>,
}

/// A table of the file.
struct Row<'a> {
    section: &'static str,
    name: Option<Cow<'a, str>>,
    label: Cow<'a, str>,
    depth: usize,
}

impl SceneFiles {
    /// Lays the edits over the files that have reloaded, and shows the world the result.
    pub fn update(&mut self, context: &mut Context) {
        context.world.scene_drafts().clear();
        for panel in &mut self.panels {
            if std::mem::replace(&mut panel.version, panel.handle.version()) != panel.version {
                panel.handle.get().into_iter().for_each(|file| panel.draft.rebase(file));
            }
            panel.draft.take_notices().iter().for_each(|text| context.notices.warn(text));
            context.world.scene_drafts().insert(panel.handle.id(), Arc::clone(panel.draft.shown()));
        }
        if !self.panels.is_empty() {
            let placed = context.world.scene_files();
            self.panels.retain(|it| it.draft.has_edits() || placed.iter().any(|(handle, _)| *handle == it.handle));
        }
    }

    /// Returns the place that was clicked.
    pub fn show(&mut self, context: &mut Context, ui: &mut Ui) -> Option<Place> {
        let mut clicked = None;
        for (handle, file) in context.world.scene_files() {
            let index = self.panels.iter().position(|panel| panel.handle == handle).unwrap_or(self.panels.len());
            if index == self.panels.len() {
                // The version is read first, so that a reload between the two is seen again.
                let (version, draft) = (handle.version(), Draft::new(handle.get().unwrap_or(file)));
                self.panels.push(Panel { handle, version, draft, filter: String::new(), usual: HashMap::new() });
            }
            let panel = &mut self.panels[index];
            ui.push_id(("scene", panel.handle.id()), |ui| clicked = panel.show(context, ui).or(clicked.take()));
        }
        clicked
    }
}

impl Drop for Panel {
    fn drop(&mut self) {
        if self.draft.has_edits() {
            print(format_args!("warning: {}: the inspector's edits were not saved", self.handle.path().display()));
        }
    }
}

impl Panel {
    fn show(&mut self, context: &mut Context, ui: &mut Ui) -> Option<Place> {
        ui.separator();
        let (id, path) = (ui.scope_id().with("fold"), self.handle.path().to_owned());
        let mut fold = CollapsingState::load_with_default_open(ui.ctx(), id, true);
        let title = |ui: &mut Ui| {
            let name = RichText::new(file_name(&path)).color(Color32::WHITE);
            theme::fold_title(ui, &mut fold, name).on_hover_text(path.display().to_string());
        };
        let ((), edits) = Sides::new().shrink_left().truncate().show(ui, title, |ui| ui.link("Edit").clicked());
        fold.show_body_unindented(ui, |ui| {
            self.list(ui);
            self.buttons(&mut context.notices, ui);
            if let Err(error) = self.fields(context.pipelines.programs(), ui) {
                context.notices.fail(Subject::Action, &error.into());
            }
        });
        edits.then(|| Place::line(&path, 1))
    }

    fn list(&mut self, ui: &mut Ui) {
        let file = Arc::clone(self.draft.shown());
        let mut rows = rows(&file);
        if rows.len() >= LEAST_ROWS_TO_FILTER {
            ui.add(TextEdit::singleline(&mut self.filter).hint_text("Search").desired_width(f32::INFINITY));
            let wanted = self.filter.to_lowercase();
            rows.retain(|row| wanted.is_empty() || row.label.to_lowercase().contains(&wanted));
        }
        let area = ScrollArea::vertical().id_salt("rows").max_height(LIST_HEIGHT).min_scrolled_height(LIST_HEIGHT);
        area.auto_shrink([false, true]).show_rows(ui, ui.spacing().interact_size.y, rows.len(), |ui, range| {
            for row in &rows[range] {
                let keys = Vec::from_iter([row.section].into_iter().chain(row.name.as_deref()).map(str::to_owned));
                let (selected, label) = (self.draft.focus() == keys, RichText::new(&*row.label));
                let label = if self.draft.is_edited(&keys) && !selected { label.color(WARNING) } else { label };
                ui.horizontal(|ui| {
                    ui.add_space(INDENT * row.depth.min(MOST_INDENTS) as f32);
                    if ui.add(Button::selectable(selected, label).truncate()).clicked() {
                        self.draft.set_focus(if selected { Vec::new() } else { keys });
                        self.usual.clear();
                    }
                });
            }
        });
    }

    fn buttons(&mut self, notices: &mut Notices, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let (has_edits, save) = (self.draft.has_edits(), Button::new("Save scene"));
            let save = ui.add_enabled(has_edits, if has_edits { save.fill(PRIMARY_BUTTON) } else { save });
            if save.on_hover_text("Writes the edited values into the file, and touches nothing else").clicked() {
                match self.draft.save() {
                    Ok(()) => {
                        notices.clear(Subject::Action);
                        notices.confirm(format!("saved {}", file_name(self.handle.path())));
                    }
                    Err(error) => notices.fail(Subject::Action, &Error::new(format!("cannot save {error}"))),
                }
            }
            if ui.add_enabled(has_edits, Button::new("Revert all")).clicked() {
                self.draft.revert(&[]);
            }
        });
    }

    fn fields(&mut self, programs: &[UserProgram], ui: &mut Ui) -> Result<(), LoadError> {
        let (fields, depth) = (self.draft.fields().to_vec(), self.draft.focus().len());
        let (mut heading, mut result): (&[String], _) = (&[], Ok(()));
        for field in &fields {
            let table = &field.keys[depth..field.keys.len() - 1];
            if std::mem::replace(&mut heading, table) != table {
                theme::note(ui, table.join("."));
            }
            result = result.and(ui.push_id(&field.keys, |ui| self.field(field, programs, ui)).inner);
        }
        result
    }

    fn field(&mut self, field: &Field, programs: &[UserProgram], ui: &mut Ui) -> Result<(), LoadError> {
        let (keys, is_written) = (field.keys.as_slice(), field.is_written);
        match &field.holds {
            &Holds::Numbers(ref value, limits) => {
                let usual = self.usual.entry(keys.to_owned()).or_insert_with(|| usual(keys, value)).clone();
                let [least, most] = limits.map(f64::from);
                let is_ranged = most - least <= 360.0 && value.components().len() == 1;
                let hints =
                    Hints { usual: &usual, range: is_ranged.then_some([least, most]), step: None, color: false };
                self.numbers(keys, is_written, value, hints, [least, most], ui)
            }
            Holds::Color(value) => {
                let hints = Hints { usual: value, range: None, step: None, color: true };
                self.numbers(keys, is_written, value, hints, [0.0, f64::INFINITY], ui)
            }
            &Holds::Choice(before, ref all) => {
                let mut chosen = before;
                self.row(keys, is_written, ui, |ui| {
                    ComboBox::from_id_salt("choice").selected_text(before).show_ui(ui, |ui| {
                        all.iter().for_each(|&name| _ = ui.selectable_value(&mut chosen, name, name));
                    });
                });
                if chosen == before { Ok(()) } else { self.draft.set_choice(keys, chosen) }
            }
            Holds::Uniforms(shader) => self.uniforms(keys, shader, programs, ui),
        }
    }

    fn uniforms(
        &mut self,
        table: &[String],
        shader: &CustomShader,
        programs: &[UserProgram],
        ui: &mut Ui,
    ) -> Result<(), LoadError> {
        let program = program_of(shader.path(), programs);
        let Some((program, parameters)) = program.and_then(|program| Some((program, program.parameters()?))) else {
            theme::note(ui, format!("{} is not running.", file_name(shader.path())));
            return Ok(());
        };
        let mut result = Ok(());
        for uniform in &parameters.uniforms {
            let mut value = program.value(&uniform.name).unwrap_or_else(|| uniform.value.clone());
            let given = shader.values().find(|(name, _)| *name == uniform.name).map(|(_, given)| given.components());
            for index in 0..value.components().len() {
                // One number stands for all.
                let number = given.and_then(|given| given.get(if given.len() == 1 { 0 } else { index }));
                number.into_iter().for_each(|&number| value.set(index, number));
            }
            let (keys, limits) = ([table, std::slice::from_ref(&uniform.name)].concat(), [f64::MIN, f64::MAX]);
            let edit = |ui: &mut Ui| self.numbers(&keys, given.is_some(), &value, uniform.into(), limits, ui);
            result = result.and(ui.push_id(&uniform.name, edit).inner);
        }
        result
    }

    fn numbers(
        &mut self,
        keys: &[String],
        is_written: bool,
        before: &Value,
        hints: Hints,
        [least, most]: [f64; 2],
        ui: &mut Ui,
    ) -> Result<(), LoadError> {
        let mut value = before.clone();
        let mut fold = CollapsingState::load_with_default_open(ui.ctx(), ui.scope_id().with("fold"), false);
        self.row(keys, is_written, ui, |ui| controls::control(ui, hints, &mut value, &mut fold));
        controls::elements(ui, hints, &mut value, &mut fold);
        if value == *before {
            return Ok(());
        }
        (0..value.components().len()).for_each(|index| value.set(index, value.components()[index].clamp(least, most)));
        self.draft.set_value(keys, &value, hints.color)
    }

    /// A default is dim, and an edit stands out until it is saved.
    fn row(&mut self, keys: &[String], is_written: bool, ui: &mut Ui, control: impl FnOnce(&mut Ui)) {
        let (name, is_edited) = (keys.last().map_or("", String::as_str), self.draft.is_edited(keys));
        let color = match (is_edited, is_written) {
            (true, _) => WARNING,
            (false, true) => TEXT,
            (false, false) => DIM,
        };
        theme::row(ui, RichText::new(name).color(color), |ui| {
            theme::before_icon(ui, control);
            if is_edited && theme::icon_button(ui, Icon::Reset, "Revert", "to the file's value").clicked() {
                self.draft.revert(keys);
            }
        });
    }
}

/// What sets how fast a field is dragged. A place or an angle moves alike, whatever it is now.
fn usual(keys: &[String], value: &Value) -> Value {
    match keys.last().map(String::as_str) {
        Some("position" | "look_at") if value.components().len() == 3 => [2.0_f32; 3].into(),
        Some("rotation") if value.components().len() == 3 => [90.0_f32; 3].into(),
        // A factor of 1 needs room above it.
        _ if value.components() == [1.0] => 2.0_f32.into(),
        _ => value.clone(),
    }
}

fn rows(file: &SceneFile) -> Vec<Row<'_>> {
    let mut above: Vec<&str> = Vec::new();
    let entities = file.plans.iter().map(|plan| {
        let depth = above.iter().rposition(|name| Some(*name) == plan.parent.as_deref()).map_or(0, |at| at + 1);
        above.truncate(depth);
        let name = *above.push_mut(&plan.name);
        Row { section: "entities", name: Some(name.into()), label: name.into(), depth }
    });
    let materials = file.material_names.iter().map(|name| {
        let label = format!("Material {name}").into();
        Row { section: "materials", name: Some(name.into()), label, depth: 0 }
    });
    let effects = file.surroundings.settings.effects.iter().zip(1..).map(|(effect, number): (_, usize)| {
        let label = format!("Effect {}", file_name(effect.path())).into();
        Row { section: "effects", name: Some(number.to_string().into()), label, depth: 0 }
    });
    let sections = [("environment", "Environment"), ("fog", "Fog"), ("settings", "Settings")];
    let sections = sections.map(|(section, label)| Row { section, name: None, label: label.into(), depth: 0 });
    entities.chain(materials).chain(effects).chain(sections).collect()
}
