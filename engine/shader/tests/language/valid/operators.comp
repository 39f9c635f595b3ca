// has: OpVectorTimesMatrix
// has: OpMatrixTimesMatrix
// has: OpSMod
// has: OpShiftRightArithmetic
// has: OpShiftRightLogical
// has: OpFUnordNotEqual
// has: OpConvertUToF
#version 450
layout(binding = 0) buffer Data { mat3 m; mat2x3 n; vec3 v; float f; ivec2 i; uint u; bool b; double d; };
void main() {
    v *= m; m *= m; m /= m; m += 1; m++; --v; n = -n * 2 + m * n;
    i = (i % 3 >> 1) ^ ~i; u = u >> i.x | u << 2u & 7;
    f = i.x + u + mod(f, -2.0); d += f * 0.25lF;
    b = b ^^ f != 1.0 || m == mat3(n) && !(v.x <= f);
}
