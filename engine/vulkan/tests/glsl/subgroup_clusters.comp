#version 460
#extension GL_KHR_shader_subgroup_clustered : require
#include "case.glsl"

layout(local_size_x = 4) in;
layout(binding = 2) buffer Scratch { vec2 results[]; };

void main() {
    float n = gl_SubgroupInvocationID + 1u;
    results[gl_SubgroupInvocationID] = vec2(subgroupClusteredAdd(n, 2u), subgroupClusteredMul(n, 4u));
}
// = 3.0 24.0  3.0 24.0  7.0 24.0  7.0 24.0
// the CPU refuses `gl_SubgroupInvocationID`
