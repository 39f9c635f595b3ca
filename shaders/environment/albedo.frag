#version 460
// How much of an even light each lobe reflects, by the view's cosine (U) and the roughness (V). GGX gives
// f0 * R + f90 * G, and sheen gives its colour * B.

#include "lib/brdf.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
    const uint SAMPLES = 512u;
    float alpha = uv.y * uv.y;
    vec3 v = vec3(sqrt(1.0 - uv.x * uv.x), 0.0, uv.x);
    vec3 sum = vec3(0.0);
    for (uint index = 0u; index < SAMPLES; index++) {
        vec2 random = hammersley(index, SAMPLES);

        vec3 h = ggx_sample(random, alpha);
        float vh = saturate(dot(v, h));
        float nl = saturate(2.0 * vh * h.z - v.z);
        float grazing = pow5(1.0 - vh);
        sum.rg += vec2(1.0 - grazing, grazing) * 4.0 * ggx_visibility(v.z, nl, alpha) * nl * vh / h.z;

        float turn = 2.0 * PI * random.y;
        vec3 l = vec3(sqrt(1.0 - random.x * random.x) * vec2(cos(turn), sin(turn)), random.x);
        sum.b += 2.0 * PI * l.z * sheen_lobe(v.z, l.z, normalize(v + l).z, alpha);
    }
    result = vec4(min(sum / float(SAMPLES), 1.0), 1.0);
}
