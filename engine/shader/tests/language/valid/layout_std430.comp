// has: OpMemberDecorate %Block 1 Offset 12
// has: OpMemberDecorate %Block 2 Offset 16
// has: OpMemberDecorate %Block 2 MatrixStride 8
// has: OpMemberDecorate %Block 3 Offset 40
// has: OpMemberDecorate %Block 4 Offset 48
// has: OpMemberDecorate %Block 5 Offset 64
// has: ArrayStride 4
// has: ArrayStride 16
// has: OpArrayLength
#version 450
struct One { float x; };
layout(binding = 0) buffer Block { vec3 a; float b; mat3x2 c; float d[2]; One e; vec3 rest[]; } block;
void main() { block.b = block.rest.length(); block.rest; }
