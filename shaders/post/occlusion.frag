#version 460
// Ground-truth ambient occlusion (Jimenez et al. 2016), for every second pixel each way. The result is the share of
// the hemisphere that is open, and the logarithm of the depth.

#include "lib/math.glsl"
#include "lib/view.glsl"

layout(set = 1, binding = 0) uniform sampler2D depth_buffer;

layout(location = 0) out vec2 result;

const int SLICES = 2;
const int STEPS = 5;
// As a share of the picture's height, so that a ring and a city both get the same look.
const float RADIUS = 0.16;

vec3 position_at(ivec2 pixel) {
    float stored = texelFetch(depth_buffer, clamp(pixel, ivec2(0), ivec2(view.size) - 1), 0).r;
    return view_position((vec2(pixel) + 0.5) / view.size, min(view_depth(stored), 1e9));
}

// The step to whichever neighbour is more likely on the same surface.
vec3 along_surface(ivec2 pixel, ivec2 step, vec3 center) {
    vec3 ahead = position_at(pixel + step) - center;
    vec3 behind = center - position_at(pixel - step);
    bool ahead_exists = all(lessThan(pixel + step, ivec2(view.size)));
    bool behind_exists = all(greaterThanEqual(pixel - step, ivec2(0)));
    return safe_normalize(!behind_exists || (ahead_exists && abs(ahead.z) < abs(behind.z)) ? ahead : behind);
}

// The cosine from the view to the highest thing along `direction`, no less than `flat_cosine`.
float horizon(ivec2 pixel, vec3 center, vec3 v, vec2 direction, float flat_cosine, float jitter, float reach) {
    float highest = flat_cosine;
    for (int index = 0; index < STEPS; index++) {
        float pixels = 2.0 + square((float(index) + jitter) / STEPS) * RADIUS * view.size.y;
        ivec2 other = pixel + ivec2(round(direction * pixels));
        vec3 offset = position_at(other) - center;
        float distance = length(offset);
        float weight =
            other == clamp(other, ivec2(0), ivec2(view.size) - 1) ? saturate(2.5 - 2.0 * distance / reach) : 0.0;
        // Samples snap to pixels, off the slice; the margin keeps a plane from occluding itself.
        highest = max(highest, mix(flat_cosine, dot(offset, v) / distance - 0.5 / pixels, weight));
    }
    return highest;
}

// The cosine-weighted arc from the view to the angle `h`, for a normal at the angle `n`.
float arc(float h, float n) { return 0.25 * (cos(n) + 2.0 * h * sin(n) - cos(2.0 * h - n)); }

void main() {
    ivec2 cell = ivec2(gl_FragCoord.xy);
    ivec2 pixel = cell * 2;
    vec3 center = position_at(pixel);
    result = vec2(1.0, log2(max(center.z, 1e-6)));
    if (texelFetch(depth_buffer, pixel, 0).r == 0.0) return;

    vec3 v = view.orthographic ? vec3(0.0, 0.0, -1.0) : -normalize(center);
    vec3 normal =
        safe_normalize(cross(along_surface(pixel, ivec2(0, 1), center), along_surface(pixel, ivec2(1, 0), center)));
    float reach = 2.0 * RADIUS * view.half_extent.y * (view.orthographic ? 1.0 : center.z);

    // Each block of four by four takes every turn and distance once, and the blur averages such a block.
    int order = (cell.x & 3) * 4 + (cell.y & 3);
    float turn = (float((order * 7) & 15) + 0.5) / 16.0;
    float jitter = (float((cell.x + 2 * cell.y) & 3) + float(cell.y & 2) * 0.25 + 0.25) / 4.0;

    // Dividing by what an open hemisphere gives along the same slices takes out most of the noise.
    vec2 open_and_whole = vec2(1e-6);
    for (int slice = 0; slice < SLICES; slice++) {
        float angle = (float(slice) + turn) * PI / SLICES;
        vec2 direction = vec2(cos(angle), sin(angle));
        vec3 sideways = normalize(vec3(direction, 0.0) - v * dot(direction, v.xy));
        vec2 projected = vec2(dot(normal, sideways), max(dot(normal, v), 1e-4));
        float n = atan(projected.x, projected.y);
        float ahead = acos(min(horizon(pixel, center, v, direction, -sin(n), jitter, reach), 1.0));
        float behind = acos(min(horizon(pixel, center, v, -direction, sin(n), jitter, reach), 1.0));
        open_and_whole += length(projected) * vec2(arc(ahead, n) + arc(-behind, n), cos(n) + n * sin(n));
    }
    result.x = saturate(open_and_whole.x / open_and_whole.y);
}
