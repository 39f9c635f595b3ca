// has: OpMemberDecorate %Block 1 Offset 4
// has: OpMemberDecorate %Block 2 Offset 16
// has: OpMemberDecorate %Block 2 MatrixStride 12
// has: OpMemberDecorate %Block 3 Offset 52
// has: ArrayStride 12
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(binding = 0, scalar) buffer Block { float a; vec3 b; mat3 c; vec3 d[2]; } block;
void main() {}
