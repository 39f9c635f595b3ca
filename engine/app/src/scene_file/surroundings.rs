//! What a scene file says of the whole world: its environment, fog, settings and effects.

use std::sync::Arc;

use glam::Vec3;
use vulkiln_render::{AntiAliasing, ColorTable, Settings, ToneMap};
use vulkiln_scene::{Environment, Fog, Handle, Sky};

use super::table::Table;
use super::uniforms::program;
use super::values::{ANY, NOT_NEGATIVE, POSITIVE, SHARE};
use super::{Reader, Result, SceneFile};
use crate::World;

const MOST_EFFECTS: usize = 64;

pub(crate) struct Surroundings {
    environment: Option<Handle<Environment>>,
    /// A `[fog]` with no density clears the air.
    fog: Option<Option<Fog>>,
    /// With the effects.
    pub settings: Settings,
    /// The keys of the settings that the file has, which are also the names of their fields.
    given: Vec<String>,
}

impl Surroundings {
    pub(super) fn read(root: &mut Table, reader: &mut Reader) -> Result<Self> {
        let environment = root.section("environment", |table| environment(table, reader))?;
        let fog = root.section("fog", fog)?;
        let (mut settings, given) = root.section("settings", |table| {
            Ok((settings(table, reader)?, table.names().into_iter().map(str::to_owned).collect()))
        })?;
        settings.effects = root.list("effects", |effect| program(effect, reader))?;
        if settings.effects.len() > MOST_EFFECTS {
            return Err(root.fault("effects", format_args!("a file may have at most {MOST_EFFECTS}")));
        }
        let environment = root.has("environment").then_some(environment);
        Ok(Self { environment, fog: root.has("fog").then_some(fog), settings, given })
    }
}

fn environment(table: &mut Table, reader: &mut Reader) -> Result<Handle<Environment>> {
    table.either("file", "color")?;
    if let Some(panorama) = reader.library.load(table, "file")? {
        return Ok(panorama);
    }
    let environment = if table.get("color").is_some() {
        Environment::Uniform(table.color("color", Vec3::ONE)? * table.number("intensity", 1.0, NOT_NEGATIVE)?)
    } else {
        let mut sky = Sky::default();
        sky.sun_direction = table.vector("sun_direction", sky.sun_direction.into(), ANY)?.into();
        if sky.sun_direction.try_normalize().is_none() {
            return Err(table.expected("sun_direction", "a direction"));
        }
        sky.intensity = table.number("intensity", sky.intensity, NOT_NEGATIVE)?;
        sky.haze = table.number("haze", sky.haze, [0.0, 20.0])?;
        sky.clouds = table.number("clouds", sky.clouds, SHARE)?;
        sky.ground = table.color("ground", sky.ground)?;
        Environment::Sky(sky)
    };
    Ok(reader.library.make(format!("{environment:?}"), || environment))
}

fn fog(table: &mut Table) -> Result<Option<Fog>> {
    let mut fog = Fog::new(table.number("density", 0.0, NOT_NEGATIVE)?, table.number("falloff", 0.0, NOT_NEGATIVE)?);
    (fog.height, fog.color) = (table.number("height", fog.height, ANY)?, table.color("color", fog.color)?);
    Ok((fog.density > 0.0).then_some(fog))
}

fn settings(table: &mut Table, reader: &mut Reader) -> Result<Settings> {
    let mut it = Settings::new();
    it.exposure = table.optional_number("exposure", 1.0, POSITIVE)?;
    it.tone_map = table.choice("tone_map", it.tone_map, ToneMap::ALL, ToneMap::name)?;
    it.msaa = table.count("msaa", it.msaa, [1, 16])?;
    it.anti_aliasing = table.choice("anti_aliasing", it.anti_aliasing, AntiAliasing::ALL, AntiAliasing::name)?;
    it.ambient_occlusion = table.flag("ambient_occlusion", it.ambient_occlusion)?;
    it.bloom = table.flag("bloom", it.bloom)?;
    it.shadows = table.flag("shadows", it.shadows)?;
    it.shadow_distance = table.optional_number("shadow_distance", 100.0, POSITIVE)?;
    it.grading = reader.library.load::<ColorTable>(table, "grading")?.and_then(|it| it.get().as_deref().cloned());
    Ok(it)
}

/// Lays the surroundings of the placed files over the game's own, the latest on top.
#[derive(Default)]
pub(crate) struct Overlay {
    files: Vec<Arc<SceneFile>>,
    /// What the game had before a file replaced it.
    environment: Option<Handle<Environment>>,
    fog: Option<Fog>,
    settings: Settings,
}

impl Overlay {
    /// Touches only what these files say otherwise than the last ones did.
    pub fn apply(&mut self, world: &mut World, files: Vec<Arc<SceneFile>>) {
        let old = std::mem::replace(&mut self.files, files);
        let both = [&old, &self.files].map(|files| files.iter().map(|file| &file.surroundings));
        let environments = both.clone().map(|all| all.rev().find_map(|it| it.environment.as_ref()));
        let displaced = self.environment.get_or_insert_with(|| world.environment.clone());
        follow(&mut world.environment, displaced, environments);
        let fogs = both.clone().map(|all| all.rev().find_map(|it| it.fog.as_ref()));
        follow(&mut world.fog, &mut self.fog, fogs);
        macro_rules! follow_settings {
            ($($name:ident),*) => {$(
                let gives = |it: &&Surroundings| it.given.iter().any(|key| key == stringify!($name));
                let values = both.clone().map(|mut all| all.rfind(gives).map(|it| &it.settings.$name));
                follow(&mut world.settings.$name, &mut self.settings.$name, values);
            )*};
        }
        follow_settings!(exposure, tone_map, msaa, anti_aliasing, ambient_occlusion, bloom, shadows);
        follow_settings!(shadow_distance, grading);
        let [before, now] = both.map(|all| Vec::from_iter(all.flat_map(|it| &it.settings.effects)));
        if before != now {
            let effects = &mut world.settings.effects;
            // By their files, since the game may have set their uniforms.
            for gone in before {
                effects
                    .iter()
                    .position(|it| it.path() == gone.path())
                    .into_iter()
                    .for_each(|at| _ = effects.remove(at));
            }
            effects.splice(..0, now.into_iter().cloned());
        }
    }
}

fn follow<T: Clone + PartialEq>(slot: &mut T, displaced: &mut T, [before, now]: [Option<&T>; 2]) {
    match (before, now) {
        (None, Some(now)) => *displaced = std::mem::replace(slot, now.clone()),
        (Some(before), Some(now)) if before != now => slot.clone_from(now),
        // Unless the game has put something else there since.
        (Some(before), None) if slot == before => slot.clone_from(displaced),
        _ => {}
    }
}
