// The lighting model: how a surface answers light from one direction, and from the whole environment.
//
// From the top: an optional clear coat, optional sheen, a GGX reflection, and beneath them what is scattered or let
// through. Each layer gets the light that those above it did not reflect, so a white material loses none.

#include "lib/iridescence.glsl"
#include "lib/lighting.glsl"
#include "surface.glsl"

layout(set = 0, binding = 4) uniform samplerCube diffuse_environment;
layout(set = 0, binding = 5) uniform sampler2D lobe_albedo;

// All that does not depend on the light's direction.
struct Lobes {
    vec3 normal;
    vec3 view;
    float nv;
    float roughness;
    vec3 diffuse;
    vec3 f0;
    float f90;
    // Makes up for the light that bounces more than once between microfacets (Fdez-Aguera 2019).
    vec3 multiple_scattering;
    vec3 specular_albedo;
    // The share of light that gets through the coat and the sheen.
    float base_share;
#ifdef ANISOTROPY
    mat3 stretch_frame;
    float anisotropy;
#endif
#ifdef CLEARCOAT
    vec3 coat_normal;
    float coat;
    float coat_roughness;
    float coat_albedo;
#endif
#ifdef SHEEN
    vec3 sheen;
    float sheen_roughness;
    float sheen_albedo;
#endif
#ifdef TRANSMISSION
    vec3 transmitted;
    float transmitted_roughness;
#endif
};

// Widens a lobe by how much the normal turns within the pixel, so that highlights do not sparkle (Tokuyoshi and
// Kaplanyan 2019).
float filtered_roughness(float roughness, vec3 normal) {
    float variance = 0.15 * (dot(dFdx(normal), dFdx(normal)) + dot(dFdy(normal), dFdy(normal)));
    float alpha = square(clamp(roughness, MIN_ROUGHNESS, 1.0));
    return sqrt(sqrt(saturate(alpha * alpha + min(variance, 0.04))));
}

vec3 albedo_terms(float nv, float roughness) { return textureLod(lobe_albedo, vec2(nv, roughness), 0.0).rgb; }

void add_layers(inout Lobes lobes, mat3 frame) {
    lobes.base_share = 1.0;
#ifdef CLEARCOAT
#ifdef CLEARCOAT_NORMAL_UV
    lobes.coat_normal = mapped_normal(frame, clearcoat_normal_texel(), material.clearcoat_normal_scale);
#else
    lobes.coat_normal = frame[2];
#endif
    lobes.coat = saturate(material.clearcoat * clearcoat_texel().r);
    lobes.coat_roughness = filtered_roughness(material.clearcoat_roughness * clearcoat_roughness_texel().g, frame[2]);
    vec3 coat_terms = albedo_terms(abs(dot(lobes.coat_normal, lobes.view)), lobes.coat_roughness);
    lobes.coat_albedo = lobes.coat * (0.04 * coat_terms.x + coat_terms.y);
    lobes.base_share = 1.0 - lobes.coat_albedo;
#endif
#ifdef SHEEN
    vec3 sheen = saturate(material.sheen_color * sheen_color_texel().rgb);
    lobes.sheen = sheen * lobes.base_share;
    lobes.sheen_roughness = clamp(material.sheen_roughness * sheen_roughness_texel().a, 0.07, 1.0);
    lobes.sheen_albedo = albedo_terms(lobes.nv, lobes.sheen_roughness).z;
    lobes.base_share *= 1.0 - max3(sheen) * lobes.sheen_albedo;
#endif
#ifdef ANISOTROPY
    vec2 direction = material.anisotropy_direction;
    lobes.anisotropy = saturate(material.anisotropy);
#ifdef ANISOTROPY_UV
    vec3 texel = anisotropy_texel().rgb;
    direction = mat2(direction, -direction.y, direction.x) * (texel.rg * 2.0 - 1.0);
    lobes.anisotropy *= texel.b;
#endif
    vec3 across = safe_normalize(cross(lobes.normal, frame * vec3(direction, 0.0)));
    lobes.stretch_frame = mat3(cross(across, lobes.normal), across, lobes.normal);
#endif
}

