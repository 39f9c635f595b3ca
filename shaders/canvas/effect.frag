#version 460
// The host of a user's effect on a canvas. It exports what `post/effect.frag` does, so one file serves in both.

#include "encoding.glsl"
#include "frame.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

float time = seconds;
vec2 resolution = 2.0 / clip_from_pixel;

vec4 scene_color(vec2 uv) { return decoded(textureLod(picture, uv, 0.0)); }

// A canvas has no depth, so all of it is background.
float scene_depth(vec2 uv) { return 1e9; }

vec3 scene_position(vec2 uv) { return vec3(uv * resolution, -1e9); }

#pragma export time resolution scene_color scene_depth scene_position

vec4 effect(vec2 uv);

void main() {
    vec4 color = effect(uv);
#ifdef BUILD_QUICKLY
    // Never taken; see toy/host.frag.
    if (gl_FragCoord.x < 0.0) discard;
#endif
    // What was opaque stays so, whatever alpha the effect returns.
    float least = textureLod(picture, uv, 0.0).a;
    result = encoded(vec4(any(isnan(color.rgb)) ? vec3(0.0) : color.rgb, color.a > least ? color.a : least));
}
