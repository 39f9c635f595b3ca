//! Shows any texture that is drawn to, in place of the frame.

use egui::{DragValue, Slider, Ui};
use vulkiln_device::{Device, Texture};
use vulkiln_render::{TargetLook, TargetViewer};

use super::theme::{self, row};
use crate::{Context, Game, NamedTarget, Result};

#[derive(Default)]
pub(super) struct Targets {
    /// By name, since a resize makes them all anew.
    chosen: Option<String>,
    look: TargetLook,
    viewer: TargetViewer,
}

impl Targets {
    /// Covers the frame with the chosen target, if there is one.
    pub fn draw(&mut self, game: &dyn Game, context: &mut Context, frame: Texture) -> Result {
        let Some(chosen) = &self.chosen else { return Ok(()) };
        let Some(source) = game.targets(context).into_iter().find(|it| it.name == *chosen && it.texture != frame)
        else {
            return Ok(());
        };
        self.look.upside_down = source.bottom_up;
        Ok(self.viewer.draw(&mut context.device, &mut context.pipelines, source.texture, &self.look, frame)?)
    }

    pub fn show(&mut self, all: &[NamedTarget], device: &Device, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 2.0;
        if ui.add(entry(self.chosen.is_none(), "The frame", String::new(), ui)).clicked() {
            self.chosen = None;
        }
        for NamedTarget { name, texture, .. } in all {
            let Ok(info) = device.texture_info(*texture) else { continue };
            let about = format!("{}x{} {:?}", info.width, info.height, info.format);
            let chosen = self.chosen.as_ref() == Some(name);
            if ui.add(entry(chosen, name, about, ui)).clicked() {
                (self.chosen, self.look) = (Some(name.clone()), TargetLook::default());
            }
            if chosen {
                self.adjust(info.layers, info.mips, ui);
            }
        }
    }

    fn adjust(&mut self, layers: u32, mips: u32, ui: &mut Ui) {
        let look = &mut self.look;
        row(ui, "Channel", |ui| {
            ui.selectable_value(&mut look.channel, None, "All");
            (0..)
                .zip(["R", "G", "B", "A"])
                .for_each(|(index, name)| _ = ui.selectable_value(&mut look.channel, Some(index), name));
        });
        for (name, index, count) in [("Layer", &mut look.layer, layers), ("Mip", &mut look.mip, mips)] {
            *index = (*index).min(count - 1);
            if count > 1 {
                row(ui, name, |ui| _ = ui.add(Slider::new(index, 0..=count - 1)));
            }
        }
        row(ui, "Range", |ui| {
            let mut automatic = look.range.is_none();
            if ui.checkbox(&mut automatic, "Automatic").changed() {
                look.range = (!automatic).then_some([0.0, 1.0]);
            }
            look.range.iter_mut().flatten().for_each(|end| _ = ui.add(DragValue::new(end).speed(0.005)));
        });
    }
}

fn entry<'a>(chosen: bool, name: &'a str, about: String, ui: &Ui) -> egui::Button<'a> {
    let about = egui::RichText::new(about).small().color(if chosen { theme::TEXT } else { theme::DIM });
    egui::Button::selectable(chosen, name).right_text(about).truncate().min_size(egui::vec2(ui.available_width(), 0.0))
}
