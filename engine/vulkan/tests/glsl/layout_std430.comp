#version 460
#include "case.glsl"

struct Small { float x; };
struct Padded { vec3 v; };

// Each float read is its own offset, in words.
layout(binding = 3, std430) readonly buffer Block {
    float array[3];
    Small small;
    float after_struct;
    mat2 two_rows;
    vec3 vectors[2];
    layout(row_major) mat3x2 rows[2];
    float grid[2][3];
    Padded rest[];
} block;

void main() {
    show(block.array[V(2)]); show(block.small.x); show(block.after_struct); // = 2.0 3.0 4.0
    show(block.two_rows); show(block.vectors[V(1)]); // = 6.0 7.0 8.0 9.0  16.0 17.0 18.0
    show(block.rows[V(1)]); // = 28.0 32.0 29.0 33.0 30.0 34.0
    show(block.grid[V(1)][1]); show(block.rest[V(2)].v); // = 40.0  52.0 53.0 54.0
    // The buffer has 256 words, and the array starts at 44.
    show(block.rest.length()); // = 53
}
