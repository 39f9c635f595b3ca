#version 450
float half_of(float x) { x / 2.0; }
void nothing() { return 1; }
void main() {
    break;
    continue;
    switch (1.0) { case 1: break; }
    switch (1) { case 1: case 1: { case 2: break; } }
    for (int i = 0; i < 2; i++) { int i = 1; }
    float twice; float twice;
}
