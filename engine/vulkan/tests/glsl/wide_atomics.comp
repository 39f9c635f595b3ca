#version 460
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "case.glsl"

layout(local_size_x = 8) in;
layout(binding = 2) coherent buffer Scratch { float sum; uint64_t large; };

void main() {
    atomicAdd(sum, 0.25);
    atomicAdd(large, 0x80000001ul);
    memoryBarrierBuffer();
    barrier();
    if (gl_LocalInvocationIndex > 0u) return;
    show(atomicExchange(sum, -1.0)); show(sum); show(unpackUint2x32(large)); // = 2.0 -1.0 8u 4u
}
// the CPU refuses an atomic operation on 64 bits
