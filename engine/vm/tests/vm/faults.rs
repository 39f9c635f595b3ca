//! What stops a program, and what is refused.

use super::*;

#[test]
fn an_index_outside_its_array_names_the_line_and_the_first_call() {
    let file = functions(
        "const int TABLE[3] = int[](4, 5, 6);
        int pick(int index) {
            return index < 0 ? 0 : TABLE[index];
        }
        float component(int index) { return vec2(1, 2)[index]; }",
    );
    let mut indices = vec![-1; 100_000];
    (indices[70_000], indices[90_000]) = (3, 8);
    let found = fault(file.map::<_, i32>("pick", &indices));
    assert_eq!((found.cause(), found.invocation()[0]), (&Cause::Index { index: 3, length: 3 }, 70_000));
    assert_eq!(found.location().unwrap().to_string(), "test.glsl:3:36");
    assert_eq!(fault(file.call::<_, f32>("component", -1)).cause(), &Cause::Index { index: -1, length: 2 });
}

#[test]
fn a_short_buffer_is_a_fault_unless_access_is_robust() {
    let kernel = kernel(
        "comp",
        "layout(binding = 0) buffer Data { uint which; uint fixed_part[3]; uint rest[]; };
        void main() {
            if (which == 0u) fixed_part[2] = 7u;
            else rest[which] = 7u;
        }",
    );
    let run = |words: &[u32], robust| {
        let buffer = Buffer::new(bytemuck::cast_slice(words));
        kernel
            .dispatch(kernel.bindings().robust(robust).buffer("Data", &buffer).unwrap(), [1; 3])
            .map(|_| buffer.words())
    };
    assert_eq!(
        fault(run(&[0, 0], false)).to_string().lines().next(),
        Some("test.comp:3:30: byte 15 is outside a buffer of 8 bytes")
    );
    assert_eq!(fault(run(&[2, 0, 0, 0, 0, 0], false)).cause(), &Cause::Index { index: 2, length: 2 });
    assert_eq!(run(&[0, 0], true).unwrap(), [0, 0]);
    assert_eq!(fault(kernel.dispatch(&kernel.bindings(), [1; 3])).cause(), &Cause::Unbound("Data".into()));
}

#[test]
fn the_endless_loop_is_blamed_and_not_one_inside_or_around_it() {
    let kernel = kernel(
        "frag",
        "layout(location = 0) out float sum;
        void main() {
            for (int outer = 0; outer < int(gl_FragCoord.y) + 3; outer++)
                while (gl_FragCoord.x > 20.0 && sum >= 0.0)
                    for (int inner = 0; inner < 100; inner++) sum += 1.0;
        }",
    );
    let found = fault(kernel.shade(kernel.bindings().loop_budget(100_000), [400, 400], &|_, _| {}));
    assert_eq!((found.cause(), found.place().unwrap().line), (&Cause::EndlessLoop { passes: 100_000 }, 4));
    assert_eq!(found.invocation(), [20, 0, 0]);
}

#[test]
fn a_failed_assertion_shows_the_operands_that_were_evaluated() {
    let file = functions(
        "float checked(float x) { assert(x < 100.0); return x; }
        void both(float a, vec2 b) { assert(a > 0.0 && checked(b.x) == a + 1.0); }
        void near(mat2 m) { assert_near(m, mat2(1), 0.1); }",
    );
    let operands =
        |fault: Box<Fault>| fault.operands().map(|(text, value)| format!("{text} = {value}")).collect::<Vec<_>>();
    let both = |a: f32, b: f32| file.call::<_, ()>("both", (a, glam::vec2(b, 0.0)));
    assert_eq!(operands(fault(both(-1.0, 5.0))), ["a = -1.0"]);
    assert_eq!(operands(fault(both(1.0, 5.0))), ["a = 1.0", "checked(b.x) = 5.0", "a + 1.0 = 2.0"]);
    assert_eq!(operands(fault(both(1.0, 500.0))), ["x = 500.0"]);
    both(1.0, 2.0).unwrap();
    let near = |corner| file.call::<_, ()>("near", glam::Mat2::from_cols_array(&[1.05, 0.0, 0.0, corner]));
    near(0.95).unwrap();
    assert_eq!(operands(fault(near(f32::NAN))), ["m = ((1.05, 0.0), (0.0, NaN))"]);
}

#[test]
fn what_is_not_core_glsl_or_too_large_is_refused_by_name() {
    let cases = [
        ("geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() {}", "a geometry shader"),
        (
            "comp",
            "#extension GL_EXT_debug_printf : require\nvoid main() { debugPrintfEXT(\"x\"); }",
            "`debugPrintfEXT`",
        ),
        (
            "comp",
            "shared float all[100000000]; void main() { all[gl_LocalInvocationIndex] = 1.0; }",
            "more than 262144 numbers",
        ),
        (
            "vert",
            "void main() { float all[100000000]; all[gl_VertexIndex] = 1.0; gl_PointSize = all[gl_InstanceIndex]; }",
            "more than 262144 numbers",
        ),
        (
            "frag",
            "#extension GL_ARB_fragment_shader_interlock : require\nvoid main() { beginInvocationInterlockARB(); endInvocationInterlockARB(); }",
            "`beginInvocationInterlockARB`",
        ),
    ];
    for (extension, text, name) in cases {
        let message = compile(extension, text).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains("cannot run on the CPU"), "{message}");
    }
}

#[test]
fn bindings_that_do_not_fit_are_errors() {
    let text = "layout(binding = 0) uniform isampler2D maps[2]; layout(location = 0) out ivec4 color;
        void main() { color = texture(maps[1], vec2(0)); }";
    let (kernel, other) = (kernel("frag", text), kernel("frag", text));
    let floats = Texture::new(Format::R32_FLOAT, Extent::new(1, 1, 1), &[[0; 4]]).unwrap();
    let integers = Texture::new(Format::from_vulkan_number(99).unwrap(), Extent::new(1, 1, 1), &[[0; 4]]).unwrap();
    let bind = |name, texture| kernel.bindings().texture(name, texture, Sampler::NEAREST).unwrap_err().to_string();
    assert_eq!(bind("map", &integers), "the shader has no resource `map`");
    assert_eq!(bind("maps[2]", &integers), "`maps` has no element 2");
    assert_eq!(bind("maps", &floats), "`maps` cannot take a texture of this format and shape");
    assert_eq!(fault(kernel.shade(&kernel.bindings(), [1, 1], &|_, _| {})).cause(), &Cause::Unbound("maps[1]".into()));
    assert!(matches!(kernel.shade(&other.bindings(), [1, 1], &|_, _| {}), Err(Error::Mismatch(_))));
    assert!(matches!(kernel.shade(&kernel.bindings(), [u32::MAX; 2], &|_, _| {}), Err(Error::Mismatch(_))));
    assert!(matches!(kernel.dispatch(&kernel.bindings(), [1; 3]), Err(Error::Mismatch(_))));
    assert!(Texture::new(Format::R32_FLOAT, Extent::new(2, 1, 1), &[[0; 4]]).is_err());
}
