//! Live numbers, the loop guard and messages. `engine/render` runs them on devices.

use vulkiln_shader::program::MESSAGES;
use vulkiln_shader::{Compiler, NoIncludes, Optimization, Options, Source, TargetEnv};

use super::{errors, hosted};
use crate::{disassemble, validate};

fn shade(body: &str) -> String {
    format!("uniform int count;\nvoid shade(out vec4 c, vec2 p) {{ c = p.xyxy; {body} }}")
}

#[test]
fn editing_numbers_changes_only_the_data() {
    let guest = |[a, b, c]: [&str; 3]| {
        format!(
            "#define SCALE {a}
            struct Material {{ vec3 color; int id; float gloss; }};
            const float SPEED = {b} * 2.0;
            const vec3 PALETTE[] = vec3[](vec3({a}), vec3({c}, 0.0, 1.0));
            uniform float slider = {c};
            mat2 turn = mat2({a}, {b}, {c}, 1.0);
            float wave(float x) {{ return x > {b} ? sin(x * SPEED) : {c}; }}
            void shade(out vec4 c, vec2 p) {{
                Material m = Material(vec3({c}), 1, SCALE);
                for (float i = 0.0; i < 4.0; i++) p = turn * p + {a};
                c = vec4(PALETTE[int(p.x)] * m.color, pow(wave(p.y) * {b}, 2.0)) * m.gloss * slider;
            }}"
        )
    };
    for level in [Optimization::None, Optimization::Speed] {
        let options = Options::new().live_numbers(true).guard_loops(true).optimization(level);
        let [first, second] =
            [["1.0", "1.0", "1.0"], ["0.0", "-7.25", "3"]].map(|numbers| hosted(guest(numbers), &options));
        assert!(first.spirv() == second.spirv() && first.parameters().data != second.parameters().data);
        let floats: Vec<f32> =
            second.parameters().data.as_chunks().0.iter().map(|&word| f32::from_ne_bytes(word)).collect();
        assert!(floats.contains(&-14.5) && !floats.contains(&4.0) && !floats.contains(&2.0), "{floats:?}");
    }
}

#[test]
fn every_stage_agrees_on_the_data() {
    let host = "#version 450
        void place(inout vec4 position);
        float paint();
        #ifdef GL_VERTEX_SHADER
        void main() { place(gl_Position); }
        #else
        layout(location = 0) out float color;
        void main() { color = paint(); }
        #endif";
    let guest = "uniform sampler2D map;
        float paint() { if (gl_FragCoord.x < 2.0) discard; return texture(map, vec2(3.0), 4.0).x + dFdx(gl_FragCoord.x); }
        void place(inout vec4 position) { position = texture(map, vec2(5.0)) * gl_VertexIndex; }";
    let [vertex, fragment] = ["host.vert", "host.frag"].map(|name| {
        let (host, guest, options) =
            (Source::new(name, host), Source::new("guest", guest), Options::new().live_numbers(true));
        let shader = Compiler::new().compile_hosted(host, guest, &options, &mut NoIncludes).unwrap();
        validate(&shader, TargetEnv::Vulkan1_3).unwrap();
        shader
    });
    assert!(vertex.parameters() == fragment.parameters() && !vertex.parameters().data.is_empty());
}

#[test]
fn only_loops_without_a_proven_bound_are_guarded() {
    for (body, guarded) in [
        ("for (int i = 0; i < 100; i++) { if (c.x > 1.0) break; if (c.y > 1.0) continue; c += 1.0; }", 0),
        ("for (float t = 8.0; t > 0.1; t *= 0.5) c += t;", 0),
        ("for (int i = 0; c.x < 9.0 && i < 64; i++) c += 1.0;", 0),
        ("int i = 0; while (i++ < 9) c += 1.0;", 0),
        ("for (;;) c += 1.0;", 1),
        ("do c += 1.0; while (c.x > 0.0);", 1),
        ("for (int i = 0; i < count; i++) c += 1.0;", 1),
        ("for (int i = 0; i < 10; i--) c += 1.0;", 1),
        ("for (int i = 0; i < 10; i++) { if (c.x > 0.0) i--; }", 1),
        ("for (int i = 0; i < 10;) { if (c.x > 0.0) continue; i++; }", 1),
        ("for (uint i = 9u; i >= 0u; i--) c += 1.0;", 1),
        ("for (float t = 1e9; t < 2e9; t++) c += 1.0;", 1),
        ("for (int i = 0; i < 9999; i++) for (int j = 0; j < 9999; j++) c += 1.0;", 1),
        (
            "while (c.x < 1.0) for (int j = 0; j < 9; j++) while (true) if (c.y > 0.0) break; else if (c.z > 0.0) return;",
            2,
        ),
    ] {
        let shader = hosted(shade(body), &Options::new().guard_loops(true).live_numbers(true));
        let has_buffer = shader.reflection().resources.iter().any(|resource| resource.name == MESSAGES);
        assert_eq!(has_buffer, guarded > 0, "{body}");
        let calls = disassemble(&shader).map(|text| text.matches("OpFunctionCall %bool %may_go_on").count());
        assert!(calls.is_none_or(|calls| calls == guarded), "{calls:?} in {body}");
    }
}

#[test]
fn messages_that_are_off_leave_only_their_effects() {
    let (loud, quiet) = (shade("printf(\"%f %d\", c, count); assert(c.x++ > 0.0, \"low\");"), shade("c.x++ > 0.0;"));
    let options = Options::new().optimization(Optimization::Speed);
    assert_eq!(hosted(&loud, &options).spirv(), hosted(&quiet, &options).spirv());
    let on = options.messages(true);
    assert_eq!(
        hosted(&loud, &on).spirv(),
        hosted(loud.replace("%f", "c: %.2f").replace("printf", "\nprintf"), &on).spirv()
    );
    let plain = |options| crate::compile("a.comp", "#version 460\nvoid main() { assert(true); }", &options).is_ok();
    assert!(!plain(Options::new()) && plain(Options::new().messages(false)));
}

#[test]
fn messages_are_valid_in_every_target_and_memory_model() {
    let code = "void main() { printf(\"%g %u\", mat2(1.0), gl_LocalInvocationID); for (;;) barrier(); }";
    for (target, pragma) in [(TargetEnv::Vulkan1_0, ""), (TargetEnv::Vulkan1_3, "#pragma use_vulkan_memory_model")] {
        let options = Options::new().target(target).messages(true).guard_loops(true);
        validate(&crate::compile("a.comp", &format!("#version 460\n{pragma}\n{code}"), &options).unwrap(), target)
            .unwrap();
    }
}

#[test]
fn formats_are_checked_against_their_arguments() {
    for (call, message) in [
        ("printf(c)", "`printf` takes a format in quotes first"),
        ("printf(\"%f %f\", c)", "the format has more conversions than arguments"),
        ("printf(\"%f\", c, c)", "the format shows 1 of its 2 arguments"),
        ("printf(\"%d\", c)", "`%d` shows whole numbers"),
        ("printf(\"%s\", count)", "`%` must be followed by"),
        ("assert(c.x)", "`assert` needs type `bool`"),
    ] {
        let found = errors(&shade(&format!("{call};")));
        assert!(found.starts_with("folder/guest.glsl:2:") && found.contains(message), "{found}");
    }
}
