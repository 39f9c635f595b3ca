#version 460
#include "case.glsl"

int which(float x) { return 1; }
int which(double x) { return 2; }

void main() {
    // An int converts to float in preference to double.
    show(which(V(1))); show(which(V(1.0lf))); show(which(V(1.0) + 1.0lf)); // = 1 2 2
    double big = V(16777216.0lf) + 1;
    show(int(big)); show(floatBitsToUint(float(big))); // = 16777217 0x4b800000
    show(unpackDouble2x32(V(0.1lf))); // = 0x9999999a 0x3fb99999
    show(float(packDouble2x32(V(uvec2(0, 0xc0040000u))))); // = -2.5
    show(vec2(sqrt(V(dvec2(9, 2))))); show(float(mod(V(-1.0lf), 3.0lf))); // = 3.0 1.4142 2.0
    show(vec2(dmat2(1, 2, 3, 4) * V(dvec2(1, 1)))); show(float(determinant(dmat2(V(3.0))))); // = 4.0 6.0 9.0
    show(float(length(V(dvec2(3, 4))))); show(float(floor(V(-0.5lf)))); // = 5.0 -1.0
}
