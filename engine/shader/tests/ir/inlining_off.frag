#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
// inline threshold: 0
// 1 times: call
vec4 square(vec4 x) { return x * x; }
void main() {
    color = square(v);
}
