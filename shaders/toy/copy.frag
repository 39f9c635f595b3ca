#version 460
// Copies a toy's buffer: with SHOWN to the picture, and otherwise to a buffer of another size.

#include "shown.glsl"

layout(binding = 0) uniform sampler2D source;

layout(location = 0) out vec4 result;

void main() {
    ivec2 size = textureSize(source, 0), texel = ivec2(gl_FragCoord.xy);
#ifdef SHOWN
    result = shown(texelFetch(source, ivec2(texel.x, size.y - 1 - texel.y), 0));
#else
    result = all(lessThan(texel, size)) ? texelFetch(source, texel, 0) : vec4(0.0);
#endif
}
