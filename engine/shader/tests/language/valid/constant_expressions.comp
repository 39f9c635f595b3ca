// Each length is worked out from the specification's definitions.
// has: OpTypeArray %float %uint_5
// has: OpTypeArray %float %uint_6
// has: OpTypeArray %float %uint_7
// has: OpTypeArray %float %uint_8
// has: OpTypeArray %float %uint_9
// has: OpTypeArray %float %uint_10
// has: OpTypeArray %float %uint_11
// lacks: OpExtInst %
#version 450
struct Size { int count; };
const float table[] = float[](1, 2, 3);
const Size size = Size(9);
layout(binding = 0) buffer Data {
    float a[int(length(vec2(3, 4)))];
    float b[ivec3(4, 5, 6).zyx.x];
    float c[table.length() + int(table[2]) + 1];
    float d[int(determinant(mat3(2)))];
    float e[size.count];
    float f[true ? bitCount(0x3FF) : 1];
    float g[int(mod(-1.0, 12.0))];
};
void main() { a[0] = sin(0.5); }
