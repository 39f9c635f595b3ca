#version 460

layout(location = 0) out vec2 ground;

// Each instance is one square of a field of 16 by 16.
void main() {
    ground = vec2(gl_InstanceIndex % 16 + gl_VertexIndex % 2, gl_InstanceIndex / 16 + gl_VertexIndex / 2) - 8.0;
}
