#version 460
#include "case.glsl"

void main() {
    show(matrixCompMult(V(mat2(1, 2, 3, 4)), mat2(5, 6, 7, 8))); // = 5.0 12.0 21.0 32.0
    show(outerProduct(V(vec3(1, 2, 3)), vec2(1, 10))); // = 1.0 2.0 3.0  10.0 20.0 30.0
    show(transpose(V(mat2x3(1, 2, 3, 4, 5, 6)))); // = 1.0 4.0  2.0 5.0  3.0 6.0
    show(determinant(V(mat2(1, 2, 3, 4)))); show(determinant(V(mat3(2, 0, 1, 1, 3, 2, 1, 1, 4)))); // = -2.0 18.0
    show(inverse(V(mat2(1, 2, 3, 4)))); // = -2.0 1.0 1.5 -0.5
    show(inverse(V(mat3(1, 0, 0, 2, 1, 0, 3, 4, 1)))); // = 1.0 0.0 0.0  -2.0 1.0 0.0  5.0 -4.0 1.0
    const mat4 MOVE = mat4(2, 0, 0, 0, 0, 4, 0, 0, 0, 0, 1, 0, 2, 8, 3, 1);
    show(determinant(V(MOVE))); show(inverse(V(MOVE))[3]); // = 8.0  -1.0 -2.0 -3.0 1.0
}
