#version 460
#extension GL_EXT_samplerless_texture_functions : require
#include "case.glsl"

layout(binding = 3) uniform texture2D maps[3];
layout(binding = 4) uniform sampler nearest;
layout(binding = 5) uniform sampler linear;
layout(binding = 6) uniform sampler2D combined[2];

float look(texture2D map, sampler way, float u) { return textureLod(sampler2D(map, way), vec2(u, 0.125), 0.0).r; }
float element(sampler2D map) { return texelFetch(map, ivec2(0), 0).a; }
float second(sampler2D all[2]) { return element(all[1]); }

void main() {
    show(look(maps[0], nearest, V(0.4375))); show(look(maps[0], linear, V(0.4375))); // = 1.0 1.25
    show(texelFetch(maps[2], V(ivec2(1, 3)), 0)); show(textureSize(maps[1], 1)); // = 31.0 1.0 3.0 2.0  2 2
    show(element(combined[0])); show(second(combined)); // = 0.0 1.0
}
