#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Values { vec4 tint; int count; vec4 lights[8]; };
// 0 times: loop
// 0 times: Private
// 3 times: VectorTimesScalar
const float weights[3] = float[](0.25, 0.5, 0.125);
void main() {
    vec4 sum = v;
    for (int i = 0; i < 3; i++) sum += lights[i] * weights[i];
    color = sum;
}
