// has: FrexpStruct
// has: OpUMulExtended
// has: MatrixInverse
// has: FindSMsb
// has: FindUMsb
#version 450
layout(binding = 0) buffer Data { vec3 v; float f; ivec3 i; uvec3 u; mat3 m; dvec2 d; bvec3 b; };
void main() {
    v = radians(degrees(sin(cos(tan(asin(acos(atan(v, atan(v))))))))) + sinh(cosh(tanh(asinh(acosh(atanh(v))))));
    v = pow(exp(log(v)), exp2(log2(v))) + sqrt(inversesqrt(v)) + abs(sign(floor(ceil(trunc(round(roundEven(fract(v))))))));
    v = clamp(min(max(v, f), v), 0, 1) + mix(v, v, f) + mix(v, -v, b) + step(f, v) + smoothstep(0, f, v) + fma(v, v, v);
    v = ldexp(frexp(v, i), i) + modf(v, v) + intBitsToFloat(floatBitsToInt(v)) + uintBitsToFloat(floatBitsToUint(v));
    v = faceforward(normalize(v), reflect(v, v), refract(v, cross(v, v), length(v) + distance(v, v) + dot(v, v)));
    m = inverse(transpose(matrixCompMult(m, outerProduct(v, v)))) * determinant(m);
    b = not(equal(lessThan(v, v), notEqual(isnan(v), isinf(v)))); b.x = any(b) && all(greaterThanEqual(u, u));
    u = uaddCarry(u, usubBorrow(u, u, u), u); umulExtended(u, u, u, u); imulExtended(i, i, i, i);
    i = bitfieldInsert(bitfieldExtract(i, 1, 2), bitfieldReverse(i), 3, 4) + bitCount(u) + findLSB(i) + findMSB(i) + findMSB(u);
    u.x = packUnorm2x16(unpackSnorm2x16(u.x)) + packSnorm4x8(unpackUnorm4x8(u.y)) + packHalf2x16(unpackHalf2x16(u.z));
    d = sqrt(d) + packDouble2x32(unpackDouble2x32(d.x));
}
