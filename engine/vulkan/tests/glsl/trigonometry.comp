#version 460
#include "case.glsl"

void main() {
    show(radians(V(180.0))); show(degrees(V(vec2(0.5, -1.0)))); // = 3.1416 28.6479 -57.2958
    show(sin(V(vec2(0.5, -2.0)))); show(cos(V(0.5))); show(tan(V(0.5))); // = 0.4794 -0.9093 0.8776 0.5463
    show(asin(V(0.5))); show(acos(V(-0.5))); show(atan(V(1.0))); // = 0.5236 2.0944 0.7854
    show(atan(V(vec2(1, -1)), vec2(-1, -1))); // = 2.3562 -2.3562
    show(sinh(V(1.0))); show(cosh(V(1.0))); show(tanh(V(1.0))); // = 1.1752 1.5431 0.7616
    show(asinh(V(1.0))); show(acosh(V(2.0))); show(atanh(V(0.5))); // = 0.8814 1.3170 0.5493
}
