#version 460
// Shows the value that the debugger watches. The texels are written by the compiler's probe.glsl.

#include "lib/output.glsl"

layout(push_constant) uniform Look {
    // Where the depth's first texel is in the picture.
    ivec2 corner;
    int width;
    // 1 if the greater depth is in front, -1 if the lesser is, and 0 if there is no depth.
    int nearer;
};

layout(set = 0, binding = 0) readonly buffer Painted {
    layout(offset = FIRST_TEXEL) uint texels[];
};
layout(set = 0, binding = 1) uniform sampler2D depth;

layout(location = 0) out vec4 result;

// Whether a shader that watches nothing has drawn in front.
bool is_covered(ivec2 pixel, uint rank) {
    if (nearer == 0) return false;
    uint bits = floatBitsToUint(texelFetch(depth, pixel - corner, 0).r);
    return (nearer < 0 ? floatBitsToUint(1.0) - bits : bits) >> 6 > rank + 1u;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int start = 3 * (pixel.y * width + pixel.x);
    uvec3 levels = uvec3(texels[start], texels[start + 1], texels[start + 2]) & 255u;
    vec3 shown = levels.r == 255u ? vec3(1.0, 0.0, 1.0) : vec3(levels - 1u) / 253.0;
    if (levels.r == 0u || is_covered(pixel, texels[start] >> 8)) {
        shown = ((pixel.x ^ pixel.y) & 8) == 0 ? vec3(0.16, 0.17, 0.2) : vec3(0.2, 0.21, 0.25);
    }
    result = vec4(output_from_srgb(shown), 1.0);
}
