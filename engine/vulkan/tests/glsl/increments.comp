#version 460
#include "case.glsl"

void main() {
    float f = V(1.5);
    show(f++); show(++f); show(f--); show(--f); // = 1.5 3.5 3.5 1.5
    vec3 v = V(vec3(1, 2, 3));
    show(v++); show(--v.zx); show(v); // = 1.0 2.0 3.0  3.0 1.0  1.0 3.0 3.0
    mat2 m = V(mat2(1, 2, 3, 4));
    show(m++); show(m);        // = 1.0 2.0 3.0 4.0  2.0 3.0 4.0 5.0
    show(--m[1]); show(--m);   // = 3.0 4.0  1.0 2.0 2.0 3.0
    uvec2 u = V(uvec2(0, 0xffffffffu));
    u.x--; u.y++;
    show(u); // = 0xffffffff 0u
    int a[3] = int[](10, 20, 30), i = zero;
    a[i++]++;
    a[i++] += 5;
    show(ivec4(a[0], a[1], a[2], i)); // = 11 25 30 2
}
