#version 460
// The ends of lines for debugging.

#include "lib/math.glsl"
#include "lib/view.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec4 color;

layout(location = 0) flat out vec4 premultiplied;

void main() {
    // Two pixels toward the eye, so that a line that lies on a surface is not lost in it.
    float depth = view.orthographic ? 1.0 : max(dot(position - view.eye, view.forward), 0.0);
    vec3 away = view.orthographic ? view.forward : safe_normalize(position - view.eye);
    float pixel = 2.0 * view.half_extent.y / view.size.y * depth;
    gl_Position = view.clip_from_world * vec4(position - away * 2.0 * pixel, 1.0);
    premultiplied = vec4(storable(color.rgb), 1.0) * (color.a > 0.0 ? saturate(color.a) : 0.0);
}