Lobes surface_lobes(Surface s, mat3 frame) {
    Lobes lobes;
    lobes.normal = s.normal;
    lobes.view = s.view;
    lobes.nv = clamp(abs(dot(s.normal, s.view)), 1e-4, 1.0);
    lobes.roughness = filtered_roughness(s.roughness, frame[2]);
    float metallic = saturate(s.metallic);

    vec3 tint = material.specular_color * specular_color_texel().rgb;
#ifdef SPECULAR_GLOSSINESS
    float dielectric_f90 = 1.0;
    vec3 dielectric_f0 = saturate(tint);
#else
    float dielectric_f90 = saturate(material.specular * specular_texel().a);
    vec3 dielectric_f0 = saturate(f0_from_ior(material.ior, 1.0) * tint) * dielectric_f90;
#endif
    vec3 metal_f0 = saturate(s.base_color.rgb);
#ifdef IRIDESCENCE
    vec2 range = material.iridescence_thickness;
    float nanometres = mix(range.x, range.y, iridescence_thickness_texel().g);
    float film = nanometres > 0.0 ? saturate(material.iridescence * iridescence_texel().r) : 0.0;
    vec3 filmed = film_f0(lobes.nv, material.iridescence_ior, nanometres, mix(dielectric_f0, metal_f0, metallic));
    dielectric_f0 = mix(dielectric_f0, filmed, film);
    metal_f0 = mix(metal_f0, filmed, film);
#endif

    vec2 terms = albedo_terms(lobes.nv, lobes.roughness).xy;
    // What meets another microfacet is tinted again at each bounce, which sums as a geometric series.
    float blocked = 1.0 - terms.x - terms.y;
    vec3 dielectric_albedo = (dielectric_f0 * terms.x + dielectric_f90 * terms.y) / (1.0 - dielectric_f0 * blocked);
    vec3 metal_albedo = (metal_f0 * terms.x + terms.y) / (1.0 - metal_f0 * blocked);
    lobes.f0 = mix(dielectric_f0, metal_f0, metallic);
    lobes.f90 = mix(dielectric_f90, 1.0, metallic);
    lobes.multiple_scattering = 1.0 / (1.0 - lobes.f0 * blocked);
    lobes.specular_albedo = mix(dielectric_albedo, metal_albedo, metallic);
    lobes.diffuse = s.base_color.rgb * (1.0 - metallic) * (1.0 - max3(dielectric_albedo));

#ifdef TRANSMISSION
    lobes.transmitted = lobes.diffuse * saturate(material.transmission * transmission_texel().r);
    lobes.diffuse -= lobes.transmitted;
    // Rough glass with the index of air would not bend light, and so would not blur it.
    lobes.transmitted_roughness = saturate(s.roughness) * saturate(material.ior * 2.0 - 2.0);
#endif
    add_layers(lobes, frame);
    return lobes;
}

