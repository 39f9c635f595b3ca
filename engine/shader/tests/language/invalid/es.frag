#version 310 es
layout(location = 0) out vec4 color;
void main() { color = vec4(1.0) * 2; double wide; }
