#version 460
#include "case.glsl"

struct Pair { vec3 v; int n[2]; };
int global = 1;

void swap(inout vec2 v) { v = v.yx; }
void twice(inout int x) { x *= 2; }
void give(out int x) { x = 7; }
void both(inout int a, inout int b) { a += 1; b += 10; }
int spy(inout int x) { x = 50; return global; }
int own(int x) { x++; return x; }
void fill(out float values[2], inout Pair pair) { values = float[](1, 2); pair.n[1] += 5; }
int late(int first, int second) { return 10 * first + second; }

layout(binding = 2) buffer Scratch { vec4 stored; };

void main() {
    vec4 v = V(vec4(1, 2, 3, 4));
    swap(v.wx);
    show(v); // = 4.0 2.0 3.0 1.0
    swap(v.zyx.xy);
    show(v); // = 4.0 3.0 2.0 1.0
    int a[3] = int[](1, 2, 3), i = zero;
    twice(a[i++]);
    give(a[i++]);
    show(ivec4(a[0], a[1], a[2], i)); // = 2 7 3 2
    // The index is taken before the call changes it.
    i = zero;
    both(i, a[i]);
    show(ivec3(i, a[0], a[1])); // = 1 12 7
    // The function works on a copy, which reaches the global only when it returns.
    show(spy(global)); show(global); // = 1 50
    show(own(i)); show(i); // = 2 1
    float converted;
    give(converted);
    show(converted); // = 7.0
    ivec3 w = V(ivec3(1, 2, 3));
    twice(w[i]); twice(w.z);
    show(w); // = 1 4 6
    float values[2];
    Pair pair = Pair(vec3(1, 2, 3), int[](4, 5));
    fill(values, pair);
    swap(pair.v.zy);
    show(values[1]); show(pair.n[1]); show(pair.v); // = 2.0 10  1.0 3.0 2.0
    mat2 m = V(mat2(1, 2, 3, 4));
    swap(m[i]);
    show(m); // = 1.0 2.0 4.0 3.0
    // Arguments are evaluated from left to right, and each is copied at once.
    show(late(i++, i++)); // = 12
    stored = v;
    swap(stored.yw);
}
// = 4.0 1.0 2.0 3.0
