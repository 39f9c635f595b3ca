#version 460
#include "case.glsl"

struct Small { float x; };

// Each float read is its own offset, in words.
layout(binding = 3, std140) uniform Block {
    float a;
    vec2 b;
    vec3 c;
    float packed_after;
    float array[2];
    mat2 two_rows;
    Small small;
    float after_struct;
    mat3x2 wide;
    layout(row_major) mat2x3 rows;
    layout(offset = 256) vec2 placed;
    layout(align = 64) float aligned;
} block;

void main() {
    show(block.a); show(block.b); show(block.c); show(block.packed_after); // = 0.0  2.0 3.0  4.0 5.0 6.0  7.0
    show(block.array[0]); show(block.array[V(1)]); // = 8.0 12.0
    show(block.two_rows); show(block.two_rows[V(1)]); // = 16.0 17.0 20.0 21.0  20.0 21.0
    show(block.small.x); show(block.after_struct); // = 24.0 28.0
    show(block.wide); // = 32.0 33.0 36.0 37.0 40.0 41.0
    show(block.rows); show(block.rows[V(1)]); show(block.rows[0][V(2)]); // = 44.0 48.0 52.0 45.0 49.0 53.0  45.0 49.0 53.0  52.0
    show(block.placed); show(block.aligned); // = 64.0 65.0 80.0
}
