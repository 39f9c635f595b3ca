#version 450
#extension GL_EXT_control_flow_attributes : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Values { vec4 tint; int count; vec4 lights[8]; };
// 5 times: loop
layout(constant_id = 0) const int specialized = 2;
void main() {
    color = v;
    for (int i = 0; i < 2; i++) { if (v[i] > 0.0) break; color += tint; }
    for (int i = 0; i < 2; i++) { if (v[i] > 0.0) continue; color += tint; }
    for (int i = 0; i < 1000; i++) color += tint;
    for (int i = 0; i < specialized; i++) color += tint;
    [[dont_unroll]] for (int i = 0; i < 2; i++) color += tint;
    [[unroll]] for (int i = 0; i < 40; i++) color += tint;
}
