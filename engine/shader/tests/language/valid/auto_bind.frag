// options: auto-bind auto-locations
// has: OpDecorate %first Binding 1
// has: OpDecorate %second Binding 3
// has: OpDecorate %elsewhere Binding 0
// has: OpDecorate %turn Location 1
// has: OpDecorate %uv Location 3
#version 450
uniform sampler2D first;
layout(binding = 0) uniform sampler2D fixed_first;
layout(binding = 2) uniform sampler2D fixed_second;
uniform sampler2D second;
layout(set = 1) uniform sampler2D elsewhere;
in mat2 turn;
layout(location = 0) in float placed;
in vec2 uv;
void main() {}
