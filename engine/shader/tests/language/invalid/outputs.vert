#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node { int value; };
layout(location = 0) out Node node;
layout(location = 1, xfb_offset = 0) out float captured[];
out gl_PerVertex { patch vec4 gl_Position; };
void main() { discard; }
