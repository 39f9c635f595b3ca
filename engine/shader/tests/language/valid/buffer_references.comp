// from: 1.2
// has: OpMemoryModel PhysicalStorageBuffer64
// has: OpTypeForwardPointer
// has: Aligned 8
#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_ARB_gpu_shader_int64 : require
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; int value; };
layout(push_constant) uniform Roots { Node head; uvec2 address; };
Node skip(Node node) { return node.next + 1; }
void main() {
    for (Node node = head; uint64_t(node) != 0; node = skip(node)) node.value += Node(address)[2].value;
}
