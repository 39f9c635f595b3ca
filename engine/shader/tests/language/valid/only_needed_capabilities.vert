// Enabling an extension declares nothing.
// count: 1 OpCapability
// lacks: OpExtension
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_multiview : require
void main() { gl_Position = vec4(gl_VertexIndex); }
