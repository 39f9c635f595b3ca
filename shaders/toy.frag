#version 460
// The host of a toy: Shadertoy's inputs and origin.

#include "lib/output.glsl"

layout(push_constant) uniform Inputs {
    vec4 iMouse;
    vec4 iDate;
    vec3 iResolution;
    float iTime;
    float iTimeDelta;
    float iFrameRate;
    int iFrame;
};

#pragma export iMouse iDate iResolution iTime iTimeDelta iFrameRate iFrame

layout(location = 0) out vec4 result;

void mainImage(out vec4 color, in vec2 position);

void main() {
    vec4 color = vec4(0.0);
    mainImage(color, vec2(gl_FragCoord.x, iResolution.y - gl_FragCoord.y));
    result = vec4(output_from_srgb(color.rgb), 1.0);
}
