#version 460
#include "case.glsl"

layout(local_size_x = 4, local_size_y = 4, local_size_z = 2) in;
layout(binding = 2) coherent buffer Scratch { uint sum; int least; uint bits; uvec2 pair; };

shared int count;
shared uint slots[32];

void main() {
    uint i = gl_LocalInvocationIndex;
    if (i == 0u) count = 0;
    slots[i] = i * i;
    barrier();
    atomicAdd(sum, slots[31u - i]);
    atomicMin(least, 5 - int(i));
    atomicOr(bits, 1u << i);
    atomicAdd(pair[i & 1u], 1u + (i & 1u));
    atomicAdd(count, 2);
    memoryBarrierBuffer();
    groupMemoryBarrier();
    barrier();
    if (gl_LocalInvocationID != uvec3(3, 2, 1)) return;
    show(i); show(gl_GlobalInvocationID); show(gl_NumWorkGroups); // = 27u  3u 2u 1u  1u 1u 1u
    show(sum); show(least); show(bits); show(pair); show(count); // = 10416u -26 0xffffffff 16u 32u 64
    show(atomicAnd(bits, 12u)); show(atomicXor(bits, 5u)); show(atomicMax(bits, 0x80000000u)); show(bits); // = 0xffffffff 12u 9u 0x80000000
    show(atomicCompSwap(count, 1, 2)); show(atomicCompSwap(count, 64, -3)); show(atomicMax(count, -9)); // = 64 64 -3
    show(atomicExchange(count, 8)); show(count); // = -3 8
}
