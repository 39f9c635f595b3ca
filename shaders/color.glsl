#ifndef VULKILN_COLOR_SPACES
#define VULKILN_COLOR_SPACES
// Colour. Unless a name says sRGB, RGB is linear, with sRGB's primaries.

// luminance(), srgb_from_linear() and linear_from_srgb().
#include "lib/color.glsl"

// From a code such as 0xff8000.
vec3 linear_from_hex(int code) { return linear_from_srgb(vec3(ivec3(code >> 16, code >> 8, code) & 255) / 255.0); }

// Hue, saturation and value each run from 0 to 1, and hue wraps. These two leave the encoding as it is.
vec3 rgb_from_hsv(vec3 hsv) {
    vec3 turns_from_primary = abs(fract(hsv.x - vec3(0.0, 1.0, 2.0) / 3.0 + 0.5) - 0.5);
    return hsv.z * (1.0 - hsv.y * clamp(6.0 * turns_from_primary - 1.0, 0.0, 1.0));
}

vec3 hsv_from_rgb(vec3 rgb) {
    float most = max(rgb.r, max(rgb.g, rgb.b));
    float chroma = most - min(rgb.r, min(rgb.g, rgb.b));
    vec3 sixths = (rgb.gbr - rgb.brg) / max(chroma, 1e-20) + vec3(0.0, 2.0, 4.0);
    float hue = most == rgb.r ? sixths.r : most == rgb.g ? sixths.g : sixths.b;
    return vec3(fract(hue / 6.0), chroma / max(most, 1e-20), most);
}

// Ottosson's Oklab, in which equal steps look equal: lightness from 0 to 1, green to red, and blue to yellow. The
// matrices are written row by row, so the colour goes on the left.
const mat3 VULKILN_CONES = mat3(0.4122214708, 0.5363325363, 0.0514459929, 0.2119034982, 0.6806995451, 0.1073969566,
    0.0883024619, 0.2817188376, 0.6299787005);
const mat3 VULKILN_OPPONENTS = mat3(0.2104542553, 0.7936177850, -0.0040720468, 1.9779984951, -2.4285922050,
    0.4505937099, 0.0259040371, 0.7827717662, -0.8086757660);

vec3 oklab_from_linear(vec3 rgb) {
    vec3 cones = rgb * VULKILN_CONES;
    return sign(cones) * pow(max(abs(cones), 1e-30), vec3(1.0 / 3.0)) * VULKILN_OPPONENTS;
}

vec3 linear_from_oklab(vec3 lab) {
    vec3 roots = lab * inverse(VULKILN_OPPONENTS);
    return roots * roots * roots * inverse(VULKILN_CONES);
}

// As mix(), in steps that look even and with no grey in the middle.
vec3 mix_oklab(vec3 from, vec3 to, float share) {
    return linear_from_oklab(mix(oklab_from_linear(from), oklab_from_linear(to), share));
}

// 0 is grey and 1 changes nothing. The luminance stays.
vec3 with_saturation(vec3 rgb, float saturation) { return mix(vec3(luminance(rgb)), rgb, saturation); }

// Turns the hue in Oklab by a share of the circle.
vec3 with_hue_turned(vec3 rgb, float turns) {
    vec3 lab = oklab_from_linear(rgb);
    vec2 turn = vec2(cos(6.28318530718 * turns), sin(6.28318530718 * turns));
    return linear_from_oklab(vec3(lab.x, mat2(turn, -turn.y, turn.x) * lab.yz));
}

// The colour of a glowing body, with its brightest channel 1. It is Planck's law at one wavelength for each primary,
// with 6500 K as white.
vec3 black_body(float kelvin) {
    const vec3 HEAT = 1.438777e7 / vec3(611.0, 549.0, 464.0);
    vec3 rgb = (exp(HEAT / 6500.0) - 1.0) / (exp(HEAT / max(kelvin, 500.0)) - 1.0);
    return rgb / max(rgb.r, max(rgb.g, rgb.b));
}

#endif
