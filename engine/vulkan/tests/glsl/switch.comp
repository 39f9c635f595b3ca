#version 460
#include "case.glsl"

int through(int x) {
    int sum = 0;
    switch (x) {
    case 0: sum += 1;
    case 1: { sum += 10; }
    default: sum += 100; break;
    case 2:
    case -3: { int local = 1000; sum += local; break; }
    case 4: if (sum == 0) return -1;
    case 5: sum += 5;
    }
    return sum;
}

int default_falls(uint x) {
    int sum = 0;
    switch (x) { case 1u: sum = 1; break; default: sum = 20; case 2u: sum += 300; }
    return sum;
}

void main() {
    for (int i = -3 + zero; i < 7; i++) show(through(i)); // = 1000 100 100 111 110 1000 100 -1 5 100
    for (uint i = V(0u); i < 3u; i++) show(default_falls(i)); // = 320 1 300
    int none = 3;
    switch (V(9)) { case 1: none = 4; }
    switch (none++) {}
    show(none); // = 4
    for (int i = zero; i < 5; i++) {
        switch (i) {
        case 1: continue;
        case 2:
            switch (i + 1) { case 3: continue; default: break; }
        case 3:
            for (;;) break;
            show(-i); // = -3
            break;
        }
        show(i); // = 0 3 4
    }
}
