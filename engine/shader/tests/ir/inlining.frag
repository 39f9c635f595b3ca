#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
// 2 times: function
// 2 times: call
// 1 times: function large -> vec4
#define STEPS x = sin(x) + v; x = cos(x) * v; x = tan(x) - v; x = exp(x) / v;
vec4 small(vec4 x) { return x * x; }
vec4 large(vec4 x) { STEPS STEPS STEPS STEPS STEPS STEPS STEPS return x; }
vec4 called_once(vec4 x) { STEPS STEPS STEPS STEPS STEPS STEPS STEPS return x; }
void main() {
    color = small(large(called_once(small(large(v)))));
}
