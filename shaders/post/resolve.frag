#version 460
// Averages each pixel's samples. Bright ones count for less, as they will after tone mapping; a plain mean would leave
// the edges of bright things jagged.

#include "lib/math.glsl"

layout(set = 0, binding = 0) uniform sampler2DMS source;

layout(location = 0) out vec4 result;

void main() {
    vec4 weighted = vec4(0.0);
    float coverage = 0.0;
    for (int index = 0; index < SAMPLES; index++) {
        vec4 color = texelFetch(source, ivec2(gl_FragCoord.xy), index);
        weighted += color / (1.0 + max3(color.rgb));
        coverage += color.a / float(SAMPLES);
    }
    result = vec4(weighted.rgb / max(weighted.a, 1e-12), 1.0) * coverage;
}
