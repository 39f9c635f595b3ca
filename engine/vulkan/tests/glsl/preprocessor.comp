#version 460
#include "case.glsl"

#define JOIN(a, b) a##b
#define LEVEL_2 20
#define CHOSEN 2
#define TWICE(x) ((x) + (x))
#define SELF SELF
#define APPLY(f, x) f(x)
#define LONG 1 + \
    2

#if 0
#elif LEVEL_2 == 20 && UNDEFINED + 1 == 1 && defined CHOSEN && !defined(OTHER)
const int BRANCH = 1;
#else
const int BRANCH = 2;
#endif

void main() {
    int JOIN(na, me) = V(3), SELF = 4;
    show(BRANCH); show(name); show(SELF); // = 1 3 4
    show(TWICE(TWICE(name))); show(APPLY(TWICE, 5)); show(LONG * 2); // = 12 10 5
    show(__VERSION__); show(VULKAN); // = 460 100
}
