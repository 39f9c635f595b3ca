#version 460
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
#include "case.glsl"

layout(local_size_x = 4) in;

// All four invocations evaluate it, and the third shows its value.
#define third(T, x) { T value = x; if (lane == 2u) show(value); }

void main() {
    uint lane = gl_SubgroupInvocationID;
    int n = int(lane) * 2 - 3;
    third(bvec4, bvec4(subgroupElect(), subgroupAll(n < 3), subgroupAny(n == 3), subgroupAllEqual(zero))) // = false false true true
    third(ivec4, ivec4(subgroupAdd(n + 1), subgroupMul(n), subgroupMin(n), subgroupMax(n))) // = 4 9 -3 3
    third(uvec4, uvec4(subgroupMin(uint(n)), subgroupAnd(lane | 4u), subgroupOr(lane), subgroupXor(1u << lane))) // = 1u 4u 3u 15u
    third(vec2, vec2(subgroupInclusiveAdd(n * 0.5), subgroupExclusiveMax(float(n)))) // = -1.5 -1.0
    third(bvec2, bvec2(subgroupAnd(n < 3), subgroupInclusiveOr(n == 1))) // = false true
    third(ivec2, subgroupBroadcast(ivec2(n, -n), 3u)) // = 3 -3
    third(ivec3, ivec3(subgroupBroadcastFirst(n), subgroupShuffle(n, 3u - lane), subgroupShuffleXor(n, 2u))) // = -3 -1 -3
    third(ivec2, ivec2(subgroupShuffleUp(n, 1u), subgroupShuffleDown(n, 1u))) // = -1 3
    uvec4 ballot = subgroupBallot(lane != 0u);
    third(uvec4, uvec4(ballot.x, subgroupBallotBitCount(ballot), subgroupBallotInclusiveBitCount(ballot), subgroupBallotExclusiveBitCount(ballot))) // = 14u 3u 2u 1u
    third(uvec4, uvec4(subgroupBallotFindLSB(ballot), subgroupBallotFindMSB(ballot), subgroupBallotBitExtract(ballot, 0u), subgroupInverseBallot(ballot))) // = 1u 3u 0u 1u
    third(uvec3, uvec3(gl_SubgroupEqMask.x, gl_SubgroupLtMask.x, gl_SubgroupLeMask.x)) // = 4u 3u 7u
    third(ivec4, ivec4(subgroupQuadBroadcast(n, 1u), subgroupQuadSwapHorizontal(n), subgroupQuadSwapVertical(n), subgroupQuadSwapDiagonal(n))) // = -1 3 -3 -1
    // Only the invocations that take a branch take part.
    if (lane >= 2u) third(int, subgroupAdd(n)) // = 4
}
// the CPU refuses `gl_SubgroupInvocationID`
