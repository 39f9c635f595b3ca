//! The uniforms and textures of each toy, surface and effect in use.

use std::path::{Path, PathBuf};

use egui::collapsing_header::CollapsingState;
use egui::{Button, Color32, ComboBox, Key, PopupCloseBehavior, RichText, Sense, Sides, TextEdit, Ui};
use vulkiln_live::UserProgram;
use vulkiln_shader::program::{Parameters, TextureParameter, Uniform};

use super::controls;
use super::theme::{self, Icon, PRIMARY_BUTTON, TEXT, WARNING};
use crate::editor::Place;
use crate::notices::{Notices, Subject, file_name};
use crate::{Context, Error};

/// With more programs than this, as in a whole game, each starts folded.
const MOST_UNFOLDED: usize = 3;

const PICTURE_KINDS: [&str; 6] = ["png", "jpg", "jpeg", "webp", "hdr", "ktx2"];

/// Returns the place that was clicked.
pub(super) fn show(context: &mut Context, ui: &mut Ui) -> Option<Place> {
    let programs = context.pipelines.programs().to_vec();
    let mut clicked = None;
    for program in &programs {
        let mut panel = Panel { program, notices: &mut context.notices, clicked: &mut clicked };
        ui.push_id(program.id(), |ui| panel.show(ui, programs.len() <= MOST_UNFOLDED));
    }
    clicked
}

struct Panel<'a> {
    program: &'a UserProgram,
    notices: &'a mut Notices,
    clicked: &'a mut Option<Place>,
}

impl Panel<'_> {
    fn show(&mut self, ui: &mut Ui, unfolded: bool) {
        ui.separator();
        let mut fold = CollapsingState::load_with_default_open(ui.ctx(), ui.scope_id().with("fold"), unfolded);
        let path = self.program.path();
        let title = |ui: &mut Ui| {
            let name = RichText::new(file_name(&path)).color(Color32::WHITE);
            theme::fold_title(ui, &mut fold, name).on_hover_text(path.display().to_string());
        };
        let link = |ui: &mut Ui| path.is_file() && ui.link("Edit").clicked();
        if let ((), true) = Sides::new().shrink_left().truncate().show(ui, title, link) {
            *self.clicked = Some(Place::line(&path, 1));
        }
        fold.show_body_unindented(ui, |ui| match self.program.parameters() {
            None => theme::note(ui, "Waiting for a save that compiles."),
            Some(none) if none.uniforms.is_empty() && none.textures.is_empty() => {
                theme::note(ui, "For a slider: uniform float x; // @range(0, 4)");
            }
            Some(parameters) => self.parameters(&parameters, ui),
        });
    }

    fn parameters(&mut self, parameters: &Parameters, ui: &mut Ui) {
        for uniform in &parameters.uniforms {
            ui.push_id(&uniform.name, |ui| self.uniform(uniform, ui));
        }
        for texture in &parameters.textures {
            ui.push_id(&texture.name, |ui| self.texture(texture, ui));
        }
        let is_set = |name: &String| self.program.is_overridden(name);
        let can_save = parameters.uniforms.iter().any(|uniform| is_set(&uniform.name));
        let can_reset = can_save || parameters.textures.iter().any(|texture| is_set(&texture.name));
        ui.horizontal(|ui| {
            let save = Button::new("Save as defaults");
            let save = ui.add_enabled(can_save, if can_save { save.fill(PRIMARY_BUTTON) } else { save });
            if save.on_hover_text("Writes the changed values into the source, and touches nothing else").clicked() {
                self.save();
            }
            if ui.add_enabled(can_reset, Button::new("Reset all")).clicked() {
                self.program.reset_all();
            }
        });
    }

    fn save(&mut self) {
        match self.program.save_defaults() {
            Ok(files) => {
                let names: Vec<_> = files.iter().map(|file| file_name(file)).collect();
                self.notices.clear(Subject::Action);
                self.notices.confirm(format!("saved the defaults in {}", names.join(", ")));
            }
            Err(error) => self.fail(error),
        }
    }

    fn uniform(&mut self, uniform: &Uniform, ui: &mut Ui) {
        let Some(before) = self.program.value(&uniform.name) else { return };
        let mut value = before.clone();
        let is_short = value.shape().length <= Some(4);
        let mut fold = CollapsingState::load_with_default_open(ui.ctx(), ui.scope_id().with("fold"), is_short);
        let about = || format!("{} {}\n{}", uniform.value.shape(), uniform.name, uniform.description);
        self.row(&uniform.name, about, Place::line(&uniform.path, uniform.line), ui, |ui| {
            controls::control(ui, uniform.into(), &mut value, &mut fold);
        });
        controls::elements(ui, uniform.into(), &mut value, &mut fold);
        if value != before
            && let Err(error) = self.program.set(&uniform.name, value)
        {
            self.fail(error);
        }
    }

    fn texture(&mut self, texture: &TextureParameter, ui: &mut Ui) {
        let (current, mut chosen) = (self.program.texture_file(&texture.name), None);
        let about = || format!("{}\n{}", texture.name, texture.description);
        self.row(&texture.name, about, Place::line(&texture.path, texture.line), ui, |ui| {
            chosen = picture_menu(current.as_deref(), texture.path.parent().unwrap_or(Path::new("")), ui);
        });
        if let Some(Err(error)) = chosen.map(|file| self.program.set_texture(&texture.name, file)) {
            self.fail(error);
        }
    }

    /// A value that differs from its file's stands out, since editing the file's would not show.
    fn row(
        &mut self,
        name: &str,
        about: impl Fn() -> String,
        place: Place,
        ui: &mut Ui,
        control: impl FnOnce(&mut Ui),
    ) {
        let overridden = self.program.is_overridden(name);
        let label = theme::row(ui, RichText::new(name).color(if overridden { WARNING } else { TEXT }), |ui| {
            theme::before_icon(ui, control);
            if overridden && theme::icon_button(ui, Icon::Reset, "Reset", "to the file's value").clicked() {
                self.program.reset(name);
            }
        });
        let label = label.interact(Sense::click()).on_hover_ui(|ui| {
            ui.label(about().trim_end());
            theme::note(ui, "Double-click to edit its declaration.");
        });
        if label.double_clicked() {
            *self.clicked = Some(place);
        }
    }

    fn fail(&mut self, error: impl Into<Error>) {
        self.notices.fail(Subject::Action, &error.into());
    }
}

