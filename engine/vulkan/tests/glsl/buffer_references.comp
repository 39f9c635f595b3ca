#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "case.glsl"

layout(buffer_reference) buffer Node;
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Pair { vec2 first; vec2 second; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer List { float values[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Node { Node next; float value; };
layout(push_constant) uniform Pushed { Pair start; };

float total(Node node, int count) {
    float sum = 0.0;
    for (int i = 0; i < count; i++, node = node.next) sum += node.value;
    return sum;
}

void main() {
    show(start.second); show((start + V(2)).first); show(start[V(3)].second.y); // = 2.0 3.0  8.0 9.0  15.0
    show(List(start).values[V(7)]); show(List(uint64_t(start) + 40).values[1]); // = 7.0 11.0
    show(Pair(uvec2(start)).second.x); show(int(start + V(5) - start)); // = 2.0 5
    Pair moving = start;
    moving += V(4);
    moving.first.y = -1.0;
    show(List(start).values[17]); // = -1.0
    Node a = Node(start + 8), b = Node(start + 9);
    a.next = b;
    b.next = a;
    show(total(a, V(3))); // = 106.0
}
// the CPU refuses a buffer reference
