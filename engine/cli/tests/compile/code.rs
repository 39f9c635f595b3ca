//! The flags that change the module.

use crate::{EMPTY_SHADER, Project};

/// The module as `spirv-dis` shows it, once `spirv-val` has passed it.
fn module(name: &str, shader: &str, flags: &str) -> String {
    let project = Project::new(&[(name, shader)]);
    project.compile(&format!("{flags} {name}")).bytes();
    project.spirv_tool("spirv-val", "a.spv").bytes();
    project.spirv_tool("spirv-dis", "a.spv").text()
}

#[test]
fn each_flag_has_its_effect() {
    let shader = "#version 450
        layout(location = 0) in vec4 position;
        void main() { vec4 offset; gl_Position = max(position, 1.0) + offset; }";
    let plain = module("a.vert", shader, "");
    assert!(plain.contains("Version: 1.0"));
    for (flags, effect) in [
        ("--target-env=vulkan1.1", "Version: 1.3"),
        ("--target-env=vulkan1.2", "Version: 1.5"),
        ("--target-env vulkan1.3", "Version: 1.6"),
        ("--target-env=vulkan1.4", "Version: 1.6"),
        ("--target-spv=spv1.4 --target-env=vulkan1.2", "Version: 1.4"),
        ("-std=460core", "GLSL 460"),
        ("-std=310es", "ESSL 310"),
        ("-g", "OpLine"),
        ("-gV", "NonSemantic.Shader.DebugInfo.100"),
        ("-finvert-y", "OpFNegate"),
        ("-fnan-clamp", "NMax"),
    ] {
        assert!(module("a.vert", shader, flags).contains(effect) && !plain.contains(effect), "with {flags}");
    }
    assert_ne!(module("a.vert", shader, "-fzero-initialize"), plain);
    for flags in ["-O0", "--target-env=vulkan", "-fentry-point=main", "-x glsl", "-fuav-binding-base 4"] {
        assert_eq!(module("a.vert", shader, flags), plain, "with {flags}");
    }
    for flags in ["-O", "-Os"] {
        assert!(module("a.vert", shader, flags).contains("FMax"));
    }
}

#[test]
fn the_stage_comes_from_the_flag_then_the_pragma_then_the_name() {
    let with_pragma = "#version 450\n#pragma shader_stage(compute)\nvoid main() {}";
    assert!(module("a.vert", EMPTY_SHADER, "").contains("OpEntryPoint Vertex"));
    assert!(module("a.vert", with_pragma, "").contains("OpEntryPoint GLCompute"));
    assert!(module("a.vert", with_pragma, "-fshader-stage=frag").contains("OpEntryPoint Fragment"));
    Project::new(&[("a.glsl", EMPTY_SHADER)]).compile("a.glsl -fshader-stage=vert").fails(1, "which stage");
}

#[test]
fn bindings_and_locations_can_be_left_to_the_compiler() {
    let shader =
        "#version 450\nuniform sampler2D image;\nout vec4 color;\nvoid main() { color = texture(image, vec2(0)); }";
    let project = Project::new(&[("a.frag", shader)]);
    project.compile("a.frag -fauto-map-locations").fails(1, "binding");
    project.compile("a.frag -fauto-bind-uniforms").fails(1, "location");
    let text = module("a.frag", shader, "-fauto-bind-uniforms -fauto-map-locations");
    assert!(text.contains("%image Binding 0") && text.contains("%color Location 0"), "{text}");
}

#[test]
fn textures_can_be_combined_with_their_samplers() {
    let shader = "#version 450
        layout(binding = 0) uniform sampler filtering;
        layout(binding = 1) uniform texture2D layers[2];
        layout(location = 0) out vec4 color;
        void main() { color = texture(sampler2D(layers[1], filtering), vec2(0)); }";
    let text = module("a.frag", shader, "-fauto-combined-image-sampler");
    assert!(
        text.contains("%layers Binding 1") && text.contains("OpTypeSampledImage") && !text.contains("OpTypeSampler"),
        "{text}"
    );
}

#[test]
fn binding_bases_shift_their_own_kind_in_their_own_stage() {
    let shader = "#version 450
        #pragma shader_stage(compute)
        layout(binding = 0, r32f) uniform image2D picture;
        layout(binding = 1) uniform sampler filtering;
        layout(binding = 2) uniform texture2D texels;
        layout(binding = 3) uniform Constants { float a; } constants;
        layout(binding = 4) buffer Storage { float b; } storage;
        layout(binding = 5) uniform sampler2D combined;
        void main() {}";
    let flags = "-O -fpreserve-bindings -fimage-binding-base 10 -fsampler-binding-base comp 20 -ftexture-binding-base 30 \
                 -ftexture-binding-base frag 99 -fcbuffer-binding-base 99 -fubo-binding-base 40 -fssbo-binding-base 50";
    let text = module("a.glsl", shader, flags);
    for (name, binding) in
        [("picture", 10), ("filtering", 21), ("texels", 32), ("constants", 43), ("storage", 54), ("combined", 5)]
    {
        assert!(text.contains(&format!("%{name} Binding {binding}\n")), "{text}");
    }
}

#[test]
fn each_setting_has_a_flag() {
    let shader = "#version 450
        layout(location = 0) inout mediump vec4 color;
        layout(binding = 0) uniform sampler2D image;
        void unused() {}
        void main() { color += texture(image, gl_FragCoord.yw) * vulkiln_SubgroupSize; }";
    let plain = module("a.frag", shader, "");
    for (flags, effect) in [
        ("-fflip-frag-y", "OpFSub"),
        ("-fflip-frag-y -ftarget-size=2,9,40", "Offset 40"),
        ("-finvert-frag-w", "OpFDiv"),
        ("-ftexture-bias=-0.5", "Bias %float_n0_5"),
        ("-fkeep-dead-functions", "%unused"),
        ("-fcapability=SubgroupSize=32", "%float_32"),
        ("-fdestination-read=attachment", "InputAttachmentIndex 0"),
        ("-fadded-bindings=3,10", "Binding 12"),
    ] {
        assert!(module("a.frag", shader, flags).contains(effect) && !plain.contains(effect), "with {flags}");
    }
    assert!(plain.contains("Relaxed") && !module("a.frag", shader, "-fhigh-precision -fverify").contains("Relaxed"));
    let project = Project::new(&[("a.vert", "#version 450\nvoid main() { gl_PointSize = 1.0lf; }")]);
    project.compile("a.vert").fails(1, "needs type `float`");
    project.compile("-fallow-narrowing a.vert").bytes();
    for flag in [
        "-ftexture-bias=nan",
        "-fcapability=HasWings=1",
        "-fcapability=HasInt8=2",
        "-ftarget-size=1,2",
        "-finline-threshold",
    ] {
        project.compile(&format!("{flag} a.vert")).fails(2, "takes");
    }
}
