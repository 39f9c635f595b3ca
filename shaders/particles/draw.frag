#version 460
// A particle's pixels: a soft dot, or the user's look.

#define VARYING in
#include "lib/lighting.glsl"
#include "lib/view.glsl"
#include "interface.glsl"
#include "varyings.glsl"

// With premultiplied alpha, so one blend state both adds and covers.
layout(location = 0) out vec4 result;

void main() {
#ifdef CUSTOM_LOOK
    time = view.time;
    delta_time = drawn.seconds;
    emitter_position = drawn.emitter_position;
    particle_number = number;
    seed_random(~drawn.seed);
    vec4 rest = age_lifetime_rotation_stretch;
    Particle p = Particle(position_and_size.xyz, position_and_size.w, color, velocity, shape.w, custom, rest.x, rest.y,
                          rest.z, rest.w);
    vec4 shown = look(p, shape.xy * vec2(0.5, -0.5) + 0.5);
#else
    vec4 shown = vec4(color.rgb, saturate(color.a) * square(saturate(1.0 - dot(shape.xy, shape.xy))));
#endif
    vec3 radiance = shown.rgb * lighting.unlit_exposure;
    float covering = 1.0 - shape.w;
#ifdef FOG
    // Behind what only adds, the fog's own light is in the picture already.
    radiance = radiance * fog.a + fog.rgb * covering;
#endif
    float alpha = shown.a * shape.z > 0.0 ? saturate(shown.a) * shape.z : 0.0;
    result = vec4(storable(radiance), covering) * alpha;
}
