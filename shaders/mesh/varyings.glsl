// What the vertex stage hands to the fragment stage. VARYING is `out` in one and `in` in the other.

// A vertex hook can give colours and coordinates to a mesh that has none.
#if defined(COLORS) || defined(CUSTOM_VERTEX)
#define HAS_COLOR
#endif
#if defined(UV0) || defined(CUSTOM_VERTEX)
#define HAS_UV0
#endif

#ifdef SHADED
layout(location = 0) VARYING vec3 world_position;
layout(location = 1) VARYING vec3 world_normal;
#endif
#ifdef TANGENTS
layout(location = 2) VARYING vec4 world_tangent;
#endif
#ifdef HAS_COLOR
layout(location = 3) VARYING vec4 vertex_color;
#endif
#ifdef HAS_UV0
layout(location = 4) VARYING vec2 vertex_uv0;
#endif
#ifdef UV1
layout(location = 5) VARYING vec2 vertex_uv1;
#endif
#ifdef UV2
layout(location = 6) VARYING vec2 vertex_uv2;
#endif
#ifdef UV3
layout(location = 7) VARYING vec2 vertex_uv3;
#endif
#ifdef VOLUME
layout(location = 8) flat VARYING float object_scale;
#endif
#ifdef MOTION
layout(location = 9) VARYING vec4 previous_clip;
#endif
#if defined(CUSTOM) && defined(SHADED)
layout(location = 10) VARYING vec3 local_position;
layout(location = 11) flat VARYING vec4 instance_value;
#endif
#ifdef SUN_SHADOWS
// In the sun's space. The normal is as long as a texel of the first cascade is wide.
layout(location = 12) VARYING vec3 sun_position;
layout(location = 13) VARYING vec3 sun_normal;
#endif
#if defined(SUN_SHADOWS) || defined(LOCAL_SHADOWS)
// How far above the surface shadows are looked up, since a simpler level may lie inside the one that casts them.
layout(location = 14) VARYING float shadow_slack;
#endif
