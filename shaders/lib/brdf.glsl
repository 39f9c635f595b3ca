#ifndef VULKILN_BRDF
#define VULKILN_BRDF
// Microfacet terms. `alpha` is roughness squared; `nv`, `nl`, `nh` and `vh` are cosines between the normal, the view,
// the light and their half vector. Visibility terms include the 1 / (4 nl nv).

#include "math.glsl"

// Below this, highlights of punctual lights fall between pixels.
const float MIN_ROUGHNESS = 0.045;

// Walter et al. 2007.
float ggx_distribution(float nh, float alpha) {
    return square(alpha / (1.0 - nh * nh + square(nh * alpha))) / PI;
}

// Height-correlated Smith (Heitz 2014).
float ggx_visibility(float nv, float nl, float alpha) {
    float a2 = alpha * alpha;
    return 0.5 / max(nl * sqrt(mix(nv * nv, 1.0, a2)) + nv * sqrt(mix(nl * nl, 1.0, a2)), 1e-7);
}

// The two together, stretched. The vectors are in the frame (along, across, normal), as are the two alphas.
float ggx_anisotropic(vec3 v, vec3 l, vec3 h, vec2 alpha) {
    vec3 slope = vec3(h.xy / alpha, h.z);
    float distribution = 1.0 / (PI * alpha.x * alpha.y * square(dot(slope, slope)));
    float masking = l.z * length(vec3(v.xy * alpha, v.z)) + v.z * length(vec3(l.xy * alpha, l.z));
    return distribution * 0.5 / max(masking, 1e-7);
}

// A half vector around +Z, drawn with the density ggx_distribution() * nh.
vec3 ggx_sample(vec2 random, float alpha) {
    float cos2 = (1.0 - random.x) / (1.0 + (alpha * alpha - 1.0) * random.x);
    float turn = 2.0 * PI * random.y;
    return vec3(sqrt(max(1.0 - cos2, 0.0)) * vec2(cos(turn), sin(turn)), sqrt(cos2));
}

vec3 schlick(vec3 f0, float f90, float vh) { return mix(f0, vec3(f90), pow5(1.0 - vh)); }

// The reflectance head on, going between two indices of refraction.
float f0_from_ior(float inside, float outside) { return square((inside - outside) / (inside + outside)); }

// Smith's lambda for sheen_lobe(), as its authors fitted it.
float sheen_masking(float cosine, float alpha) {
    float t = square(1.0 - alpha);
    vec4 fit = mix(vec4(21.5473, 3.82987, 0.19823, -1.97760), vec4(25.3245, 3.32435, 0.16801, -1.27393), t);
    vec2 x = vec2(max(min(cosine, 1.0 - cosine), 1e-6), 0.5);
    vec2 curve = fit.x / (1.0 + fit.y * pow(x, fit.zz)) + fit.w * x + mix(-4.32054, -4.85967, t);
    return exp(cosine < 0.5 ? curve.x : 2.0 * curve.y - curve.x);
}

// Cloth: the distribution and visibility of Estevez and Kulla 2017, which KHR_materials_sheen specifies.
float sheen_lobe(float nv, float nl, float nh, float alpha) {
    float exponent = 1.0 / max(alpha, 0.005);
    float distribution = (2.0 + exponent) * pow(max(1.0 - nh * nh, 1e-6), 0.5 * exponent) / (2.0 * PI);
    return distribution / max((1.0 + sheen_masking(nv, alpha) + sheen_masking(nl, alpha)) * 4.0 * nv * nl, 1e-4);
}

#endif
