#version 450
void main() {
    vec3 v = vec4(1);
    int i = 1.5;
    float f = 1f;
    v = v * mat2(1) + 1.0;
    bool b = v < v;
    f = f % 2.0;
    if (i = 1) {}
    v = vec3(1, 2);
    v = b ? v : f;
    float list[2] = float[](1, 2, 3);
    f = v[3] + v[f];
    i = float[](1, 2).length;
    i = 09 + 4294967296;
    highp bool precise_truth;
}
