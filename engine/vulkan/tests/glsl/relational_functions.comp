#version 460
#include "case.glsl"

void main() {
    show(lessThan(V(vec3(1, 2, 3)), vec3(2))); show(lessThanEqual(V(ivec3(-1, 2, 3)), ivec3(2))); // = true false false  true true false
    show(greaterThan(V(uvec2(0xffffffffu, 2)), uvec2(2))); show(greaterThanEqual(V(vec2(1, 2)), vec2(2))); // = true false  false true
    show(equal(V(ivec2(1, 2)), ivec2(2))); show(notEqual(bvec2(yes, no), bvec2(true))); // = false true  false true
    show(any(bvec2(yes, no))); show(all(bvec2(yes, no))); show(not(bvec2(yes, no))); // = true false false true
    show(V(vec2(1, 2)) == vec2(1, 3)); show(V(vec2(1, 2)) != vec2(1, 3)); // = false true
}
