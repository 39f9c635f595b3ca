#version 460
#include "case.glsl"

int calls = 0;
bool touch(bool value) { calls++; return value; }
int count(int value) { calls += 10; return value; }
void bump() { calls += 100; }

void main() {
    show(no && touch(true)); show(calls);   // = false 0
    show(yes || touch(false)); show(calls); // = true 0
    show(yes && touch(false)); show(calls); // = false 1
    show(no || touch(true)); show(calls);   // = true 2
    show(touch(true) ^^ touch(true)); show(calls); // = false 4
    calls = 0;
    show(yes ? count(1) : count(2)); show(calls); // = 1 10
    show(no ? count(1) : no ? count(2) : 3); show(calls); // = 3 10
    show((bump(), count(5), bump(), calls)); // = 220
    yes ? bump() : bump();
    show(calls); // = 320
    int i = zero;
    bool never = i++ > 0 && i++ > 0;
    show(i); show(never); // = 1 false
    vec2 chosen = i == 1 ? vec2(i++) : vec2(i--);
    show(chosen); show(i); // = 1.0 1.0 2
    while (i < 5 && touch(i != 3)) i++;
    show(i); show(calls); // = 3 322
}
