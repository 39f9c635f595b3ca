#version 460

layout(location = 0) out vec3 color;

// In Vulkan's clip space +Y points down.
const vec2 CORNERS[3] = vec2[](vec2(0.0, -0.7), vec2(-0.6, 0.6), vec2(0.6, 0.6));

void main() {
    gl_Position = vec4(CORNERS[gl_VertexIndex], 0.0, 1.0);
    color = vec3(equal(ivec3(gl_VertexIndex), ivec3(0, 1, 2)));
}
