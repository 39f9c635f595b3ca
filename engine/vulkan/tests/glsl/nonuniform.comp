#version 460
#extension GL_EXT_nonuniform_qualifier : require
#include "case.glsl"

layout(local_size_x = 4) in;
layout(binding = 2) buffer Scratch { float results[]; };
layout(binding = 3) uniform sampler2D combined[];
layout(binding = 4) uniform texture2D maps[4];
layout(binding = 5) uniform sampler nearest;
layout(binding = 6, rgba32f) readonly uniform image2D images[4];
layout(binding = 7) readonly buffer Floats { float values[]; } blocks[4];

void main() {
    uint i = gl_LocalInvocationIndex;
    nonuniformEXT uint reversed = 3u - i;
    results[i] = textureLod(combined[nonuniformEXT(i)], vec2(0), 0.0).a;
    results[4u + i] = textureLod(nonuniformEXT(sampler2D(maps[reversed], nearest)), vec2(0), 0.0).a;
    results[8u + i] = imageLoad(images[reversed], ivec2(0)).a;
    results[12u + i] = blocks[nonuniformEXT(i)].values[i + 5u];
}
// = 0.0 1.0 2.0 3.0  3.0 2.0 1.0 0.0  3.0 2.0 1.0 0.0  5.0 6.0 7.0 8.0
// the CPU refuses an array of resources that has no size
