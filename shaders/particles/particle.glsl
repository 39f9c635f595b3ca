// One particle, as it is stored and as users' programs see it. A dead one has no size and no lifetime.

struct Particle {
    vec3 position;
    float size;
    vec4 color;
    vec3 velocity;
    float additive;
    vec4 custom;
    float age;
    float lifetime;
    float rotation;
    float stretch;
};
