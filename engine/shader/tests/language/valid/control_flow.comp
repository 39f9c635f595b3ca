// has: OpSwitch
#version 450
layout(binding = 0) buffer Data { int n; };
int find(int wanted) {
    for (int i = 0; i < n; i++) {
        switch (i) {
            case 0: n++;
            case 1: { n--; break; }
            default: continue;
            case -5: int late; late = 2; return late;
        }
        do { if (n == wanted) return i; if (n > 9) break; } while (++n < 4);
    }
    return -1;
}
void main() {
    while (bool going = n < 3) { n = find(n); }
    switch (n) {}
    for (;;) { if (n > 0) break; else continue; }
}
