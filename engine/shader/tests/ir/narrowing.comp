#version 450
#extension GL_EXT_shader_16bit_storage : require
// 1 times: FConvert 2.0
layout(binding = 0) buffer Data { float16_t stored; };
void main() {
    float two = 2.0;
    stored = float16_t(two);
}
