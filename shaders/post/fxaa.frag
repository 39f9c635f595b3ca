#version 460
// Fast approximate anti-aliasing, after Lottes 2009: find the edge that a pixel lies on, walk to its two ends, and
// shift the sample across it by how much of the pixel a straight edge would cover.

#include "lib/color.glsl"
#include "lib/output.glsl"

// sRGB, with premultiplied alpha.
layout(set = 0, binding = 0) uniform sampler2D source;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

vec4 tap(vec2 pixels) { return textureLod(source, uv + pixels / vec2(textureSize(source, 0)), 0.0); }

// With a share of alpha, so that a dark thing against a transparent background has an edge too.
float brightness(vec2 pixels) {
    vec4 color = tap(pixels);
    return luminance(color.rgb) + 0.25 * color.a;
}

// How far the edge runs from `start`, and how the brightness differs from `level` where it ends.
vec2 edge_end(vec2 start, vec2 direction, float level, float tolerance) {
    float distance = 0.0;
    float difference = 0.0;
    for (float stride = 1.0; stride < 8.0 && abs(difference) < tolerance; stride *= 1.3) {
        distance += stride;
        difference = brightness(start + direction * distance) - level;
    }
    return vec2(distance, difference);
}

vec2 shift_across_edge() {
    float center = brightness(vec2(0.0));
    vec2 before = vec2(brightness(vec2(-1.0, 0.0)), brightness(vec2(0.0, -1.0)));
    vec2 after = vec2(brightness(vec2(1.0, 0.0)), brightness(vec2(0.0, 1.0)));
    vec2 low = min(min(before, after), center);
    vec2 high = max(max(before, after), center);
    float range = max(high.x, high.y) - min(low.x, low.y);
    if (range < max(0.04, 0.1 * max(high.x, high.y))) return vec2(0.0);

    vec4 corners =
        vec4(brightness(vec2(-1.0)), brightness(vec2(1.0, -1.0)), brightness(vec2(-1.0, 1.0)), brightness(vec2(1.0)));
    vec2 bend = 2.0 * abs(before + after - 2.0 * center)
        + abs(corners.xx + corners.yz - 2.0 * before.yx) + abs(corners.zy + corners.ww - 2.0 * after.yx);
    vec2 across = bend.x > bend.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
    vec2 steps = vec2(dot(before, across), dot(after, across)) - center;
    bool toward_before = abs(steps.x) > abs(steps.y);
    float contrast = toward_before ? steps.x : steps.y;
    vec2 along = across.yx;
    across *= toward_before ? -1.0 : 1.0;

    vec2 one = edge_end(0.5 * across, along, center + 0.5 * contrast, 0.25 * abs(contrast));
    vec2 other = edge_end(0.5 * across, -along, center + 0.5 * contrast, 0.25 * abs(contrast));
    vec2 nearer = one.x < other.x ? one : other;
    float covered = nearer.y * contrast > 0.0 ? 0.5 - nearer.x / (one.x + other.x) : 0.0;

    // Details of a single pixel have no edge to walk, and are softened by how much more they stand out than the
    // third that a straight edge gives.
    float around = (2.0 * dot(before + after, vec2(1.0)) + dot(corners, vec4(1.0))) / 12.0;
    float alone = smoothstep(1.0 / 3.0, 1.0, abs(around - center) / range);
    return across * max(covered, 0.5 * alone * alone);
}

void main() {
    vec4 color = tap(shift_across_edge());
    result = vec4(output_from_srgb(color.rgb / max(color.a, 1e-4)), color.a);
}
