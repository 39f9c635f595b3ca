#version 460

#include "srgb.glsl"

layout(location = 0) in vec3 world_normal;
layout(location = 1) in vec2 face_uv;
layout(location = 0) out vec4 result;

layout(set = 0, binding = 0) uniform sampler2D albedo;

const vec3 TO_SUN = normalize(vec3(0.3, 0.8, 0.5));

void main() {
    float light = 0.25 + 0.75 * max(dot(normalize(world_normal), TO_SUN), 0.0);
    result = vec4(to_srgb(texture(albedo, face_uv).rgb * light), 1.0);
}
