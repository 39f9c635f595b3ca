#version 460
#include "case.glsl"

int find(int wanted) {
    for (int i = 0; i < 4; i++) {
        int j = 0;
        while (true) {
            if (i * 4 + j == wanted) return i * 10 + j;
            if (++j == 4) break;
        }
    }
    return -1;
}

int first_even(int x) { do { if (x % 2 == 0) return x; x++; } while (true); }

void main() {
    show(find(V(9))); show(find(V(99))); show(first_even(V(3))); // = 21 -1 4
    int i = zero;
    do { if (++i == 2) continue; show(i); } while (i < 2); // = 1
    do show(i); while (no); // = 2
    for (int a = zero, b = 5; a < b; a++, b--) { if (a == 1) continue; show(ivec2(a, b)); } // = 0 5  2 3
    while (bool more = i-- > 0) show(more); // = true true
    // Values that swap on each turn must not overwrite each other.
    int p = V(1), q = 2;
    for (int turn = zero; turn < 3; turn++) { int t = p; p = q; q = t; }
    show(ivec2(p, q)); // = 2 1
    int before = -1, now = zero;
    do { before = now; now++; } while (now < 3);
    show(ivec2(before, now)); // = 2 3
    for (int turn = zero; turn < 2; turn++) { int fresh = 5; fresh += turn; show(fresh); } // = 5 6
    if (yes) if (no) show(1); else show(2); // = 2
    if (yes) return;
    show(3);
}
