// Unrolling must not leave a negative constant index, which is invalid even where it never runs.
// has: OpAccessChain
#version 450
layout(binding = 0) uniform Values { int first; vec4 values[4]; };
layout(location = 0) out vec4 color;
void main() {
    for (int i = -1; i < 1; i++) if (i >= first) color = values[i];
}
