//! The JSON of glTF 2.0 and of the extensions that we read, as it is written. Nothing here is checked yet.

use std::collections::BTreeMap;

use serde::Deserialize;

/// Declares objects with camel-case keys. Every key may be absent; those that glTF requires are checked on use.
macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty $(= $default:expr)?,)* })*) => {$(
        #[derive(Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = "an object")]
        pub(super) struct $name {
            $($(#[$meta])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: objects!(@default $($default)?),)* }
            }
        }
    )*};
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}

pub(super) type Attributes = BTreeMap<String, usize>;
type Slot = Option<Box<TextureInfo>>;

objects! {
    Root {
        asset: Asset,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        images: Vec<Image>,
        samplers: Vec<Sampler>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        cameras: Vec<Camera>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        extensions: RootExtensions,
    }
    Asset { version: String, }
    RootExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Lights,
        #[serde(rename = "KHR_materials_variants")] variants: Variants,
    }
    Lights { lights: Vec<Light>, }
    Light { r#type: String, color: [f32; 3] = [1.0; 3], intensity: f32 = 1.0, range: Option<f32>, spot: Spot, }
    Spot { inner_cone_angle: f32, outer_cone_angle: f32 = std::f32::consts::FRAC_PI_4, }
    Variants { variants: Vec<Named>, }
    Named { name: String, }
    Scene { nodes: Vec<usize>, }

    Node {
        name: String,
        children: Vec<usize>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: [f32; 4] = [0.0, 0.0, 0.0, 1.0],
        scale: [f32; 3] = [1.0; 3],
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: NodeLight,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Instancing,
    }
    NodeLight { light: Option<usize>, }
    Instancing { attributes: Attributes, }
    Camera { perspective: Option<Perspective>, orthographic: Option<Orthographic>, }
    Perspective { yfov: f32, znear: f32, zfar: Option<f32>, }
    Orthographic { ymag: f32, znear: f32, zfar: f32, }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Animation { name: String, channels: Vec<Channel>, samplers: Vec<Curve>, }
    Channel { sampler: Option<usize>, target: Target, }
    Target { node: Option<usize>, path: String, }
    Curve { input: Option<usize>, output: Option<usize>, interpolation: Option<String>, }

    Mesh { name: String, primitives: Vec<Primitive>, weights: Vec<f32>, }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: u32 = 4,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>,
        #[serde(rename = "KHR_materials_variants")] variants: Mappings,
    }
    Draco { buffer_view: Option<usize>, attributes: Attributes, }
    Mappings { mappings: Vec<Mapping>, }
    Mapping { material: Option<usize>, variants: Vec<usize>, }

    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart, }
    SparsePart { buffer_view: Option<usize>, byte_offset: usize, component_type: u32, }
    BufferView {
        buffer: Option<usize>,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: Option<usize>,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Buffer { uri: Option<String>, byte_length: usize, extensions: BufferExtensions, }
    BufferExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Fallback,
    }
    Fallback { fallback: bool, }

    Image { uri: Option<String>, buffer_view: Option<usize>, }
    Sampler { mag_filter: u32, min_filter: u32, wrap_s: u32, wrap_t: u32, }
    Texture { sampler: Option<usize>, source: Option<usize>, extensions: TextureExtensions, }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: TextureSource,
        #[serde(rename = "KHR_texture_basisu")] basis: TextureSource,
    }
    TextureSource { source: Option<usize>, }
    TextureInfo {
        index: Option<usize>,
        tex_coord: usize,
        scale: f32 = 1.0,
        strength: f32 = 1.0,
        extensions: TextureInfoExtensions,
    }
    TextureInfoExtensions { #[serde(rename = "KHR_texture_transform")] transform: TextureTransform, }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: [f32; 2] = [1.0; 2], tex_coord: Option<usize>, }

    Material {
        name: String,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Slot,
        occlusion_texture: Slot,
        emissive_texture: Slot,
        emissive_factor: [f32; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: f32 = 0.5,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: [f32; 4] = [1.0; 4],
        base_color_texture: Slot,
        metallic_factor: f32 = 1.0,
        roughness_factor: f32 = 1.0,
        metallic_roughness_texture: Slot,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_anisotropy")] anisotropy: Anisotropy,
        #[serde(rename = "KHR_materials_clearcoat")] clearcoat: Clearcoat,
        #[serde(rename = "KHR_materials_dispersion")] dispersion: Dispersion,
        #[serde(rename = "KHR_materials_emissive_strength")] emissive: EmissiveStrength,
        #[serde(rename = "KHR_materials_ior")] ior: Ior,
        #[serde(rename = "KHR_materials_iridescence")] iridescence: Iridescence,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossiness: Option<SpecularGlossiness>,
        #[serde(rename = "KHR_materials_sheen")] sheen: Sheen,
        #[serde(rename = "KHR_materials_specular")] specular: Specular,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_volume")] volume: Volume,
    }
    Anisotropy { anisotropy_strength: f32, anisotropy_rotation: f32, anisotropy_texture: Slot, }
    Clearcoat {
        clearcoat_factor: f32,
        clearcoat_texture: Slot,
        clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Slot,
        clearcoat_normal_texture: Slot,
    }
    Dispersion { dispersion: f32, }
    EmissiveStrength { emissive_strength: f32 = 1.0, }
    Ior { ior: f32 = 1.5, }
    Iridescence {
        iridescence_factor: f32,
        iridescence_texture: Slot,
        iridescence_ior: f32 = 1.3,
        iridescence_thickness_minimum: f32 = 100.0,
        iridescence_thickness_maximum: f32 = 400.0,
        iridescence_thickness_texture: Slot,
    }
    SpecularGlossiness {
        diffuse_factor: [f32; 4] = [1.0; 4],
        diffuse_texture: Slot,
        specular_factor: [f32; 3] = [1.0; 3],
        glossiness_factor: f32 = 1.0,
        specular_glossiness_texture: Slot,
    }
    Sheen {
        sheen_color_factor: [f32; 3],
        sheen_color_texture: Slot,
        sheen_roughness_factor: f32,
        sheen_roughness_texture: Slot,
    }
    Specular {
        specular_factor: f32 = 1.0,
        specular_texture: Slot,
        specular_color_factor: [f32; 3] = [1.0; 3],
        specular_color_texture: Slot,
    }
    Transmission { transmission_factor: f32, transmission_texture: Slot, }
    Volume {
        thickness_factor: f32,
        thickness_texture: Slot,
        attenuation_distance: f32 = f32::INFINITY,
        attenuation_color: [f32; 3] = [1.0; 3],
    }
}
