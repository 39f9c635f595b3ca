#version 450
#define LUMA(c) dot(c, vec3(0.2, 0.7, 0.1))
#define GREY(c) vec4(LUMA(c))
layout(location = 0) out vec4 color;
void main() { color = GREY(color); }
