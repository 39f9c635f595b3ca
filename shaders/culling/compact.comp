#version 460
// Moves each draw's marked instances to its start, and writes its arguments. They keep their order, as they would not
// with a counter: things at equal depth would then flicker.

#include "lists.glsl"

struct DrawArguments {
    uint index_count;
    uint instance_count;
    uint first_index;
    int base_vertex;
    uint first_instance;
};

layout(set = 0, binding = 4, std430) writeonly buffer Instances { uint instances[]; };
layout(set = 0, binding = 5, std430) writeonly buffer Arguments { DrawArguments arguments[]; };

// The marks of the candidates from `first` to `last`, both included.
uint count_marks(uint first, uint last) {
    int count = 0;
    for (uint word = first >> 5; word <= last >> 5; word++) {
        uint bits = marks[word];
        if (word == first >> 5) bits &= ~0u << (first & 31u);
        if (word == last >> 5) bits &= ~0u >> (31u - (last & 31u));
        count += bitCount(bits);
    }
    return uint(count);
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= candidate_count) return;
    uvec2 candidate = candidates[index];
    Draw draw = draws[candidate.y];
    bool kept = (marks[index >> 5] >> (index & 31u) & 1u) != 0u;
    bool last = index + 1u == draw.end;
    if (!kept && !last) return;

    uint count = count_marks(draw.first, index);
    if (kept) instances[draw.first + count - 1u] = candidate.x;
    if (last) arguments[candidate.y] = DrawArguments(draw.index_count, count, draw.first_index, draw.base_vertex, draw.first);
}
