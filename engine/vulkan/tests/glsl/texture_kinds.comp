#version 460
#include "case.glsl"

layout(binding = 3) uniform sampler1D line;
layout(binding = 4) uniform sampler1DArray lines;
layout(binding = 5) uniform sampler2DArray layers;
layout(binding = 6) uniform sampler3D volume;
layout(binding = 7) uniform samplerCube cube;
layout(binding = 8) uniform samplerCubeArray cubes;
layout(binding = 9) uniform usamplerBuffer texels;

void main() {
    show(textureSize(line, zero)); show(textureSize(lines, 1)); show(textureSize(layers, 1)); // = 4  2 2  2 2 2
    show(textureSize(volume, V(2))); show(textureSize(cube, 0)); show(textureSize(cubes, 0)); // = 1 1 1  4 4  4 4 2
    show(textureLod(line, V(0.625), 0.0).r); show(textureProjLod(line, V(vec2(0.75, 2)), 0.0).r); // = 2.0 1.0
    show(texelFetch(lines, V(ivec2(3, 1)), 0).r); show(textureLod(layers, V(vec3(0.375, 0.625, 1)), 0.0).r); // = 103.0 121.0
    show(textureLodOffset(volume, V(vec3(0.375, 0.625, 0.125)), 0.0, ivec3(0, 0, 2)).r); // = 221.0
    // On the +Z face, which is number 4, x runs to the right and y upwards.
    show(textureLod(cube, V(vec3(0.25, 0.75, 1)), 0.0).r); show(textureLod(cubes, V(vec4(-1, 0, 0, 1)), 2.0).r); // = 402.0 2700.0
    show(textureSize(texels)); show(texelFetch(texels, V(3)).r); // = 4 3u
}
