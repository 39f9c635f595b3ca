#version 460
#include "case.glsl"

// This file has a byte-order mark, CRLF, Latin-1 (café) and no final newline.
// not with glslc: it refuses the mark
#define SUM 1 + \
    2
void main() {
    show(SUM); /* ÿ */ // = 3
}