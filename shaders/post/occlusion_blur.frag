#version 460
// Averages ambient occlusion over its pattern of four texels, along one axis, without crossing edges in depth.

layout(push_constant) uniform Blur { ivec2 axis; };
layout(set = 0, binding = 0) uniform sampler2D source;

layout(location = 0) out vec2 result;

vec2 fetch(int offset) {
    ivec2 texel = clamp(ivec2(gl_FragCoord.xy) + axis * offset, ivec2(0), textureSize(source, 0) - 1);
    return texelFetch(source, texel, 0).rg;
}

void main() {
    vec2 center = fetch(0);
    vec2 sum = vec2(0.0);
    for (int offset = -2; offset <= 2; offset++) {
        vec2 texel = fetch(offset);
        // The two ends have the same place in the pattern, and share its weight.
        float weight = (abs(offset) == 2 ? 0.5 : 1.0) * clamp(1.5 - 12.0 * abs(texel.y - center.y), 0.0, 1.0);
        sum += vec2(texel.x, 1.0) * weight;
    }
    result = vec2(sum.x / sum.y, center.y);
}
