#version 460
#include "case.glsl"

// constant 0 is 5
// constant 1 is 0.25
// constant 2 is 1
// constant 4 is 2
layout(constant_id = 0) const int COUNT = 2;
layout(constant_id = 1) const float GAIN = 1.0;
layout(constant_id = 2) const bool ON = false;
layout(constant_id = 3) const uint UNSET = 7u;
layout(local_size_x_id = 4) in;

const int DERIVED = COUNT * 2 + (ON ? 100 : 200);
const ivec2 PAIR = ivec2(COUNT, DERIVED).yx;
const uint MASK = (1u << COUNT) - 1u & ~UNSET;

layout(binding = 3, std430) readonly buffer Floats { float head; float sized[COUNT]; };
shared int cells[gl_WorkGroupSize.x];

void main() {
    if (gl_LocalInvocationIndex > 0u) return;
    show(COUNT); show(GAIN * 2.0); show(ON); show(UNSET); // = 5 0.5 true 7u
    show(DERIVED); show(PAIR); show(MASK); show(ON && COUNT > 4); // = 110  110 5  24u true
    float local[COUNT + 1];
    for (int i = 0; i < local.length(); i++) local[i] = i * GAIN;
    show(local.length()); show(local[V(5)]); // = 6 1.25
    int last = V(4);
    show(sized.length()); show(sized[last]); // = 5 5.0
    show(gl_WorkGroupSize); show(int(cells.length())); // = 2u 1u 1u 2
}
