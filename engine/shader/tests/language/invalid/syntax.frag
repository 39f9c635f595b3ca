#version 450
void first() {
    float a = 1.0
    float b = (a + 2.0;
    for (int i = 0; i < ; i++) { a += b; }
    for (return;;) {}
    float input = a + b;
}
float broken(float a float b) { return a + b; }
void second() {
    broken(1.0, 2.0);
    if (true) {
}
void main() { first(); }
