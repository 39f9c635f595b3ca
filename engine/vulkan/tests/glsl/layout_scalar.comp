#version 460
#extension GL_EXT_scalar_block_layout : require
#include "case.glsl"

struct Vertex { vec3 position; vec2 uv; };

// Each float read is its own offset, in words.
layout(binding = 3, scalar) readonly buffer Block {
    float a;
    vec3 b;
    vec3 vectors[2];
    mat3 m;
    Vertex vertices[];
} block;
layout(binding = 4, std430) uniform Tight { float tight[3]; };

void main() {
    show(block.b); show(block.vectors[V(1)]); show(block.m[V(2)]); // = 1.0 2.0 3.0  7.0 8.0 9.0  16.0 17.0 18.0
    Vertex second = block.vertices[V(1)];
    show(second.position); show(second.uv); show(block.vertices.length()); // = 24.0 25.0 26.0 27.0 28.0 47
    show(tight[V(2)]); // = 2.0
}
