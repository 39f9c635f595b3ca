#version 450
struct Pair { float a; ivec2 b[2]; };
layout(binding = 0) buffer Data { vec4 v; mat2 m2; mat4x3 m43; mat4 m4; bvec2 b; Pair pair; float f; };
void main() {
    m2 = mat2(v); m43 = mat4x3(f); m4 = mat4(m2); m2 = mat2(m4); m2 = mat2(1, v.xyz);
    v = vec4(m2) + vec4(b, 1u, true) + vec4(vec2(v), f.xx); b = bvec2(v); f = float(m2);
    pair = Pair(1, ivec2[](ivec2(0), ivec2(v)));
    Pair listed[] = { { f, { { 1, 2 }, ivec2(3) } }, pair, };
    float grid[][2] = { { 1, 2 }, { 3, f } };
    f = listed[int(f)].a + grid[1][int(f)] + listed.length();
}
