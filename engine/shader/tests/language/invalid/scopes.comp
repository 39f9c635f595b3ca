#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) buffer Data { uint flag; };
void main() {
    controlBarrier(gl_ScopeDevice, gl_ScopeDevice, 0, 0);
    atomicStore(flag, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
    const int BUFFER = gl_StorageSemanticsBuffer;
    atomicCompSwap(flag, 0u, 1u, gl_ScopeDevice, BUFFER, gl_SemanticsRelease, BUFFER, gl_SemanticsAcquire);
    atomicCompSwap(flag, 0u, 1u, gl_ScopeDevice, 0, gl_SemanticsVolatile, 0, 0);
    atomicAdd(flag, 1u, gl_ScopeInvocation, BUFFER, gl_SemanticsAcquire);
    atomicAdd(flag, 1u, 6, 0, 0);
}
