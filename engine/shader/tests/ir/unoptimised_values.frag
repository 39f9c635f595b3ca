#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Values { vec4 tint; int count; vec4 lights[8]; };
// optimize: none
// 1 times: $0 indexed: float[2]
// 0 times: $1
// 1 times: function
float never_called() { return 1.0; }
void main() {
    float plain = v.x, indexed[2] = float[](v.y, v.z);
    if (count > 0) plain += indexed[count];
    color = vec4(plain);
}
