//! A scene on show: its animation, its camera and the node selected in it.

use std::mem;
use std::path::{Path, PathBuf};

use glam::Vec3;
use vulkiln_render::Showcase;
use vulkiln_scene::{AnimationId, Animator, Bounds, Camera, Environment, Fog, Light, LightKind, Loader, NodeId, Scene};

use super::asset::Loaded;
use super::rig::Rig;
use super::shaders::OwnSurfaces;
use super::tree::{Tree, name_or_number, node_name};
use crate::{Context, Error, Key, Result, ViewerOptions};

/// A scene as it arrives, with the camera and target that it suggests.
pub(super) struct Stage {
    scene: Scene,
    suggested: Option<(Camera, Vec3)>,
}

impl Stage {
    pub fn load<T>(path: &Path, loader: &Loader, _: Option<&T>) -> Result<Loaded<Stage>> {
        let model = loader.load(path)?;
        let warnings = model.warnings.iter().map(ToString::to_string).collect();
        Ok(Loaded { files: model.files, warnings, ..Loaded::alone(Stage { scene: model.scene, suggested: None }) })
    }

    pub fn showcase<T>(_: &Path, _: &Loader, _: Option<&T>) -> Result<Loaded<Stage>> {
        Ok(Loaded::alone(vulkiln_render::showcase().into()))
    }

    pub fn preview(surface: PathBuf) -> Stage {
        vulkiln_render::preview(surface).into()
    }
}

impl From<Showcase> for Stage {
    fn from(showcase: Showcase) -> Stage {
        Stage { scene: showcase.scene, suggested: Some((showcase.camera, showcase.target)) }
    }
}

/// What the user has chosen for the light and the air. It outlives the scenes that it is applied to.
pub(super) struct Ambience {
    pub environment: Option<Environment>,
    pub fog: Option<Fog>,
    pub lamp_shadows: bool,
}

impl Ambience {
    pub fn apply(&self, scene: &mut Scene) {
        if let Some(environment) = &self.environment {
            scene.environment = environment.clone();
        }
        scene.fog = self.fog.or(scene.fog);
        if self.lamp_shadows {
            set_lamp_shadows(scene, true);
        }
    }
}

/// The point and spot lights.
pub(super) fn lamps(scene: &Scene) -> impl Iterator<Item = (NodeId, &Light)> {
    scene.lights().filter(|(_, light)| light.kind != LightKind::Directional)
}

pub(super) fn set_lamp_shadows(scene: &mut Scene, enabled: bool) {
    for lamp in lamps(scene).map(|(id, _)| id).collect::<Vec<_>>() {
        scene.light_mut(lamp).into_iter().for_each(|light| light.shadows = enabled);
    }
}

pub(super) struct SceneView {
    pub scene: Scene,
    pub animator: Animator,
    pub rig: Rig,
    pub tree: Tree,
    pub own_surfaces: OwnSurfaces,
}

impl SceneView {
    pub fn new(Stage { mut scene, suggested }: Stage, options: &ViewerOptions, context: &Context) -> Result<Self> {
        let cameras = scene.cameras().map(|(id, _)| (id, node_name(&scene, id)));
        let camera = choose("camera", options.camera.as_deref(), cameras)?;
        let clips = scene.animations().map(|(id, clip)| (id, name_or_number(clip.name(), "clip", id.index())));
        let clip = choose("animation", options.animation.as_deref(), clips)?;
        let variants = scene.variants().map(|(id, name)| (id, name_or_number(name, "variant", id.index())));
        scene.set_variant(choose("variant", options.variant.as_deref(), variants)?);

        let mut animator = if options.stored_pose { Animator::new(&scene) } else { Animator::playing_defaults(&scene) };
        clip.into_iter().for_each(|clip| _ = animator.play(clip));
        animator.seek(context.clock.elapsed() as f32);
        animator.apply(&mut scene);
        let rig = Rig::new(&scene, camera, suggested, options, context.aspect());
        Ok(Self { rig, animator, tree: Tree::new(&scene), own_surfaces: OwnSurfaces::of(&scene), scene })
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
        self.own_surfaces = OwnSurfaces::of(&self.scene);
    }

    /// An animator that plays what was playing in `old`. Clips are matched by name, and namesakes by place.
    fn animator_like(&self, old: &Scene) -> Animator {
        if old.animations().next().is_none() {
            return Animator::playing_defaults(&self.scene);
        }
        let mut animator = Animator::new(&self.scene);
        animator.looping = self.animator.looping;
        for (clip, _) in playing(&self.animator, old) {
            let namesakes = self.scene.animations().filter(|(_, new)| new.name() == old.animation(clip).name());
            if let Some((same, _)) = namesakes.min_by_key(|(id, _)| id.index().abs_diff(clip.index())) {
                animator.base().play_alongside(same);
            }
        }
        animator.seek(self.animator.clips().next().map_or(0.0, |(_, time)| time));
        animator
    }

    pub fn camera(&self) -> Camera {
        self.rig.camera(&self.scene)
    }

    pub fn update(&mut self, context: &Context) {
        if context.clock.has_jumped() {
            self.animator.seek(context.clock.elapsed() as f32 - context.clock.delta());
        }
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

/// The clips that an animator of this scene plays, each with its time.
pub(super) fn playing(animator: &Animator, scene: &Scene) -> impl Iterator<Item = (AnimationId, f32)> {
    animator.clips().filter_map(|(clip, time)| Some((scene.animations().find(|&(id, _)| clip == id.into())?.0, time)))
}

/// The thing with the wanted name, in another letter case if there is no exact match.
pub(super) fn choose<T: Copy>(
    kind: &str,
    wanted: Option<&str>,
    all: impl Iterator<Item = (T, String)>,
) -> Result<Option<T>> {
    let Some(wanted) = wanted else { return Ok(None) };
    let all: Vec<_> = all.collect();
    let alike = || all.iter().find(|(_, name)| name.to_lowercase() == wanted.to_lowercase());
    if let Some((found, _)) = all.iter().find(|(_, name)| name == wanted).or_else(alike) {
        return Ok(Some(*found));
    }
    let names: Vec<_> = all.iter().map(|(_, name)| format!("{name:?}")).collect();
    let offer = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    Err(Error::new(format!("the scene has no {kind} called {wanted:?}; it has {offer}")))
}
