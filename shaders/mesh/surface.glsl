// From a mesh's vertices and material to the description of one point of its surface.

#include "interface.glsl"
#include "lib/brdf.glsl"
#include "material.glsl"

#ifdef DOUBLE_SIDED
float side_seen() { return gl_FrontFacing ? 1.0 : -1.0; }
#else
float side_seen() { return 1.0; }
#endif

// The tangent, bitangent and normal of the side that is seen.
mat3 surface_frame() {
    vec3 normal = safe_normalize(world_normal);
#if defined(TANGENTS)
    vec3 tangent = safe_normalize(world_tangent.xyz - normal * dot(normal, world_tangent.xyz));
    mat3 frame = mat3(tangent, cross(normal, tangent) * sign(world_tangent.w), normal);
#elif defined(FRAME_UV)
    // The directions in which U grows and V shrinks, from how they change across the pixel.
    vec3 across = cross(dFdy(world_position), normal);
    vec3 down = cross(normal, dFdx(world_position));
    float orientation = sign(dot(dFdx(world_position), across));
    vec3 tangent = safe_normalize(across * dFdx(FRAME_UV.x) + down * dFdy(FRAME_UV.x));
    vec3 bitangent = -safe_normalize(across * dFdx(FRAME_UV.y) + down * dFdy(FRAME_UV.y));
    mat3 frame = mat3(tangent * orientation, bitangent * orientation, normal);
#else
    mat3 frame = basis_around(normal);
#endif
    return frame * side_seen();
}

vec3 mapped_normal(mat3 frame, vec4 texel, float scale) {
    return safe_normalize(frame * ((texel.xyz * 2.0 - 1.0) * vec3(scale, scale, 1.0)));
}

Surface material_surface(mat3 frame) {
    Surface s;
    s.position = world_position;
    s.view = toward_eye(world_position);
    s.depth = dot(world_position - view.eye, view.forward);
    s.base_color = material_base_color();
    s.emissive = material.emissive * emissive_texel().rgb;
    s.occlusion = mix(1.0, occlusion_texel().r, material.occlusion_strength);
#ifdef SPECULAR_GLOSSINESS
    s.metallic = 0.0;
    s.roughness = 1.0 - (1.0 - material.roughness) * specular_color_texel().a;
#else
    vec4 texel = metallic_roughness_texel();
    s.metallic = material.metallic * texel.b;
    s.roughness = material.roughness * texel.g;
#endif
#ifdef NORMAL_UV
    s.normal = mapped_normal(frame, normal_texel(), material.normal_scale);
#else
    s.normal = frame[2];
#endif
#ifdef HAS_UV0
    s.uv = vertex_uv0;
#else
    s.uv = vec2(0.0);
#endif
#ifdef UV1
    s.uv1 = vertex_uv1;
#else
    s.uv1 = vec2(0.0);
#endif
#ifdef HAS_COLOR
    s.color = vertex_color;
#else
    s.color = vec4(1.0);
#endif
    return s;
}

Surface finished_surface(mat3 frame) {
    Surface s = material_surface(frame);
#ifdef CUSTOM
    s.instance = instance_value;
    s.local_position = local_position;
    s.tangent = frame[0];
    s.bitangent = frame[1];
    s.screen_uv = gl_FragCoord.xy / view.size;
    Surface given = s;
    surface(s);
    s.normal = safe_normalize(s.normal);
    // Where the point is was settled by the rasteriser.
    s.position = given.position;
    s.view = given.view;
    s.depth = given.depth;
#endif
    return s;
}
