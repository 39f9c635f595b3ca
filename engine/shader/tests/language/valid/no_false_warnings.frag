// options: all-warnings
#version 450
layout(location = 0) out vec4 color;
void fill(out float value, float ignored) { value = 1.0; }
void main() {
    float filled, either; vec2 parts;
    fill(filled, 0.0);
    if (filled > 0.0) either = 1.0; else either = 2.0;
    parts.x = filled; parts.y = either;
    switch (int(either)) { case 0: return; break; default: color = parts.xyxy; }
}
