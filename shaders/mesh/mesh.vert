#version 460
// The vertex stage of every pass that draws meshes. Skins and morphs have been applied before, by deform.comp.

#define VARYING out
#define VERTEX_STAGE
#include "varyings.glsl"
#include "instance.glsl"
#include "interface.glsl"
#include "lib/math.glsl"
#include "shadow_maps.glsl"

// The matrices are the rows of an affine transform, so points go on their left.
struct Object {
    mat3x4 placement;
    vec4 instance;
};

layout(set = 0, binding = 1, std430) readonly buffer Objects { Object objects[]; };
#ifdef MOTION
layout(set = 0, binding = 14, std430) readonly buffer PreviousPlacements { mat3x4 previous_placements[]; };
#endif

// The forward pass must come to the very depths that the occluders' pass wrote.
invariant gl_Position;

layout(location = 0) in uint instance;
layout(location = 1) in vec3 position;
#if defined(SHADED) || defined(CUSTOM_VERTEX)
layout(location = 2) in vec2 normal;
#endif
#ifdef TANGENTS
layout(location = 3) in vec4 tangent;
#endif
#ifdef COLORS
layout(location = 4) in vec4 color;
#endif
#ifdef UV0
layout(location = 5) in vec2 uv0;
#endif
#ifdef UV1
layout(location = 6) in vec2 uv1;
#endif
#ifdef UV2
layout(location = 7) in vec2 uv2;
#endif
#ifdef UV3
layout(location = 8) in vec2 uv3;
#endif
#ifdef MOTION
layout(location = 9) in vec3 previous_position;
#endif

uint object = object_of(instance);

Vertex mesh_vertex(vec3 from, mat3x4 placement) {
    Vertex v = Vertex(from, vec3(0.0), vec2(0.0), vec4(1.0), objects[object].instance, mat4(transpose(placement)));
#if defined(SHADED) || defined(CUSTOM_VERTEX)
    v.normal = octahedral_decode(normal);
#endif
#ifdef UV0
    v.uv = uv0;
#endif
#ifdef COLORS
    v.color = color;
#endif
#ifdef CUSTOM_VERTEX
    vertex(v);
#endif
    return v;
}

void main() {
    mat3x4 placement = objects[object].placement;
    Vertex v = mesh_vertex(position, placement);
    vec3 world = vec4(v.position, 1.0) * placement;
    gl_Position = view.clip_from_world * vec4(world, 1.0);

#ifdef SHADED
    mat3 linear = transpose(mat3(placement));
    float handedness;
    world_position = world;
    vec3 outward = safe_normalize(normal_matrix(linear, handedness) * v.normal);
    world_normal = outward;
#ifdef CUSTOM
    local_position = position;
    instance_value = v.instance;
#endif
#endif
#ifdef SUN_SHADOWS
    sun_position = shadows.sun_from_world * (world - view.eye);
    sun_normal = shadows.sun_from_world * outward * shadows.first_texel;
#endif
#if defined(SUN_SHADOWS) || defined(LOCAL_SHADOWS)
    shadow_slack = (instance & SIMPLIFIED) != 0u ? view.detail_slack * gl_Position.w : 0.0;
#endif
#ifdef TANGENTS
    world_tangent = vec4(safe_normalize(linear * tangent.xyz), tangent.w * handedness);
#endif
#ifdef VOLUME
    object_scale = (length(linear[0]) + length(linear[1]) + length(linear[2])) / 3.0;
#endif
#ifdef HAS_COLOR
    vertex_color = v.color;
#endif
#ifdef HAS_UV0
    vertex_uv0 = v.uv;
#endif
#ifdef UV1
    vertex_uv1 = uv1;
#endif
#ifdef UV2
    vertex_uv2 = uv2;
#endif
#ifdef UV3
    vertex_uv3 = uv3;
#endif
#ifdef MOTION
    time = view.previous_time;
    placement = previous_placements[object];
    vec3 previous_world = vec4(mesh_vertex(previous_position, placement).position, 1.0) * placement;
    previous_clip = view.previous_clip_from_world * vec4(previous_world, 1.0);
#endif
#ifdef POINTS
    gl_PointSize = 1.0;
#endif
}
