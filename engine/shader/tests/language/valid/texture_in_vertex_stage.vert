// With no derivatives, the base level is read.
// has: OpImageSampleExplicitLod
// lacks: ImplicitLod
#version 450
layout(binding = 0) uniform sampler2D heights;
void main() { gl_Position = texture(heights, vec2(gl_VertexIndex)); }
