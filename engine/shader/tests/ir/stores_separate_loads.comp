#version 450
layout(binding = 0) buffer Data { uint a, b, c; };
shared uint s;
// 3 times: Load
// 2 times: AtomicIAdd
// 2 times: ControlBarrier
void main() {
    uint first = s;
    barrier();
    barrier();
    atomicAdd(a, 1u);
    atomicAdd(a, 1u);
    b = first + s;
    c = a;
}
