#version 460

layout(location = 0) in float heat;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(pow(vec3(heat), vec3(1.0, 2.5, 6.0)), 1.0);
}
