#version 460
#include "case.glsl"

void main() {
    show(V(ivec2(7, -7)) / 2);  // = 3 -3
    show(V(7) % 4); show(V(7u) % 4u); show(V(0xfffffffeu) / 2u); // = 3 3u 0x7fffffff
    show(V(0x7fffffff) + 1); show(V(65536) * 65536); show(-V(1u)); // = -2147483648 0 0xffffffff
    show(V(-8) >> 1); show(V(0x80000000u) >> 31); show(V(1) << 31u); // = -4 1u -2147483648
    show(V(ivec2(1, 3)) << uvec2(1, 2)); show(V(uvec2(8, 16)) >> 2); // = 2 12  2u 4u
    show(V(12) & 10); show(V(12) | 10); show(V(12) ^ 10); show(~V(12)); // = 8 14 6 -13
    show(V(-1) < 1); show(V(-1) < 1u); show(V(0xffffffffu) > 1u); // = true false true
    show(10 - V(ivec2(1, 2))); show(12 / V(ivec2(3, 4))); show(5 & V(ivec2(1, 4))); // = 9 8  4 3  1 4
    show(V(2) + 3 * 4 << 1 | 1); show(V(10) - 4 - 3); show(V(1) | 2 & 4 ^ 8); // = 29 3 9
    int x = V(100);
    x -= 1; x /= 3; x %= 10; x <<= 4; x |= 3; x &= 0x3e; x ^= 1; x >>= 1; x *= -2;
    show(x); // = -50
    show(V(010)); show(V(0xFFFFFFFF)); // = 8 -1
}
