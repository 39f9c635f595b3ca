// Storing small numbers needs none of the capabilities for computing with them.
// from: 1.1
// has: OpCapability StorageBuffer16BitAccess
// has: OpCapability StorageBuffer8BitAccess
// lacks: OpCapability Float16
// lacks: OpCapability Int8
// lacks: OpCapability Int16
#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) buffer Data { f16vec2 h; int16_t s; uint8_t bytes[]; };
void main() {
    h = f16vec2(vec2(h) * 2.0); bytes[1] = uint8_t(uint(bytes[0]) + int(s));
    h.x = float16_t(1.0); h = f16vec2(float(h.y), 2); s = int16_t(-1); bytes[2] = uint8_t(3);
}
