// from: 1.1
// has: DerivativeGroupQuads
// has: OpImageSampleImplicitLod
#version 450
#extension GL_KHR_compute_shader_derivatives : require
layout(local_size_x = 2, local_size_y = 2, derivative_group_quadsKHR) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer Data { vec4 v; };
void main() { v = dFdx(v) + texture(picture, v.xy); }
