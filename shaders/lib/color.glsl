#ifndef VULKILN_COLOR
#define VULKILN_COLOR

float luminance(vec3 linear) { return dot(linear, vec3(0.2126, 0.7152, 0.0722)); }

vec3 srgb_from_linear(vec3 linear) {
    linear = clamp(linear, 0.0, 1.0);
    return mix(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

vec3 linear_from_srgb(vec3 srgb) {
    srgb = clamp(srgb, 0.0, 1.0);
    return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
}

#endif
