// has: OpDecorate %color RelaxedPrecision
// has: OpDecorate %picture RelaxedPrecision
// lacks: OpDecorate %uv RelaxedPrecision
#version 320 es
precision mediump float;
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in highp vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    color = texture(picture, uv) * 2.0;
    for (int i = 0; i < gl_SampleMask.length(); i++) gl_SampleMask[i] = 1;
}
