// What a user's particles see, in every stage. See docs/particles.md.

#include "lib/math.glsl"
#include "particle.glsl"

float time;
float delta_time;
vec3 emitter_position;
uint particle_number;

uint random_state;

// The output function of PCG (O'Neill 2014), which maps words one to one.
uint scrambled(uint word) {
    word = ((word >> ((word >> 28u) + 4u)) ^ word) * 277803737u;
    return (word >> 22u) ^ word;
}

void seed_random(uint seed) { random_state = scrambled(scrambled(particle_number + 0x9e3779b9u) + seed); }

float random() {
    random_state = random_state * 747796405u + 2891336453u;
    return float(scrambled(random_state) >> 8u) / 16777216.0;
}

float random(float least, float most) { return mix(least, most, random()); }
vec3 random(vec3 least, vec3 most) { return mix(least, most, vec3(random(), random(), random())); }

vec3 random_in_cone(float angle) {
    float height = random(1.0, cos(angle));
    float turn = random(0.0, 2.0 * PI);
    float radius = sqrt(max(1.0 - height * height, 0.0));
    return vec3(radius * cos(turn), height, radius * sin(turn));
}

vec3 random_direction() { return random_in_cone(PI); }
vec3 random_in_sphere() { return random_direction() * pow(max(random(), 1e-9), 1.0 / 3.0); }

vec3 random_in_disc() {
    float turn = random(0.0, 2.0 * PI);
    return vec3(cos(turn), 0.0, sin(turn)) * sqrt(random());
}

#pragma export Particle time delta_time emitter_position particle_number
#pragma export random random_in_cone random_direction random_in_sphere random_in_disc

void spawn(inout Particle p);
void update(inout Particle p);
vec4 look(Particle p, vec2 uv);
