#version 450
layout(vertices = 3) out;
layout(location = 0) in vec2 single;
void main() { gl_out[0].gl_Position = vec4(0); }
