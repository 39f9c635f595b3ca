#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) buffer Data { uint flag; };
void main() {
    controlBarrier(gl_ScopeDevice, gl_ScopeDevice, 0, 0);
    atomicStore(flag, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
}
