//! Light from the environment, filtered on the GPU for every roughness whenever it or its shaders change.

mod bake;
mod cache;
mod panorama;

use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec3;
use vulkiln_device::{
    ColorTarget, Device, Pipeline, Result, SamplerDescription, Texture, TextureDescription, TextureUsage, Wrap,
};
use vulkiln_scene::{Environment, Scene, Sky};

use self::bake::Baker;
use self::cache::Cache;
use super::lights::Sun;
use crate::context::{Context, Effect, HDR, Named, Target};

/// The cosine of how far the sun moves before the sky is made again: half a degree.
const SAME_SUN: f32 = 0.999_96;
const ALBEDO_SIZE: u32 = 64;

#[derive(Default)]
pub(crate) struct EnvironmentPass {
    made: Option<Made>,
    /// The table of `environment/albedo.frag`, and the build that filled it.
    albedo: Option<(Texture, Pipeline)>,
    cache: Cache,
}

struct Made {
    source: Environment,
    baker: Option<Baker>,
    maps: Maps,
}

#[derive(Clone, Copy)]
pub(crate) struct Maps {
    panorama: Texture,
    specular: Texture,
    diffuse: Texture,
    pub roughest_mip: u32,
    /// The factor from what the textures hold to radiance.
    pub scale: f32,
    /// The radiance of a white surface that faces the brightest way. It is not known for a sky.
    pub white: f32,
}

impl EnvironmentPass {
    pub fn set_cache_folder(&mut self, folder: Option<PathBuf>) {
        self.cache.set_folder(folder);
    }

    /// `None` until there has been an environment whose pipelines were built.
    pub fn run(&mut self, context: &mut Context, scene: &Scene, sun: &Sun) -> Result<Option<(Maps, [Named; 4])>> {
        self.cache.poll(context.device)?;
        let albedo = self.albedo(context)?;
        let mut wanted = scene.environment.clone();
        if let Environment::Sky(sky) = &mut wanted {
            (sky.sun_direction, sky.intensity) = (sun.direction, 1.0);
        }
        self.update(context, wanted)?;
        let (Some(albedo), Some(Made { maps, .. })) = (albedo, &self.made) else { return Ok(None) };
        let around = context.device.sampler(&SamplerDescription::LINEAR.wrap_uv(Wrap::Repeat, Wrap::Clamp))?;
        let resources = [
            ("panorama", maps.panorama.sampled(around)),
            ("specular_environment", maps.specular.sampled(context.linear)),
            ("diffuse_environment", maps.diffuse.sampled(context.linear)),
            ("lobe_albedo", albedo.sampled(context.linear)),
        ];
        Ok(Some((*maps, resources)))
    }

    fn albedo(&mut self, context: &mut Context) -> Result<Option<Texture>> {
        let Some(pipeline) = context.effect(Effect::new("environment/albedo.frag", HDR)) else { return Ok(None) };
        let table = context.target(Target::new("lobe albedo", HDR, [ALBEDO_SIZE; 2]))?;
        if self.albedo.as_ref().is_none_or(|(filled, by)| *filled != table || *by != pipeline) {
            context.fill("environment", ColorTarget::overwrite(table), &pipeline, |_| {})?;
            self.albedo = Some((table, pipeline));
        }
        Ok(Some(table))
    }

    fn update(&mut self, context: &mut Context, source: Environment) -> Result<()> {
        let baker = match source {
            Environment::Sky(_) | Environment::Panorama(_) => {
                match Baker::new(context, matches!(source, Environment::Sky(_))) {
                    None => return Ok(()),
                    built => built,
                }
            }
            _ => None,
        };
        if self.made.as_ref().is_some_and(|made| made.baker == baker && looks_the_same(&made.source, &source)) {
            return Ok(());
        }
        let maps = match (&source, &baker) {
            (Environment::Sky(sky), Some(baker)) => baker.sky(context, sky)?,
            (Environment::Panorama(panorama), Some(baker)) => baker.panorama(context, panorama, &mut self.cache)?,
            (Environment::Uniform(radiance), _) => Maps::uniform(context.device, *radiance)?,
            _ => Maps::uniform(context.device, Vec3::ZERO)?,
        };
        if let Some(old) = self.made.replace(Made { source, baker, maps }) {
            old.maps.destroy(context.device);
        }
        Ok(())
    }

    /// Waits until what is to be cached is on disk.
    pub fn flush(&mut self, device: &mut Device) -> Result<()> {
        self.cache.flush(device)
    }

    pub fn destroy(self, device: &mut Device) {
        self.made.into_iter().for_each(|made| made.maps.destroy(device));
    }
}

fn looks_the_same(made: &Environment, wanted: &Environment) -> bool {
    match (made, wanted) {
        (Environment::Panorama(made), Environment::Panorama(wanted)) => Arc::ptr_eq(made, wanted),
        (Environment::Sky(made), Environment::Sky(Sky { sun_direction, haze, ground, .. })) => {
            made.sun_direction.dot(*sun_direction) > SAME_SUN && (made.haze, made.ground) == (*haze, *ground)
        }
        _ => made == wanted,
    }
}

impl Maps {
    /// Empty cubes to go with a panorama.
    fn new(device: &mut Device, panorama: Texture, specular_size: u32, mips: u32, diffuse_size: u32) -> Result<Self> {
        let specular = cube(device, "specular environment", specular_size, mips)?;
        let diffuse = cube(device, "diffuse environment", diffuse_size, 1)?;
        Ok(Self { panorama, specular, diffuse, roughest_mip: mips - 1, scale: 1.0, white: 0.0 })
    }

    fn uniform(device: &mut Device, radiance: Vec3) -> Result<Self> {
        let panorama = device.create_texture(&TextureDescription::new("panorama", HDR, 1, 1))?;
        let scale = radiance.max_element().max(0.0);
        let maps = Self { scale, white: scale, ..Self::new(device, panorama, 1, 1, 1)? };
        let color = (radiance / scale.max(f32::MIN_POSITIVE)).max(Vec3::ZERO).extend(1.0);
        maps.textures().into_iter().try_for_each(|texture| device.clear_texture(texture, color.into()))?;
        Ok(maps)
    }

    fn textures(&self) -> [Texture; 3] {
        [self.panorama, self.specular, self.diffuse]
    }

    fn destroy(self, device: &mut Device) {
        self.textures().into_iter().for_each(|texture| device.destroy_texture(texture));
    }
}

fn cube(device: &mut Device, name: &str, size: u32, mips: u32) -> Result<Texture> {
    device.create_texture(
        &TextureDescription::cube(name, HDR, size).mips(mips).usage(TextureUsage::SAMPLED | TextureUsage::TARGET),
    )
}
