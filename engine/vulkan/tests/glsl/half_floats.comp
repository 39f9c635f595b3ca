#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#include "case.glsl"

layout(binding = 3, std430) readonly buffer Halves { f16vec2 halves[]; };

void main() {
    // Halves are 2 apart from 2048 on, and a tie rounds to the even one.
    show(float(float16_t(V(2048.0)) + 1.0hf)); show(float(float16_t(V(2048.0)) + 1.0)); // = 2048.0 2049.0
    show(uint(float16BitsToUint16(float16_t(V(-2.5))))); show(float(uint16BitsToFloat16(uint16_t(V(0x3800))))); // = 0xc100 0.5
    show(packFloat2x16(f16vec2(V(1.0), 2.0hf))); show(vec2(unpackFloat2x16(V(0x49003800u)))); // = 0x40003c00 0.5 10.0
    f16vec2 v = f16vec2(V(vec2(3, 4)));
    show(float(dot(v, v))); show(vec2(mix(v, v.yx, 0.25hf))); show(vec2(f16mat2(2.0hf) * v)); // = 25.0  3.25 3.75  6.0 8.0
    // The upper half of the float 2 is the half 2.
    show(vec2(halves[V(2)])); // = 0.0 2.0
}
// the CPU refuses the type `float16_t`
