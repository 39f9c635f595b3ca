#version 460
#include "case.glsl"

void main() {
    uint carry, high, low;
    show(uaddCarry(V(0xffffffffu), 3u, carry)); show(carry); // = 2u 1u
    show(usubBorrow(V(1u), 3u, carry)); show(carry); // = 0xfffffffe 1u
    umulExtended(V(0x80000001u), 6u, high, low);
    show(high); show(low); // = 3u 6u
    ivec2 highs, lows;
    imulExtended(V(ivec2(-2, 65536)), ivec2(3, 65537), highs, lows);
    show(highs); show(lows); // = -1 1  -6 65536
    show(bitfieldExtract(V(0xabcdu), 4, 8)); show(bitfieldExtract(V(ivec2(0xf0, 0x70)), 4, 4)); // = 0xbc -1 7
    show(bitfieldExtract(V(5u), 0, 0)); show(bitfieldExtract(V(-5), 0, 32)); // = 0u -5
    show(bitfieldInsert(V(0xffffu), 0x12u, 4, 8)); show(bitfieldReverse(V(0x0000000bu))); // = 0xf12f 0xd0000000
    show(bitCount(V(uvec2(0xf1, 0)))); show(bitCount(V(-1))); // = 5 0 32
    show(findLSB(V(ivec3(0, 12, -2)))); show(findMSB(V(ivec4(0, 12, -1, -9)))); show(findMSB(V(0x80000000u))); // = -1 2 1  -1 3 -1 3  31
}
