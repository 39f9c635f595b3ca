#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
// 1 times: Store @1 vec4(6.0, 6.0, 6.0, 6.0)
// 0 times: switch
// 0 times: if
float twice(float x) { return x * 2.0; }
void main() {
    int mode = 1;
    float x = 0.0;
    switch (mode) { case 0: x = v.x; break; case 1: x = 1.0; default: x += 2.0; }
    color = x > 2.0 ? vec4(twice(x)) : sin(v);
}
