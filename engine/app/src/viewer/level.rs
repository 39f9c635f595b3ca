//! A scene file on show. It is placed in the world as a game's would be, and the flags are laid over it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3};
use hecs::Entity;
use vulkiln_render::Settings;
use vulkiln_scene::{Animator, Camera, CustomShader, Emitter, Environment, Handle, Light, LightKind, Transform};
use vulkiln_shader::program::Value;

use super::rig::Rig;
use super::scene::{Ambience, choose};
use super::shaders::Assignment;
use crate::notices::Subject;
use crate::scene_file::Plan;
use crate::{Context, Error, Key, Result, SceneFile, Surfaces, ViewerOptions, Viewpoint, World};

/// What the user has chosen, in place of what the file says.
pub(super) struct Choices<'a> {
    pub options: &'a ViewerOptions,
    pub ambience: &'a Ambience,
    pub surfaces: &'a [Assignment],
    /// For its effects and its grading.
    pub settings: &'a Settings,
    pub overrule: &'a dyn Fn(Settings) -> Settings,
}

pub(super) struct Level {
    path: PathBuf,
    /// The entities of the file and of the viewer's camera, from the first update on.
    entities: Option<(Entity, Entity)>,
    /// As it was last placed.
    pub file: Option<Arc<SceneFile>>,
    pub view: Option<View>,
    /// Whether the choices have yet to be laid over the file.
    pub is_stale: bool,
    environment: Option<Handle<Environment>>,
}

pub(super) enum View {
    /// Through a camera of the file, which follows its edits.
    Own(String),
    Free(Rig),
}

impl Level {
    pub fn new(path: PathBuf) -> Self {
        Self { path, entities: None, file: None, view: None, is_stale: true, environment: None }
    }

    /// Whether it has yet to ask for its file.
    pub fn is_starting(&self) -> bool {
        self.entities.is_none()
    }

    pub fn update(&mut self, context: &mut Context, choices: &Choices) -> Result {
        let Some((root, eye)) = self.entities else {
            context.world.settings = choices.options.settings.clone().effects(Vec::new());
            // Not from the folder of a game's assets.
            let is_plain = context.assets.folder() == Path::new("");
            let path = if is_plain { self.path.clone() } else { std::path::absolute(&self.path)? };
            let root = context.world.spawn((context.assets.load::<SceneFile>(path),));
            self.entities = Some((root, context.world.spawn((Viewpoint::new(),))));
            return Ok(());
        };
        let Some((_, file)) = context.world.scene_files().pop() else { return Ok(()) };
        let is_first = self.file.is_none();
        let is_new = self.file.replace(Arc::clone(&file)).is_none_or(|before| !Arc::ptr_eq(&before, &file));
        if std::mem::take(&mut self.is_stale) {
            self.environment = choices.ambience.environment.clone().map(Handle::from);
        } else if !is_new {
            return self.follow(root, eye, &file, context, choices.options);
        }
        if is_first {
            check(&file, choices.options)?;
            context.meter_again();
        }
        match self.overrule(root, &file, context, choices) {
            Err(error) if is_first => return Err(error),
            Err(error) => context.notices.fail(Subject::Surfaces, &error),
            Ok(()) => context.notices.clear(Subject::Surfaces),
        }
        if is_first {
            seek(root, &file, context);
        }
        self.follow(root, eye, &file, context, choices.options)
    }

    fn overrule(&self, root: Entity, file: &SceneFile, context: &mut Context, choices: &Choices) -> Result {
        let presets = context.pipelines.presets().iter();
        let presets = Vec::from_iter(presets.filter_map(|(name, text)| {
            Some((name.clone(), Value::parse(text).ok()?.components().iter().map(|&it| it as f32).collect::<Vec<_>>()))
        }));
        let world = &mut context.world;
        world.settings = (choices.overrule)(std::mem::take(&mut world.settings));
        world.settings.grading = choices.settings.grading.clone().or(world.settings.grading.take());
        world.settings.effects = [&file.surroundings.settings.effects[..], &choices.settings.effects].concat();
        for (name, numbers) in &presets {
            world.settings.effects.iter_mut().for_each(|effect| effect.set(name, numbers.as_slice()));
        }
        world.fog = choices.ambience.fog.or(world.fog);
        self.environment.iter().for_each(|environment| world.environment.clone_from(environment));

        let assigned = assignments(file, choices.surfaces);
        for plan in &file.plans {
            let Some(entity) = world.find_in(root, &plan.name) else { continue };
            // The viewer has a camera of its own, and things stay where the file puts them.
            let _ = world.remove::<Viewpoint>(entity);
            #[cfg(feature = "physics")]
            let _ = (world.remove::<vulkiln_physics::Body>(entity), world.remove::<vulkiln_physics::Collider>(entity));
            if let Ok(light) = world.get_mut::<Light>(entity) {
                light.shadows |= choices.ambience.lamp_shadows && light.kind != LightKind::Directional;
            }
            let mut surfaces = dressed(plan, assigned.as_deref().unwrap_or_default());
            for (name, numbers) in &presets {
                surfaces.set(name, numbers.as_slice());
                world.get_mut::<Emitter>(entity).into_iter().for_each(|it| it.set(name, numbers.as_slice()));
            }
            world.insert(entity, (surfaces,))?;
        }
        assigned.map(drop)
    }

