#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Values { vec4 tint; int count; vec4 lights[8]; };
layout(binding = 1) uniform sampler2D image;
// 6 times: if
// 0 times: Select
void main() {
    vec4 result = v;
    if (v.x > 0.1) result = dFdx(result);
    if (v.x > 0.2) result = texture(image, result.xy);
    if (v.x > 0.3) result = subgroupAdd(result);
    if (count < 8) result = lights[count];
    if (count != 0) result = vec4(9 / count);
    if (v.x > 0.4) result = asin(result);
    color = result;
}
