#version 460
#include "case.glsl"

struct Thing { float list[2]; mat2 m; };

layout(binding = 3, std140) uniform Spread { Thing spread; };
layout(binding = 4, std430, row_major) readonly buffer Turned { Thing turned; };
layout(binding = 2, std430) buffer Scratch { Thing plain; layout(row_major) Thing rows; };

float last(Thing thing) { return thing.m[1].y; }
void double_first(inout Thing thing) { thing.list[0] = 2.0 * thing.list[1]; }

void main() {
    Thing local = spread;
    show(local.list[1]); show(local.m); // = 4.0  8.0 9.0 12.0 13.0
    show(last(turned)); show(turned.m[0]); // = 5.0  2.0 4.0
    plain = spread;
    rows = plain;
    show(plain == spread); show(rows == local); show(rows != turned); show(rows.list == spread.list); // = true true true true
    show((yes ? turned : spread).m[1]); // = 3.0 5.0
    double_first(rows);
    rows.m[V(1)].x = -1.0;
    show(rows == plain); // = false
}
// = 0.0 4.0 8.0 9.0 12.0 13.0  8.0 4.0 8.0 -1.0 9.0 13.0
