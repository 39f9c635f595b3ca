#version 460

// Inputs are matched to the fields of the Rust struct by name.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 world_normal;
layout(location = 1) out vec2 face_uv;

layout(push_constant) uniform Placement {
    mat4 clip_from_world;
    mat4 world_from_cube;
};

void main() {
    gl_Position = clip_from_world * world_from_cube * vec4(position, 1.0);
    world_normal = mat3(world_from_cube) * normal;
    face_uv = uv;
}
