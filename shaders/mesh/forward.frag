#version 460
// Shades a mesh. Macros say what its material and the frame use, and the rest is left out.

#define VARYING in
#define FORWARD_PASS
#include "varyings.glsl"
#include "lobes.glsl"
#include "lights.glsl"
#include "shadows.glsl"
#if defined(TRANSMISSION) || defined(READS_SCENE)
#include "behind.glsl"
#endif
#ifdef TRANSMISSION
#include "transmission.glsl"
#endif
#ifdef DEBUG_VIEW
#include "debug.glsl"
#endif

// A surface that prints writes to a buffer, for which a driver would otherwise shade what is hidden too.
#if defined(CUSTOM) && !defined(ALPHA_MASK) && !defined(DISCARDS)
layout(early_fragment_tests) in;
#endif

// With premultiplied alpha.
layout(location = 0) out vec4 result;

#ifdef AMBIENT_OCCLUSION
// Visibility and the logarithm of depth, at half the resolution.
layout(set = 0, binding = 11) uniform sampler2D ambient_occlusion;

// Of the four nearest texels, those that show this surface count. Where none does, nothing is occluded.
float nearby_occlusion(float depth) {
    vec2 size = vec2(textureSize(ambient_occlusion, 0));
    vec2 place = floor(gl_FragCoord.xy) * 0.5;
    vec2 t = fract(place) * 0.98 + 0.01;
    vec2 uv = (floor(place) + 1.0) / size;
    vec4 gaps = abs(textureGather(ambient_occlusion, uv, 1) - log2(max(depth, 1e-6)));
    vec4 weights = vec4(1.0 - t.x, t.x, t.x, 1.0 - t.x) * vec4(t.y, t.y, 1.0 - t.y, 1.0 - t.y) * exp2(-60.0 * gaps);
    return (dot(weights, textureGather(ambient_occlusion, uv, 0)) + 1e-5) / (dot(weights, vec4(1.0)) + 1e-5);
}
#else
float nearby_occlusion(float depth) { return 1.0; }
#endif

// What one light adds. Its colour is exposed, and so is the result.
vec3 answer_light(Surface s, Lobes lobes, vec3 toward_light, vec3 color, float strength) {
#ifdef CUSTOM_LIGHT
    return light(s, Light(toward_light, color / max(lighting.exposure, 1e-30), strength)) * lighting.exposure;
#else
    return reflect_light(lobes, toward_light) * color * strength;
#endif
}

vec3 direct_light(Surface s, Lobes lobes, vec3 smooth_normal) {
    vec3 radiance = vec3(0.0);
#ifdef LOCAL_SHADOWS
    vec3 lifted = s.position + smooth_normal * shadow_slack;
    Receiver receiver = Receiver(lifted, smooth_normal, dFdx(s.position), dFdy(s.position));
#endif
#ifdef SUN_SHADOWS
    radiance = answer_light(s, lobes, lighting.toward_sun, lighting.sun_color, sun_shadow(s.depth));
#elif defined(SUN)
    radiance = answer_light(s, lobes, lighting.toward_sun, lighting.sun_color, 1.0);
#endif
#ifdef CLUSTERED_LIGHTS
    uvec2 range = cluster_range(s.depth);
    for (uint index = range.x; index < range.y; index++) {
        PunctualLight lamp = lights[clusters[index]];
        vec3 toward_light;
        float strength = attenuation(lamp, s.position, toward_light);
#ifdef CUSTOM_LIGHT
        // A hook that ignores attenuation would otherwise show the clusters' outlines.
        if (strength <= 0.0) continue;
#endif
#ifdef LOCAL_SHADOWS
        if (lamp.shadow_maps > 0 && strength > 0.0) {
            vec3 offset = s.position - lamp.position;
            strength *= local_shadow(receiver, offset, lamp.shadow_layer, lamp.shadow_maps, lamp.shadow_texel_slope);
        }
#endif
        radiance += answer_light(s, lobes, toward_light, lamp.color, strength);
    }
#endif
    return radiance;
}

vec3 shade(Surface s, mat3 frame) {
    Lobes lobes = surface_lobes(s, frame);
#ifdef VOLUME
    float thickness = material.thickness * thickness_texel().g * object_scale;
    lobes.transmitted *= exp(-material.absorption * thickness);
#elif defined(TRANSMISSION)
    float thickness = 0.0;
#endif
    vec3 radiance = direct_light(s, lobes, frame[2]);
    radiance += reflect_environment(lobes, saturate(s.occlusion), nearby_occlusion(s.depth));
#ifdef TRANSMISSION
    radiance += transmit_scene(lobes, s.position, thickness);
#endif
#ifdef CLEARCOAT
    s.emissive *= 1.0 - lobes.coat_albedo;
#endif
    return radiance + s.emissive * lighting.exposure;
}

void main() {
    mat3 frame = surface_frame();
    Surface s = finished_surface(frame);

#if defined(DEBUG_VIEW)
    vec3 radiance = DEBUG_VIEW(s, s.depth, nearby_occlusion(s.depth));
#elif defined(UNLIT) && defined(CUSTOM)
    vec3 radiance = (s.base_color.rgb + s.emissive) * lighting.unlit_exposure;
#elif defined(UNLIT)
    vec3 radiance = s.base_color.rgb * lighting.unlit_exposure;
#else
    vec3 radiance = shade(s, frame);
#endif
#ifdef FOG
    float distance = s.depth / -dot(s.view, view.forward);
    vec3 start = s.position + s.view * distance;
    radiance = through_fog(radiance, start, -s.view, distance);
#ifdef ADDITIVE
    // The fog's own light is in the picture already.
    radiance -= through_fog(vec3(0.0), start, -s.view, distance);
#endif
#endif

    // Last, because the derivatives above need the pixel's neighbours to be still running.
#ifdef ALPHA_MASK
    if (s.base_color.a < material.alpha_cutoff) discard;
#endif
#ifdef ALPHA_BLEND
    float alpha = saturate(s.base_color.a);
#else
    float alpha = 1.0;
#endif
    result = vec4(storable(radiance), 1.0) * alpha;
#ifdef ADDITIVE
    result.a = 0.0;
#endif
}
