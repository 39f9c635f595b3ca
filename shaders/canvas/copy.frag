#version 460
// Hands a canvas's own texture on to a target of any format.

#include "lib/output.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
    vec4 color = textureLod(picture, uv, 0.0);
    result = vec4(output_from_srgb(color.rgb), color.a);
}
