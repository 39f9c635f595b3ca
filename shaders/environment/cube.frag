#version 460
// From a panorama to a cube. Each texel averages a grid of samples, so that a small sun keeps its energy.

#include "face.glsl"

layout(set = 0, binding = 0) uniform sampler2D source;

void main() {
    vec3 sum = vec3(0.0);
    for (uint index = 0u; index < face.samples * face.samples; index++) {
        vec2 offset = (vec2(index % face.samples, index / face.samples) + 0.5) / float(face.samples) - 0.5;
        vec3 direction = normalize(cube_direction(face.index, uv + offset / face.size));
        sum += textureLod(source, panorama_uv(direction), 0.0).rgb;
    }
    result = vec4(sum / float(face.samples * face.samples), 1.0);
}
