//! From a panorama to the cubes that surfaces read.

use glam::Vec3;
use vulkiln_device::{
    ColorTarget, Format, Pipeline, Resource, Result, SamplerDescription, TextureDescription, TextureUsage, TextureView,
    Wrap, shader_struct,
};
use vulkiln_scene::{Panorama, Sky};

use super::cache::Cache;
use super::panorama::Packed;
use super::{Maps, cube};
use crate::context::{Context, Effect, HDR};

/// The widths of a face. The roughest mip and the diffuse cube are nearly even, and need few texels.
const PANORAMA_FACE: u32 = 256;
const SKY_FACE: u32 = 64;
const ROUGHEST_FACE: u32 = 8;
const DIFFUSE_FACE: u32 = 16;

shader_struct! {
    /// See `environment/face.glsl`.
    struct Face {
        index: u32,
        samples: u32,
        mip_share: f32,
        size: f32,
    }

    /// See `environment/sky.frag`.
    struct SkyBlock {
        toward_sun: Vec3,
        haze: f32,
        ground: Vec3,
    }
}

/// The builds of the shaders that make an environment's maps.
#[derive(PartialEq)]
pub(super) struct Baker {
    sky: Option<Pipeline>,
    cube: Pipeline,
    specular: Pipeline,
    diffuse: Pipeline,
}

impl Baker {
    /// `None` while any is building.
    pub fn new(context: &mut Context, for_sky: bool) -> Option<Self> {
        let mut effect = |file| context.effect(Effect::new(file, HDR));
        let sky = for_sky.then(|| effect("environment/sky.frag"));
        let [cube, specular, diffuse] =
            ["environment/cube.frag", "environment/specular.frag", "environment/diffuse.frag"].map(effect);
        Some(Self {
            sky: if for_sky { Some(sky.flatten()?) } else { None },
            cube: cube?,
            specular: specular?,
            diffuse: diffuse?,
        })
    }

    pub fn sky(&self, context: &mut Context, sky: &Sky) -> Result<Maps> {
        let description = TextureDescription::new("sky", HDR, 4 * SKY_FACE, 4 * SKY_FACE);
        let panorama =
            context.device.create_texture(&description.usage(TextureUsage::SAMPLED | TextureUsage::TARGET))?;
        if let Some(pipeline) = &self.sky {
            let block = SkyBlock { toward_sun: sky.sun_direction, haze: sky.haze.max(0.0), ground: sky.ground };
            context
                .fill("environment", ColorTarget::overwrite(panorama), pipeline, |pass| pass.push_constants(&block))?;
        }
        let maps = Maps::new(context.device, panorama, SKY_FACE, mips_for(SKY_FACE), DIFFUSE_FACE)?;
        self.filter(context, &maps, SKY_FACE, 32)?;
        Ok(maps)
    }

    pub fn panorama(&self, context: &mut Context, source: &Panorama, cache: &mut Cache) -> Result<Maps> {
        let packed = Packed::new(source, crate::resident::shrink_factor(context.device, source.size()));
        let [width, height] = packed.size;
        let panorama =
            context.device.create_texture(&TextureDescription::new("panorama", Format::Rgb9E5Float, width, height))?;
        context.device.write_texture(panorama, bytemuck::cast_slice(&packed.texels))?;
        let face = (width / 2).next_power_of_two().clamp(SKY_FACE, PANORAMA_FACE);
        let maps = Maps::new(context.device, panorama, face, mips_for(face), DIFFUSE_FACE)?;
        let maps = Maps { scale: packed.scale, white: packed.white, ..maps };

        let views: Vec<_> =
            (0..=maps.roughest_mip).map(|mip| maps.specular.mip(mip)).chain([maps.diffuse.mip(0)]).collect();
        let key = cache.key_for((packed.size, &packed.texels));
        if !key.is_some_and(|key| cache.load(context.device, key, &views)) {
            self.filter(context, &maps, face, 512)?;
            key.map_or(Ok(()), |key| cache.store(context.device, key, &views))?;
        }
        Ok(maps)
    }

    fn filter(&self, context: &mut Context, maps: &Maps, size: u32, most_samples: u32) -> Result<()> {
        let around = context.device.sampler(&SamplerDescription::LINEAR.wrap_uv(Wrap::Repeat, Wrap::Clamp))?;
        let sharp = cube(context.device, "sharp environment", size, size.ilog2() + 1)?;
        // A face spans a quarter of the panorama, and its middle texels are wider than the others.
        let across = (context.device.texture_info(maps.panorama)?.width / (3 * size)).clamp(1, 16);
        let face = |samples, mip_share| Face { index: 0, samples, mip_share, size: size as f32 };
        fill_faces(context, sharp.mip(0), &self.cube, maps.panorama.sampled(around), face(across, 0.0))?;
        context.device.generate_mips(sharp)?;

        context.device.copy_texture(sharp.mip(0), maps.specular.mip(0))?;
        for mip in 1..=maps.roughest_mip {
            // Each mip has a quarter of the texels, and so can afford four times the samples.
            let face = face((8 << (2 * mip)).min(most_samples), mip as f32 / maps.roughest_mip as f32);
            fill_faces(context, maps.specular.mip(mip), &self.specular, sharp.sampled(context.linear), face)?;
        }
        let small = sharp.mip((size / DIFFUSE_FACE).ilog2());
        fill_faces(context, maps.diffuse.mip(0), &self.diffuse, small.sampled(context.nearest), face(0, 0.0))?;
        context.device.destroy_texture(sharp);
        Ok(())
    }
}

fn mips_for(face: u32) -> u32 {
    (face / ROUGHEST_FACE).ilog2() + 1
}

fn fill_faces(
    context: &mut Context,
    cube: TextureView,
    pipeline: &Pipeline,
    source: Resource,
    face: Face,
) -> Result<()> {
    (0..6).try_for_each(|index| {
        context.fill("environment", ColorTarget::overwrite(cube.layer(index)), pipeline, |pass| {
            pass.push_constants(&Face { index, ..face });
            pass.set("source", source);
        })
    })
}
