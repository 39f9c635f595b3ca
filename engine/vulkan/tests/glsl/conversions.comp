#version 460
#include "case.glsl"

int which(float x) { return 1; }
int which(uint x) { return 2; }
int pair(float a, int b) { return 1; }
int pair(float a, float b) { return 2; }

void main() {
    show(ivec2(V(vec2(1.9, -1.9)))); show(uint(V(3e9))); // = 1 -1 3000000000u
    show(uint(V(-1))); show(int(V(0x80000000u))); // = 0xffffffff -2147483648
    show(float(V(0x80000000u)) / 2147483648.0); show(float(V(-3))); // = 1.0 -3.0
    show(bvec4(V(0.0), V(0.5), V(-1), V(0u))); // = false true true false
    show(vec2(yes, no)); show(int(yes)); show(uvec2(bvec2(no, yes))); // = 1.0 0.0 1 0u 1u
    show(V(1) / 2); show(V(1) / 2.0); show(V(ivec2(1, 3)) * 0.5); // = 0 0.5 0.5 1.5
    show(V(-2) + 3u); show(yes ? 1 : 2.5); // = 1u 1.0
    show(which(V(1u))); show(pair(V(1), 2)); show(pair(V(1), 2u)); // = 2 1 2
    show(float(V(vec3(7, 8, 9)))); show(ivec3(V(vec4(1, 2, 3, 4)))); // = 7.0  1 2 3
    show(vec4(V(ivec2(1, 2)), yes, 4u)); show(vec3(V(1.0), vec4(2, 3, 4, 5))); // = 1.0 2.0 1.0 4.0  1.0 2.0 3.0
    show(V(2.0).xx); // = 2.0 2.0
}
