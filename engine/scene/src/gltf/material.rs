//! Materials, textures and pictures.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine2, Vec3};
use rayon::prelude::*;

use super::{Import, Place, schema};
use crate::error::Result;
use crate::image::Allowance;
use crate::{AlphaMode, Filter, Geometry, Image, Material, Sampler, Shading, Texture, TextureSlot, Wrap};

/// Each picture that a texture uses and that could be decoded.
type Images = Vec<Option<Arc<Image>>>;

impl Import<'_> {
    pub(super) fn materials(&self) -> Result<Vec<Material>> {
        let images = self.images()?;
        let stand_in = Arc::new(Image::stand_in());
        let convert = |(index, source): (usize, &schema::Material)| {
            let place = Place::Root("materials");
            let place = place.index(index);
            let mut material = factors(source, place)?;
            for (slot, key, info) in slots(source) {
                let Some(info) = info else { continue };
                match self.texture(info, &images, place.key(key))? {
                    // As data, the stand-in would only make the surface look wrong in a puzzling way.
                    None if slot != TextureSlot::BaseColor => {}
                    texture => material.set_texture(slot, texture.or_else(|| Some(stand_in.clone().into()))),
                }
            }
            Ok(material)
        };
        self.root.materials.iter().enumerate().map(convert).collect()
    }

    fn images(&self) -> Result<Images> {
        // Exporters often list one file several times. The first listing stands for the others.
        let (mut first_of, mut stands_for) = (BTreeMap::new(), vec![None; self.root.images.len()]);
        for (index, texture) in self.root.textures.iter().enumerate() {
            let textures = Place::Root("textures");
            let Some(image) = texture.image() else {
                self.warn(textures.index(index), "it has no picture in a supported format");
                continue;
            };
            let (_, source) = textures.index(index).key("source").follow(image, &self.root.images, "images")?;
            stands_for[image] = Some(*first_of.entry((&source.uri, source.buffer_view)).or_insert(image));
        }
        let allowance = Allowance::new();
        let decoded = self.root.images.par_iter().enumerate().map(|(index, image)| {
            let decode = || self.image(image, &allowance, Place::Root("images").index(index));
            let image = if stands_for[index] == Some(index) { decode() } else { Ok(None) };
            self.progress.step();
            image
        });
        let decoded = decoded.collect::<Vec<_>>().into_iter().collect::<Result<Images>>()?;
        Ok(stands_for.into_iter().map(|first| decoded[first?].clone()).collect())
    }

    fn image(&self, image: &schema::Image, allowance: &Allowance, place: Place) -> Result<Option<Arc<Image>>> {
        let decoded = match &image.uri {
            Some(uri) => self.files.read(uri).and_then(|bytes| {
                let name = |cause| if uri.starts_with("data:") { cause } else { format!("{uri}: {cause}") };
                Image::decode(&bytes, allowance).map_err(name)
            }),
            None => Image::decode(self.data.view(image.buffer_view, place)?, allowance),
        };
        Ok(decoded.map_err(|cause| self.warn(place, cause)).ok().map(Arc::new))
    }

    fn texture(&self, info: &schema::TextureInfo, images: &Images, place: Place) -> Result<Option<Texture>> {
        let (index, texture) = place.key("index").follow(info.index, &self.root.textures, "textures")?;
        let sampler = texture.sampler.map(|sampler| {
            Place::Root("textures").index(index).key("sampler").follow(sampler, &self.root.samplers, "samplers")
        });
        let sampler = sampler.transpose()?.map_or_else(Sampler::default, |(_, sampler)| sampler.into());
        let mut uv_set = info.uv_set();
        if uv_set >= Geometry::MAX_UV_SETS {
            let most = Geometry::MAX_UV_SETS;
            self.warn(
                place.key("texCoord"),
                format_args!("only {most} sets are read; set 0 is used in place of {uv_set}"),
            );
            uv_set = 0;
        }
        let schema::TextureTransform { offset, rotation, scale, .. } = info.extensions.transform;
        // The angle is counter-clockwise in a space whose V points down.
        let transform = Affine2::from_scale_angle_translation(scale.into(), -rotation, offset.into());
        let image = texture.image().and_then(|image| images[image].clone());
        Ok(image.map(|image| Texture { image: image.into(), sampler, uv_set, transform }))
    }
}

impl schema::Texture {
    fn image(&self) -> Option<usize> {
        let webp = self.extensions.webp.source.filter(|_| cfg!(feature = "webp"));
        let basis = self.extensions.basis.source.filter(|_| cfg!(feature = "ktx2"));
        webp.or(basis).or(self.source)
    }
}

impl schema::TextureInfo {
    pub(super) fn uv_set(&self) -> usize {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }
}

/// The numbers are OpenGL's.
impl From<&schema::Sampler> for Sampler {
    fn from(sampler: &schema::Sampler) -> Self {
        let filter = |nearest| if nearest { Filter::Nearest } else { Filter::Linear };
        Self {
            magnify: filter(sampler.mag_filter == 9728),
            minify: filter(matches!(sampler.min_filter, 9728 | 9984 | 9986)),
            mip: filter(matches!(sampler.min_filter, 9984 | 9985)),
            wrap: [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                33071 => Wrap::Clamp,
                33648 => Wrap::Mirror,
                _ => Wrap::Repeat,
            }),
        }
    }
}

