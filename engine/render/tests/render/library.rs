//! The shader library for users, run on the GPU.

use vulkiln_device::Format;
use vulkiln_live::ShaderSource;
use vulkiln_render::Toy;
use vulkiln_scene::CustomShader;

use crate::studio::{Picture, SIZE, Studio, assert_near, studio, studio_on_each_driver};

const INCLUDES: &str = "#include <vulkiln/color.glsl>\n#include <vulkiln/noise.glsl>\n#include <vulkiln/sdf.glsl>\n";

/// The picture of an expression, in which `p` runs from -32 to 32 both ways.
fn plot(studio: &mut Studio, functions: &str, expression: &str) -> Picture {
    let entry = format!("vec4 effect(vec2 uv) {{ vec2 p = uv * 64.0 - 32.0; return vec4({expression}, 1.0); }}");
    studio.settings.effects = vec![CustomShader::text("plot.post", format!("{INCLUDES}{functions}\n{entry}"))];
    studio.picture()
}

/// Each expression, and the value that it must have.
const FACTS: &[(&str, &str)] = &[
    ("sdf_circle(vec2(3, 4), 2.0)", "3"),
    ("sdf_sphere(vec3(1, 2, 2), 4.0)", "-1"),
    ("sdf_box(vec2(4, 6), vec2(1, 2))", "5"),
    ("sdf_box(vec2(0.5, 0), vec2(1, 2))", "-0.5"),
    ("sdf_box(vec3(-2, 4, 5), vec3(1, 2, 3))", "3"),
    ("sdf_capsule(vec2(1, 3), vec2(0), vec2(2, 0), 1.0)", "2"),
    ("sdf_capsule(vec3(5, 4, 0), vec3(0), vec3(2, 0, 0), 1.0)", "4"),
    ("sdf_capsule(vec3(3, 4, 0), vec3(0), vec3(0), 1.0)", "4"),
    ("sdf_polygon(vec2(4, -5), 4, 1.0)", "5"),
    ("sdf_polygon(vec2(0, -3), 3, 1.0)", "1"),
    ("sdf_polygon(vec2(0), 6, 2.0)", "-2"),
    ("sdf_cylinder(vec3(0, 6, 4), 1.0, 2.0)", "5"),
    ("sdf_torus(vec3(0, 4, 0), 3.0, 1.0)", "4"),
    ("sdf_plane(vec3(5, 3, 5), vec3(0, 1, 0), 1.0)", "2"),
    ("sdf_union(1.0, 3.0, 0.0), sdf_union(1.0, 3.0, 2.0), sdf_union(1.0, 1.0, 2.0)", "1, 1, 0.5"),
    ("sdf_intersection(1.0, 3.0, 0.0), sdf_difference(-2.0, -1.0, 0.0), sdf_shell(-3.0, 2.0)", "3, 1, 2"),
    ("sdf_repeat(vec3(7, -7, 0.5), vec3(3))", "1, -1, 0.5"),
    ("sdf_coverage(0.0, 2.0), sdf_coverage(-1.0, 2.0), sdf_coverage(0.5, 2.0)", "0.5, 1, 0.25"),
    ("SDF_NORMAL(ball, vec3(3, 0, 4), 0.01)", "0.6, 0, 0.8"),
    ("luminance(vec3(0, 1, 0))", "0.7152"),
    ("srgb_from_linear(vec3(0.001, 0.214041, 1))", "0.01292, 0.5, 1"),
    ("linear_from_hex(0xff8000)", "1, 0.21586, 0"),
    ("rgb_from_hsv(vec3(1.0 / 12.0, 1, 1))", "1, 0.5, 0"),
    ("rgb_from_hsv(vec3(-0.25, 0.5, 0.8))", "0.6, 0.4, 0.8"),
    ("hsv_from_rgb(vec3(0.6, 0.4, 0.8))", "0.75, 0.5, 0.8"),
    ("hsv_from_rgb(vec3(1, 0, 0.5))", "11.0 / 12.0, 1, 1"),
    ("hsv_from_rgb(vec3(0))", "0"),
    ("oklab_from_linear(vec3(0.125))", "0.5, 0, 0"),
    // As CSS Color 4 gives them.
    ("oklab_from_linear(vec3(1, 0, 0))", "0.62796, 0.22486, 0.12585"),
    ("linear_from_oklab(vec3(0.45201, -0.03246, -0.31153))", "0, 0, 1"),
    ("mix_oklab(vec3(0), vec3(1), 0.5)", "0.125"),
    ("with_saturation(vec3(0, 1, 0), 0.0)", "0.7152"),
    ("oklab_from_linear(with_hue_turned(vec3(1, 0, 0), 0.25))", "0.62796, -0.12585, 0.22486"),
    ("black_body(6500.0)", "1"),
    ("black_body(3000.0)", "1, 0.6260, 0.2669"),
    ("perlin_noise(vec2(3, -7)), perlin_noise(vec3(-1, 2, 9)), fractal_noise(vec2(0.3), 0)", "0"),
    ("value_noise(vec2(-3, 4)), value_noise(vec3(-3, 4, 0)), random3(ivec2(-3, 4)).x", "random3(ivec3(-3, 4, 0)).x"),
];

