#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
// 1 times: VectorShuffle
// 0 times: CompositeExtract
// 0 times: CompositeInsert
// 0 times: CompositeConstruct
void main() {
    vec4 a = v.wzyx, b;
    b.xy = a.zw;
    b.z = a.x;
    b.w = 1.0;
    color = vec4(b.xyz, b.w);
}
