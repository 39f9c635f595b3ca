#ifndef VULKILN_IRIDESCENCE
#define VULKILN_IRIDESCENCE
// The reflectance of a thin film (Belcour and Barla 2017), as KHR_materials_iridescence defines it.

#include "brdf.glsl"

// The eye's response to one order of interference: the Fourier transform of Gaussians fitted to the CIE curves.
vec3 interference_color(float path_nanometres, vec3 shift) {
    const vec3 AREA = vec3(5.4856e-13, 4.4201e-13, 5.2481e-13);
    const vec3 CENTER = vec3(1.6810e6, 1.7953e6, 2.2084e6);
    const vec3 VARIANCE = vec3(4.3278e9, 9.3046e9, 6.6121e9);
    const mat3 RGB_FROM_XYZ = mat3(
        3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.0415560, 1.0572252);

    float phase = 2.0e-9 * PI * path_nanometres;
    vec3 xyz = AREA * sqrt(2.0 * PI * VARIANCE) * cos(CENTER * phase + shift) * exp(-VARIANCE * phase * phase);
    // The red curve has a second lobe.
    xyz.x += 9.7470e-14 * sqrt(2.0 * PI * 4.5282e9) * cos(2.2399e6 * phase + shift.x) * exp(-4.5282e9 * phase * phase);
    return RGB_FROM_XYZ * (xyz / 1.0685e-7);
}

vec3 film_reflectance(float nv, float ior, float nanometres, vec3 base_f0) {
    // A film that thins to nothing becomes air.
    ior = mix(1.0, max(ior, 1.0), smoothstep(0.0, 0.03, nanometres));
    float cos_inside = sqrt(max(1.0 - (1.0 - nv * nv) / (ior * ior), 0.0));

    vec3 root = sqrt(clamp(base_f0, 0.0, 0.9999));
    vec3 base_ior = (1.0 + root) / (1.0 - root);
    vec3 contrast = (base_ior - ior) / (base_ior + ior);
    float top = schlick(vec3(f0_from_ior(ior, 1.0)), 1.0, nv).x;
    vec3 bottom = schlick(contrast * contrast, 1.0, cos_inside);
    vec3 shift = PI + PI * vec3(lessThan(base_ior, vec3(ior)));

    vec3 round_trip = clamp(top * bottom, 1e-5, 0.9999);
    vec3 escaped = square(1.0 - top) * bottom / (1.0 - round_trip);
    vec3 total = top + escaped;
    vec3 amplitude = escaped - (1.0 - top);
    for (float order = 1.0; order <= 2.0; order++) {
        amplitude *= sqrt(round_trip);
        total += 2.0 * amplitude * interference_color(order * 2.0 * ior * nanometres * cos_inside, order * shift);
    }
    return saturate(total);
}

// The f0 with which schlick() gives the film's reflectance at this angle.
vec3 film_f0(float nv, float ior, float nanometres, vec3 base_f0) {
    float grazing = min(pow5(1.0 - nv), 0.9999);
    return saturate((film_reflectance(nv, ior, nanometres, base_f0) - grazing) / (1.0 - grazing));
}

#endif
