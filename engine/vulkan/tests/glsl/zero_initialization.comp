#version 460
#include "case.glsl"

// zero-initialized
// not with glslc: it has no such option
struct Thing { vec2 v; bool flags[2]; };

float global;
Thing things[2];
int large[100];
struct Nested { float first; vec2 grid[2][40]; } nested;

void unwritten(out vec2 result) { result.x = 1.0; }
int dirty() { int words[8]; for (int i = 0; i < 8; i++) words[V(i)] += i + 1; return words[V(7)]; }

void main() {
    show(global); show(things[V(1)].v); show(things[0].flags[V(1)]); show(large[V(99)]); // = 0.0 0.0 0.0 false 0
    float local[70];
    show(local[V(69)]); show(nested.first); show(nested.grid[V(1)][V(39)]); // = 0.0 0.0 0.0 0.0
    mat2 m;
    vec2 half_written;
    unwritten(half_written);
    show(m); show(half_written); // = 0.0 0.0 0.0 0.0  1.0 0.0
    show(dirty()); show(dirty()); // = 8 8
    for (int turn = zero; turn < 3; turn++) { int fresh; fresh += 5; show(fresh); } // = 5 5 5
}
