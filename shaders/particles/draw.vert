#version 460
// Turns particles toward the camera. There are no instances, which are slow when they are this small.

#define VARYING out
#include "lib/lighting.glsl"
#include "lib/view.glsl"
#include "particle.glsl"
#include "varyings.glsl"

layout(set = 0, binding = 1, std430) readonly buffer Particles { Particle particles[]; };

#ifdef CUSTOM_LOOK
const uint CORNERS = 6u;
vec2 corner_at(uint index) { return vec2((uvec2(0x16u, 0x34u) >> index) & 1u) * 2.0 - 1.0; }
#else
// One triangle around a dot has a third more pixels than a square, and half the vertices and set-up.
const uint CORNERS = 3u;
vec2 corner_at(uint index) { return vec2((float(index) - 1.0) * sqrt(3.0), index == 1u ? 2.0 : -1.0); }
#endif

void main() {
    uint index = uint(gl_VertexIndex) / CORNERS;
    uint place = (drawn.first + index) & drawn.mask;
    vec2 corner = corner_at(uint(gl_VertexIndex) - index * CORNERS);
    vec3 position = particles[place].position;
    float size = particles[place].size;
    float depth = dot(position - view.eye, view.forward);

    // One that could fall between pixels would twinkle, so it is drawn wider and fainter.
    float pixel = 2.0 * view.half_extent.y / view.size.y * (view.orthographic ? 1.0 : depth);
    vec2 wanted = vec2(0.5 * size);
    vec2 along = vec2(1.0, 0.0);
#ifdef CUSTOM_LOOK
    along = vec2(cos(particles[place].rotation), sin(particles[place].rotation));
#endif
#ifdef STRETCH
    vec3 trail = particles[place].velocity * particles[place].stretch;
    if (!view.orthographic) trail -= (position - view.eye) * (dot(trail, view.forward) / max(depth, 1e-6));
    vec2 seen = vec2(dot(trail, view.right), dot(trail, view.up));
    if (length(seen) > 1e-6) along = normalize(seen);
    wanted.x += 0.5 * length(seen);
#endif
    vec2 radii = max(wanted, pixel);
    vec2 offset = mat2(along, -along.y, along.x) * (corner * radii);
    vec4 center = view.clip_from_world * vec4(position, 1.0);
    vec4 clip = center + view.clip_from_world * vec4(view.right * offset.x + view.up * offset.y, 0.0);

    // One clipped vertex sends thousands down Mesa's slow path. So what is dead or unseen shrinks to a point inside the
    // view, and what lies on the picture's edge lands in the viewport's margin.
    vec2 reach = center.w * (1.0 + 2.0 * length(radii) / (pixel * view.size));
    bool is_seen = all(lessThan(abs(center.xy), reach)) && center.z >= 0.0 && center.z <= center.w;
    clip.xy *= drawn.picture_share;
    gl_Position = is_seen && size > 0.0 && size < FARTHEST ? clip : vec4(0.0, 0.0, 0.5, 1.0);

    shape = vec4(corner, wanted.x / radii.x * wanted.y / radii.y, saturate(particles[place].additive));
    color = particles[place].color;
#ifdef FOG
    vec3 direction = -toward_eye(position);
    float distance = depth / dot(direction, view.forward);
    vec3 start = position - direction * distance;
    fog.rgb = through_fog(vec3(0.0), start, direction, distance);
    fog.a = through_fog(vec3(1.0), start, direction, distance).r - fog.r;
#endif
#ifdef CUSTOM_LOOK
    Particle p = particles[place];
    position_and_size = vec4(position, size);
    velocity = p.velocity;
    custom = p.custom;
    age_lifetime_rotation_stretch = vec4(p.age, p.lifetime, p.rotation, p.stretch);
    number = drawn.first + index;
#endif
}
