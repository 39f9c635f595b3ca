#version 460
#include "case.glsl"

layout(binding = 3) uniform sampler2D map;
layout(binding = 4) uniform isampler2DArray layers;
layout(binding = 5) uniform sampler2DShadow depths;

// Between the texels (1, 1) and (2, 2). A gather lists (left, below), (right, below), (right, above), (left, above).
#define UV V(vec2(0.5))

void main() {
    show(textureGather(map, UV)); show(textureGather(map, UV, 1)); // = 21.0 22.0 12.0 11.0  1.0 2.0 2.0 1.0
    show(textureGather(layers, vec3(UV, 1))); // = 121 122 112 111
    show(textureGatherOffset(map, UV, ivec2(1, -1))); // = 12.0 13.0 3.0 2.0
    show(textureGatherOffset(map, UV, V(ivec2(-1, 0)), 2)); // = 2.0 2.0 1.0 1.0
    show(textureGatherOffsets(map, UV, ivec2[](ivec2(0), ivec2(1, 0), ivec2(0, 2), ivec2(-1)))); // = 11.0 12.0 31.0 0.0
    // The depths are 9, 10, 6 and 5 sixteenths.
    show(textureGather(depths, UV, 0.35)); // = 1.0 1.0 1.0 0.0
    show(textureGatherOffset(depths, UV, 0.35, ivec2(0, -1))); // = 0.0 1.0 0.0 0.0
}