#[test]
fn functions_give_their_known_values() {
    studio_on_each_driver(|mut studio| {
        let case = |(index, (found, wanted))| format!("case {index}: return abs(vec3({found}) - vec3({wanted}));\n");
        let cases: String = FACTS.iter().copied().enumerate().map(case).collect();
        let functions = format!(
            "float ball(vec3 p) {{ return sdf_sphere(p, 1.0); }}
            vec3 error(int index) {{ switch (index) {{ {cases} }} return vec3(1.0); }}"
        );
        // One less the error, so that neither NaN nor a missing effect can pass.
        let picture = plot(&mut studio, &functions, "1.0 - 100.0 * error(int(p.x + 32.0))");
        assert!(FACTS.len() <= SIZE as usize);
        for (fact, (_, pixel)) in FACTS.iter().zip(picture.pixels()) {
            assert!(pixel.min_element() > 0.9, "{fact:?} is off by {}", (1.0 - pixel) / 100.0);
        }
    });
}

/// The mean and the standard deviation of each channel.
fn spread(picture: &Picture) -> [(f32, f32); 3] {
    let mean = |power: i32, channel: usize| {
        picture.pixels().map(|(_, pixel)| pixel[channel].powi(power)).sum::<f32>() / (SIZE * SIZE) as f32
    };
    [0, 1, 2].map(|channel| (mean(1, channel), (mean(2, channel) - mean(1, channel).powi(2)).max(0.0).sqrt()))
}

#[test]
fn noise_is_even_independent_and_continuous() {
    studio(|mut studio| {
        let product = "random3(ivec2(floor(p))).y * random3(ivec2(floor(p)) + ivec2(1, 0)).y";
        let [point, neighbours, cell] =
            spread(&plot(&mut studio, "", &format!("random(p), {product}, cellular_noise(p * 3.0).z")));
        for (mean, deviation) in [point, cell] {
            assert_near(mean, 0.5, 0.02);
            assert_near(deviation, 12f32.sqrt().recip(), 0.01);
        }
        assert_near(neighbours.0, 0.25, 0.015);

        let smooth = "vec3 smooth_noise(vec3 p) {
            return vec3(value_noise(p), 0.5 + 0.5 * perlin_noise(p), 0.5 + 0.5 * fractal_noise(p.xy, 3));
        }";
        for (mean, deviation) in spread(&plot(&mut studio, smooth, "smooth_noise(vec3(p * 1.37, p.x * 0.71))")) {
            assert_near(mean, 0.5, 0.02);
            assert!((0.08..0.25).contains(&deviation), "{deviation}");
        }

        // Across the sides of cells. A distance cannot change faster than the point moves.
        let jump = "vec3 jump(vec3 a, vec3 b) {
            vec2 cells = abs(cellular_noise(a).xy - cellular_noise(b).xy);
            return vec3(distance(smooth_noise(a), smooth_noise(b)) / 8.0, cells);
        }";
        let across = "100.0 * jump(vec3(floor(p.x) - 0.005, p.yy * 0.37), vec3(floor(p.x) + 0.005, p.yy * 0.37))";
        let picture = plot(&mut studio, &format!("{smooth}\n{jump}"), &format!("1.0 - 0.5 * {across}"));
        assert_eq!(picture.pixels().find(|(_, pixel)| pixel.min_element() < 0.49), None);
    });
}

#[test]
fn toys_can_include_all_of_it() {
    studio(|mut studio| {
        let text = format!(
            "{INCLUDES}void mainImage(out vec4 c, vec2 p) {{ c = vec4(rgb_from_hsv(vec3(0.0, 1.0, 1.0)), 1.0); }}"
        );
        let mut toy = Toy::new(ShaderSource::text("toy.frag", text));
        toy.prepare(&mut studio.pipelines, Format::Rgba8Unorm);
        studio.pipelines.wait().unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(format!("{:?}", studio.pipelines.take_events().collect::<Vec<_>>()), "[]");
    });
}
