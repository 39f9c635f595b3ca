#ifndef VULKILN_OUTPUT
#define VULKILN_OUTPUT
// What to write so that the picture is encoded exactly once. LINEAR_TARGET is defined where the target encodes by
// itself, or holds floats.

#ifdef LINEAR_TARGET
#include "color.glsl"
vec3 output_from_srgb(vec3 srgb) { return linear_from_srgb(srgb); }
#else
vec3 output_from_srgb(vec3 srgb) { return srgb; }
#endif

#endif
