#version 460
// The fragment stage of shadow maps and the depth pass, where they need one: for alpha masks, and for motion.

#define VARYING in
#include "varyings.glsl"

#ifdef ALPHA_MASK
#include "material.glsl"
#endif

#ifdef MOTION
#include "lib/view.glsl"
// From this pixel to where it was in the last frame, in texture coordinates.
layout(location = 0) out vec2 motion;
#endif

void main() {
#ifdef ALPHA_MASK
    if (material_base_color().a < material.alpha_cutoff) discard;
#endif
#ifdef MOTION
    motion =
        previous_clip.w > 0.0 ? uv_from_clip(previous_clip) - (gl_FragCoord.xy / view.size - view.jitter) : vec2(2.0);
#endif
}
