//! The viewer's controls.

use std::path::Path;

use egui::{Align2, Area, ComboBox, Frame, Id, ProgressBar, Sides, Slider, Ui};
use vulkiln_render::{AntiAliasing, DebugView, Settings, ToneMap};

use super::level::{Level, View, cameras};
use super::rig::Rig;
use super::scene::{SceneView, lamps, playing, set_lamp_shadows};
use super::tree::{name_or_number, node_name};
use super::{Content, Viewer};
use crate::Context;
use crate::inspector::theme::{note, row, section};
use crate::notices::file_name;

const CROSS_FADE_SECONDS: f32 = 0.3;

pub(super) fn sections(viewer: &mut Viewer, context: &mut Context, ui: &mut Ui) {
    if let Content::Toy(view) = &viewer.content {
        ui.separator();
        let [width, height] = context.size();
        return note(ui, format!("Frame {}, {width} by {height} pixels", view.frame()));
    }
    if !viewer.surfaces.is_empty() || !viewer.effects.is_empty() {
        section(ui, "Surfaces and effects", |ui| shaders(viewer, ui));
    }
    if let Content::Level(level) = &mut viewer.content {
        section(ui, "Camera", |ui| level_camera(level, ui));
        section(ui, "Look, for this run", |ui| look(&mut context.world.settings, ui));
    }
    let Content::Scene(view) = &mut viewer.content else { return };
    section(ui, "Camera", |ui| camera(view, context, ui));
    section(ui, "Look", |ui| {
        look(&mut viewer.settings, ui);
        let casting = lamps(&view.scene).next().map(|(_, lamp)| lamp.shadows);
        if let Some(mut casting) = casting
            && ui.checkbox(&mut casting, "Shadows of lamps").changed()
        {
            viewer.ambience.lamp_shadows = casting;
            set_lamp_shadows(&mut view.scene, casting);
        }
        variants(view, ui);
    });
    if view.scene.animations().next().is_some() {
        section(ui, "Animation", |ui| animation(view, context, ui));
    }
    section(ui, "Nodes", |ui| view.tree.show(ui, &view.scene));
}

pub(super) fn progress(viewer: &Viewer, ui: &Ui) {
    if viewer.progress().next().is_none() {
        return;
    }
    Area::new(Id::unique("progress")).anchor(Align2::CENTER_TOP, [0.0, 8.0]).interactable(false).show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).show(ui, |ui| {
            for (path, fraction) in viewer.progress() {
                let name = path.file_name().unwrap_or("the showcase".as_ref()).display();
                ui.add(ProgressBar::new(fraction).desired_width(260.0).text(format!("Loading {name}")));
            }
        });
    });
}

fn shaders(viewer: &mut Viewer, ui: &mut Ui) {
    let mut stays = |role: &str, file: &Path| {
        let name = |ui: &mut Ui| ui.label(format!("{}, {role}", file_name(file)));
        let (_, removed) = Sides::new().shrink_left().truncate().show(ui, name, |ui| ui.button("Remove").clicked());
        viewer.shaders_changed |= removed;
        !removed
    };
    viewer
        .surfaces
        .retain(|(material, file)| stays(&format!("on {}", material.as_deref().unwrap_or("everything")), file));
    viewer.effects.retain(|file| stays("an effect", file));
}

fn camera(view: &mut SceneView, context: &Context, ui: &mut Ui) {
    ui.horizontal(|ui| {
        if ui.selectable_label(matches!(view.rig, Rig::Orbit(_)), "Orbit").on_hover_text("C").clicked() {
            view.rig.orbit(&view.scene);
        }
        if ui.selectable_label(matches!(view.rig, Rig::Fly(_)), "Fly").on_hover_text("C").clicked() {
            view.rig.fly(&view.scene);
        }
        if ui.button("Frame").on_hover_text("F: the selected node, or else everything").clicked() {
            view.frame_selection(context.aspect());
        }
    });
    for (node, _) in view.scene.cameras() {
        let chosen = matches!(view.rig, Rig::Node(current, _) if current == node);
        if ui.selectable_label(chosen, node_name(&view.scene, node)).clicked() {
            view.rig = Rig::Node(node, None);
        }
    }
    note(
        ui,
        match view.rig {
            Rig::Fly(_) => "Drag to look. W A S D to move, Q E to sink and rise. The wheel sets the speed.",
            _ => "Drag to turn. Right-drag to pan. The wheel zooms.",
        },
    );
}

