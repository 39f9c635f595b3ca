// The picture of what was drawn before the first thing that looks through itself.

layout(set = 0, binding = 12) uniform sampler2D opaque_color;

#ifdef READS_SCENE
layout(set = 0, binding = 13) uniform sampler2D opaque_depth;

// Without the exposure that the surface's own light is about to get, so that passing it on changes nothing.
vec4 scene_color(vec2 uv) {
#ifdef UNLIT
    float exposure = lighting.unlit_exposure;
#else
    float exposure = lighting.exposure;
#endif
    return textureLod(opaque_color, uv, 0.0) / vec4(vec3(max(exposure, 1e-30)), 1.0);
}

float scene_depth(vec2 uv) { return scene_distance(textureLod(opaque_depth, uv, 0.0).r); }

#pragma export scene_color scene_depth
#endif
