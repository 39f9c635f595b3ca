#version 460
// egui's colours and pictures are sRGB with premultiplied alpha, and it expects them to be multiplied as they are.

#include "lib/output.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;

layout(location = 0) in vec2 vertex_uv;
layout(location = 1) in vec4 vertex_color;

layout(location = 0) out vec4 result;

void main() {
    vec4 color = vertex_color * texture(picture, vertex_uv);
    result = vec4(output_from_srgb(color.rgb), color.a);
}
