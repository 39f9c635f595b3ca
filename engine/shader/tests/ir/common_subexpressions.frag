#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Values { vec4 tint; int count; vec4 lights[8]; };
// 1 times: Sin
// 1 times: FMul
// 2 times: Load
void main() {
    color = sin(v * tint) + sin(tint * v);
}
