// Looking up the shadow maps of the sun's cascades and of local lights.

#include "lib/math.glsl"
#include "lib/view.glsl"

const int MAX_CASCADES = 4;
const int MAX_LOCAL_MAPS = 24;

layout(set = 0, binding = 6) uniform Shadows {
    // From the world to a map's texture coordinates and depth.
    mat4 first_cascade;
    mat4 local_matrices[MAX_LOCAL_MAPS];
    // A cascade's texture coordinates are the first one's times Z, plus XY. All have the same depths.
    mat4 cascade_placements;
    // The view depth at which each cascade ends, and the width of its texels.
    vec4 cascade_ends;
    vec4 cascade_texels;
    int cascade_count;
} shadows;

layout(set = 0, binding = 7) uniform sampler2DArrayShadow sun_shadow_maps;
layout(set = 0, binding = 8) uniform sampler2DArrayShadow local_shadow_maps;

// The point that is shaded, and two directions in the plane of its triangle.
struct Receiver {
    vec3 position;
    vec3 normal;
    vec3 across;
    vec3 down;
};

// The share of light that arrives, through a filter five texels wide made of nine bilinear taps (Castano 2013).
//
// Each tap is compared with the depth that the receiver's own plane has there. So a wide filter needs no wide bias,
// and shadows stay attached to what casts them.
float filtered_shadow(sampler2DArrayShadow maps, int layer, mat4 matrix, Receiver receiver, float texel_width) {
    vec4 projected = matrix * vec4(receiver.position + receiver.normal * texel_width, 1.0);
    vec3 center = projected.xyz / projected.w;
    vec4 across = matrix * vec4(receiver.across, 0.0);
    vec4 down = matrix * vec4(receiver.down, 0.0);
    vec3 plane = cross(safe_normalize(across.xyz - center * across.w), safe_normalize(down.xyz - center * down.w));
    vec2 slope = -plane.xy * plane.z / max(plane.z * plane.z, 1e-20);

    // Depth is reversed, so bias is added. It is capped at a few texels, for planes seen edge on by the light.
    vec3 depth_gradient =
        (vec3(matrix[0].z, matrix[1].z, matrix[2].z) - center.z * vec3(matrix[0].w, matrix[1].w, matrix[2].w));
    float texel_depth = length(depth_gradient) / projected.w * texel_width;

    float size = float(textureSize(maps, 0).x);
    vec2 corner = floor(center.xy * size + 0.5);
    vec2 t = center.xy * size + 0.5 - corner;
    vec2 weights[3] = vec2[](4.0 - 3.0 * t, vec2(7.0), 1.0 + 3.0 * t);
    vec2 offsets[3] = vec2[]((3.0 - 2.0 * t) / weights[0] - 2.5, (3.0 + t) / 7.0 - 0.5, t / weights[2] + 1.5);

    float lit = 0.0;
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            vec2 uv = (corner + vec2(offsets[x].x, offsets[y].y)) / size;
            float bias = clamp(dot(uv - center.xy, slope), 0.0, 12.0 * texel_depth) + 0.5 * texel_depth;
            lit += weights[x].x * weights[y].y
                * textureGrad(maps, vec4(uv, layer, center.z + bias), vec2(0.0), vec2(0.0));
        }
    }
    return lit / 144.0;
}

// The cascade for a view depth; `cascade_count` or more where there is none. Noise hides the seams.
int cascade_at(float depth) {
    depth *= 1.0 + 0.08 * gradient_noise(gl_FragCoord.xy + view.frame_noise);
    return int(dot(step(shadows.cascade_ends, vec4(depth)), vec4(1.0)));
}

float sun_shadow(Receiver receiver, float depth) {
    // Selecting by multiplication, as indexing by a value that differs between pixels is slow on some drivers.
    int last = max(shadows.cascade_count - 1, 0);
    int cascade = min(cascade_at(depth), last);
    vec4 chosen = vec4(equal(ivec4(cascade), ivec4(0, 1, 2, 3)));
    vec3 placement = (shadows.cascade_placements * chosen).xyz;
    mat4 matrix = shadows.first_cascade;
    for (int column = 0; column < 4; column++) matrix[column].xy *= placement.z;
    matrix[3].xy += placement.xy;
    float lit = filtered_shadow(sun_shadow_maps, cascade, matrix, receiver, dot(shadows.cascade_texels, chosen));
    float end = shadows.cascade_ends[last];
    return shadows.cascade_count == 0 ? 1.0 : mix(lit, 1.0, saturate((depth - 0.9 * end) / (0.1 * end)));
}

// `offset` leads from the light to the receiver. A light with six maps has them in the order of a cube's faces.
float local_shadow(Receiver receiver, vec3 offset, int layer, int maps, float texel_slope) {
    if (maps == 6) {
        vec3 size = abs(offset);
        int axis = size.x >= max3(size) ? 0 : size.y >= size.z ? 1 : 2;
        layer += 2 * axis + int(offset[axis] < 0.0);
    }
    float texel_width = texel_slope * length(offset);
    return filtered_shadow(local_shadow_maps, layer, shadows.local_matrices[layer], receiver, texel_width);
}
