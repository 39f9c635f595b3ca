#version 460

layout(push_constant) uniform View { float aspect; };
layout(location = 0) in vec2 position;
layout(location = 1) in float life;
layout(location = 0) out float heat;

void main() {
    heat = life / 4.0;
    gl_Position = vec4(position.x / aspect, position.y, 0.5, 1.0);
    gl_PointSize = 3.0;
}
