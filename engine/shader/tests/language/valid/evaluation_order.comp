// What `&&`, `||` and `?:` leave out must not run, so each call sits behind a branch. Both sides of a comma run.
// count: 3 OpBranchConditional
// count: 6 OpFunctionCall
#version 450
layout(binding = 0) buffer Data { int calls; bool b; };
bool test() { return calls++ > 0; }
void touch() { calls++; }
void main() {
    b = b && test();
    b = b || test();
    b ? touch() : touch();
    touch(), touch();
}
