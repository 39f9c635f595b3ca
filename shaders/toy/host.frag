#version 460
// The host of a toy: Shadertoy's language and inputs. With SHOWN it draws the picture, and is compiled with the origin
// flipped. Otherwise it draws a buffer, whose first row is the bottom one.

#pragma guest_version 300 es

#include "shown.glsl"

layout(binding = 0) uniform Inputs {
    vec3 iChannelResolution[4];
    vec4 iMouse;
    vec4 iDate;
    vec3 iResolution;
    float iTime;
    float iTimeDelta;
    float iFrameRate;
    int iFrame;
};

layout(binding = 1) uniform CHANNEL0 iChannel0;
layout(binding = 2) uniform CHANNEL1 iChannel1;
layout(binding = 3) uniform CHANNEL2 iChannel2;
layout(binding = 4) uniform CHANNEL3 iChannel3;

// Only video and sound have a time of their own, and no channel holds either.
const float iChannelTime[4] = float[4](0.0, 0.0, 0.0, 0.0);
const float iSampleRate = 44100.0;

#pragma export iChannelResolution iMouse iDate iResolution iTime iTimeDelta iFrameRate iFrame
#pragma export iChannel0 iChannel1 iChannel2 iChannel3 iChannelTime iSampleRate

layout(location = 0) out vec4 result;

void mainImage(out vec4 color, in vec2 position);

void main() {
    vec4 color = vec4(0.0);
    mainImage(color, gl_FragCoord.xy);
#ifdef BUILD_QUICKLY
    // Never taken. lavapipe compiles a shader that covers every pixel twice, and this halves a reload there.
    if (gl_FragCoord.x < 0.0) discard;
#endif
#ifdef SHOWN
    result = shown(color);
#else
    result = color;
#endif
}
