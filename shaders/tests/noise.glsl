#include <vulkiln/noise.glsl>
#include "common/samples.glsl"

void test_one_changed_bit_changes_half_of_a_hash() {
    int changed = 0;
    for (uint seed = 0u; seed < 512u; seed++) {
        ivec3 bits = bitCount(hash(uvec3(seed, 5, 9)) ^ hash(uvec3(seed, 5, 9u ^ 1u << seed % 16u)));
        changed += bits.x + bits.y + bits.z;
    }
    assert_near(changed / 512.0, 48.0, 1.0);
}

void test_noise_stays_in_its_range() {
    for (int index = 0; index < 300; index++) {
        vec3 p = 2000.0 * any_point(index) - 1000.0, cells = cellular_noise(p);
        assert_near(value_noise(p), 0.5, 0.5);
        assert_near(vec2(perlin_noise(p), fractal_noise(p, 4)), vec2(0.0), 1.0);
        assert(0.0 <= cells.x && cells.x <= cells.y && cells.y <= 1.0);
    }
}

void test_noise_has_no_seam_at_zero() {
    for (int index = 0; index < 50; index++) {
        vec2 along = 9.0 * any_point(index).xy;
        assert_near(value_noise(vec3(-1e-4, along)), value_noise(vec3(1e-4, along)), 1e-3);
        assert_near(perlin_noise(vec3(-1e-4, along)), perlin_noise(vec3(1e-4, along)), 1e-3);
    }
}
