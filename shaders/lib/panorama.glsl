#ifndef VULKILN_PANORAMA
#define VULKILN_PANORAMA
// How directions and roughness map to the environment's textures.

#include "math.glsl"

vec2 panorama_uv(vec3 direction) {
    float turn = direction.xz == vec2(0.0) ? 0.0 : atan(direction.z, direction.x);
    return vec2(0.5 + turn / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

vec3 panorama_direction(vec2 uv) {
    float turn = (uv.x - 0.5) * 2.0 * PI;
    return vec3(sin(uv.y * PI) * vec2(cos(turn), sin(turn)), cos(uv.y * PI)).xzy;
}

// The direction through a place on a cube's face. It is not of unit length.
vec3 cube_direction(uint face, vec2 uv) {
    vec2 p = uv * 2.0 - 1.0;
    float side = (face & 1u) == 0u ? 1.0 : -1.0;
    return face < 2u ? vec3(side, -p.y, -side * p.x) : face < 4u ? vec3(p.x, side, side * p.y)
        : vec3(side * p.x, -p.y, side);
}

// Smooth surfaces get more of the mips, as the eye tells them apart better.
float mip_share_from_roughness(float roughness) { return sqrt(roughness * sqrt(roughness)); }
float roughness_from_mip_share(float share) { return pow(share, 4.0 / 3.0); }

#endif
