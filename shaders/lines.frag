#version 460

layout(location = 0) flat in vec4 premultiplied;

layout(location = 0) out vec4 result;

void main() { result = premultiplied; }
