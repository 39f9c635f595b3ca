// from: 1.1
// has: OpMemoryModel Logical Vulkan
// has: MakePointerAvailable
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) devicecoherent buffer Data { uint flag; uint value; };
void main() {
    value = 1u;
    atomicStore(flag, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}
