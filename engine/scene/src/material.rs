//! How surfaces look: glTF's metal-roughness model and its extensions.

use glam::{Affine2, Vec3, Vec4};

use crate::{CustomShader, Handle, Image};

/// How a surface looks. Each factor multiplies the texture in its slot, as in glTF; a layer whose factor is zero
/// costs nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Material {
    /// A name for people.
    pub name: String,
    /// How light is computed.
    pub shading: Shading,
    /// The colour and opacity.
    pub base_color: Vec4,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// 0 for a mirror, 1 for a matt surface.
    pub roughness: f32,
    /// The radiance that it gives off, in nits.
    pub emissive: Vec3,
    /// A factor on the slopes of the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture is applied.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// The index of refraction.
    pub ior: f32,
    /// The strength of a dielectric's reflection.
    pub specular: f32,
    /// The tint of a dielectric's reflection when seen head on.
    pub specular_color: Vec3,
    /// The strength of a clear varnish on top.
    pub clearcoat: f32,
    /// The varnish's roughness.
    pub clearcoat_roughness: f32,
    /// A factor on the slopes of the varnish's normal texture.
    pub clearcoat_normal_scale: f32,
    /// The colour of the glow that cloth has at grazing angles.
    pub sheen_color: Vec3,
    /// How far that glow spreads.
    pub sheen_roughness: f32,
    /// The share of light that passes through rather than scatters.
    pub transmission: f32,
    /// The thickness of what is beneath, in the mesh's units. Zero is a thin wall, which does not refract.
    pub thickness: f32,
    /// The distance inside after which white light has become `attenuation_color`.
    pub attenuation_distance: f32,
    /// See `attenuation_distance`.
    pub attenuation_color: Vec3,
    /// How much refraction splits colours: 20 over the Abbe number.
    pub dispersion: f32,
    /// The strength of a thin film's colours.
    pub iridescence: f32,
    /// The film's index of refraction.
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres where its texture is 0, and where it is 1 or absent.
    pub iridescence_thickness: [f32; 2],
    /// How much highlights stretch along the tangent.
    pub anisotropy: f32,
    /// The angle from the tangent to that stretch, in radians.
    pub anisotropy_rotation: f32,
    /// A `.surface` program, which is handed what the rest of the material gives and can change any of it.
    pub surface: Option<CustomShader>,
    /// The farthest that the surface's vertex hook moves a vertex, in the mesh's units. With none, the default, a mesh
    /// with such a hook is never culled.
    pub vertex_reach: Option<f32>,
    textures: Vec<(TextureSlot, Texture)>,
}

impl Material {
    /// A dielectric, such as plastic, wood or stone.
    pub fn dielectric(color: impl Into<Vec3>, roughness: f32) -> Self {
        Self { metallic: 0.0, ..Self::metal(color, roughness) }
    }

    /// A metal.
    pub fn metal(color: impl Into<Vec3>, roughness: f32) -> Self {
        Self { base_color: color.into().extend(1.0), roughness, ..Self::default() }
    }

    /// A colour that ignores all light.
    pub fn unlit(color: impl Into<Vec3>) -> Self {
        Self { shading: Shading::Unlit, ..Self::dielectric(color, 1.0) }
    }

    /// With some fields changed: `Material::metal(gold, 0.3).with(|m| m.clearcoat = 1.0)`.
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// With a texture in a slot.
    pub fn with_texture(self, slot: TextureSlot, texture: impl Into<Texture>) -> Self {
        self.with(|material| material.set_texture(slot, Some(texture.into())))
    }

    /// With a `.surface` program.
    pub fn with_surface(self, surface: impl Into<CustomShader>) -> Self {
        Self { surface: Some(surface.into()), ..self }
    }

    /// Fills or empties a slot.
    pub fn set_texture(&mut self, slot: TextureSlot, texture: Option<Texture>) {
        self.textures.retain(|(other, _)| *other != slot);
        self.textures.extend(texture.map(|texture| (slot, texture)));
        self.textures.sort_by_key(|(slot, _)| *slot);
    }

