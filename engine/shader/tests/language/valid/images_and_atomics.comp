// has: OpCapability StorageImageReadWithoutFormat
// has: OpCapability Int64ImageEXT
// has: OpCapability Int64Atomics
// has: OpAtomicFAddEXT
// has: OpAtomicSMin
// has: OpAtomicUMax
// has: OpControlBarrier
#version 450
#extension GL_EXT_shader_image_load_formatted : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_ARB_gpu_shader_int64 : require
layout(binding = 0) uniform image2D any_format;
layout(binding = 1, r32ui) coherent uniform uimage3D counts;
layout(binding = 2, r64ui) uniform u64image2D wide;
layout(binding = 3) buffer Data { int i; float f; uint64_t l; };
shared uint total;
void main() {
    imageStore(any_format, imageSize(any_format) - 1, imageLoad(any_format, ivec2(0)));
    atomicCompSwap(total, 0u, imageAtomicMax(counts, ivec3(0), 1u));
    memoryBarrierShared(); barrier();
    atomicMin(i, -1); atomicAdd(f, 1.0); atomicOr(l, imageAtomicAdd(wide, ivec2(0), 1ul));
}
