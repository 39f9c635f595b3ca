// A float packs after a vec3; arrays, structs and matrix columns round up to 16.
// has: OpMemberDecorate %Block 1 Offset 12
// has: OpMemberDecorate %Block 2 Offset 16
// has: OpMemberDecorate %Block 2 MatrixStride 16
// has: OpMemberDecorate %Block 3 Offset 64
// has: OpMemberDecorate %Block 4 Offset 96
// has: OpMemberDecorate %Block 5 Offset 112
// has: OpMemberDecorate %Block 6 Offset 128
// has: OpMemberDecorate %Block 6 RowMajor
// has: OpMemberDecorate %Block 7 Offset 192
// has: OpMemberDecorate %Block 8 Offset 256
// has: ArrayStride 16
#version 450
struct One { float x; };
layout(binding = 0) uniform Block {
    vec3 a; float b; mat3x2 c; float d[2]; One e; bool f; layout(row_major) mat2x3 g;
    layout(align = 64) float h; layout(offset = 256) dvec3 i;
} block;
void main() {}
