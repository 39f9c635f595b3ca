#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
// 0 times: if
// 2 times: Select
// 0 times: switch
float limited(float x) {
    if (x > 1.0) return 1.0;
    return x * x;
}
void main() {
    vec4 result = v;
    if (v.x > 0.5) result *= limited(v.y);
    color = result;
}
