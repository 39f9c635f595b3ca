#version 460
// From the last effect to the target.

#include "lib/color.glsl"
#include "lib/output.glsl"

layout(set = 0, binding = 0) uniform sampler2D source;

layout(location = 0) out vec4 result;

void main() {
    vec4 texel = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
    result = texel.a > 0.0 ? vec4(output_from_srgb(srgb_from_linear(texel.rgb)), texel.a) : vec4(0.0);
}
