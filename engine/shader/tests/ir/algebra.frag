#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
// 0 times: FMul
// 0 times: FAdd
// 0 times: FNegate
// 1 times: IAdd
void main() {
    vec4 one = vec4(1.0), zero = vec4(0.0);
    color = -(-(v * one + zero));
    color.x = float((int(v.x) + 1) + 2);
}
