// A canvas holds encoded, premultiplied colours. Users' programs work with linear ones and straight alpha, as in 3D.

#include "lib/color.glsl"

vec4 decoded(vec4 stored) { return vec4(linear_from_srgb(stored.rgb / max(stored.a, 1e-4)), stored.a); }

vec4 encoded(vec4 color) {
    color = any(isnan(color)) ? vec4(0.0) : clamp(color, 0.0, 1.0);
    return vec4(srgb_from_linear(color.rgb) * color.a, color.a);
}
