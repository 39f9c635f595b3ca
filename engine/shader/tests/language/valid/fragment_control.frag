// has: OpDemoteToHelperInvocation
// has: OpTerminateInvocation
// has: PixelInterlockOrderedEXT
// has: PostDepthCoverage
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
#extension GL_ARB_fragment_shader_interlock : require
#extension GL_EXT_post_depth_coverage : require
layout(early_fragment_tests, post_depth_coverage) in;
void main() {
    beginInvocationInterlockARB(); endInvocationInterlockARB();
    if (gl_FragCoord.x < 1) demote;
    if (helperInvocationEXT()) terminateInvocation;
}
