// A texture that is being looked at, and how.

layout(push_constant) uniform Look {
    // Picks the channel to show in grey, or is zero.
    vec4 channel;
    vec2 range;
    bool finds_range;
    bool is_linear;
    bool upside_down;
} look;

#ifdef MULTISAMPLED
layout(set = 0, binding = 0) uniform sampler2DMS source;
ivec2 source_size() { return textureSize(source); }
#else
layout(set = 0, binding = 0) uniform sampler2D source;
ivec2 source_size() { return textureSize(source, 0); }
#endif

vec4 source_texel(vec2 uv) { return texelFetch(source, min(ivec2(uv * vec2(source_size())), source_size() - 1), 0); }
