//! The settings of a compile, and what a shader says that it depends on. `engine/vulkan` runs them on devices.

use vulkiln_shader::settings::{Capability, Dependencies, DestinationRead, TARGET_SIZE};
use vulkiln_shader::{Optimization, Options, Shader, TargetEnv};

use crate::cases::Case;
use crate::{compile, disassemble, validate};

fn fragment(body: &str, options: &Options) -> Shader {
    let text = format!(
        "#version 460
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 color;
        layout(binding = 0) uniform sampler2D image;
        void main() {{ {body} }}"
    );
    let shader = compile("a.frag", &text, options).unwrap();
    validate(&shader, TargetEnv::Vulkan1_3).unwrap();
    shader
}

fn everything(options: Options) -> Options {
    let options = options.flip_frag_y(true).invert_frag_w(true).force_high_precision(true).texture_bias(-0.5);
    options.destination_read(DestinationRead::Attachment).capability(Capability::Software, 1)
}

type Setting = (fn(Options) -> Options, fn(&Dependencies) -> bool);
const SETTINGS: [Setting; 6] = [
    (|options| options.flip_frag_y(true), |it| it.flip_frag_y),
    (|options| options.invert_frag_w(true), |it| it.invert_frag_w),
    (|options| options.force_high_precision(true), |it| it.precision),
    (|options| options.texture_bias(-0.5), |it| it.texture_bias),
    (|options| options.destination_read(DestinationRead::Attachment), |it| it.destination),
    (|options| options.capability(Capability::Software, 1), |it| it.capabilities == [Capability::Software]),
];

#[test]
fn a_shader_depends_on_exactly_the_settings_that_change_it() {
    for (body, expected) in [
        ("color = gl_FragCoord.xzxz + dFdx(uv.x) + textureLod(image, uv, 0.0);", None),
        ("if (false) color = gl_FragCoord + texture(image, uv);", None),
        ("color.x = gl_FragCoord.y;", Some(0)),
        ("color.x = dFdy(uv.x);", Some(0)),
        ("color.xy = gl_SamplePosition;", Some(0)),
        ("color.xy = interpolateAtOffset(uv, vec2(0.25));", Some(0)),
        ("color.xy = gl_FragCoord.wx;", Some(1)),
        ("mediump float x = uv.x; color.x = x * x;", Some(2)),
        ("color = texture(image, uv);", Some(3)),
        ("color = textureOffset(image, uv, ivec2(1), uv.x);", Some(3)),
        ("color.x = vulkiln_IsSoftware ? 1.0 : 2.0;", Some(5)),
    ] {
        let plain = fragment(body, &Options::new());
        for (index, (set, depends)) in SETTINGS.into_iter().enumerate() {
            let (changed, expected) = (fragment(body, &set(Options::new())), expected == Some(index));
            let relevant = plain.dependencies().relevant(&set(Options::new()));
            let found = [
                depends(plain.dependencies()),
                depends(changed.dependencies()),
                changed.spirv() != plain.spirv(),
                relevant != Options::new(),
            ];
            assert_eq!(found, [expected; 4], "setting {index} on {body}");
        }
    }
}

#[test]
fn every_case_stays_valid_with_all_settings_and_needs_only_the_relevant_ones() {
    for case in Case::all("valid") {
        let options = everything(case.options().target(TargetEnv::Vulkan1_4))
            .allow_narrowing(true)
            .guard_loops(true)
            .messages(true);
        for options in [options.clone(), options.optimization(Optimization::Speed).keep_dead_functions(true)] {
            let shader = match compile(&case.name, &case.text, &options) {
                Err(errors) if errors.to_string().contains("never defined") => continue,
                outcome => outcome.unwrap_or_else(|errors| panic!("{}: {errors}", case.name)),
            };
            assert_eq!(validate(&shader, TargetEnv::Vulkan1_4), Ok(()), "{}", case.name);
            let again = compile(&case.name, &case.text, &shader.dependencies().relevant(&options)).unwrap();
            assert!(again.spirv() == shader.spirv(), "{}", case.name);
        }
    }
}

