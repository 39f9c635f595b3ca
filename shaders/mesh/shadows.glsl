// Looking up the shadow maps of the sun's cascades and of local lights.

#include "lib/math.glsl"
#include "lib/view.glsl"
#include "shadow_maps.glsl"

layout(set = 0, binding = 7) uniform sampler2DArrayShadow sun_shadow_maps;
layout(set = 0, binding = 8) uniform sampler2DArrayShadow local_shadow_maps;

// How depth changes with a map's texture coordinates, in the plane that has these two directions.
vec2 depth_slope(vec3 across, vec3 down) {
    vec3 plane = cross(safe_normalize(across), safe_normalize(down));
    return -plane.xy * plane.z / max(plane.z * plane.z, 1e-20);
}

// The share of light that arrives, through a filter five texels wide made of nine bilinear taps (Castano 2013).
//
// Each tap is compared with the depth that the receiver's own plane has there. So a wide filter needs no wide bias,
// and shadows stay attached to what casts them. `texel_depth` is a texel's width as a difference in depth.
float filtered_shadow(sampler2DArrayShadow maps, int layer, vec3 center, vec2 slope, float texel_depth) {
    float size = float(textureSize(maps, 0).x);
    vec2 corner = floor(center.xy * size + 0.5);
    vec2 t = center.xy * size + 0.5 - corner;
    vec2 weights[3] = vec2[](4.0 - 3.0 * t, vec2(7.0), 1.0 + 3.0 * t);
    vec2 offsets[3] = vec2[]((3.0 - 2.0 * t) / weights[0] - 2.5, (3.0 + t) / 7.0 - 0.5, t / weights[2] + 1.5);

    float lit = 0.0;
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            vec2 uv = (corner + vec2(offsets[x].x, offsets[y].y)) / size;
            // Depth is reversed, so bias is added. It is capped at a few texels, for planes seen edge on by the light.
            float bias = clamp(dot(uv - center.xy, slope), 0.0, 12.0 * texel_depth) + 0.5 * texel_depth;
            lit += weights[x].x * weights[y].y
                * textureGrad(maps, vec4(uv, layer, center.z + bias), vec2(0.0), vec2(0.0));
        }
    }
    return lit / 144.0;
}

#ifdef SUN_SHADOWS
// The cascade for a view depth. Noise hides the seams.
int cascade_at(float depth) {
    depth *= 1.0 + 0.08 * gradient_noise(gl_FragCoord.xy + view.frame_noise);
    return int(dot(step(shadows.cascade_ends, vec3(depth)), vec3(1.0)));
}

float sun_shadow(float depth) {
    // Selecting by multiplication, as indexing by a value that differs between pixels is slow on some drivers.
    int cascade = cascade_at(depth);
    vec4 placement = shadows.cascade_placements * vec4(equal(ivec4(cascade), ivec4(0, 1, 2, 3)));
    vec3 lifted = sun_position + sun_normal * side_seen() * (1.0 / placement.w + shadow_slack / shadows.first_texel);
    vec2 slope = depth_slope(dFdx(sun_position), dFdy(sun_position));
    vec3 center = lifted * placement.w + placement.xyz;
    float lit = filtered_shadow(sun_shadow_maps, cascade, center, slope, shadows.texel_depth);
    return mix(lit, 1.0, saturate(10.0 * depth * shadows.inverse_reach - 9.0));
}
#endif

// The point that is shaded, and two directions in the plane of its triangle.
struct Receiver {
    vec3 position;
    vec3 normal;
    vec3 across;
    vec3 down;
};

// `offset` leads from the light to the receiver. A light with six maps has them in the order of a cube's faces.
float local_shadow(Receiver receiver, vec3 offset, int layer, int maps, float texel_slope) {
    if (maps == 6) {
        vec3 size = abs(offset);
        int axis = size.x >= max3(size) ? 0 : size.y >= size.z ? 1 : 2;
        layer += 2 * axis + int(offset[axis] < 0.0);
    }
    float texel_width = texel_slope * length(offset);
    mat4 matrix = shadows.local_matrices[layer];
    vec4 projected = matrix * vec4(receiver.position + receiver.normal * texel_width, 1.0);
    vec3 center = projected.xyz / projected.w;
    vec4 across = matrix * vec4(receiver.across, 0.0);
    vec4 down = matrix * vec4(receiver.down, 0.0);
    vec2 slope = depth_slope(across.xyz - center * across.w, down.xyz - center * down.w);
    vec3 depth_gradient = (vec4(0.0, 0.0, 1.0, -center.z) * matrix).xyz / projected.w;
    return filtered_shadow(local_shadow_maps, layer, center, slope, length(depth_gradient) * texel_width);
}
