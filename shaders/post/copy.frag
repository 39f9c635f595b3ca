#version 460
// Fills the viewport with a picture, as it is.

layout(set = 0, binding = 0) uniform sampler2D source;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() { result = textureLod(source, uv, 0.0); }
