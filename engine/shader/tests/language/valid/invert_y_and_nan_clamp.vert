// options: invert-y nan-clamp
// has: OpFNegate
// has: NClamp
// lacks: FClamp
#version 450
layout(location = 0) in vec4 p;
void main() { gl_Position = clamp(p, 0.0, 1.0); }
