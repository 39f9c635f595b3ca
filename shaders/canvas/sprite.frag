#version 460
// The host of a user's `.sprite` program, compiled with BOUNDED and HOSTED. One build serves sprites, shapes and text.

#define VARYING in
#include "varyings.glsl"
#include "bounded.glsl"
#include "encoding.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;

layout(location = 0) out vec4 result;

struct Sprite {
    vec4 color;
    vec4 tint;
    vec4 instance;
    vec2 uv;
    vec2 position;
    vec2 size;
    vec2 screen_uv;
};

float time = seconds;
vec2 resolution = 2.0 / clip_from_pixel;

vec4 sprite_color(vec2 uv) {
    bool inside = all(lessThanEqual(abs(uv - 0.5), vec2(0.5001)));
    return inside ? decoded(region_texel(picture, quad_region.xy + uv * quad_region.zw)) : vec4(0.0);
}

#pragma export Sprite time resolution sprite_color

vec4 sprite(Sprite s);

void main() {
    Sprite s;
    vec4 texel = region_texel(picture, quad_uv);
    s.color = vec4(decoded(vec4(texel.rgb * quad_tint.rgb, texel.a)).rgb, texel.a * quad_tint.a);
    s.tint = vec4(linear_from_srgb(quad_tint.rgb), quad_tint.a);
    s.instance = quad_instance;
    // The soft edge of a shape lies a little outside it.
    s.uv = clamp((quad_uv - quad_region.xy) / quad_region.zw, 0.0, 1.0);
    s.size = quad_extent.zw;
    s.position = quad_extent.xy + s.uv * s.size;
    s.screen_uv = gl_FragCoord.xy / resolution;
    result = encoded(sprite(s)) * quad_color * (quad_footprint.y > 0.0 ? shape_coverage() : 1.0);
}
