#version 460
// Applies morph targets and then a skin to a mesh's vertices, once a pose. Every pass then draws an ordinary mesh.

#include "lib/math.glsl"

layout(local_size_x = 64) in;

// Set on the joint of each influence but a vertex's last that has any weight.
const uint MORE_FOLLOW = 1u << 31u;

// Offsets and strides are in words. A vertex is a position, a normal, perhaps a tangent, and words that do not change.
layout(push_constant) uniform Mesh {
    uint vertex_count;
    uint stride;
    bool has_tangents;
    uint influence_start;
    uint influences_per_vertex;
    uint morph_count;
} mesh;

// Where a target's offsets start. Zero means that it has none of that kind.
struct Morph {
    uint positions;
    uint normals;
    uint tangents;
    float weight;
};

layout(set = 0, binding = 0, std430) readonly buffer Source { uint source[]; };
layout(set = 0, binding = 1, std430) readonly buffer Morphs { Morph morphs[]; };
layout(set = 0, binding = 2, std430) readonly buffer Joints { mat3x4 joints[]; };
layout(set = 0, binding = 3, std430) writeonly buffer Posed { uint posed[]; };

vec3 read_vector(uint at) { return uintBitsToFloat(uvec3(source[at], source[at + 1u], source[at + 2u])); }

vec3 morph_offset(uint start, uint vertex) { return start == 0u ? vec3(0.0) : read_vector(start + 3u * vertex); }

void main() {
    uint vertex = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x;
    if (vertex >= mesh.vertex_count) return;
    uint at = vertex * mesh.stride;
    vec3 position = read_vector(at);
    vec3 normal = octahedral_decode(unpackSnorm2x16(source[at + 3u]));
    vec4 tangent = mesh.has_tangents ? unpackSnorm4x8(source[at + 4u]) : vec4(0.0);

    for (uint index = 0u; index < mesh.morph_count; index++) {
        Morph morph = morphs[index];
        position += morph.weight * morph_offset(morph.positions, vertex);
        normal += morph.weight * morph_offset(morph.normals, vertex);
        tangent.xyz += morph.weight * morph_offset(morph.tangents, vertex);
    }

    if (mesh.influences_per_vertex > 0u) {
        mat3x4 skin = mat3x4(0.0);
        uint influence = mesh.influence_start + 2u * vertex * mesh.influences_per_vertex;
        // The test is at the top, because lavapipe 22 loses the last pass of an invocation that leaves a `do` early.
        for (uint joint = MORE_FOLLOW; joint >= MORE_FOLLOW; influence += 2u) {
            joint = source[influence];
            skin += joints[joint & ~MORE_FOLLOW] * uintBitsToFloat(source[influence + 1u]);
        }
        mat3 linear = transpose(mat3(skin));
        float handedness;
        position = vec4(position, 1.0) * skin;
        normal = normal_matrix(linear, handedness) * normal;
        tangent = vec4(linear * tangent.xyz, tangent.w * handedness);
    }

    for (uint axis = 0u; axis < 3u; axis++) posed[at + axis] = floatBitsToUint(position[axis]);
    posed[at + 3u] = packSnorm2x16(octahedral_encode(normal));
    if (mesh.has_tangents) posed[at + 4u] = packSnorm4x8(vec4(safe_normalize(tangent.xyz), tangent.w));
}
