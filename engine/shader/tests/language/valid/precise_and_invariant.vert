// has: NoContraction
// has: Invariant
#version 450
layout(location = 0) in vec4 a;
invariant gl_Position;
void main() { precise vec4 sum = a * a + a; gl_Position = sum; }