/// Offers the pictures in the shader's folder, and takes any other by its path from there.
fn picture_menu(current: Option<&Path>, folder: &Path, ui: &mut Ui) -> Option<PathBuf> {
    let menu = ComboBox::from_id_salt("picture").selected_text(current.map_or_else(|| "none".to_owned(), file_name));
    let menu = menu.width(ui.available_width()).truncate().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let id = ui.scope_id().with("listing");
    // The folder is read once for each opening of the menu.
    let listing: Option<(String, Vec<PathBuf>)> = ui.data_mut(|data| data.remove_temp(id));
    let shown = menu.show_ui(ui, |ui| {
        let (mut typed, pictures) = listing.unwrap_or_else(|| (String::new(), pictures_in(folder)));
        let field = ui.add(TextEdit::singleline(&mut typed).hint_text("A path, then Enter"));
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !typed.is_empty();
        let mut chosen = entered.then(|| folder.join(&typed));
        for picture in &pictures {
            if ui.selectable_label(current == Some(picture), file_name(picture)).clicked() {
                chosen = Some(picture.clone());
            }
        }
        ui.data_mut(|data| data.insert_temp(id, (typed, pictures)));
        chosen.inspect(|_| ui.close())
    });
    shown.inner.flatten()
}

fn pictures_in(folder: &Path) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let is_picture = |path: &PathBuf| {
        path.extension().is_some_and(|extension| PICTURE_KINDS.iter().any(|kind| extension.eq_ignore_ascii_case(kind)))
    };
    let mut pictures: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).filter(is_picture).collect();
    pictures.sort();
    pictures
}
