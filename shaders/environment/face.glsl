// What the passes that fill one face of a cube share.

#include "lib/panorama.glsl"

layout(push_constant) uniform Face {
    uint index;
    uint samples;
    float mip_share;
    float size;
} face;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;
