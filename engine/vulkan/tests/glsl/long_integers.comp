#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "case.glsl"

layout(binding = 1, std430) readonly buffer Bytes { uint first; uint64_t long_word; };

#define halves(x) unpackUint2x32(uint64_t(x))

void main() {
    show(halves(long_word)); // = 0x0b0a0908 0x0f0e0d0c
    show(halves(V(0xfffffffful) + 1)); show(halves(V(1l) << 40)); // = 0u 1u  0u 256u
    show(halves(int64_t(V(-2)))); show(halves(int64_t(V(0xfffffffeu)))); // = 0xfffffffe 0xffffffff  0xfffffffe 0u
    show(halves(V(0x100000001ul) * 0x100000003ul)); show(int(V(-10000000000l) / 1000000000)); // = 3u 4u -10
    show(V(-1l) < 0); show(V(0x8000000000000000ul) > 1ul); show(int(V(-16l) >> 2)); // = true true -4
    show(halves(max(V(0x200000000ul), 5ul))); show(float(V(1l << 33)) / 4294967296.0); // = 0u 2u 2.0
    show(halves(packUint2x32(V(uvec2(7, 8))) % 0x100000000ul)); // = 7u 0u
}
