// Initialisers read uniforms and call functions, also when they are declared after `main`.
// count: 2 OpFunctionCall
#version 450
layout(binding = 0) uniform Values { float scale; };
layout(location = 0) out vec4 color;
float twice(float x) { return x * 2.0; }
float first = twice(scale), second = first + 1.0;
const float slope = fwidth(1.0);
void main() { color = vec4(first, second, slope, 1); }
float last = twice(second);
