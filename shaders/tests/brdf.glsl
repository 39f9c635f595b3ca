#include <vulkiln/lib/brdf.glsl>

// The facets, seen from above, cover the surface once.
void test_the_distribution_is_normalised() {
    for (float alpha = 0.2; alpha <= 1.0; alpha += 0.2) {
        float sum = 0.0;
        for (float cosine = 0.00025; cosine < 1.0; cosine += 0.0005) sum += ggx_distribution(cosine, alpha) * cosine;
        assert_near(2.0 * PI * sum * 0.0005, 1.0, 0.02);
    }
}

float albedo(float nv, float alpha) {
    vec3 view = vec3(sqrt(1.0 - nv * nv), 0.0, nv);
    float sum = 0.0;
    for (uint index = 0u; index < 512u; index++) {
        vec3 h = ggx_sample(hammersley(index, 512u), alpha), light = reflect(-view, h);
        if (light.z > 0.0) sum += 4.0 * ggx_visibility(nv, light.z, alpha) * light.z * dot(view, h) / h.z;
    }
    return sum / 512.0;
}

void test_no_light_is_made_and_a_mirror_loses_none() {
    for (float nv = 0.1; nv < 1.0; nv += 0.2) {
        assert_near(albedo(nv, 0.002), 1.0, 0.01);
        assert(albedo(nv, 0.3) < 1.0 && albedo(nv, 1.0) < albedo(nv, 0.3));
    }
}

void test_equal_alphas_give_the_round_lobe() {
    vec3 view = normalize(vec3(1, 2, 3)), light = normalize(vec3(-2, 0, 2)), h = normalize(view + light);
    float round_lobe = ggx_distribution(h.z, 0.4) * ggx_visibility(view.z, light.z, 0.4);
    assert_near(ggx_anisotropic(view, light, h, vec2(0.4)), round_lobe, 1e-5);
}

void test_glass_reflects_four_percent() {
    assert_near(schlick(vec3(f0_from_ior(1.5, 1.0)), 1.0, 1.0), vec3(0.04), 1e-6);
}
