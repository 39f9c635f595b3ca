// has: Unroll
// has: DontUnroll
// has: DontFlatten
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { int n; };
void main() {
    [[unroll]] for (int i = 0; i < 4; i++) n += i;
    [[dont_unroll, dependency_length(2)]] while (n > 0) n--;
    [[branch]] if (n == 1) n = 2;
}
