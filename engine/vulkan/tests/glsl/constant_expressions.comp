#version 460
#include "case.glsl"

struct Box { ivec2 size; float weights[2]; };

const ivec3 SIZES = ivec3(vec3(1.5, 2.5, 3.5)).zyx;
const Box BOX = Box(SIZES.xy * 2, float[](0.5, sqrt(16.0)));
const mat2 TURN = mat2(0, 1, -1, 0);
const int LIST[] = { 4, 5, 6, 7 };

layout(local_size_x = SIZES.z, local_size_y = max(1, -2)) in;

void main() {
    float a[SIZES.x], b[BOX.size.y + 1], c[int(BOX.weights[1])], d[LIST.length() + LIST[1]];
    show(ivec4(a.length(), b.length(), c.length(), d.length())); // = 3 5 4 9
    float e[int(dot(vec2(1, 2), vec2(3, 4)))], f[clamp(9, 1, 6)], g[int((TURN * vec2(2, 0)).y)], h[true ? 7 : 1];
    show(ivec4(e.length(), f.length(), g.length(), h.length())); // = 11 6 2 7
    float i[int(pow(2.0, 3.0) + 0.5)], j[abs(-3) << 1], k[int(length(vec2(3, 4)) + 0.5)], l[uint(all(lessThan(SIZES, ivec3(4))))];
    show(ivec4(i.length(), j.length(), k.length(), l.length())); // = 8 6 5 1
    float sized[] = float[](1, 2, 3), copied[] = sized;
    show(copied.length()); show(gl_WorkGroupSize); // = 3  1u 1u 1u
    switch (V(6)) { case BOX.size.x: show(true); break; case LIST[0]: show(false); } // = true
}
