#version 460
// Halves a picture for bloom, with the five taps of Bjorge's dual filter (2015).

#include "lib/math.glsl"

layout(set = 0, binding = 0) uniform sampler2D source;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

vec3 tap(vec2 texels) {
    vec3 color = textureLod(source, uv + texels / vec2(textureSize(source, 0)), 0.0).rgb;
#ifdef FIRST
    // Only what is brighter than white glows, and no single highlight can flood the picture.
    float peak = max3(color);
    float excess = max(peak - 1.0, 0.0);
    color *= excess / (1.0 + excess / 40.0) / max(peak, 1.0);
#endif
    return color;
}

void main() {
    vec3 corners = tap(vec2(-1.0, -1.0)) + tap(vec2(1.0, -1.0)) + tap(vec2(-1.0, 1.0)) + tap(vec2(1.0, 1.0));
    result = vec4((4.0 * tap(vec2(0.0)) + corners) / 8.0, 1.0);
}
