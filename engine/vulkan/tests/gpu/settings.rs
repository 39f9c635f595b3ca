//! The effect of each setting of a compile, as the GPU shows it.

use spirv::{Decoration, Op};
use vulkiln_shader::settings::{Capability, TARGET_SIZE};
use vulkiln_testing::{Needs, gpu_test, on_each_driver};

use super::*;

/// Covers the target at a W of 4. `place` runs from 0 at the top left to 1 at the bottom right.
const SCREEN: &str = "
    layout(location = 0) out vec2 place;
    void main() {
        place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
        gl_Position = vec4(place * 2.0 - 1.0, 0.5, 1.0) * 4.0;
    }";

fn text(declarations: &str, color: &str) -> String {
    format!(
        "{declarations}
        layout(location = 0) in vec2 place; layout(location = 0) out vec4 color;
        void main() {{ color = vec4({color}); }}"
    )
}

fn painter(declarations: &str, color: &str, options: &Options) -> Shader {
    stage_with("frag", &text(declarations, color), options)
}

fn state() -> GraphicsState {
    GraphicsState::new().color(Format::Rgba32Float, Blend::REPLACE)
}

fn build(device: &Device, fragment: &Shader) -> Pipeline {
    pipeline(device, &[&stage("vert", SCREEN), fragment], &state())
}