    /// The texture in a slot.
    pub fn texture(&self, slot: TextureSlot) -> Option<&Texture> {
        self.textures().find(|(other, _)| *other == slot).map(|(_, texture)| texture)
    }

    /// The filled slots, in order.
    pub fn textures(&self) -> impl Iterator<Item = (TextureSlot, &Texture)> {
        self.textures.iter().map(|(slot, texture)| (*slot, texture))
    }
}

/// glTF's default material: a white, fully rough metal.
impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            shading: Shading::MetallicRoughness,
            base_color: Vec4::ONE,
            metallic: 1.0,
            roughness: 1.0,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_color: Vec3::ZERO,
            sheen_roughness: 0.0,
            transmission: 0.0,
            thickness: 0.0,
            attenuation_distance: f32::INFINITY,
            attenuation_color: Vec3::ONE,
            dispersion: 0.0,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            surface: None,
            vertex_reach: None,
            textures: Vec::new(),
        }
    }
}

/// How a material's light is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// glTF's core model.
    MetallicRoughness,
    /// glTF's older model: `base_color` is the diffuse colour, `specular_color` the reflectance head on, and
    /// `roughness` one minus the glossiness.
    SpecularGlossiness,
    /// The base colour, whatever the light.
    Unlit,
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface is absent where alpha is below this cutoff.
    Mask(f32),
    /// The share of the pixel that the surface covers.
    Blend,
}

/// What a texture controls. The channels are those of glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum TextureSlot {
    /// RGB (sRGB) and alpha.
    BaseColor,
    /// Roughness in G, metallic in B.
    MetallicRoughness,
    /// A normal in tangent space.
    Normal,
    /// R.
    Occlusion,
    /// RGB (sRGB).
    Emissive,
    /// Alpha.
    Specular,
    /// RGB (sRGB), and with [`Shading::SpecularGlossiness`] the glossiness in alpha.
    SpecularColor,
    /// R.
    Clearcoat,
    /// G.
    ClearcoatRoughness,
    /// A normal in tangent space.
    ClearcoatNormal,
    /// RGB (sRGB).
    SheenColor,
    /// Alpha.
    SheenRoughness,
    /// R.
    Transmission,
    /// G.
    Thickness,
    /// R.
    Iridescence,
    /// G.
    IridescenceThickness,
    /// The direction in RG, the strength in B.
    Anisotropy,
}

impl TextureSlot {
    /// Whether its RGB is stored with the sRGB curve.
    pub fn is_srgb(self) -> bool {
        matches!(self, Self::BaseColor | Self::Emissive | Self::SpecularColor | Self::SheenColor)
    }
}

/// A picture, and how it lies on a surface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The picture. Textures that share one share its memory on the GPU too. While it loads, it changes nothing.
    pub image: Handle<Image>,
    /// How it is filtered and repeated.
    pub sampler: Sampler,
    /// Which of the geometry's sets of coordinates it uses.
    pub uv_set: usize,
    /// Applied to those coordinates.
    pub transform: Affine2,
}

impl<T: Into<Handle<Image>>> From<T> for Texture {
    fn from(image: T) -> Self {
        Self { image: image.into(), sampler: Sampler::default(), uv_set: 0, transform: Affine2::IDENTITY }
    }
}

/// How a texture is filtered and repeated. Every texture has mip levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// The filter where a texel is larger than a pixel.
    pub magnify: Filter,
    /// The filter where it is smaller.
    pub minify: Filter,
    /// The filter between mip levels.
    pub mip: Filter,
    /// What lies outside 0 to 1, along U and along V.
    pub wrap: [Wrap; 2],
}

/// How texels are mixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Not at all.
    Nearest,
    /// In proportion to nearness.
    #[default]
    Linear,
}

/// What a texture shows outside 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The picture again.
    #[default]
    Repeat,
    /// The picture again, flipped each time.
    Mirror,
    /// Its edge.
    Clamp,
}
