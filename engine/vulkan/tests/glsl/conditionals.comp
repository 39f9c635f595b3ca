#version 460
#include "case.glsl"

// not with glslc: it reads tokens in skipped regions, and pastes none in conditions
#define JOIN(a, b) a##b
#define EXPAND(a, b) JOIN(a, b)
#define LEVEL_2 20
#define CHOSEN 2

#if 0
    Anything at all: ' " @ $ ` 0x 1e+ 09 ##
    #error not reached
    #unknown directive
    #if this is ( not an expression
    #else
    #endif
#elif JOIN(LEVEL_, 2) == 20 && EXPAND(LEVEL_, CHOSEN) > 19
const int REACHED = 1;
#endif

void main() {
    show(REACHED); show(JOIN(1, 2)); // = 1 12
}
