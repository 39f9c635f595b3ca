// options: all-warnings
#version 450
layout(location = 0) out vec4 color;
void main() {
    float spare = 1.0, _meant = 2.0, sum;
    color = vec4(sum);
    return;
    color = vec4(0);
}
