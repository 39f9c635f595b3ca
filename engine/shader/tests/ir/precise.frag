#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
// 1 times: FAdd
// 1 times: FMul
// 2 times: !precise
void main() {
    vec4 one = vec4(1.0), zero = vec4(0.0);
    precise vec4 exact = v * one + zero;
    color = exact;
}
