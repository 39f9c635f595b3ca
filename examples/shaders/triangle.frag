#version 460

#include "srgb.glsl"

layout(location = 0) in vec3 color;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(to_srgb(color), 1.0);
}
