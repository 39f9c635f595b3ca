#include <vulkiln/color.glsl>
#include <vulkiln/lib/tone_map.glsl>
#include "common/samples.glsl"

void test_each_space_leads_back() {
    for (int index = 0; index < 200; index++) {
        vec3 rgb = any_point(index);
        assert_near(linear_from_srgb(srgb_from_linear(rgb)), rgb, 1e-5);
        assert_near(rgb_from_hsv(hsv_from_rgb(rgb)), rgb, 1e-5);
        assert_near(linear_from_oklab(oklab_from_linear(rgb)), rgb, 1e-4);
    }
}

void test_the_two_pieces_of_srgb_meet() {
    assert_near(srgb_from_linear(vec3(0.0031307)), srgb_from_linear(vec3(0.0031309)), 1e-5);
}

void test_saturation_keeps_the_luminance_and_a_whole_turn_the_colour() {
    for (int index = 0; index < 50; index++) {
        vec3 rgb = any_point(index);
        assert_near(luminance(with_saturation(rgb, 1.7)), luminance(rgb), 1e-5);
        assert_near(with_hue_turned(rgb, 1.0), rgb, 1e-4);
    }
}

void test_hotter_bodies_are_bluer() {
    for (float kelvin = 1000.0; kelvin < 12000.0; kelvin += 500.0) {
        vec3 cooler = black_body(kelvin), hotter = black_body(kelvin + 500.0);
        assert(hotter.b / hotter.r > cooler.b / cooler.r);
    }
}

// Khronos specifies that below the knee, only the reflection of a dielectric is taken away.
void test_the_neutral_curve_keeps_base_colours() {
    assert_near(tone_map_neutral(vec3(0.5, 0.3, 0.1) + 0.04), vec3(0.5, 0.3, 0.1), 1e-6);
}

void test_tone_curves_rise_and_stay_in_range() {
    vec3 before = vec3(-1.0);
    for (float radiance = 0.001; radiance < 8.0; radiance *= 1.5) {
        vec3 grey = vec3(radiance);
        vec3 shown = vec3(tone_map_neutral(grey).g, tone_map_aces(grey).g, tone_map_agx(grey).g);
        assert(all(greaterThan(shown, before)) && max3(shown) <= 1.0);
        before = shown;
    }
}
