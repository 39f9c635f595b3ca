#version 460
#include "case.glsl"

int x = 1;
struct S { int S; };

int shadow(int x) { { int x = x + 1; x *= 2; } return x; }
int later(int);

void main() {
    // A name is not in scope in its own initialiser.
    int x = x + V(1);
    show(x); // = 2
    { float x = x + 0.5; show(x); } // = 2.5
    for (int x = 7; x < 8; x++) show(x); // = 7
    show(x); show(shadow(x)); // = 2 2
    S S = S(V(3));
    show(S.S); show(later(4)); // = 3 5
    int a = 1, b = a + 1, c = a = b = b + 5;
    show(ivec3(a, b, c)); // = 7 7 7
    float length = V(2.0);
    show(length); // = 2.0
}

int later(int y) { return x + y; }
