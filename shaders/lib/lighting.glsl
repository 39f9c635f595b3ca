#ifndef VULKILN_LIGHTING
#define VULKILN_LIGHTING
// The light of this frame. All radiance is already multiplied by the exposure, so that it fits half floats.

#include "math.glsl"
#include "panorama.glsl"

layout(set = 0, binding = 2) uniform Lighting {
    vec3 toward_sun;
    float exposure;
    vec3 sun_color;
    float unlit_exposure;
    vec3 fog_color;
    float fog_density;
    uvec3 cluster_counts;
    float environment_scale;
    // The slice of a depth is log2(depth - x) * y + z.
    vec3 cluster_slicing;
    float roughest_mip;
    float fog_height;
    float fog_falloff;
} lighting;

layout(set = 0, binding = 3) uniform samplerCube specular_environment;

vec3 environment_radiance(vec3 direction, float roughness) {
    float mip = mip_share_from_roughness(roughness) * lighting.roughest_mip;
    return textureLod(specular_environment, direction, mip).rgb * lighting.environment_scale;
}

// What is left of `radiance` after `distance` through the fog from `start`, plus the light that the fog scatters.
vec3 through_fog(vec3 radiance, vec3 start, vec3 direction, float distance) {
    float start_level = (start.y - lighting.fog_height) * lighting.fog_falloff;
    float climb = direction.y * distance * lighting.fog_falloff;
    // The mean of exp(-level) along the path, measured from its denser end so that nothing overflows.
    float densest = exp(min(-min(start_level, start_level + climb), 30.0));
    float mean = densest * (abs(climb) > 1e-3 ? (1.0 - exp(-abs(climb))) / abs(climb) : 1.0);
    float clear = exp(-lighting.fog_density * distance * mean);

    // Henyey-Greenstein, for droplets that scatter mostly forward.
    const float FORWARD = 0.5;
    float spread = 1.0 + FORWARD * FORWARD - 2.0 * FORWARD * dot(direction, lighting.toward_sun);
    float phase = (1.0 - FORWARD * FORWARD) / (4.0 * PI * spread * sqrt(spread));
    vec3 above_horizon = vec3(direction.x, abs(direction.y) + 0.2, direction.z);
    vec3 scattered = environment_radiance(above_horizon, 0.7) + lighting.sun_color * phase;
    return mix(scattered * lighting.fog_color, radiance, clear);
}

#endif