fn factors(source: &schema::Material, place: Place) -> Result<Material> {
    let (core, more) = (&source.pbr_metallic_roughness, &source.extensions);
    let mut material = Material::default();
    material.name.clone_from(&source.name);
    material.alpha_mode = match source.alpha_mode.as_deref() {
        None | Some("OPAQUE") => AlphaMode::Opaque,
        Some("MASK") => AlphaMode::Mask(source.alpha_cutoff),
        Some("BLEND") => AlphaMode::Blend,
        Some(mode) => return place.key("alphaMode").fault(format_args!("{mode:?} is not OPAQUE, MASK or BLEND")),
    };
    material.double_sided = source.double_sided;
    material.base_color = core.base_color_factor.into();
    material.metallic = core.metallic_factor;
    material.roughness = core.roughness_factor;
    material.emissive = Vec3::from(source.emissive_factor) * more.emissive.emissive_strength;
    material.normal_scale = source.normal_texture.as_ref().map_or(1.0, |info| info.scale);
    material.occlusion_strength = source.occlusion_texture.as_ref().map_or(1.0, |info| info.strength);
    material.ior = more.ior.ior;
    material.specular = more.specular.specular_factor;
    material.specular_color = more.specular.specular_color_factor.into();
    material.clearcoat = more.clearcoat.clearcoat_factor;
    material.clearcoat_roughness = more.clearcoat.clearcoat_roughness_factor;
    material.clearcoat_normal_scale = more.clearcoat.clearcoat_normal_texture.as_ref().map_or(1.0, |info| info.scale);
    material.sheen_color = more.sheen.sheen_color_factor.into();
    material.sheen_roughness = more.sheen.sheen_roughness_factor;
    material.transmission = more.transmission.transmission_factor;
    material.thickness = more.volume.thickness_factor;
    material.attenuation_distance = more.volume.attenuation_distance;
    material.attenuation_color = more.volume.attenuation_color.into();
    material.dispersion = more.dispersion.dispersion;
    let film = &more.iridescence;
    material.iridescence = film.iridescence_factor;
    material.iridescence_ior = film.iridescence_ior;
    material.iridescence_thickness = [film.iridescence_thickness_minimum, film.iridescence_thickness_maximum];
    material.anisotropy = more.anisotropy.anisotropy_strength;
    material.anisotropy_rotation = more.anisotropy.anisotropy_rotation;
    if let Some(old) = &more.glossiness {
        material.shading = Shading::SpecularGlossiness;
        material.base_color = old.diffuse_factor.into();
        material.specular_color = old.specular_factor.into();
        (material.metallic, material.roughness) = (0.0, 1.0 - old.glossiness_factor);
    }
    if more.unlit.is_some() {
        material.shading = Shading::Unlit;
    }
    Ok(material)
}

/// Each slot, with its key in the file and what is written there.
fn slots(source: &schema::Material) -> Vec<(TextureSlot, &'static str, &Option<Box<schema::TextureInfo>>)> {
    use TextureSlot::*;
    let (core, more) = (&source.pbr_metallic_roughness, &source.extensions);
    let mut slots = vec![
        (Normal, "normalTexture", &source.normal_texture),
        (Occlusion, "occlusionTexture", &source.occlusion_texture),
        (Emissive, "emissiveTexture", &source.emissive_texture),
        (Clearcoat, "clearcoatTexture", &more.clearcoat.clearcoat_texture),
        (ClearcoatRoughness, "clearcoatRoughnessTexture", &more.clearcoat.clearcoat_roughness_texture),
        (ClearcoatNormal, "clearcoatNormalTexture", &more.clearcoat.clearcoat_normal_texture),
        (SheenColor, "sheenColorTexture", &more.sheen.sheen_color_texture),
        (SheenRoughness, "sheenRoughnessTexture", &more.sheen.sheen_roughness_texture),
        (Transmission, "transmissionTexture", &more.transmission.transmission_texture),
        (Thickness, "thicknessTexture", &more.volume.thickness_texture),
        (Iridescence, "iridescenceTexture", &more.iridescence.iridescence_texture),
        (IridescenceThickness, "iridescenceThicknessTexture", &more.iridescence.iridescence_thickness_texture),
        (Anisotropy, "anisotropyTexture", &more.anisotropy.anisotropy_texture),
    ];
    match &more.glossiness {
        Some(old) => slots.extend([
            (BaseColor, "diffuseTexture", &old.diffuse_texture),
            (SpecularColor, "specularGlossinessTexture", &old.specular_glossiness_texture),
        ]),
        None => slots.extend([
            (BaseColor, "baseColorTexture", &core.base_color_texture),
            (MetallicRoughness, "metallicRoughnessTexture", &core.metallic_roughness_texture),
            (Specular, "specularTexture", &more.specular.specular_texture),
            (SpecularColor, "specularColorTexture", &more.specular.specular_color_texture),
        ]),
    }
    slots
}
