//! Materials as a block of factors and a set of textures.

use glam::{Affine2, Vec2, Vec3, Vec4};
use vulkiln_device::{
    Bindings, Buffer, BufferDescription, BufferUsage, Device, Result, Sampler, Texture, shader_struct,
};
use vulkiln_scene::{AlphaMode, Material, MaterialId, TextureSlot};

use super::Cache;
use super::textures::Textures;
use crate::custom::Values;

/// Each slot and its name in `mesh/material.glsl`, in the order of their bindings.
pub(crate) const SLOTS: [(TextureSlot, &str); 17] = [
    (TextureSlot::BaseColor, "base_color"),
    (TextureSlot::MetallicRoughness, "metallic_roughness"),
    (TextureSlot::Normal, "normal"),
    (TextureSlot::Occlusion, "occlusion"),
    (TextureSlot::Emissive, "emissive"),
    (TextureSlot::Specular, "specular"),
    (TextureSlot::SpecularColor, "specular_color"),
    (TextureSlot::Clearcoat, "clearcoat"),
    (TextureSlot::ClearcoatRoughness, "clearcoat_roughness"),
    (TextureSlot::ClearcoatNormal, "clearcoat_normal"),
    (TextureSlot::SheenColor, "sheen_color"),
    (TextureSlot::SheenRoughness, "sheen_roughness"),
    (TextureSlot::Transmission, "transmission"),
    (TextureSlot::Thickness, "thickness"),
    (TextureSlot::Iridescence, "iridescence"),
    (TextureSlot::IridescenceThickness, "iridescence_thickness"),
    (TextureSlot::Anisotropy, "anisotropy"),
];

shader_struct! {
    /// See `mesh/material.glsl`.
    struct MaterialBlock {
        base_color: Vec4,
        emissive: Vec3,
        metallic: f32,
        specular_color: Vec3,
        specular: f32,
        sheen_color: Vec3,
        sheen_roughness: f32,
        absorption: Vec3,
        thickness: f32,
        iridescence_thickness: Vec2,
        anisotropy_direction: Vec2,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        alpha_cutoff: f32,
        ior: f32,
        clearcoat: f32,
        clearcoat_roughness: f32,
        clearcoat_normal_scale: f32,
        transmission: f32,
        dispersion: f32,
        iridescence: f32,
        iridescence_ior: f32,
        anisotropy: f32,
        _padding: Vec3,
        uv_transforms: [[Vec4; 2]; SLOTS.len()],
    }
}

#[derive(Default)]
pub(super) struct Materials {
    stored: Cache<MaterialId, Stored>,
    pub textures: Textures,
}

struct Stored {
    block: Buffer,
    /// What the block holds.
    written: Option<Material>,
    /// With the textures that it names.
    bindings: Option<(Bindings, Vec<NamedTexture>)>,
    values: Values,
}

/// What a draw needs of its material.
pub(crate) struct BoundMaterial {
    pub bindings: Bindings,
    /// For the uniforms of its surface.
    pub values: Values,
    pub vertex_reach: Option<f32>,
}

type NamedTexture = (&'static str, (Texture, Sampler));

impl Materials {
    pub fn get(&mut self, device: &mut Device, id: MaterialId, material: &Material) -> Result<BoundMaterial> {
        let stored = self.stored.get(id, || {
            let block =
                device.create_buffer(&BufferDescription::of::<MaterialBlock>("material", BufferUsage::UNIFORM))?;
            Ok(Stored { block, written: None, bindings: None, values: Values::default() })
        })?;
        if stored.written.as_ref() != Some(material) {
            device.write_buffer(stored.block, 0, &MaterialBlock::new(material))?;
            stored.written = Some(material.clone());
            stored.values = material.surface.as_ref().map(Values::new).unwrap_or_default();
        }
        let filled = SLOTS.iter().filter_map(|&(slot, name)| Some((slot, name, material.texture(slot)?)));
        let textures = filled.map(|(slot, name, texture)| Ok((name, self.textures.get(device, texture, slot)?)));
        let textures = textures.collect::<Result<Vec<_>>>()?;
        if let Some((old, _)) = stored.bindings.take_if(|(_, bound)| *bound != textures) {
            device.destroy_bindings(old);
        }
        let (bindings, _) = stored.bindings.get_or_insert_with(|| {
            let named = textures
                .iter()
                .map(|&(name, (texture, sampler))| (format!("{name}_texture"), texture.sampled(sampler)));
            let named: Vec<_> = named.chain([("material".to_owned(), stored.block.into())]).collect();
            (device.create_bindings(&material.name, named.iter().map(|(name, it)| (name.as_str(), *it))), textures)
        });
        Ok(BoundMaterial { bindings: *bindings, values: stored.values.clone(), vertex_reach: material.vertex_reach })
    }

    pub fn drop_unused(&mut self, device: &mut Device) {
        for Stored { block, bindings, .. } in self.stored.take_unused() {
            bindings.into_iter().for_each(|(bindings, _)| device.destroy_bindings(bindings));
            device.destroy_buffer(block);
        }
        self.textures.drop_unused(device);
    }
}

impl MaterialBlock {
    fn new(material: &Material) -> Self {
        let rows =
            |Affine2 { matrix2, translation }| [0, 1].map(|row| matrix2.row(row).extend(translation[row]).extend(0.0));
        let passed = material.attenuation_color.max(Vec3::splat(1e-12));
        Self {
            base_color: material.base_color,
            emissive: material.emissive,
            metallic: material.metallic,
            specular_color: material.specular_color,
            specular: material.specular,
            sheen_color: material.sheen_color,
            sheen_roughness: material.sheen_roughness,
            absorption: -passed.map(f32::ln) / material.attenuation_distance.max(1e-12),
            thickness: material.thickness,
            iridescence_thickness: material.iridescence_thickness.into(),
            anisotropy_direction: Vec2::from_angle(material.anisotropy_rotation),
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.5 },
            ior: material.ior,
            clearcoat: material.clearcoat,
            clearcoat_roughness: material.clearcoat_roughness,
            clearcoat_normal_scale: material.clearcoat_normal_scale,
            transmission: material.transmission,
            dispersion: material.dispersion,
            iridescence: material.iridescence,
            iridescence_ior: material.iridescence_ior,
            anisotropy: material.anisotropy,
            _padding: Vec3::ZERO,
            uv_transforms: SLOTS
                .map(|(slot, _)| rows(material.texture(slot).map_or(Affine2::IDENTITY, |it| it.transform))),
        }
    }
}
