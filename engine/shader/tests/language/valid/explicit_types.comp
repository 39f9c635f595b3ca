// from: 1.1
// has: OpCapability Float16
// has: OpCapability Int8
// has: OpCapability Int16
// has: OpCapability Int64
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Data { f16mat2 m; f16vec2 h; i8vec4 b; uint16_t s; int64_t l; float64_t d; uint32_t u; };
void main() {
    h = m * sin(h) + 0.5hf; b += b >> 1; s = s * 2us + uint16_t(bitCount(s));
    l += -5000000000l * b.x; d = l + h.x; u = packFloat2x16(h) + uint(pack32(b));
}
