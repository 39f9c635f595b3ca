#ifndef VULKILN_TOY_SHOWN
#define VULKILN_TOY_SHOWN

#include "lib/output.glsl"

// A toy's colour as an opaque 8-bit canvas would show it.
vec4 shown(vec4 color) { return vec4(output_from_srgb(clamp(color.rgb, 0.0, 1.0)), 1.0); }

#endif