// The radiance toward the eye for each lux that arrives along `l`.
vec3 reflect_light(Lobes lobes, vec3 l) {
    vec3 h = safe_normalize(l + lobes.view);
    float nl = saturate(dot(lobes.normal, l));
    float nh = saturate(dot(lobes.normal, h));
    float vh = saturate(dot(lobes.view, h));
    float alpha = square(lobes.roughness);

#ifdef ANISOTROPY
    mat3 frame = lobes.stretch_frame;
    vec2 alphas = vec2(mix(alpha, 1.0, square(lobes.anisotropy)), alpha);
    float lobe = ggx_anisotropic(vec3((lobes.view * frame).xy, lobes.nv), vec3((l * frame).xy, nl),
        vec3((h * frame).xy, max(nh, 1e-4)), alphas);
#else
    float lobe = ggx_distribution(nh, alpha) * ggx_visibility(lobes.nv, nl, alpha);
#endif
    vec3 specular = lobe * schlick(lobes.f0, lobes.f90, vh) * lobes.multiple_scattering;
    vec3 radiance = (lobes.diffuse / PI + specular) * nl;

#ifdef TRANSMISSION
    // A light behind shines through as its mirror image would be reflected.
    float behind = saturate(-dot(lobes.normal, l));
    float through_nh = saturate(dot(lobes.normal, safe_normalize(reflect(l, lobes.normal) + lobes.view)));
    float through_alpha = square(max(lobes.transmitted_roughness, MIN_ROUGHNESS));
    float through = ggx_distribution(through_nh, through_alpha) * ggx_visibility(lobes.nv, behind, through_alpha);
    radiance += lobes.transmitted * through * behind;
#endif
    radiance *= lobes.base_share;
#ifdef SHEEN
    radiance += lobes.sheen * sheen_lobe(lobes.nv, nl, nh, square(lobes.sheen_roughness)) * nl;
#endif
#ifdef CLEARCOAT
    vec3 cosines = saturate(lobes.coat_normal * mat3(lobes.view, l, h));
    float coat_alpha = square(lobes.coat_roughness);
    float coat = ggx_distribution(cosines.z, coat_alpha) * ggx_visibility(cosines.x, cosines.y, coat_alpha);
    radiance += lobes.coat * coat * schlick(vec3(0.04), 1.0, vh) * cosines.y;
#endif
    return radiance;
}

// A rough lobe leans from the mirror direction toward the normal (Lagarde and de Rousiers 2014).
vec3 reflected_environment(vec3 v, vec3 normal, float roughness) {
    return environment_radiance(mix(reflect(-v, normal), normal, square(square(roughness))), roughness);
}

// The share of a reflection that is not blocked, from the share of the hemisphere (same source).
float specular_occlusion(float nv, float occlusion, float roughness) {
    return saturate(pow(nv + occlusion, exp2(-16.0 * square(roughness) - 1.0)) - 1.0 + occlusion);
}

// Occluders are lit too, and pass some of it on (Jimenez et al. 2016).
vec3 with_bounces(float occlusion, vec3 albedo) {
    vec3 cubic =
        ((2.0404 * albedo - 0.3324) * occlusion + 0.6417 - 4.7951 * albedo) * occlusion + 2.7552 * albedo + 0.6903;
    return clamp(cubic * occlusion, occlusion, 1.0);
}

// `baked` is the material's own occlusion, and `nearby` what the depth buffer showed.
vec3 reflect_environment(Lobes lobes, float baked, float nearby) {
    vec3 normal = lobes.normal;
#ifdef ANISOTROPY
    // A stretched lobe reflects much as a cylinder along the grooves does.
    vec3 across = lobes.stretch_frame[1];
    vec3 on_cylinder = safe_normalize(lobes.view - across * dot(lobes.view, across));
    normal = safe_normalize(mix(on_cylinder, normal, square(square(1.0 - lobes.anisotropy * (1.0 - lobes.roughness)))));
#endif
    float occlusion = min(baked, nearby);
    vec3 all_around = textureLod(diffuse_environment, lobes.normal, 0.0).rgb * lighting.environment_scale;
#ifdef AMBIENT_OCCLUSION
    vec3 irradiance = all_around * min(vec3(baked), with_bounces(nearby, lobes.diffuse));
#else
    vec3 irradiance = all_around * baked;
#endif
    vec3 reflection = reflected_environment(lobes.view, normal, lobes.roughness) * lobes.specular_albedo;
    vec3 radiance = irradiance * lobes.diffuse + reflection * specular_occlusion(lobes.nv, occlusion, lobes.roughness);
    radiance *= lobes.base_share;
#ifdef SHEEN
    // Fibres scatter widely however smooth they are, so sheen never mirrors the environment.
    radiance += all_around * lobes.sheen * lobes.sheen_albedo * occlusion;
#endif
#ifdef CLEARCOAT
    vec3 coat = reflected_environment(lobes.view, lobes.coat_normal, lobes.coat_roughness);
    radiance += coat * lobes.coat_albedo * specular_occlusion(lobes.nv, occlusion, lobes.coat_roughness);
#endif
    return radiance;
}