    /// Follows the clock and the user.
    fn follow(
        &mut self,
        root: Entity,
        eye: Entity,
        file: &SceneFile,
        context: &mut Context,
        options: &ViewerOptions,
    ) -> Result {
        if context.clock.has_jumped() {
            seek(root, file, context);
        }
        let own = |name: &str, world: &mut World| {
            let (_, viewpoint) = cameras(file).find(|(plan, _)| plan.name == name)?;
            let placed = world.shown_transform(world.find_in(root, name)?).ok()?;
            let camera = Camera::new(placed.to_affine(), viewpoint.projection);
            Some(options.fov.map_or(camera, |angle| camera.fov(angle)))
        };
        let (aspect, flies, frames) = (context.aspect(), context.input.pressed(Key::C), context.input.pressed(Key::F));
        let view = match self.view.take() {
            Some(view) => view,
            None => {
                let first = cameras(file).find(|(plan, _)| !plan.hidden).map(|(plan, _)| plan.name.as_str());
                match chosen_camera(file, options)?.or(first) {
                    Some(name) if options.eye.is_none() && options.target.is_none() => View::Own(name.to_owned()),
                    name => {
                        let (camera, scene) = (name.and_then(|it| own(it, &mut context.world)), context.world.scene());
                        let bounds = scene.subject_bounds();
                        let centre = if bounds.is_empty() { Vec3::ZERO } else { bounds.center() };
                        View::Free(Rig::new(scene, None, camera.map(|camera| (camera, centre)), options, aspect))
                    }
                }
            }
        };
        let is_steered = context.input.drag() != Vec2::ZERO || context.input.scroll() != 0.0;
        let mut rig = match &view {
            View::Free(rig) => *rig,
            View::Own(name) => {
                let camera = own(name, &mut context.world);
                if let Some(camera) = camera {
                    place(&mut context.world, eye, camera)?;
                }
                if camera.is_some() && !is_steered && !flies && !frames {
                    self.view = Some(view);
                    return Ok(());
                }
                Rig::orbit_from(context.camera(), context.world.scene())
            }
        };
        let scene = context.world.scene();
        match rig {
            _ if frames => rig.frame(scene, scene.subject_bounds(), aspect),
            Rig::Fly(_) if flies => rig.orbit(scene),
            _ if flies => rig.fly(scene),
            _ => {}
        }
        rig.steer(context);
        let camera = rig.camera(context.world.scene());
        self.view = Some(View::Free(rig));
        place(&mut context.world, eye, camera)
    }
}

fn place(world: &mut World, eye: Entity, camera: Camera) -> Result {
    world.get_mut::<Viewpoint>(eye)?.projection = camera.projection;
    Ok(world.teleport(eye, Transform::at(camera.position).rotated(camera.rotation))?)
}

pub(super) fn cameras(file: &SceneFile) -> impl Iterator<Item = (&Plan, &Viewpoint)> {
    let mut all = Vec::from_iter(file.plans.iter().filter_map(|plan| Some((plan, plan.camera.as_ref()?))));
    all.sort_by_key(|(_, viewpoint)| -viewpoint.order);
    all.into_iter()
}

fn chosen_camera<'a>(file: &'a SceneFile, options: &ViewerOptions) -> Result<Option<&'a str>> {
    choose("camera", options.camera.as_deref(), cameras(file).map(|(plan, _)| (plan.name.as_str(), plan.name.clone())))
}

/// Refuses flags that would silently do nothing.
fn check(file: &SceneFile, options: &ViewerOptions) -> Result {
    match options.variant.is_some() || options.animation.is_some() {
        true => Err(Error::new(format!(
            "{}: a variant or an animation can be chosen for a model, and not for a scene file",
            file.path.display()
        ))),
        false => Ok(()),
    }
}

/// Puts each clip where it would be by the clock.
fn seek(root: Entity, file: &SceneFile, context: &mut Context) {
    for (plan, playing) in file.plans.iter().filter_map(|plan| Some((plan, plan.animation.as_ref()?))) {
        let animator =
            context.world.find_in(root, &plan.name).and_then(|it| context.world.get_mut::<Animator>(it).ok());
        animator.into_iter().for_each(|animator| animator.seek(context.clock.elapsed() as f32 * playing.speed));
    }
    context.world.animate(0.0);
}

fn material_names(plan: &Plan) -> Vec<String> {
    let (model, material) = (plan.model.as_ref().and_then(Handle::get), plan.shape.as_ref().map(|it| &it.material));
    let of_model = model.iter().flat_map(|model| model.scene.materials()).map(|(_, material)| material.name.clone());
    of_model.chain(material.and_then(Handle::get).map(|it| it.name.clone())).filter(|name| !name.is_empty()).collect()
}

/// With the materials' names as the file spells them, and those for all materials first.
fn assignments<'a>(file: &SceneFile, given: &'a [Assignment]) -> Result<Vec<(Option<String>, &'a Path)>> {
    let plans = file.plans.iter().filter(|_| !given.is_empty());
    let names: BTreeSet<_> = plans.flat_map(material_names).collect();
    let mut all = Vec::new();
    for (material, surface) in given {
        let name = choose("material", material.as_deref(), names.iter().map(|name| (name, name.clone())))?;
        all.push((name.cloned(), surface.as_path()));
    }
    all.sort_by_key(|(name, _)| name.is_some());
    Ok(all)
}

fn dressed(plan: &Plan, assigned: &[(Option<String>, &Path)]) -> Surfaces {
    assigned.iter().fold(plan.surfaces.clone().unwrap_or_default(), |surfaces, (material, file)| match material {
        None => Surfaces::all(CustomShader::from(file)),
        Some(name) if material_names(plan).contains(name) => surfaces.and(name, file),
        Some(_) => surfaces,
    })
}
