#version 460
// Shades a mesh. Macros say what its material and the frame use, and the rest is left out.

#define VARYING in
#include "varyings.glsl"
#include "lobes.glsl"
#include "lights.glsl"
#include "shadows.glsl"
#ifdef TRANSMISSION
#include "transmission.glsl"
#endif
#ifdef DEBUG_VIEW
#include "debug.glsl"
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

vec3 direct_light(Lobes lobes, vec3 position, vec3 smooth_normal, float depth) {
    vec3 radiance = vec3(0.0);
#if defined(SUN_SHADOWS) || defined(LOCAL_SHADOWS)
    Receiver receiver = Receiver(position, smooth_normal, dFdx(position), dFdy(position));
#endif
#ifdef SUN
    radiance = reflect_light(lobes, lighting.toward_sun) * lighting.sun_color;
#endif
#ifdef SUN_SHADOWS
    radiance *= sun_shadow(receiver, depth);
#endif
#ifdef CLUSTERED_LIGHTS
    uvec2 range = cluster_range(depth);
    for (uint index = range.x; index < range.y; index++) {
        PunctualLight light = lights[clusters[index]];
        vec3 toward_light;
        float strength = attenuation(light, position, toward_light);
#ifdef LOCAL_SHADOWS
        if (light.shadow_maps > 0 && strength > 0.0) {
            vec3 offset = position - light.position;
            strength *= local_shadow(receiver, offset, light.shadow_layer, light.shadow_maps, light.shadow_texel_slope);
        }
#endif
        radiance += reflect_light(lobes, toward_light) * light.color * strength;
    }
#endif
    return radiance;
}

vec3 shade(Surface s, mat3 frame, float depth) {
    Lobes lobes = surface_lobes(s, frame);
#ifdef VOLUME
    float thickness = material.thickness * thickness_texel().g * object_scale;
    lobes.transmitted *= exp(-material.absorption * thickness);
#elif defined(TRANSMISSION)
    float thickness = 0.0;
#endif
    vec3 radiance = direct_light(lobes, s.position, frame[2], depth);
    radiance += reflect_environment(lobes, saturate(s.occlusion), nearby_occlusion(depth));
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
    Surface s = material_surface(frame);
    float depth = dot(s.position - view.eye, view.forward);

#if defined(DEBUG_VIEW)
    vec3 radiance = DEBUG_VIEW(s, depth, nearby_occlusion(depth));
#elif defined(UNLIT)
    vec3 radiance = s.base_color.rgb * lighting.unlit_exposure;
#else
    vec3 radiance = shade(s, frame, depth);
#endif
#ifdef FOG
    float distance = depth / -dot(s.view, view.forward);
    radiance = through_fog(radiance, s.position + s.view * distance, -s.view, distance);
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
    // One NaN would spread over the whole picture through bloom.
    result = vec4(any(isnan(radiance)) ? vec3(0.0) : clamp(radiance, 0.0, HALF_MAX), 1.0) * alpha;
}
