#version 460
// Spreads a level of bloom over the next larger one. Alpha is how much of that level it replaces.

layout(set = 0, binding = 0) uniform sampler2D source;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

const float SPREAD = 0.7;

vec3 tap(vec2 texels) { return textureLod(source, uv + texels / vec2(textureSize(source, 0)), 0.0).rgb; }

void main() {
    vec3 sum = tap(vec2(-0.6, -0.6)) + tap(vec2(0.6, -0.6)) + tap(vec2(-0.6, 0.6)) + tap(vec2(0.6, 0.6));
    result = vec4(sum / 4.0, 1.0) * SPREAD;
}
