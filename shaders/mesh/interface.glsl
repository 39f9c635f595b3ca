// What a user's surface sees and defines. Every stage that hosts one exports the same names, since all check one text.
//
// CUSTOM: the material has a surface. CUSTOM_VERTEX, CUSTOM_LIGHT: it has that hook. READS_SCENE: it is blended, and
// looks at what is behind it.

#include "lib/view.glsl"

struct Surface {
    vec4 base_color;
    float metallic;
    float roughness;
    float occlusion;
    vec3 normal;
    vec3 emissive;
    vec3 position;
    // Toward the eye.
    vec3 view;
    vec2 uv;
    vec2 uv1;
    vec4 color;
    vec4 instance;
    vec3 local_position;
    vec3 tangent;
    vec3 bitangent;
    vec2 screen_uv;
    float depth;
};

struct Vertex {
    vec3 position;
    vec3 normal;
    vec2 uv;
    vec4 color;
    vec4 instance;
    mat4 placement;
};

struct Light {
    vec3 direction;
    vec3 color;
    float attenuation;
};

float time = view.time;

// The vertex stage hosts only a surface that has a vertex hook, so that editing any other leaves it alone.
#if defined(CUSTOM_VERTEX) || (defined(CUSTOM) && !defined(VERTEX_STAGE))
#pragma export Surface Vertex Light time

void surface(inout Surface s);
#ifdef CUSTOM_VERTEX
void vertex(inout Vertex v);
#endif
#ifdef CUSTOM_LIGHT
vec3 light(Surface s, Light l);
#endif

#if defined(READS_SCENE) && !defined(FORWARD_PASS)
// Nothing has been drawn yet.
vec4 scene_color(vec2 uv) { return vec4(0.0); }
float scene_depth(vec2 uv) { return FARTHEST; }
#pragma export scene_color scene_depth
#endif
#endif
