#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Values { vec4 tint; int count; vec4 lights[8]; };
layout(binding = 1) uniform sampler2D image;
// in order: Normalize, loop, SDiv, ImageSampleImplicitLod, continuing
void main() {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < count; i++) sum += normalize(v * tint) * float(7 / count) + texture(image, v.xy);
    color = sum;
}
