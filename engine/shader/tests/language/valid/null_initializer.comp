// has: OpConstantNull
#version 450
#extension GL_EXT_null_initializer : require
shared float tile[64] = {};
void main() { mat3 m = {}; tile[0] += m[1].x; }
