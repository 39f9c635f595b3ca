#version 460
// The fragment stage of shadow maps and the depth pass, where they need one: for holes, and for motion.

#define VARYING in
#include "varyings.glsl"

// SHADED: the holes are up to a user's surface, which needs all that it has in the forward pass.
#ifdef SHADED
#include "surface.glsl"
#elif defined(ALPHA_MASK)
#include "material.glsl"
#endif

#ifdef MOTION
#include "lib/view.glsl"
// From this pixel to where it was in the last frame, in texture coordinates.
layout(location = 0) out vec2 motion;
#endif

void main() {
#ifdef SHADED
    float alpha = finished_surface(surface_frame()).base_color.a;
#elif defined(ALPHA_MASK)
    float alpha = material_base_color().a;
#endif
#ifdef ALPHA_MASK
    if (alpha < material.alpha_cutoff) discard;
#endif
#ifdef MOTION
    motion =
        previous_clip.w > 0.0 ? uv_from_clip(previous_clip) - (gl_FragCoord.xy / view.size - view.jitter) : vec2(2.0);
#endif
}
