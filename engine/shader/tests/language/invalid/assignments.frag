#version 450
layout(binding = 0) uniform Values { float scale; };
layout(binding = 1) readonly buffer Data { float stored; };
layout(location = 0) in vec2 uv;
const float pi = 3.14;
void main() {
    vec2 v;
    scale = 1.0;
    stored++;
    uv.x = 0.0;
    pi = 3.0;
    v.xx = uv;
    v + v = uv;
}
