#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Values { vec4 tint; int count; vec4 lights[8]; };
layout(binding = 1) uniform sampler2D image;
// 0 times: ImageSampleImplicitLod
// 0 times: loop
// 0 times: if
// 1 times: function
// 0 times: Uniform
// 0 times: Private
vec4 written_only;
float unused_result(float x) { return sin(x); }
void main() {
    vec4 unused = texture(image, v.xy);
    for (int i = 0; i < count; i++) if (v.x > 0.0) unused += lights[i];
    unused_result(v.y);
    written_only = tint;
    color = v;
}
