#version 460
// Shows a texture's values, with NaN and infinity in magenta.

#include "lib/color.glsl"
#include "lib/output.glsl"
#include "source.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec2 range;
layout(location = 0) out vec4 result;

void main() {
    vec4 texel = source_texel(uv);
    vec3 value = look.channel == vec4(0.0) ? texel.rgb : vec3(dot(texel, look.channel));
    vec3 shown = clamp((value - range.x) / (range.y - range.x), 0.0, 1.0);
    shown = look.is_linear ? srgb_from_linear(shown) : shown;
    result = vec4(output_from_srgb(any(isnan(value)) || any(isinf(value)) ? vec3(1.0, 0.0, 1.0) : shown), 1.0);
}
