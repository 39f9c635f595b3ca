// The index of an `inout` argument is evaluated once, and `int` prefers `float` to `double`.
// count: 1 OpFunctionCall %int %next
// lacks: Float64
#version 450
layout(binding = 0) buffer Data { vec4 v[4]; int i; float f; };
int next() { return i++; }
void swap(inout vec2 pair, out int sign) { pair = pair.yx; sign = 1; }
void main() {
    swap(v[next()].wx, f);
    v[0].zyx[i] = modf(f, v[1].y);
    f = pow(i, 2);
}
