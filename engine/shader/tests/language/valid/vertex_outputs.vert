// has: OpCapability DrawParameters
// has: OpCapability MultiView
// has: OpCapability ClipDistance
// has: OpExecutionMode %main Xfb
// has: XfbStride 32
// has: OpDecorate %high Component 2
#version 460
#extension GL_EXT_multiview : require
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_fragment_shading_rate : require
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; };
layout(location = 0) in dvec4 wide;
layout(location = 0, xfb_offset = 0, xfb_stride = 32) out vec2 low;
layout(location = 0, component = 2) out vec2 high;
layout(location = 1) out Block { flat int a; layout(location = 5) noperspective mat2 b; } block;
void main() {
    gl_Position = vec4(wide) + gl_BaseVertex + gl_DrawID + gl_ViewIndex;
    gl_ClipDistance[gl_InstanceIndex] = 1.0;
    gl_Layer = gl_ViewportIndex = block.a = 1;
    gl_PrimitiveShadingRateEXT = gl_ShadingRateFlag2VerticalPixelsEXT;
}
