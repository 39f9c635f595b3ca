#version 460
// Everything on a canvas is a quad whose corners are already in pixels. See `canvas/batches.rs`.

#define VARYING out
#include "varyings.glsl"

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;
#ifdef BOUNDED
layout(location = 3) in vec4 bounds;
layout(location = 4) in vec2 footprint;
#endif
#ifdef HOSTED
layout(location = 5) in vec4 tint;
layout(location = 6) in vec4 instance;
layout(location = 7) in vec4 region;
layout(location = 8) in vec4 extent;
#endif

void main() {
    gl_Position = vec4(position * clip_from_pixel - 1.0, 0.0, 1.0);
    quad_uv = uv;
    quad_color = color;
#ifdef BOUNDED
    quad_bounds = bounds;
    quad_footprint = footprint;
#endif
#ifdef HOSTED
    quad_tint = tint;
    quad_instance = instance;
    quad_region = region;
    quad_extent = extent;
#endif
}
