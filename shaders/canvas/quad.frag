#version 460
// The built-in ways to colour a quad. On a software driver each operation here shows in the frame's time.

#define VARYING in
#include "varyings.glsl"
#ifdef BOUNDED
#include "bounded.glsl"
#endif

#ifndef SHAPE
layout(set = 0, binding = 0) uniform sampler2D picture;
#endif

layout(location = 0) out vec4 result;

void main() {
#if defined(SHAPE)
    result = quad_color * shape_coverage();
#elif defined(BOUNDED)
    result = region_texel(picture, quad_uv) * quad_color;
#else
    result = texture(picture, quad_uv) * quad_color;
#endif
}
