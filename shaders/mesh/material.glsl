// A material's factors and textures. For each slot that has a texture, SLOT_UV names its coordinates. The others
// read as white, which the driver folds away.

layout(set = 1, binding = 0) uniform Material {
    vec4 base_color;
    vec3 emissive;
    float metallic;
    vec3 specular_color;
    float specular;
    vec3 sheen_color;
    float sheen_roughness;
    // Per metre.
    vec3 absorption;
    float thickness;
    vec2 iridescence_thickness;
    vec2 anisotropy_direction;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    float alpha_cutoff;
    float ior;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    float transmission;
    float dispersion;
    float iridescence;
    float iridescence_ior;
    float anisotropy;
    // By binding, less one. Each holds the rows of an affine transform.
    mat2x4 uv_transforms[17];
} material;

#ifdef TEXTURE_TRANSFORMS
#define PLACED(uv, slot) (vec4(uv, 1.0, 0.0) * material.uv_transforms[slot - 1])
#else
#define PLACED(uv, slot) (uv)
#endif

// Without anisotropic filtering, the mip that suits a pixel's longer side blurs along its shorter one.
#ifdef ISOTROPIC_FILTERING
#define SAMPLE(map, uv) texture(map, uv, -0.5)
#else
#define SAMPLE(map, uv) texture(map, uv)
#endif

#define TEXTURE(name, slot, uv)                                         \
    layout(set = 1, binding = slot) uniform sampler2D name##_texture;   \
    vec4 name##_texel() { return SAMPLE(name##_texture, PLACED(uv, slot)); }
#define NO_TEXTURE(name) vec4 name##_texel() { return vec4(1.0); }

#ifdef BASE_COLOR_UV
TEXTURE(base_color, 1, BASE_COLOR_UV)
#else
NO_TEXTURE(base_color)
#endif
#ifdef METALLIC_ROUGHNESS_UV
TEXTURE(metallic_roughness, 2, METALLIC_ROUGHNESS_UV)
#else
NO_TEXTURE(metallic_roughness)
#endif
#ifdef NORMAL_UV
TEXTURE(normal, 3, NORMAL_UV)
#else
NO_TEXTURE(normal)
#endif
#ifdef OCCLUSION_UV
TEXTURE(occlusion, 4, OCCLUSION_UV)
#else
NO_TEXTURE(occlusion)
#endif
#ifdef EMISSIVE_UV
TEXTURE(emissive, 5, EMISSIVE_UV)
#else
NO_TEXTURE(emissive)
#endif
#ifdef SPECULAR_UV
TEXTURE(specular, 6, SPECULAR_UV)
#else
NO_TEXTURE(specular)
#endif
#ifdef SPECULAR_COLOR_UV
TEXTURE(specular_color, 7, SPECULAR_COLOR_UV)
#else
NO_TEXTURE(specular_color)
#endif
#ifdef CLEARCOAT_UV
TEXTURE(clearcoat, 8, CLEARCOAT_UV)
#else
NO_TEXTURE(clearcoat)
#endif
#ifdef CLEARCOAT_ROUGHNESS_UV
TEXTURE(clearcoat_roughness, 9, CLEARCOAT_ROUGHNESS_UV)
#else
NO_TEXTURE(clearcoat_roughness)
#endif
#ifdef CLEARCOAT_NORMAL_UV
TEXTURE(clearcoat_normal, 10, CLEARCOAT_NORMAL_UV)
#else
NO_TEXTURE(clearcoat_normal)
#endif
#ifdef SHEEN_COLOR_UV
TEXTURE(sheen_color, 11, SHEEN_COLOR_UV)
#else
NO_TEXTURE(sheen_color)
#endif
#ifdef SHEEN_ROUGHNESS_UV
TEXTURE(sheen_roughness, 12, SHEEN_ROUGHNESS_UV)
#else
NO_TEXTURE(sheen_roughness)
#endif
#ifdef TRANSMISSION_UV
TEXTURE(transmission, 13, TRANSMISSION_UV)
#else
NO_TEXTURE(transmission)
#endif
#ifdef THICKNESS_UV
TEXTURE(thickness, 14, THICKNESS_UV)
#else
NO_TEXTURE(thickness)
#endif
#ifdef IRIDESCENCE_UV
TEXTURE(iridescence, 15, IRIDESCENCE_UV)
#else
NO_TEXTURE(iridescence)
#endif
#ifdef IRIDESCENCE_THICKNESS_UV
TEXTURE(iridescence_thickness, 16, IRIDESCENCE_THICKNESS_UV)
#else
NO_TEXTURE(iridescence_thickness)
#endif
#ifdef ANISOTROPY_UV
TEXTURE(anisotropy, 17, ANISOTROPY_UV)
#else
NO_TEXTURE(anisotropy)
#endif

vec4 material_base_color() {
#ifdef HAS_COLOR
    return material.base_color * base_color_texel() * vertex_color;
#else
    return material.base_color * base_color_texel();
#endif
}
