#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#include "case.glsl"

layout(binding = 1, std430) readonly buffer Bytes {
    uint8_t first;
    uint16_t word;
    u8vec3 triple;
    uint8_t after;
    i16vec2 pair;
    int8_t rest[];
};

void main() {
    show(uint(first)); show(uint(word)); show(uvec3(triple)); show(uint(after)); // = 0u 0x0302  4u 5u 6u  7u
    show(ivec2(pair)); show(int(rest[V(243)])); show(rest.length()); // = 2312 2826 -1 244
    show(uint(uint8_t(V(200)) + uint8_t(100))); show(int(int8_t(V(200)))); show(int(int16_t(V(32767)) + 1s)); // = 44u -56 -32768
    show(int(int8_t(V(-8)) >> 1)); show(uint(uint16_t(V(0x8000)) >> 15)); show(uint(~uint8_t(V(1)))); // = -4 1u 254u
    show(uint(int8_t(V(-1)))); show(int(uint8_t(V(255)))); show(int8_t(V(-1)) < int8_t(0)); // = 0xffffffff 255 true
    // The narrower operand widens, and so nothing is lost.
    show(uint8_t(V(200)) + 100); show(float(int16_t(V(-3)))); // = 300 -3.0
    show(pack32(u8vec4(V(uvec4(1, 2, 3, 4))))); show(uvec2(unpack16(V(0x00020001u)))); // = 0x04030201 1u 2u
    show(int(abs(int16_t(V(-5))))); show(uint(max(uint16_t(V(65535)), 1us))); // = 5 65535u
}
// the CPU refuses the type `uint8_t`
