// has: DepthReplacing
// has: DepthGreater
// has: OpCapability SampleRateShading
// has: OpCapability InterpolationFunction
// has: OpCapability DerivativeControl
// has: OpCapability StencilExportEXT
// has: OpCapability FragmentBarycentricKHR
// has: OpDecorate %second Index 1
#version 450
#extension GL_ARB_shader_stencil_export : require
#extension GL_EXT_fragment_shader_barycentric : require
layout(depth_greater) out float gl_FragDepth;
layout(location = 0) centroid in vec4 p;
layout(location = 1) pervertexEXT in float corners[];
layout(location = 0) out vec4 first;
layout(location = 0, index = 1) out vec4 second;
void main() {
    if (!gl_FrontFacing || gl_HelperInvocation) discard;
    first = interpolateAtSample(p, gl_SampleID) + dFdxFine(gl_FragCoord) + interpolateAtOffset(p.yx, gl_SamplePosition).x;
    second = vec4(gl_BaryCoordEXT * corners[2], dFdy(double(p.x)));
    gl_FragDepth = gl_PointCoord.x; gl_FragStencilRefARB = gl_SampleMaskIn[0] + gl_PrimitiveID;
}
