#version 460
#include "case.glsl"

void main() {
    show(pow(V(vec2(2, 9)), vec2(3, 0.5))); // = 8.0 3.0
    show(exp(V(1.0))); show(log(V(10.0))); // = 2.7183 2.3026
    show(exp2(V(-2.0))); show(log2(V(32))); // = 0.25 5.0
    show(sqrt(V(vec2(2, 0)))); show(inversesqrt(V(16.0))); // = 1.4142 0.0 0.25
}
