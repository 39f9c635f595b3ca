#version 460
#include "case.glsl"

void main() {
    show(length(V(vec3(2, 3, 6)))); show(length(V(-2.0))); show(distance(V(vec2(1, 1)), vec2(4, 5))); // = 7.0 2.0 5.0
    show(dot(V(vec3(1, 2, 3)), vec3(4, -5, 6))); show(dot(V(2.0), 3.0)); // = 12.0 6.0
    show(cross(V(vec3(1, 2, 3)), vec3(4, 5, 6))); // = -3.0 6.0 -3.0
    show(normalize(V(vec2(3, -4)))); show(normalize(V(-5.0))); // = 0.6 -0.8 -1.0
    show(faceforward(V(vec2(1, 2)), vec2(1, 0), vec2(1, 0))); show(faceforward(V(1.0), -1.0, 1.0)); // = -1.0 -2.0 1.0
    show(reflect(V(vec2(1, -2)), vec2(0, 1))); // = 1.0 2.0
    show(refract(V(vec2(0.6, -0.8)), vec2(0, 1), 0.5)); // = 0.3 -0.9539
    show(refract(V(vec2(0.6, -0.8)), vec2(0, 1), 2.0)); // = 0.0 0.0
}
