#version 460
#include "case.glsl"

layout(binding = 3) uniform Floats { vec4 floats; };

int calls = 0;
int next() { return ++calls; }

float from_uniform = floats.w * 2.0;
int first = next(), second = next() * 10;
vec2 combined = vec2(from_uniform, first + second);
float list[] = { floats.y, combined.y };
int chosen = floats.x > 0.0 ? next() : -1;

void main() {
    show(from_uniform); show(first); show(second); show(combined); // = 6.0 1 20 6.0 21.0
    show(list[V(1)]); show(chosen); // = 21.0 -1
    // The initialiser below `main` has run too.
    show(calls); // = 3
}

int after_main = next();
