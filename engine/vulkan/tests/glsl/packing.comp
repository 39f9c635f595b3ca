#version 460
#include "case.glsl"

void main() {
    show(packUnorm4x8(V(vec4(0, 0.2, 1, 7)))); show(packSnorm4x8(V(vec4(-1, 0, 1, -7)))); // = 0xffff3300 0x817f0081
    show(packUnorm2x16(V(vec2(0.2, 1)))); show(packSnorm2x16(V(vec2(-1, 1)))); // = 0xffff3333 0x7fff8001
    show(packHalf2x16(V(vec2(1, -2.5)))); show(unpackHalf2x16(V(0x38004900u))); // = 0xc1003c00 10.0 0.5
    show(unpackUnorm4x8(V(0xff663300u))); show(unpackSnorm4x8(V(0x7f008180u))); // = 0.0 0.2 0.4 1.0  -1.0 -1.0 0.0 1.0
    show(unpackUnorm2x16(V(0xffff3333u))); show(unpackSnorm2x16(V(0x40008000u))); // = 0.2 1.0  -1.0 0.5
}
