#version 460
#include "hills.glsl"

layout(vertices = 4) out;
layout(location = 0) in vec2 ground[];
layout(location = 0) out vec2 corners[];

// Neighbours agree on the edge between them, so no crack opens.
float level(int from, int to) {
    return clamp(60.0 / distance(eye.xz, 0.5 * (ground[from] + ground[to])), 1.0, 24.0);
}

void main() {
    corners[gl_InvocationID] = ground[gl_InvocationID];
    gl_TessLevelOuter = float[](level(0, 2), level(0, 1), level(1, 3), level(2, 3));
    gl_TessLevelInner = float[](level(0, 3), level(0, 3));
}
