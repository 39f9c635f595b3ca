#version 460
// Marks the candidates that the pyramid does not hide. With RECALL, marks those that are worth drawing as occluders.

#include "lib/math.glsl"
#include "lists.glsl"
#include "mesh/instance.glsl"
#include "pyramid.glsl"

struct Extent {
    vec3 least;
    vec3 most;
};

layout(set = 0, binding = 5, std430) readonly buffer Extents { Extent extents[]; };
layout(set = 0, binding = 6, std430) buffer Hidden { bool hidden[]; };

// What is smaller than this many pixels hides too little to be drawn twice.
const float SMALLEST_OCCLUDER = 64.0;
const int MOST_CELLS = 64;

// The pixels that a box may touch, and its nearest depth.
struct Footprint {
    vec2 least;
    vec2 most;
    float nearest;
};

Footprint footprint_of(Extent extent) {
    // A face that lies in its own box must not hide it, however the two are rounded.
    float margin = 2e-6 * max3(max(max(abs(extent.least), abs(extent.most)), abs(view.eye)));
    vec3 size = extent.most - extent.least + 2.0 * margin;
    vec4 origin = view.clip_from_world * vec4(extent.least - margin, 1.0);
    mat3x4 edges = mat3x4(view.clip_from_world);
    vec3 least = vec3(1e30);
    vec3 most = vec3(-1e30);
    for (int corner = 0; corner < 8; corner++) {
        vec4 clip = origin + edges * (size * vec3(corner & 1, corner >> 1 & 1, corner >> 2));
        if (clip.z >= clip.w) return Footprint(vec2(0.0), view.size, 2.0);
        least = min(least, clip.xyz / clip.w);
        most = max(most, clip.xyz / clip.w);
    }
    // Vertices snap to parts of a pixel, and lines and points are a pixel wide.
    vec2 half_size = 0.5 * view.size;
    return Footprint((least.xy + 1.0) * half_size - 1.0, (most.xy + 1.0) * half_size + 1.0, most.z * 1.00001);
}

bool is_hidden(Footprint footprint) {
    ivec4 pixels = ivec4(clamp(vec4(footprint.least, footprint.most), vec4(0.0), view.size.xyxy - 1.0));
    int level = 0;
    ivec4 cells = pixels >> cell_shift(0);
    while (level + 1 < LEVELS && (cells.z - cells.x + 1) * (cells.w - cells.y + 1) > MOST_CELLS) {
        cells = pixels >> cell_shift(++level);
    }
    for (int row = cells.y; row <= cells.w; row++) {
        int start = cell_index(level, ivec2(0, row));
        for (int column = cells.x; column <= cells.z; column++) {
            if (uintBitsToFloat(~pyramid[start + column]) <= footprint.nearest) return false;
        }
    }
    return true;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= candidate_count) return;
    uvec2 candidate = candidates[index];
    uint object = object_of(candidate.x);
    Footprint footprint = footprint_of(extents[object]);
#ifdef RECALL
    vec2 size = footprint.most - footprint.least;
    bool kept = draws[candidate.y].occludes && !hidden[object] && size.x * size.y >= SMALLEST_OCCLUDER;
#else
    bool kept = !draws[candidate.y].is_bounded || !is_hidden(footprint);
    hidden[object] = !kept;
#endif
    if (kept) atomicOr(marks[index >> 5], 1u << (index & 31u));
}
