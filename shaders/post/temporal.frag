#version 460
// Temporal anti-aliasing: each frame is shifted by part of a pixel, and blended with where its surfaces were before.

#include "lib/math.glsl"
#include "lib/view.glsl"

layout(push_constant) uniform Blend { float new_share; };
layout(set = 1, binding = 0) uniform sampler2D source;
layout(set = 1, binding = 1) uniform sampler2D history;
layout(set = 1, binding = 2) uniform sampler2D depth_buffer;
layout(set = 1, binding = 3) uniform sampler2D motion_buffer;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

// Blending happens in a range of 0 to 1, so that one bright sample does not outweigh all others.
vec4 compress(vec4 color) { return vec4(color.rgb / (1.0 + max3(color.rgb)), color.a); }
vec4 expand(vec4 color) { return vec4(color.rgb / max(1.0 - max3(color.rgb), 1.0 / HALF_MAX), color.a); }

// Catmull-Rom from five bilinear taps. Bilinear alone would blur a moving picture more with each frame.
vec4 sharp_history(vec2 place) {
    vec2 center = floor(place * view.size - 0.5) + 0.5;
    vec2 t = place * view.size - center;
    vec2 before = t * (t * (1.0 - 0.5 * t) - 0.5);
    vec2 after = t * t * (0.5 * t - 0.5);
    vec2 middle = 1.0 - before - after;
    vec2 low = (center - 1.0) / view.size;
    vec2 high = (center + 2.0) / view.size;
    vec2 between = (center + t * (0.5 + t * (2.0 - 1.5 * t)) / middle) / view.size;
    vec4 arms = vec4(before * middle.yx, after * middle.yx);
    vec4 sum = textureLod(history, between, 0.0) * middle.x * middle.y
        + textureLod(history, vec2(low.x, between.y), 0.0) * arms.x
        + textureLod(history, vec2(between.x, low.y), 0.0) * arms.y
        + textureLod(history, vec2(high.x, between.y), 0.0) * arms.z
        + textureLod(history, vec2(between.x, high.y), 0.0) * arms.w;
    return max(sum / (middle.x * middle.y + dot(arms, vec4(1.0))), 0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 least = vec4(1.0);
    vec4 most = vec4(0.0);
    // An edge pixel moves with the nearest thing around it.
    ivec2 nearest = pixel;
    float nearest_depth = 0.0;
    for (int index = 0; index < 9; index++) {
        ivec2 other = clamp(pixel + ivec2(index % 3, index / 3) - 1, ivec2(0), ivec2(view.size) - 1);
        vec4 color = compress(texelFetch(source, other, 0));
        least = min(least, color);
        most = max(most, color);
        float depth = texelFetch(depth_buffer, other, 0).r;
        if (depth > nearest_depth) {
            nearest = other;
            nearest_depth = depth;
        }
    }

    vec2 before = uv + texelFetch(motion_buffer, nearest, 0).xy;
    if (nearest_depth == 0.0 && !view.orthographic) {
        vec4 clip = view.previous_clip_from_world * vec4(view_ray(uv), 0.0);
        before = clip.w > 0.0 ? uv_from_clip(clip) : vec2(-1.0);
    }
    // A past that looks like nothing around the pixel now belongs to something that has gone.
    vec4 past = clamp(compress(sharp_history(before)), least, most);
    float share = before == clamp(before, 0.0, 1.0) ? new_share : 1.0;
    result = expand(mix(past, compress(texelFetch(source, pixel, 0)), share));
}
