#version 460

layout(local_size_x = 64) in;

// Each number is replaced by its count of steps.
layout(set = 0, binding = 0) buffer Numbers {
    uint numbers[];
};

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= numbers.length()) {
        return;
    }
    uint steps = 0;
    for (uint n = numbers[index]; n > 1; steps++) {
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    }
    numbers[index] = steps;
}
