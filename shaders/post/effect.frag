#version 460
// The host of a user's effect. One build serves at any place in the chain.

#include "lib/math.glsl"
#include "lib/view.glsl"

layout(push_constant) uniform Chain {
    // Before tone mapping, the picture's alpha is premultiplied. An effect always works with straight alpha.
    bool premultiplied;
    bool transparent;
};
layout(set = 0, binding = 1) uniform sampler2D source;
layout(set = 0, binding = 2) uniform sampler2D opaque_depth;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

float time = view.time;
vec2 resolution = view.size;

vec4 scene_color(vec2 uv) {
    vec4 texel = textureLod(source, uv, 0.0);
    return vec4(texel.rgb / (premultiplied ? max(texel.a, 1e-4) : 1.0), texel.a);
}

float scene_depth(vec2 uv) { return scene_distance(textureLod(opaque_depth, uv, 0.0).r); }

vec3 scene_position(vec2 uv) {
    return view.eye + mat3(view.right, -view.up, view.forward) * view_position(uv - view.jitter, scene_depth(uv));
}

#pragma export time resolution scene_color scene_depth scene_position

vec4 effect(vec2 uv);

void main() {
    vec4 color = effect(uv);
#ifdef BUILD_QUICKLY
    // Never taken; see toy/host.frag.
    if (gl_FragCoord.x < 0.0) discard;
#endif
    float alpha = transparent && !isnan(color.a) ? saturate(color.a) : 1.0;
    result = vec4(storable(color.rgb) * (premultiplied ? alpha : 1.0), alpha);
}
