#ifndef VULKILN_TONE_MAP
#define VULKILN_TONE_MAP
// Curves from scene radiance to what a display can show. Both sides are linear, with sRGB's primaries.

#include "math.glsl"

// Khronos PBR Neutral: base colours come out as they went in, and only highlights are compressed.
vec3 tone_map_neutral(vec3 color) {
    const float F0 = 0.04;
    const float KNEE = 0.8 - F0;
    const float DESATURATION = 0.15;

    float least = min(color.r, min(color.g, color.b));
    color -= least < 2.0 * F0 ? least - least * least / (4.0 * F0) : F0;
    float peak = max3(color);
    if (peak < KNEE) return color;
    float compressed = 1.0 - square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(compressed), color * compressed / peak, 1.0 / (DESATURATION * (peak - compressed) + 1.0));
}

// Stephen Hill's fit of ACES, with the exposure scale of three.js and the Khronos viewer.
vec3 tone_map_aces(vec3 color) {
    // Written row by row, so the colour goes on the left.
    const mat3 INPUT = mat3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    const mat3 OUTPUT = mat3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);

    vec3 c = color / 0.6 * INPUT;
    return (c * (c + 0.0245786) - 0.000090537) / (c * (0.983729 * c + 0.4329510) + 0.238081) * OUTPUT;
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its sigmoid.
vec3 tone_map_agx(vec3 color) {
    const mat3 INSET = mat3(
        0.8424791, 0.0423282, 0.0423757, 0.0784336, 0.8784686, 0.0784336, 0.0792237, 0.0791661, 0.8791430);
    const mat3 OUTSET = mat3(
        1.1968790, -0.0528969, -0.0529716, -0.0980209, 1.1519031, -0.0980435, -0.0990297, -0.0989612, 1.1510737);
    const float DARKEST = -12.47393;
    const float BRIGHTEST = 4.026069;

    vec3 x = saturate((log2(max(INSET * color, 1e-10)) - DARKEST) / (BRIGHTEST - DARKEST));
    x = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(saturate(OUTSET * x), vec3(2.2));
}

vec3 tone_map_none(vec3 color) { return color; }

#endif
