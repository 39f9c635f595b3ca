// The debug views. DEBUG_VIEW names one of these functions. Numbers come out as they are: 0.5 is a pixel of 128.

#include "lib/color.glsl"

#define SHOW(name, value) vec3 show_##name(Surface s, float depth, float nearby) { return value; }

// Black for none, then blue, green, yellow and red at 1.
vec3 heat(float share) {
    return share <= 0.0 ? vec3(0.0) : saturate(1.5 - abs(4.0 * min(share, 1.0) * 0.875 - vec3(3.0, 2.0, 1.0)));
}

vec3 cascade_color(Surface s, float depth) {
    const vec3 COLORS[4] = vec3[](vec3(1.0, 0.1, 0.1), vec3(0.1, 1.0, 0.1), vec3(0.1, 0.2, 1.0), vec3(1.0, 1.0, 0.1));
    vec3 color = vec3(0.5);
    float lit = 1.0;
#ifdef SUN_SHADOWS
    color = depth * shadows.inverse_reach < 1.0 ? COLORS[cascade_at(depth)] : color;
    lit = sun_shadow(depth);
#endif
    return color * (0.2 + 0.8 * lit * saturate(dot(s.normal, lighting.toward_sun)));
}

float light_count(float depth) {
    uvec2 range = cluster_range(depth);
    return float(range.y - range.x);
}

SHOW(normals, linear_from_srgb(s.normal * 0.5 + 0.5))
SHOW(uvs, linear_from_srgb(vec3(fract(s.uv), 0.0)))
SHOW(base_color, s.base_color.rgb)
SHOW(metallic, linear_from_srgb(vec3(s.metallic)))
SHOW(roughness, linear_from_srgb(vec3(s.roughness)))
SHOW(occlusion, linear_from_srgb(vec3(min(s.occlusion, nearby))))
SHOW(emissive, s.emissive)
// Added once for each surface that covers the pixel: red at 4, yellow at 16, white at 64.
SHOW(overdraw, vec3(1.0 / 4.0, 1.0 / 16.0, 1.0 / 64.0))
SHOW(cascades, cascade_color(s, depth))
SHOW(light_counts, linear_from_srgb(heat(light_count(depth) / 16.0)))