fn level_camera(level: &mut Level, ui: &mut Ui) {
    for (plan, _) in level.file.iter().flat_map(|file| cameras(file)) {
        let chosen = matches!(&level.view, Some(View::Own(name)) if *name == plan.name);
        if ui.selectable_label(chosen, format!("Look through {}", plan.name)).clicked() {
            level.view = Some(View::Own(plan.name.clone()));
        }
    }
    note(ui, "Drag to turn. Right-drag to pan. The wheel zooms. C flies, and F frames everything.");
}

fn look(settings: &mut Settings, ui: &mut Ui) {
    choice(ui, "View", &mut settings.debug_view, DebugView::ALL, |view| view.name().to_owned());
    choice(ui, "Tone map", &mut settings.tone_map, ToneMap::ALL, |map| map.name().to_owned());
    choice(ui, "MSAA", &mut settings.msaa, &[1, 2, 4, 8], |samples| format!("{samples}x"));
    choice(ui, "Smoothing", &mut settings.anti_aliasing, AntiAliasing::ALL, |kind| kind.name().to_owned());
    ui.checkbox(&mut settings.shadows, "Shadows");
    ui.checkbox(&mut settings.ambient_occlusion, "Ambient occlusion");
    ui.checkbox(&mut settings.bloom, "Bloom");
    ui.checkbox(&mut settings.culling, "Culling");
    row(ui, "Detail error", |ui| {
        _ = ui.add(Slider::new(&mut settings.detail_error, 0.0..=8.0).clamping(egui::SliderClamping::Edits))
    });
    let mut automatic = settings.exposure.is_none();
    if ui.checkbox(&mut automatic, "Automatic exposure").changed() {
        settings.exposure = (!automatic).then_some(1.0);
    }
    if let Some(exposure) = &mut settings.exposure {
        ui.add(Slider::new(exposure, 1e-6..=1e3).logarithmic(true).clamping(egui::SliderClamping::Edits));
    }
}

fn variants(view: &mut SceneView, ui: &mut Ui) {
    if view.scene.variants().next().is_none() {
        return;
    }
    let all: Vec<_> = [None].into_iter().chain(view.scene.variants().map(|(id, _)| Some(id))).collect();
    let mut chosen = view.scene.variant();
    choice(ui, "Variant", &mut chosen, &all, |wanted| {
        let found = view.scene.variants().find(|(id, _)| Some(*id) == wanted);
        found.map_or_else(|| "default".to_owned(), |(id, name)| name_or_number(name, "variant", id.index()))
    });
    if chosen != view.scene.variant() {
        view.scene.set_variant(chosen);
    }
}

fn animation(view: &mut SceneView, context: &mut Context, ui: &mut Ui) {
    let playing: Vec<_> = playing(&view.animator, &view.scene).collect();
    if ui.selectable_label(playing.is_empty(), "Stored pose").clicked() {
        view.animator.stop();
    }
    for (id, clip) in view.scene.animations() {
        let name = name_or_number(clip.name(), "clip", id.index());
        if ui.selectable_label(playing.iter().any(|(other, _)| *other == id), name).clicked() {
            // A fade would never end while time stands still.
            view.animator.cross_fade(id, if context.clock.is_paused() { 0.0 } else { CROSS_FADE_SECONDS });
        }
    }
    let longest = playing
        .iter()
        .map(|&(id, time)| (view.scene.animation(id).duration(), time))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    if let Some((duration, mut time)) = longest {
        let slider =
            Slider::new(&mut time, 0.0..=duration).clamping(egui::SliderClamping::Edits).fixed_decimals(2).text("Time");
        if ui.add(slider).changed() {
            view.animator.seek(time);
            context.clock.set_paused(true);
        }
    }
    let mut speed = context.clock.speed();
    if ui.add(Slider::new(&mut speed, 0.0..=4.0).text("Speed")).changed() {
        context.clock.set_speed(speed);
    }
    ui.checkbox(&mut view.animator.looping, "Loop");
}

fn choice<T: Copy + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, all: &[T], name: impl Fn(T) -> String) {
    row(ui, label, |ui| {
        let menu = ComboBox::from_id_salt(label).selected_text(name(*value)).width(ui.available_width());
        menu.truncate().height(400.0).show_ui(ui, |ui| {
            for &option in all {
                ui.selectable_value(value, option, name(option));
            }
        });
    });
}
