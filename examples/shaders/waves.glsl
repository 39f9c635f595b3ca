// The sea, for the GPU (sea.surface) and for the CPU (buoys.rs) alike. `vulkiln test` runs its test.

// The point of the surface above a place, and its normal.
vec3 wave(vec2 place, float seconds, out vec3 normal) {
    float height = 0.0;
    float amplitude = 0.28, frequency = 0.7;
    vec2 slope = vec2(0.0);
    for (int index = 0; index < 5; index++) {
        vec2 direction = vec2(cos(2.4 * index), sin(2.4 * index));
        // On deep water, long waves travel faster.
        float phase = frequency * dot(direction, place) - sqrt(9.81 * frequency) * 0.6 * seconds;
        height += amplitude * sin(phase);
        slope += amplitude * frequency * cos(phase) * direction;
        amplitude *= 0.52;
        frequency *= 1.6;
    }
    normal = normalize(vec3(-slope.x, 1.0, -slope.y));
    return vec3(place.x, height, place.y);
}

void test_the_normal_is_square_to_the_surface() {
    vec3 normal, unused;
    vec3 here = wave(vec2(1.0, 2.0), 3.0, normal);
    assert_near(dot(normal, normalize(wave(vec2(1.001, 2.001), 3.0, unused) - here)), 0.0, 0.002);
}
