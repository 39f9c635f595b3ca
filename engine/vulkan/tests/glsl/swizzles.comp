#version 460
#include "case.glsl"

void main() {
    vec4 v = V(vec4(1, 2, 3, 4));
    int i = zero;
    show(v.wzyx.yx); show(v.bbr); show(v.qp); // = 3.0 4.0  3.0 3.0 1.0  4.0 3.0
    show(v.zwx[i + 1]); // = 4.0
    v.zwx[i + 2] = 9.0;
    show(v); // = 9.0 2.0 3.0 4.0
    v.wy[i++] += 10.0;
    show(v); show(i); // = 9.0 2.0 3.0 14.0 1
    v.xy = v.yx;
    v.wz *= v.xy;
    show(v); // = 2.0 9.0 27.0 28.0
    v.wzyx.xz = vec2(0, 1);
    show(v); // = 2.0 1.0 27.0 0.0
    show((v.zx = vec2(5, 6)).y); show(v.xz); // = 6.0  6.0 5.0
    bvec3 b = bvec3(no);
    b[i] = true; b.zx = b.yz;
    show(b); // = false true true
}
