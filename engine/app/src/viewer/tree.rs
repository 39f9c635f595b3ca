//! The scene's nodes as a tree that unfolds.

use std::collections::HashSet;

use egui::{ScrollArea, Sense, Ui, collapsing_header};
use vulkiln_scene::{NodeId, Scene};

const INDENT: f32 = 10.0;
/// Deeper rows are indented no further, so that a long chain of joints stays in view.
const MOST_INDENTS: usize = 12;
const HEIGHT: f32 = 220.0;

/// Only the rows in view are laid out, so a scene of a million nodes costs no more than one of ten.
pub(super) struct Tree {
    pub selected: Option<NodeId>,
    open: HashSet<NodeId>,
    /// Each node that is not folded away, with its depth.
    rows: Vec<(NodeId, usize)>,
}

impl Tree {
    pub fn new(scene: &Scene) -> Self {
        let mut tree = Self { selected: None, open: HashSet::new(), rows: Vec::new() };
        tree.list_rows(scene);
        tree
    }

    fn list_rows(&mut self, scene: &Scene) {
        self.rows.clear();
        let mut waiting: Vec<_> = scene.roots().map(|root| (root, 0)).collect();
        waiting.reverse();
        while let Some((node, depth)) = waiting.pop() {
            self.rows.push((node, depth));
            if self.open.contains(&node) {
                waiting.extend(scene.children(node).iter().rev().map(|child| (*child, depth + 1)));
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) {
        let mut toggled = None;
        let area = ScrollArea::vertical().id_salt("tree").max_height(HEIGHT).auto_shrink([false, true]);
        area.show_rows(ui, ui.spacing().interact_size.y, self.rows.len(), |ui, range| {
            for &(node, depth) in &self.rows[range] {
                ui.horizontal(|ui| {
                    ui.add_space(INDENT * depth.min(MOST_INDENTS) as f32);
                    let (_, arrow) = ui.allocate_exact_size(egui::Vec2::splat(ui.spacing().icon_width), Sense::click());
                    if !scene.children(node).is_empty() {
                        collapsing_header::paint_default_icon(ui, f32::from(self.open.contains(&node)), &arrow);
                    }
                    let selected = self.selected == Some(node);
                    let row = ui.add(egui::Button::selectable(selected, node_name(scene, node)).truncate());
                    if row.clicked() {
                        self.selected = (!selected).then_some(node);
                    }
                    if arrow.clicked() || (row.clicked() && !self.open.contains(&node)) {
                        toggled = Some(node);
                    }
                });
            }
        });
        if let Some(node) = toggled {
            if !self.open.remove(&node) {
                self.open.insert(node);
            }
            self.list_rows(scene);
        }
        if let Some(node) = self.selected {
            describe(ui, scene, node);
        }
    }
}

pub(super) fn node_name(scene: &Scene, node: NodeId) -> String {
    name_or_number(&scene.node(node).name, "node", node.index())
}

/// Names are optional in glTF.
pub(super) fn name_or_number(name: &str, kind: &str, index: usize) -> String {
    if name.is_empty() { format!("{kind} {index}") } else { name.to_owned() }
}

fn describe(ui: &mut Ui, scene: &Scene, id: NodeId) {
    ui.separator();
    ui.label(format!("at {:.3}", scene.world_transform(id).translation));
    for primitive in scene.primitives(id).iter().take(8) {
        let material = scene.material_of(primitive);
        let name = name_or_number(&scene.material(material).name, "material", material.index());
        ui.label(format!("{} vertices of {name}", primitive.geometry.positions().len()));
    }
    let node = scene.node(id);
    for (present, what) in
        [(node.skin.is_some(), "skinned"), (node.light.is_some(), "a light"), (node.camera.is_some(), "a camera")]
    {
        if present {
            ui.label(what);
        }
    }
}