fn try_paint(
    device: &mut Device,
    pipeline: &Pipeline,
    [width, height]: [u32; 2],
    bind: impl FnOnce(&mut RenderPass<'_>),
) -> Result<Vec<f32>> {
    let picture = target(device, Format::Rgba32Float, width, height);
    device.render_pass(&RenderTargets::new("test").color(ColorTarget::overwrite(picture)), |pass| {
        pass.set_pipeline(pipeline);
        bind(pass);
        pass.draw(0..3, 0..1);
    })?;
    Ok(read_floats(device, picture))
}

/// The colour of a picture of one pixel, in which `place` is one half.
fn pixel(device: &mut Device, fragment: &Shader) -> Vec<f32> {
    try_paint(device, &build(device, fragment), [1, 1], |_| {}).unwrap()
}

/// The operands of each instruction of one kind.
fn instructions(shader: &Shader, op: Op) -> Vec<&[u32]> {
    let (mut words, mut found) = (&shader.spirv()[5..], Vec::new());
    while let Some(first) = words.first() {
        let instruction = words.split_off(..*first as usize >> 16).unwrap();
        found.extend((instruction[0] & 0xffff == op as u32).then_some(&instruction[1..]));
    }
    found
}

#[test]
fn the_flip_counts_rows_and_derivatives_from_the_bottom_of_each_target() {
    on_each_driver(Needs::new(), |device| {
        for (flip, level) in [(false, LEVELS[0]), (true, LEVELS[0]), (true, LEVELS[1])] {
            let options = Options::new().flip_frag_y(flip).optimization(level);
            let shader = painter("", "gl_FragCoord.xy, dFdy(place.y), dFdy(gl_FragCoord.y)", &options);
            assert_eq!(shader.dependencies().target_size, flip);
            let pipeline = build(device, &shader);
            for height in [2.0, 8.0] {
                let row = |row| match row as f32 + 0.5 {
                    y if flip => [0.5, height - y, -1.0 / height, 1.0],
                    y => [0.5, y, 1.0 / height, 1.0],
                };
                let found = try_paint(device, &pipeline, [1, height as u32], |_| {}).unwrap();
                assert_near(&found, &(0..height as u32).flat_map(row).collect::<Vec<_>>(), 1e-4);
            }
        }
    });
}

#[test]
fn inverting_w_gives_the_clip_coordinate_back() {
    on_each_driver(Needs::new(), |device| {
        for (invert, w) in [(false, 0.25), (true, 4.0)] {
            let shader = painter("", "gl_FragCoord", &Options::new().invert_frag_w(invert));
            assert_near(&pixel(device, &shader), &[0.5, 0.5, 0.5, w], 1e-3);
        }
    });
}

#[test]
fn forced_precision_keeps_bits_and_range_that_half_floats_lack() {
    on_each_driver(Needs::new(), |device| {
        let declarations = "precision mediump float;
            lowp float add(mediump float a, lowp float b) { mediump float sum = a + b; return sum; }";
        let color = "add(place.x, 4096.0), add(place.x, 1e5), add(place.x, 0.0001220703125), 0";
        let [relaxed, forced] =
            [false, true].map(|on| painter(declarations, color, &Options::new().force_high_precision(on)));
        let is_relaxed =
            |shader| instructions(shader, Op::Decorate).iter().any(|it| it[1] == Decoration::RelaxedPrecision as u32);
        assert!(is_relaxed(&relaxed) && !is_relaxed(&forced));
        assert_near(&pixel(device, &forced), &[4096.5, 100_000.5, 0.5 + 1.0 / 8192.0, 0.0], 1e-6);
    });
}

#[test]
fn narrowing_rounds_floats_and_wraps_integers() {
    let declarations = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        float single(float x) { return x; }
        int wrapped(int wide) { int16_t narrow = wide; return narrow; }";
    // A float has 24 bits, so it keeps the first small term and loses the second.
    let color = "single(place.x + 1.0lf / (1 << 24)) - 0.5, single(place.x + 1.0lf / (1 << 30)) - 0.5,
        wrapped(int(place.x * 140000.0)), wrapped(int(place.x * 80000.0))";
    let refused = format!("#version 460\n{}", text(declarations, color));
    assert!(Compiler::new().compile(Source::new("a.frag", &refused), &Options::new(), &mut NoIncludes).is_err());
    let shader = painter(declarations, color, &Options::new().allow_narrowing(true));
    gpu_test(Needs::new().shader(&shader), |device| {
        assert_eq!(pixel(device, &shader), [0.5f32.powi(24), 0.0, 70000.0 - 65536.0, 40000.0 - 65536.0]);
    });
}

#[test]
fn the_texture_bias_moves_only_lookups_that_pick_their_own_mip() {
    on_each_driver(Needs::new(), |device| {
        let levels =
            device.create_texture(&TextureDescription::new("levels", Format::R32Float, 16, 16).all_mips()).unwrap();
        (0..5).for_each(|mip| device.clear_texture(levels.mip(mip), [mip as f32; 4]).unwrap());
        let nearest = SamplerDescription::NEAREST.filters(Filter::Nearest, Filter::Nearest, Some(Filter::Nearest));
        let levels = levels.sampled(device.sampler(&nearest).unwrap());
        let color = "texture(levels, place).r, texture(levels, place, 1.0).r, textureLod(levels, place, 1.0).r,
            textureProj(levels, vec3(place, 2.0)).r";
        // Four texels fall on a pixel along each axis, which is mip 2, or two in the projection.
        for bias in [0.0, -1.0, 1.0] {
            let shader =
                painter("layout(binding = 0) uniform sampler2D levels;", color, &Options::new().texture_bias(bias));
            let found = try_paint(device, &build(device, &shader), [4, 4], |pass| pass.set("levels", levels)).unwrap();
            assert_eq!(found, [2.0 + bias, 3.0 + bias, 1.0, 1.0 + bias].repeat(16), "with a bias of {bias}");
        }
    });
}

const FUNCTIONS: &str = "
    float twice(float x) { return x + x; }
    float cubic(float x) { return ((2.0 * x + 3.0) * x + 5.0) * x + floor(x * 7.0) * abs(x - 1.0) - fract(x) * sqrt(x * x); }
    float unused(float x) { return x * 9.0; }";
const CALLS: &str = "twice(place.x), twice(place.y + 1.0), cubic(place.x), cubic(place.y * 4.0)";
const RESULTS: [f32; 4] = [1.0, 3.0, 4.75, 52.0];

#[test]
fn the_inline_threshold_decides_which_calls_stay() {
    gpu_test(Needs::new(), |device| {
        for (threshold, calls) in [(0, 4), (6, 2), (100, 0)] {
            let options = Options::new().optimization(Optimization::Speed).inline_threshold(threshold);
            let shader = painter(FUNCTIONS, CALLS, &options);
            assert_eq!(instructions(&shader, Op::FunctionCall).len(), calls, "with a threshold of {threshold}");
            assert_near(&pixel(device, &shader), &RESULTS, 1e-4);
        }
    });
}

#[test]
fn dead_functions_are_kept_on_request_and_change_nothing() {
    gpu_test(Needs::new(), |device| {
        for (level, keep, functions) in
            [(LEVELS[0], false, 3), (LEVELS[0], true, 4), (LEVELS[1], false, 1), (LEVELS[1], true, 4)]
        {
            let options = Options::new().optimization(level).inline_threshold(100).keep_dead_functions(keep);
            let shader = painter(FUNCTIONS, CALLS, &options);
            assert_eq!(instructions(&shader, Op::Function).len(), functions, "{level:?}, keeping: {keep}");
            assert_near(&pixel(device, &shader), &RESULTS, 1e-4);
        }
    });
}

#[test]
fn verifying_passes_and_leaves_the_shader_as_it_is() {
    gpu_test(Needs::new(), |device| {
        for level in LEVELS {
            let [plain, verified] =
                [false, true].map(|on| painter(FUNCTIONS, CALLS, &Options::new().optimization(level).verify(on)));
            assert_eq!(plain.spirv(), verified.spirv());
            assert_near(&pixel(device, &verified), &RESULTS, 1e-4);
        }
    });
}

#[test]
fn capabilities_read_the_same_folded_and_specialised() {
    on_each_driver(Needs::new(), |device| {
        let capabilities = device.capabilities().clone();
        let names: Vec<_> = Capability::ALL.iter().map(|it| format!("float({})", it.name())).collect();
        let color = format!("float[]({})[int(gl_FragCoord.x)]", names.join(", "));
        let expected: Vec<_> = Capability::ALL.iter().flat_map(|&it| [capabilities.value(it) as f32; 4]).collect();
        for (options, constants) in [(Options::new(), names.len()), (capabilities.shader_options(Options::new()), 0)] {
            let shader = painter("", &color, &options);
            assert_eq!(shader.reflection().specialization_constants.len(), constants);
            assert_eq!(try_paint(device, &build(device, &shader), [names.len() as u32, 1], |_| {}).unwrap(), expected);
        }

        // The values are the driver's own: all three draw on the CPU, and tell a shader their subgroup's size.
        let color = "vulkiln_IsSoftware, vulkiln_SubgroupSize == gl_SubgroupSize, vulkiln_MaxTextureSize > 4096u, 0";
        let shader = painter("#extension GL_KHR_shader_subgroup_basic : require", color, &Options::new());
        assert_eq!(pixel(device, &shader), [1.0, 1.0, 1.0, 0.0]);
        let pretending =
            pipeline(device, &[&stage("vert", SCREEN), &shader], &state().constant("vulkiln_IsSoftware", false));
        assert_eq!(try_paint(device, &pretending, [1, 1], |_| {}).unwrap()[0], 0.0);
    });
}

shader_struct! {
    struct Look { gain: f32 }
}

#[test]
fn the_target_size_is_filled_in_wherever_it_is_put() {
    on_each_driver(Needs::new(), |device| {
        let look = "layout(set = 1, binding = 0) uniform Look { float gain; };";
        for place in [None, Some((0, 0, 0)), Some((1, 5, 24)), Some((3, 2, 1000)), Some((1, 0, 8)), Some((1, 0, 64))] {
            let options =
                place.into_iter().fold(Options::new(), |options, at| options.target_size_at(at.0, at.1, at.2));
            let vertex = SCREEN.replace("* 4.0;", "* 4.0; place = vulkiln_TargetSize;");
            let shaders =
                [stage_with("vert", &vertex, &options), painter(look, "vulkiln_TargetSize * gain, place", &options)];
            let added = shaders[1].reflection().resources.iter().find(|resource| resource.name == TARGET_SIZE).unwrap();
            assert_eq!((added.set, added.binding), place.map_or((0, 48), |at| (at.0, at.1)));
            let pipeline = pipeline(device, &shaders.each_ref(), &state());
            assert_eq!(pipeline.resource_names().collect::<Vec<_>>(), [(1, "Look")]);

            // Bindings that last must not carry one pass's size into the next.
            let stored = device.create_buffer_with("look", BufferUsage::UNIFORM, &Look { gain: 2.0 }).unwrap();
            let bindings = device.create_bindings("look", [("Look", stored.into())]);
            let shared = place.is_some_and(|at| (at.0, at.1) == (1, 0));
            for [width, height] in [[3, 2], [1, 5]] {
                let bind = |pass: &mut RenderPass<'_>| match shared {
                    true => pass.set_data("Look", &Look { gain: 2.0 }),
                    false => pass.bind(1, bindings),
                };
                let found = try_paint(device, &pipeline, [width, height], bind).unwrap();
                assert_near(&found[..4], &[2 * width, 2 * height, width, height].map(|side| side as f32), 1e-4);
            }
            if shared {
                let error = try_paint(device, &pipeline, [1, 1], |pass| pass.bind(1, bindings)).unwrap_err();
                assert!(
                    error.to_string().ends_with("the target's size goes into this block, so give it with `set_data`")
                );
            }
        }
    });
}

