#version 460
// From radiance to the picture: bloom, the tone curve that TONE_MAP names, and grading. Alpha leaves straight.

#include "lib/color.glsl"
#include "lib/output.glsl"
#include "lib/tone_map.glsl"

layout(set = 0, binding = 0) uniform sampler2D source;
#ifdef BLOOM
layout(set = 0, binding = 1) uniform sampler2D bloom;
const float BLOOM_STRENGTH = 0.25;
#endif
#ifdef GRADING
layout(set = 0, binding = 2) uniform sampler3D color_table;
#endif

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
    vec4 texel = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
    vec3 radiance = texel.rgb / max(texel.a, 1e-4);
#ifdef BLOOM
    radiance += textureLod(bloom, uv, 0.0).rgb * BLOOM_STRENGTH;
#endif
    vec3 srgb = srgb_from_linear(TONE_MAP(radiance));
#ifdef GRADING
    float size = float(textureSize(color_table, 0).x);
    srgb = textureLod(color_table, (srgb * (size - 1.0) + 0.5) / size, 0.0).rgb;
#endif
#ifdef PREMULTIPLY
    result = vec4(srgb, 1.0) * saturate(texel.a);
#else
    result = texel.a > 0.0 ? vec4(output_from_srgb(srgb), saturate(texel.a)) : vec4(0.0);
#endif
}
