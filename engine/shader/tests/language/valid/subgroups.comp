// from: 1.1
// has: OpCapability GroupNonUniformRotateKHR
// has: OpGroupNonUniformFAdd
// has: ExclusiveScan
// has: ClusteredReduce
#version 450
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_KHR_shader_subgroup_quad : require
layout(binding = 0) buffer Data { vec2 v; uint u; int64_t l; };
void main() {
    v = subgroupAdd(v) + subgroupExclusiveMul(v) + subgroupClusteredMax(v, 4) + subgroupQuadSwapDiagonal(v);
    u = subgroupBallotBitCount(subgroupBallot(subgroupAny(u > 0)) & gl_SubgroupLtMask) + subgroupBroadcast(u, 1);
    l = subgroupShuffleXor(l, 1) + subgroupShuffleUp(l, u) + subgroupRotate(l, gl_SubgroupInvocationID);
// Turning one off leaves what the others bring with them.
#extension GL_KHR_shader_subgroup_quad : disable
    if (subgroupElect()) subgroupBarrier();
}
