//! A scene on show: its animation, its camera and the node selected in it.

use std::mem;
use std::path::Path;

use glam::Vec3;
use vulkiln_scene::{Animator, Bounds, Camera, Loader, Scene};

use super::asset::Loaded;
use super::rig::{Rig, View};
use super::tree::Tree;
use crate::{Context, Key, Result};

/// A scene as it arrives, with the camera and target that it suggests.
pub(super) struct Stage {
    scene: Scene,
    suggested: Option<(Camera, Vec3)>,
}

impl Stage {
    pub fn load(path: &Path, loader: &Loader) -> Result<Loaded<Stage>> {
        let model = loader.load(path)?;
        let warnings = model.warnings.iter().map(ToString::to_string).collect();
        Ok(Loaded { value: Stage { scene: model.scene, suggested: None }, files: model.files, warnings })
    }

    pub fn showcase(_: &Path, _: &Loader) -> Result<Loaded<Stage>> {
        let showcase = vulkiln_render::showcase();
        Ok(Loaded::alone(Stage { scene: showcase.scene, suggested: Some((showcase.camera, showcase.target)) }))
    }
}

pub(super) struct SceneView {
    pub scene: Scene,
    pub animator: Animator,
    pub rig: Rig,
    pub tree: Tree,
}

impl SceneView {
    pub fn new(Stage { mut scene, suggested }: Stage, view: View, stored_pose: bool, context: &Context) -> Self {
        let mut animator = if stored_pose { Animator::new(&scene) } else { Animator::playing_defaults(&scene) };
        animator.seek(context.clock.elapsed() as f32);
        animator.apply(&mut scene);
        Self { rig: Rig::new(&scene, suggested, view, context.aspect()), animator, tree: Tree::new(&scene), scene }
    }

    /// Takes a new version of the scene, and keeps the point of view, the clips playing and the variant.
    pub fn replace(&mut self, stage: Stage) {
        let old = mem::replace(&mut self.scene, stage.scene);
        if let Rig::Node(node, fov) = self.rig {
            match self.scene.cameras().find(|(id, _)| self.scene.node(*id).name == old.node(node).name) {
                Some((same, _)) => self.rig = Rig::Node(same, fov),
                None => self.rig.orbit(&old),
            }
        }
        let variant = old.variants().find(|(id, _)| Some(*id) == old.variant());
        let variant = variant.and_then(|(_, name)| self.scene.variants().find(|(_, other)| *other == name));
        self.scene.set_variant(variant.map(|(id, _)| id));
        self.animator = self.animator_like(&old);
        self.animator.apply(&mut self.scene);
        self.tree = Tree::new(&self.scene);
    }

    /// An animator that plays what was playing in `old`. Clips are matched by name, and namesakes by place.
    fn animator_like(&self, old: &Scene) -> Animator {
        if old.animations().len() == 0 {
            return Animator::playing_defaults(&self.scene);
        }
        let mut animator = Animator::new(&self.scene);
        animator.looping = self.animator.looping;
        for (clip, _) in self.animator.playing() {
            let namesakes = self.scene.animations().filter(|(_, new)| new.name() == old.animation(clip).name());
            if let Some((same, _)) = namesakes.min_by_key(|(id, _)| id.index().abs_diff(clip.index())) {
                animator.play_alongside(same);
            }
        }
        animator.seek(self.animator.playing().next().map_or(0.0, |(_, time)| time));
        animator
    }

    pub fn camera(&self) -> Camera {
        self.rig.camera(&self.scene)
    }

    pub fn update(&mut self, context: &Context) {
        self.animator.advance(context.clock.delta());
        self.animator.apply(&mut self.scene);
        if context.input.pressed(Key::C) {
            match self.rig {
                Rig::Fly(_) => self.rig.orbit(&self.scene),
                _ => self.rig.fly(&self.scene),
            }
        }
        if context.input.pressed(Key::F) {
            self.frame_selection(context.aspect());
        }
        self.rig.update(&self.scene, context);
    }

    /// Frames the selected node with all below it, or else the whole scene.
    pub fn frame_selection(&mut self, aspect: f32) {
        let mut bounds = Bounds::EMPTY;
        let mut waiting = Vec::from_iter(self.tree.selected);
        while let Some(node) = waiting.pop() {
            bounds = bounds.union(self.scene.node_bounds(node));
            waiting.extend(self.scene.children(node));
        }
        self.rig.frame(&self.scene, if bounds.is_empty() { self.scene.bounds() } else { bounds }, aspect);
    }
}
