#version 460
#include "case.glsl"

layout(binding = 3) uniform sampler2DShadow flat_map;
layout(binding = 4) uniform sampler2DArrayShadow layers;
layout(binding = 5) uniform samplerCubeShadow cube;
layout(binding = 6) uniform samplerCubeArrayShadow cubes;
layout(binding = 7) uniform sampler1DShadow line;

// The centre of texel (1, 2), whose depth is 0.5625.
#define UV V(vec2(0.375, 0.625))

void main() {
    show(textureLod(flat_map, vec3(UV, 0.55), 0.0)); show(textureLod(flat_map, vec3(UV, 0.57), 0.0)); // = 1.0 0.0
    show(textureLodOffset(flat_map, vec3(UV, 0.57), 0.0, ivec2(1, 0))); // = 1.0
    show(textureProjLod(flat_map, vec4(UV, 0.55, 1) * 1.5, 0.0)); show(textureProjLod(flat_map, vec4(UV, 0.57, 1) * 0.5, 0.0)); // = 1.0 0.0
    show(textureGrad(layers, vec4(UV, 1, 0.55), vec2(0), vec2(0))); show(texture(layers, vec4(UV, 0, 0.57))); // = 1.0 0.0
    // Texel (2, 0) of a face, whose depth is 0.125.
    show(texture(cube, V(vec4(0.25, 0.75, 1, 0.1)))); show(texture(cube, V(vec4(0.25, 0.75, 1, 0.2)))); // = 1.0 0.0
    show(texture(cubes, V(vec4(0.25, 0.75, 1, 1)), 0.1)); show(texture(cubes, V(vec4(0.25, 0.75, 1, 0)), 0.2)); // = 1.0 0.0
    // The second coordinate is unused.
    show(textureLod(line, V(vec3(0.625, 0.9, 0.1)), 0.0)); show(textureLod(line, V(vec3(0.625, 0.0, 0.2)), 0.0)); // = 1.0 0.0
}