#[test]
fn one_module_serves_two_stages_with_its_own_resources() {
    on_each_driver(Needs::new(), |device| {
        let library = "#version 460
            layout(binding = 3) uniform Look { float gain; };
            layout(binding = 4) uniform sampler2D never_bound;
            struct Pair { float low, high; };
            const float STEP = 0.25;
            Pair around(float x) { return Pair(x - STEP, x + STEP); }
            float scaled(float x) { return x * gain; }
            vec4 not_called(vec2 uv) { return texture(never_bound, uv); }";
        let mut compiler = Compiler::new();
        let modules =
            [compiler.compile_module(Source::new("library.glsl", library), &Options::new(), &mut NoIncludes).unwrap()];
        let vertex = SCREEN.replace("* 4.0;", "* 4.0; place.y = scaled(STEP);");
        let fragment = text("", "around(place.x).low, scaled(around(place.x).high), place.y, STEP");
        for level in LEVELS {
            let shaders = [("a.vert", &vertex), ("a.frag", &fragment)].map(|(name, text)| {
                let (text, options) = (format!("#version 460\n{text}"), Options::new().optimization(level));
                compiler.compile(Source::new(name, &text).using(&modules), &options, &mut NoIncludes).unwrap()
            });
            let pipeline = pipeline(device, &shaders.each_ref(), &state());
            let found =
                try_paint(device, &pipeline, [1, 1], |pass| pass.set_data("Look", &Look { gain: 8.0 })).unwrap();
            assert_near(&found, &[0.25, 6.0, 2.0, 0.25], 1e-4);
        }
    });
}
