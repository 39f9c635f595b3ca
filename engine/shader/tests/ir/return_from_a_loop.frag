#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Values { vec4 tint; int count; vec4 lights[8]; };
// 1 times: function
// 1 times: loop
// 1 times: return
int find(float level) {
    for (int i = 0; i < count; i++) if (lights[i].x > level) return i;
    return -1;
}
void main() {
    color = vec4(find(v.x));
}
