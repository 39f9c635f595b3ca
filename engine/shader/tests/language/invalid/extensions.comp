#version 450
#extension GL_EXT_shader_16bit_storage : require
layout(binding = 0, scalar) buffer Data { float16_t h; };
void main() {
    int64_t wide;
    subgroupElect();
    h = h + h;
    [[unroll]] for (;;) {}
    [[unroll]] int x;
}
