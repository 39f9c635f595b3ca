// What `quad.vert` hands on. VARYING is `in` or `out`.

#include "frame.glsl"

layout(location = 0) VARYING vec2 quad_uv;
#ifdef UNTINTED
vec4 quad_color = vec4(1.0);
#else
// Encoded and premultiplied. With no alpha, it is added.
layout(location = 1) VARYING vec4 quad_color;
#endif
#ifdef BOUNDED
layout(location = 2) flat VARYING vec4 quad_bounds;
layout(location = 3) flat VARYING vec2 quad_footprint;
#endif
#ifdef HOSTED
layout(location = 4) flat VARYING vec4 quad_tint;
layout(location = 5) flat VARYING vec4 quad_instance;
layout(location = 6) flat VARYING vec4 quad_region;
layout(location = 7) flat VARYING vec4 quad_extent;
#endif
