// The instances in the frustum, each of which an invocation decides on, and the draws that they belong to.

layout(local_size_x = 64) in;

layout(push_constant) uniform Count { uint candidate_count; };

struct Draw {
    uint index_count;
    uint first_index;
    int base_vertex;
    // Its candidates.
    uint first;
    uint end;
    bool occludes;
    bool is_bounded;
};

// An instance, and the number of its draw.
layout(set = 0, binding = 1, std430) readonly buffer Candidates { uvec2 candidates[]; };
layout(set = 0, binding = 2, std430) readonly buffer Draws { Draw draws[]; };
// A bit for each candidate that is kept.
layout(set = 0, binding = 3, std430) buffer Marks { uint marks[]; };