#[test]
fn the_targets_size_is_added_only_where_it_is_needed() {
    let place = |body, options: Options| {
        let shader = fragment(body, &options.flip_frag_y(true));
        let found = shader.reflection().resources.iter().find(|resource| resource.name == TARGET_SIZE);
        assert_eq!(found.is_some(), shader.dependencies().target_size);
        found.map(|resource| match &resource.kind {
            vulkiln_shader::reflect::ResourceKind::UniformBuffer(block) => {
                [resource.set, resource.binding, block.members[0].offset]
            }
            other => panic!("{other:?}"),
        })
    };
    assert_eq!(place("color.x = gl_FragCoord.x + dFdy(uv.x);", Options::new()), None);
    assert_eq!(place("float y = gl_FragCoord.y;", Options::new().optimization(Optimization::Speed)), None);
    assert_eq!(place("color.x = gl_FragCoord.y;", Options::new()), Some([0, 48, 0]));
    assert_eq!(place("color.xy = vulkiln_TargetSize;", Options::new().added_bindings(2, 5)), Some([2, 5, 0]));
    assert_eq!(place("color = gl_FragCoord;", Options::new().target_size_at(1, 7, 24)), Some([1, 7, 24]));
    let misplaced =
        compile("a.frag", "#version 460\nvoid main() { vulkiln_TargetSize; }", &Options::new().target_size_at(0, 0, 4));
    assert!(misplaced.unwrap_err().to_string().contains("must be a multiple of 8"));
}

#[test]
fn inout_outputs_are_read_from_a_copy_or_an_attachment() {
    let text = "#version 460
        layout(location = 0) inout vec3 color;
        layout(location = 2) inout uint count;
        void main() { color *= 0.5; count++; }";
    for (way, read) in [(DestinationRead::Copy, "OpImageFetch"), (DestinationRead::Attachment, "OpImageRead")] {
        for target in [TargetEnv::Vulkan1_0, TargetEnv::Vulkan1_3] {
            let shader = compile("a.frag", text, &Options::new().target(target).destination_read(way)).unwrap();
            validate(&shader, target).unwrap();
            let resources: Vec<_> =
                shader.reflection().resources.iter().map(|it| (it.name.as_str(), it.binding)).collect();
            assert_eq!(resources, [("vulkiln_Destination0", 50), ("vulkiln_Destination2", 52)]);
            assert!(disassemble(&shader).is_none_or(|text| text.matches(read).count() == 2));
        }
    }
    for (name, declaration, message) in [
        ("a.frag", "layout(location = 8) inout vec4 color;", "a location from 0 to 7"),
        ("a.frag", "layout(location = 0) inout vec4 colors[2];", "a 32-bit scalar or vector"),
        ("a.vert", "layout(location = 0) inout vec4 color;", "the outputs of a fragment shader"),
    ] {
        let errors = compile(name, &format!("#version 460\n{declaration} void main() {{}}"), &Options::new());
        assert!(errors.unwrap_err().to_string().contains(message), "{declaration}");
    }
}

#[test]
fn narrowing_is_the_last_choice_and_keeps_the_kind() {
    let compiled = |body: &str, narrows| {
        let text = format!(
            "#version 460
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            layout(location = 0) in float x;
            int pick(float16_t value) {{ return 16; }}
            int pick(double value) {{ return 64; }}
            void main() {{ {body} }}"
        );
        compile("a.vert", &text, &Options::new().allow_narrowing(narrows).optimization(Optimization::Speed))
    };
    for body in
        ["float16_t h = x;", "float f = double(x);", "int8_t i = gl_VertexIndex;", "float16_t h = 1.0hf; h += x;"]
    {
        assert!(compiled(body, false).is_err() && compiled(body, true).is_ok(), "{body}");
    }
    assert!(compiled("int i = x;", true).is_err() && compiled("uint8_t u = gl_VertexIndex;", true).is_err());
    let picked = disassemble(&compiled("gl_PointSize = pick(x);", true).unwrap());
    assert!(picked.is_none_or(|text| text.contains("%float_64")));
}

#[test]
fn dead_functions_stay_if_asked() {
    let text = "#version 460
        vec4 unused(sampler2D image) { return textureLod(image, vec2(0), 0); }
        float inlined(float x) { return x + 1.0; }
        void main() { gl_PointSize = inlined(gl_VertexIndex); }";
    for (level, keeps, functions) in [
        (Optimization::None, false, 2),
        (Optimization::None, true, 3),
        (Optimization::Speed, false, 1),
        (Optimization::Speed, true, 3),
    ] {
        let shader = compile("a.vert", text, &Options::new().optimization(level).keep_dead_functions(keeps)).unwrap();
        validate(&shader, TargetEnv::Vulkan1_3).unwrap();
        assert!(disassemble(&shader).is_none_or(|text| text.matches("OpFunctionEnd").count() == functions));
    }
}
