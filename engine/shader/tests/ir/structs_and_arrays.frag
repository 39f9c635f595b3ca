#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Values { vec4 tint; int count; vec4 lights[8]; };
// 0 times: $0
// 1 times: Store
// 0 times: CompositeConstruct
// 0 times: Sum
struct Sum { vec4 parts[2]; float unused; };
Sum sum;
void add(int index, vec4 value) { sum.parts[index] += value; }
void main() {
    sum = Sum(vec4[2](v, tint), 0.0);
    for (int i = 0; i < count; i++) { add(0, lights[i]); add(1, v); }
    color = sum.parts[0] * sum.parts[1];
}
