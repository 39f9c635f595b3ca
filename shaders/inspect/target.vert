#version 460
// One triangle that covers the viewport. Depths lie close together, so it also finds their range, from a grid of them.

#include "source.glsl"

layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec2 range;

const int GRID = 48;

vec2 depth_range() {
    vec2 found = vec2(1.0, 0.0);
    for (int index = 0; index < GRID * GRID; index++) {
        float depth = source_texel((vec2(index % GRID, index / GRID) + 0.5) / GRID).r;
        found = depth > 0.0 ? vec2(min(found.x, depth), max(found.y, depth)) : found;
    }
    // The farthest thing stays a little brighter than the background.
    return found.x < found.y ? vec2(max(found.x - 0.1 * (found.y - found.x), 0.0), found.y) : vec2(0.0, found.x);
}

void main() {
    uv = vec2(gl_VertexIndex & 2, (gl_VertexIndex << 1) & 2);
    gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
    uv.y = look.upside_down ? 1.0 - uv.y : uv.y;
    range = look.finds_range ? depth_range() : look.range;
}
