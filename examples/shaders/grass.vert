#version 460
#include "random.glsl"

layout(location = 0) out Root { float size; float lean; } root;

void main() {
    // From far to near, so that no depth buffer is needed.
    float nearness = float(gl_VertexIndex) / 8000.0;
    vec3 random = random3(uint(gl_VertexIndex));
    root.size = mix(0.12, 0.6, nearness * nearness) * (0.6 + 0.4 * random.y);
    root.lean = random.z - 0.5;
    gl_Position = vec4(2.2 * random.x - 1.1, 1.1 * nearness * nearness, 0.5, 1.0);
}
