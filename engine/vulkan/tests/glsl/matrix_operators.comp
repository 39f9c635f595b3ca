#version 460
#include "case.glsl"

void main() {
    mat2 a = V(mat2(1, 2, 3, 4)), b = V(mat2(2, 4, 6, 16));
    show(a * b);   // = 14.0 20.0 54.0 76.0
    show(b / a);   // = 2.0 2.0 2.0 4.0
    show(b / 2.0); show(12 / a); // = 1.0 2.0 3.0 8.0  12.0 6.0 4.0 3.0
    show(b - a); show(1.0 - a); show(-a); // = 1.0 2.0 3.0 12.0  0.0 -1.0 -2.0 -3.0  -1.0 -2.0 -3.0 -4.0
    show(a * vec2(1, 10)); show(vec2(1, 10) * a); // = 31.0 42.0  21.0 43.0
    mat2x3 tall = V(mat2x3(1, 2, 3, 4, 5, 6));
    show(tall * vec2(1, 1)); show(vec3(1, 0, 1) * tall); // = 5.0 7.0 9.0  4.0 10.0
    show(tall * a); // = 9.0 12.0 15.0 19.0 26.0 33.0
    show(transpose(tall) * tall); // = 14.0 32.0 32.0 77.0
    vec2 v = V(vec2(1, 10));
    v *= a;
    show(v); // = 21.0 43.0
    mat2 c = a;
    c *= b; c /= 2; c += a; c /= a;
    show(c); // = 8.0 6.0 10.0 10.5
    show(a == a); show(a != mat2(1, 2, 3, 5)); show(a == b); // = true true false
    show(tall.length()); show(tall[1].length()); show(tall[V(1)][V(2)]); // = 2 3 6.0
}
