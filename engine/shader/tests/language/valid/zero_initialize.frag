// A large array costs no large code.
// options: zero-initialize
// has: OpLoopMerge
// lacks: OpUndef
// shorter than: 150
#version 450
layout(location = 0) flat in int index;
layout(location = 0) out vec4 color;
float table[10000];
void main() { vec3 local; float large[10000]; color.rgb += local + table[index] + large[index]; }
