#version 460
#include "case.glsl"

struct Inner { vec2 v; bool b; };
struct Outer { Inner inner[2]; mat2 m; };

Outer make(float x) { return Outer(Inner[](Inner(vec2(x), true), Inner(vec2(2, 3), false)), mat2(x)); }
int[3] primes() { return int[](2, 3, 5); }
int sum(int grid[2][3]) { grid[0][0] = 100; return grid[0][0] + grid[1][2]; }

void main() {
    Outer a = make(V(1.0)), b = a;
    show(a == b); // = true
    b.inner[V(1)].v.y = 4.0;
    show(a == b); show(a != b); show(a.inner[0] == b.inner[0]); // = false true true
    show(make(V(7.0)).inner[zero].v); show((yes ? b : a).inner[1].v); // = 7.0 7.0  2.0 4.0
    show(primes()[V(2)]); show(primes().length()); show(primes() == int[](2, 3, V(5))); // = 5 3 true
    int grid[][3] = { { 1, 2, 3 }, { 4, 5, V(6) } };
    show(grid.length()); show(grid[0].length()); show(sum(grid)); show(grid[0][0]); // = 2 3 106 1
    grid[0] = grid[V(1)];
    show(grid[0][1]); // = 5
    int[2] mixed[3] = int[3][2](int[2](1, 2), int[2](3, 4), int[2](5, 6));
    show(mixed[V(2)][zero]); // = 5
    Outer listed = { { { { 1, 2 }, true }, Inner(vec2(3), false) }, { { 1, 2 }, vec2(3, V(4)) }, };
    show(listed.inner[0].v); show(listed.m[1]); // = 1.0 2.0 3.0 4.0
    const float table[] = float[](0.5, 1.5, 2.5);
    show(table[V(2)]); // = 2.5
    Inner swapped = a.inner[1];
    swapped = Inner(swapped.v.yx, swapped.v.x == 2.0);
    show(swapped.v); show(swapped.b); // = 3.0 2.0 true
}
