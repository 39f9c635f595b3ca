#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Values { vec4 tint; int count; vec4 lights[8]; };
// optimize: size
// 2 times: call
// 1 times: loop
vec4 shade(vec4 x) { return sin(x) * tint + cos(x) * v + tan(x); }
void main() {
    vec4 sum = shade(shade(v));
    for (int i = 0; i < 4; i++) sum += lights[i] * sum;
    color = sum;
}
