#version 460
// One frame of an emitter. Each invocation has one particle, oldest first: those that there were, then the new ones.

#include "interface.glsl"

layout(local_size_x = 64) in;

// Drag and springs blow up in longer ones.
const float LONGEST_STEP = 1.0 / 16.0;

layout(set = 0, binding = 0) uniform Advance {
    mat4 former_placement;
    mat4 placement;
    vec4 color;
    float time;
    float seconds;
    uint seed;
    // The number of the oldest. A particle's place in the ring is its number, masked.
    uint first;
    uint mask;
    uint old_count;
    uint count;
    // Where in `spans` to report, if anywhere.
    int span;
} advance;

// Particles that are born at even intervals.
struct Birth {
    vec3 shift;
    // The invocation after its last.
    uint end;
    float youngest_age;
    float interval;
};

layout(set = 0, binding = 1, std430) readonly buffer Births { Birth births[]; };
layout(set = 0, binding = 2, std430) buffer Particles { Particle particles[]; };
// For each emitter, how many particles there are from its oldest living one on.
layout(set = 0, binding = 3, std430) buffer Spans { uint spans[]; };

// Mixing matrices alone would shrink an emitter that turns.
vec3 mix_axis(vec3 from, vec3 to, float share) {
    return safe_normalize(mix(from, to, share)) * mix(length(from), length(to), share);
}

Particle newborn(uint index, out float age) {
    uint found = 0u;
    while (found + 1u < uint(births.length()) && births[found].end <= index) found++;
    Birth birth = births[found];
    age = min(birth.youngest_age + birth.interval * float(birth.end - 1u - index), advance.seconds);

    mat4 from = advance.former_placement, to = advance.placement;
    float share = age > 0.0 ? 1.0 - age / advance.seconds : 1.0;
    mat3 axes = mat3(mix_axis(from[0].xyz, to[0].xyz, share), mix_axis(from[1].xyz, to[1].xyz, share),
                     mix_axis(from[2].xyz, to[2].xyz, share));
    emitter_position = mix(from[3].xyz, to[3].xyz, share) + birth.shift;
    time = advance.time - age;
    delta_time = advance.seconds;
    seed_random(advance.seed);

    Particle p = Particle(vec3(0.0), 0.1, advance.color, vec3(0.0), 1.0, vec4(0.0), 0.0, 1.0, 0.0, 0.0);
    spawn(p);
    p.position = emitter_position + axes * p.position;
    p.velocity = axes * p.velocity;
    p.size *= max3(vec3(length(axes[0]), length(axes[1]), length(axes[2])));
    return p;
}

// Half the move comes before the user's forces and half after, which is exact under gravity at any frame rate.
void live(inout Particle p, float seconds) {
    int steps = max(int(ceil(seconds / LONGEST_STEP)), 1);
    float step_seconds = seconds / float(steps);
    for (int left = steps - 1; left >= 0 && p.age < p.lifetime; left--) {
        p.age += step_seconds;
        p.position += p.velocity * (0.5 * step_seconds);
#ifdef CUSTOM_UPDATE
        emitter_position = advance.placement[3].xyz;
        time = advance.time - step_seconds * float(left);
        delta_time = step_seconds;
        seed_random(advance.seed + scrambled(floatBitsToUint(p.age) + 1u));
        if (p.age < p.lifetime) update(p);
#endif
        p.position += p.velocity * (0.5 * step_seconds);
    }
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= advance.count) return;
    particle_number = advance.first + index;
    uint place = particle_number & advance.mask;

    Particle p;
    float seconds = advance.seconds;
    bool is_new = index >= advance.old_count;
    if (is_new) {
        p = newborn(index, seconds);
    } else {
        p = particles[place];
        if (!(p.age < p.lifetime)) return;
    }
    if (is_new || seconds > 0.0) live(p, seconds);

    if (!(p.age < p.lifetime) || any(isnan(p.position)) || any(isinf(p.position))) {
        p.size = p.age = p.lifetime = 0.0;
    } else if (advance.span >= 0) {
        // The plain read spares nearly every invocation the atomic.
        uint span = advance.count - index;
        if (spans[advance.span] < span) atomicMax(spans[advance.span], span);
    }
    particles[place] = p;
}
