#version 460
#include "case.glsl"

layout(binding = 3) uniform sampler2D flat_map;
layout(binding = 4) uniform sampler2D linear_map;
layout(binding = 5) uniform isampler2D signed_map;
layout(binding = 6) uniform usampler2D unsigned_map;

// The centre of texel (1, 2).
#define UV V(vec2(0.375, 0.625))

void main() {
    show(textureSize(flat_map, V(1))); show(textureQueryLevels(flat_map)); // = 2 2 3
    show(texelFetch(flat_map, V(ivec2(1, 2)), 0)); show(texelFetch(flat_map, ivec2(1), V(1)).r); // = 21.0 1.0 2.0 0.0  1011.0
    show(texelFetchOffset(flat_map, V(ivec2(1, 2)), 0, ivec2(2, -1)).r); // = 13.0
    // Outside fragment shaders, the implicit mip is the first.
    show(texture(flat_map, UV).r); show(textureOffset(flat_map, UV, ivec2(1, 1)).r); // = 21.0 32.0
    show(textureLod(flat_map, UV, 1.0).r); show(textureLodOffset(flat_map, UV, 0.0, ivec2(-1, 0)).r); // = 1010.0 20.0
    show(textureLod(linear_map, V(vec2(0.5, 0.625)), 0.0).r); // = 21.5
    show(textureProj(flat_map, vec3(UV, 1) * 2).r); show(textureProj(flat_map, vec4(UV, 9, 1) * 4).r); // = 21.0 21.0
    show(textureProjLod(flat_map, vec3(UV, 1) * 2, 2.0).r); // = 2000.0
    show(textureProjOffset(flat_map, vec3(UV, 1) * 2, ivec2(1, 0)).r); // = 22.0
    show(textureProjLodOffset(flat_map, vec4(UV, 9, 1) * 2, 1.0, ivec2(1, 0)).r); // = 1011.0
    // A step of half the texture covers two texels, which calls for mip 1.
    show(textureGrad(flat_map, UV, vec2(0.5, 0), vec2(0, 0.5)).r); // = 1010.0
    show(textureGradOffset(flat_map, UV, vec2(0.25, 0), vec2(0, 0.25), ivec2(0, 1)).r); // = 31.0
    show(textureProjGrad(flat_map, vec3(UV, 1) * 2, vec2(1, 0), vec2(0, 1)).r); // = 2000.0
    show(textureProjGradOffset(flat_map, vec3(UV, 1) * 2, vec2(0.25, 0), vec2(0, 0.25), ivec2(2, 0)).r); // = 23.0
    show(texture(signed_map, UV)); show(texelFetch(unsigned_map, ivec2(3), zero).r); // = 21 1 2 0  33u
}
