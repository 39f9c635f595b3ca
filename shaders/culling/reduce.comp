#version 460
// Fills the pyramid from a depth buffer with SAMPLES samples. An invocation does one of the finest cells.

#include "pyramid.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

#if SAMPLES > 1
layout(set = 0, binding = 1) uniform sampler2DMS depth_buffer;
#else
layout(set = 0, binding = 1) uniform sampler2D depth_buffer;
#endif

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(cell, cell_counts(0)))) return;

    float farthest = 1.0;
    for (int index = 0; index < 64; index++) {
        ivec2 pixel = min(cell * 8 + ivec2(index & 7, index >> 3), ivec2(view.size) - 1);
        for (int sample_index = 0; sample_index < SAMPLES; sample_index++) {
            farthest = min(farthest, texelFetch(depth_buffer, pixel, sample_index).r);
        }
        // Nothing is farther than the background.
        if (farthest <= 0.0) break;
    }
    uint inverted = ~floatBitsToUint(abs(farthest));
    pyramid[cell_index(0, cell)] = inverted;
    atomicMax(pyramid[cell_index(1, cell >> 2)], inverted);
    atomicMax(pyramid[cell_index(2, cell >> 4)], inverted);
}
