// has: OpSubgroupBallotKHR
// has: OpSubgroupAllKHR
#version 450
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require
layout(binding = 0) buffer Data { uint64_t mask; float f; };
void main() { mask = ballotARB(allInvocationsARB(f > 0)) & gl_SubGroupLtMaskARB; f = readFirstInvocationARB(f); }
