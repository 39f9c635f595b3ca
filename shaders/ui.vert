#version 460

layout(push_constant) uniform Screen { vec2 size_in_points; };

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

layout(location = 0) out vec2 vertex_uv;
layout(location = 1) out vec4 vertex_color;

void main() {
    vertex_uv = uv;
    vertex_color = color;
    gl_Position = vec4(position / size_in_points * 2.0 - 1.0, 0.0, 1.0);
}
