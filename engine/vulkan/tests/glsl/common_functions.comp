#version 460
#include "case.glsl"

void main() {
    vec4 v = V(vec4(-1.5, -0.25, 2.5, 3.75));
    show(abs(v.xz)); show(abs(V(-3))); show(sign(V(vec3(-2, 0, 2)))); show(sign(V(-5))); // = 1.5 2.5 3  -1.0 0.0 1.0 -1
    show(floor(V(vec2(-1.5, 2.5)))); show(ceil(V(vec2(-1.5, 2.5)))); show(trunc(V(vec2(-1.5, 2.5)))); // = -2.0 2.0  -1.0 3.0  -1.0 2.0
    show(roundEven(V(vec3(-1.5, 2.5, 3.5)))); show(round(V(vec2(-0.75, 3.25)))); // = -2.0 2.0 4.0  -1.0 3.0
    show(fract(V(vec2(-0.25, 3.75)))); // = 0.75 0.75
    // The result takes the divisor's sign.
    show(mod(V(vec4(5, -5, 5, -5)), vec4(3, 3, -3, -3))); show(mod(V(vec2(-0.5, 4.5)), 2.0)); // = 2.0 1.0 -1.0 -2.0  1.5 0.5
    vec2 whole;
    show(modf(v.xw, whole)); show(whole); // = -0.5 0.75 -1.0 3.0
    show(min(V(vec2(-1, 3)), 1.0)); show(max(V(ivec2(-1, 3)), 1)); show(min(V(0xffffffffu), 1u)); // = -1.0 1.0  1 3  1u
    show(max(V(-1), 1u)); show(clamp(v, -1, 3)); show(clamp(V(uvec2(1, 9)), 2u, 5u)); // = 0xffffffff  -1.0 -0.25 2.5 3.0  2u 5u
    show(mix(V(vec2(0, 10)), vec2(4, 20), 0.25)); show(mix(V(1.0), 3.0, 2.0)); // = 1.0 12.5 5.0
    show(mix(V(vec2(1, 2)), vec2(3, 4), bvec2(no, yes))); show(mix(V(1), 2, yes)); show(mix(no, yes, yes)); // = 1.0 4.0 2 true
    show(step(V(2.0), vec3(1, 2, 3))); show(smoothstep(V(0.0), 4.0, vec3(-1, 1, 5))); // = 0.0 1.0 1.0  0.0 0.15625 1.0
    show(fma(V(2.0), 3.0, 4.0)); // = 10.0
    ivec2 exponent;
    show(frexp(V(vec2(12, -0.25)), exponent)); show(exponent); show(ldexp(V(0.75), 4)); // = 0.75 -0.5 4 -1 12.0
    vec3 odd = uintBitsToFloat(V(uvec3(0x7fc00000, 0xff800000, 0x3f800000)));
    show(isnan(odd)); show(isinf(odd)); // = true false false  false true false
    show(floatBitsToInt(V(-2.0))); show(floatBitsToUint(V(1.5))); show(intBitsToFloat(V(0x40400000))); // = -1073741824 0x3fc00000 3.0
}
