//! SPIR-V as an input, and `vulkiln decompile`.

use std::fs;
use std::process::Command;

use crate::{Outcome, Project, VULKILN};

fn run(project: &Project, arguments: &str) -> Outcome {
    project.run(Command::new(VULKILN).args(arguments.split_whitespace()), "")
}

const WRITTEN: &str = "#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 2) uniform Scene { int count; float edge; } scene;

void split(float whole, out float low, inout float high) {
    low = fract(whole);
    high += floor(whole);
}

void main() {
    float sum = 0.0;
    for (int step_ = 0; step_ < scene.count; step_++) {
        float part;
        split(uv.x * float(step_), part, sum);
        if (part > scene.edge && sqrt(sum) < uv.y) break;
        if (part < 0.25 || sin(sum) > 0.5) {
            sum *= 0.5;
        } else if (part > 0.75) {
            color = vec4(part);
        }
    }
    while (sum > 4.0) {
        sum -= scene.edge;
    }
    color = vec4(sum < 1.0 ? exp(sum) : log(sum));
}
";

#[test]
fn what_glslc_compiled_reads_as_it_was_written() {
    let project = Project::new(&[("a.frag", WRITTEN)]);
    project.spirv_tool("glslc", "-O0 a.frag -o a.spv").bytes();
    let text = run(&project, "decompile a.spv").text();
    let lines = |text: &str| {
        text[text.find("void split").unwrap()..]
            .lines()
            .map(|it| it.trim().to_owned())
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
    };
    assert_eq!(lines(&text), lines(WRITTEN), "{text}");
    assert!(text.contains("set = 1, binding = 2") && text.contains("} scene;"), "{text}");
}

#[test]
fn optimised_loops_get_their_conditions_and_counters_back() {
    let text = "#version 450
        layout(location = 0) flat in int start;
        layout(location = 0) out vec4 color;
        layout(binding = 0) uniform Chain { ivec4 links[64]; };
        void main() {
            int count = 0;
            for (int at = start; at != 0 && count < 64; count++) at = links[count].x + at;
            vec4 sum = vec4(0);
            for (int i = 0; i < count; i++) { vec4 part; part.xy = vec2(links[i]); sum.xy += sin(part.xy); }
            color = sum;
        }";
    let project = Project::new(&[("a.frag", text)]);
    project.spirv_tool("glslc", "-O a.frag -o a.spv").bytes();
    let text = run(&project, "decompile a.spv").text();
    assert!(!text.contains("break") && !text.contains("true") && text.contains("for (int i = 0; i < "), "{text}");
}

/// A loop with two ways in, and no merge instruction.
const TANGLED: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %shade "shade" %start %result
    OpEntryPoint GLCompute %idle "idle"
    OpExecutionMode %shade OriginUpperLeft
    OpExecutionMode %idle LocalSize 8 1 1
    OpName %start "start"
    OpDecorate %start Location 3
    OpDecorate %result Location 0
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %float = OpTypeFloat 32
    %bool = OpTypeBool
    %input = OpTypePointer Input %float
    %output = OpTypePointer Output %float
    %start = OpVariable %input Input
    %result = OpVariable %output Output
    %two = OpConstant %float 2
    %idle = OpFunction %void None %signature
    %only = OpLabel
    OpReturn
    OpFunctionEnd
    %shade = OpFunction %void None %signature
    %entry = OpLabel
    %first = OpLoad %float %start
    %small = OpFOrdLessThan %bool %first %two
    OpBranchConditional %small %add %halve
    %add = OpLabel
    %a = OpPhi %float %first %entry %halved %halve
    %added = OpFAdd %float %a %two
    OpBranch %halve
    %halve = OpLabel
    %b = OpPhi %float %first %entry %added %add
    %halved = OpFDiv %float %b %two
    %large = OpFOrdGreaterThan %bool %halved %two
    OpBranchConditional %large %add %end
    %end = OpLabel
    OpStore %result %halved
    OpReturn
    OpFunctionEnd"#;

fn assembled(text: &str) -> Project {
    let project = Project::new(&[("module.spvasm", text)]);
    project.spirv_tool("spirv-as", "--target-env spv1.0 module.spvasm -o module.spv").bytes();
    project
}

/// Leaves the module in `out.spv`.
#[track_caller]
fn compile_validly(project: &Project, arguments: &str) {
    project.compile(&format!("{arguments} -o out.spv")).bytes();
    project.spirv_tool("spirv-val", "--target-env vulkan1.3 out.spv").bytes();
}

#[test]
fn an_entry_point_is_chosen_by_name_or_stage_and_comes_out_structured() {
    let project = assembled(TANGLED);
    project.compile("module.spv -o out.spv").fails(1, "`shade` (frag), `idle` (comp)");
    project.compile("-fentry-point=other module.spv -o out.spv").fails(1, "no entry point has that name");
    for flags in ["-fentry-point=shade", "-O -fshader-stage=frag", "-fentry-point=idle"] {
        compile_validly(&project, &format!("{flags} module.spv"));
    }
    let interface: serde_json::Value =
        serde_json::from_str(&run(&project, "reflect -fentry-point=shade module.spv").text()).unwrap();
    assert_eq!((&interface["inputs"][0]["name"], &interface["inputs"][0]["location"]), (&"start".into(), &3.into()));
}

#[test]
fn what_only_an_older_version_allows_stays_valid_and_nothing_undefined_is_stored() {
    let project = assembled(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %result
        OpExecutionMode %main OriginUpperLeft
        OpDecorate %result Location 0
        OpDecorate %list ArrayStride 4
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %int = OpTypeInt 32 1
        %two = OpConstant %int 2
        %list = OpTypeArray %int %two
        %pair = OpTypeVector %int 2
        %local = OpTypePointer Function %list
        %output = OpTypePointer Output %pair
        %result = OpVariable %output Output
        %nothing = OpUndef %int
        %twos = OpConstantComposite %list %two %two
        %main = OpFunction %void None %signature
        %only = OpLabel
        %numbers = OpVariable %local Function
        OpStore %numbers %twos
        %junk = OpCompositeConstruct %pair %nothing %nothing
        OpStore %result %junk
        OpReturn
        OpFunctionEnd"#,
    );
    compile_validly(&project, "--target-env=vulkan1.3 module.spv");
    assert!(!run(&project, "decompile module.spv").text().contains("ivec2("));
}

#[test]
fn a_ray_tracing_stage_from_before_the_standard_one_gets_the_version_that_it_needs() {
    let project = assembled(
        r#"OpCapability RayTracingNV
        OpExtension "SPV_NV_ray_tracing"
        OpMemoryModel Logical GLSL450
        OpEntryPoint MissNV %main "main"
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %main = OpFunction %void None %signature
        %only = OpLabel
        OpReturn
        OpFunctionEnd"#,
    );
    compile_validly(&project, "module.spv");
}

#[test]
fn a_fault_is_placed_by_its_word_and_the_input_is_never_overwritten() {
    let project = assembled(&TANGLED.replace("OpFAdd %float %a %two", "OpIsFinite %bool %a"));
    let bytes = project.read("module.spv");
    let is_finite = (4 << 16 | rspirv::spirv::Op::IsFinite as u32).to_le_bytes();
    let word = bytes.chunks(4).position(|word| word == is_finite).unwrap();
    run(&project, "decompile -fentry-point=shade module.spv").fails(1, &format!("at word {word}: OpIsFinite"));
    fs::write(project.path("cut.spv"), &bytes[..4 * word + 8]).unwrap();
    run(&project, "decompile cut.spv").fails(1, &format!("at word {word}: "));
    project.write("text.spv", crate::EMPTY_SHADER);
    run(&project, "decompile text.spv").fails(1, "not SPIR-V");
    project.compile("-c -fentry-point=idle module.spv").fails(1, "is also a source");
    assert_eq!(project.compile("-M module.spv -o -").text().split(':').nth(1), Some(" module.spv\n"));
    project.compile("-E module.spv").fails(1, "SPIR-V has no text");
    assert_eq!(project.read("module.spv"), bytes);
}

#[test]
fn a_conversion_to_the_same_width_is_refused() {
    let project = assembled(&TANGLED.replace("OpFAdd %float %a %two", "OpFConvert %float %a"));
    run(&project, "decompile -fentry-point=shade module.spv").fails(1, "FConvert does not take (float)");
}

#[test]
fn a_call_takes_callable_data_and_no_other_pointer() {
    let module = r#"OpCapability RayTracingKHR
        OpExtension "SPV_KHR_ray_tracing"
        OpMemoryModel Logical GLSL450
        OpEntryPoint RayGenerationKHR %main "main"
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %pointer = OpTypePointer CallableDataKHR %uint
        %data = OpVariable %pointer CallableDataKHR
        %main = OpFunction %void None %signature
        %only = OpLabel
        OpExecuteCallableKHR %zero %data
        OpReturn
        OpFunctionEnd"#;
    assembled(module).compile("module.spv -o out.spv").bytes();
    let project = assembled(&module.replace("CallableDataKHR", "RayPayloadKHR"));
    project.compile("module.spv -o out.spv").fails(1, "cannot take this RayPayloadKHR pointer");
}

/// What glslc makes of a compute shader, with one change to its listing.
fn altered(declarations: &str, body: &str, from: &str, to: &str) -> Project {
    let project = Project::new(&[("a.comp", &format!("#version 450\n{declarations}\nvoid main() {{ {body} }}"))]);
    project.spirv_tool("glslc", "--target-env=vulkan1.3 a.comp -o a.spv").bytes();
    let listing = project.spirv_tool("spirv-dis", "a.spv").text();
    assert!(listing.contains(from), "{listing}");
    project.write("module.spvasm", &listing.replace(from, to));
    project.spirv_tool("spirv-as", "--target-env vulkan1.3 module.spvasm -o module.spv").bytes();
    project
}

#[test]
fn an_alignment_below_the_widest_scalar_is_refused() {
    let declarations = "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Pair { double number; };
        layout(push_constant) uniform Push { Pair pair; };";
    let aligned = |to| altered(declarations, "pair.number = 1;", "Aligned 16", to).compile("module.spv -o out.spv");
    aligned("Aligned 8").bytes();
    aligned("Aligned 4").fails(1, "the alignment is less than a scalar");
}

#[test]
fn a_fetch_or_a_size_takes_no_sampled_image() {
    let declarations = "layout(binding = 0) uniform sampler2D map; layout(binding = 1) buffer Out { vec4 result; };";
    for body in ["result = texelFetch(map, ivec2(0), 0);", "result = textureSize(map, 0).xyxy;"] {
        let project = altered(declarations, body, "= OpImage ", "= OpCopyObject ");
        project.compile("module.spv -o out.spv").fails(1, "an image without its sampler");
    }
}

#[test]
fn a_subgroup_instruction_gets_constants_of_the_right_width() {
    let declarations = "#extension GL_KHR_shader_subgroup_quad : require
        layout(binding = 0) buffer Out { float result; };";
    let project =
        altered(declarations, "result = subgroupQuadSwapDiagonal(result);", "OpTypeInt 32 0", "OpTypeInt 8 0");
    compile_validly(&project, "module.spv");
}

#[test]
fn a_small_value_keeps_its_name_unless_its_type_is_only_stored() {
    let stored = r#"OpCapability Shader
        OpCapability StorageInputOutput16
        OpExtension "SPV_KHR_16bit_storage"
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %start %result
        OpExecutionMode %main OriginUpperLeft
        OpName %loaded "loaded"
        OpDecorate %start Location 0
        OpDecorate %result Location 0
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %half = OpTypeFloat 16
        %input = OpTypePointer Input %half
        %output = OpTypePointer Output %half
        %start = OpVariable %input Input
        %result = OpVariable %output Output
        %main = OpFunction %void None %signature
        %only = OpLabel
        %loaded = OpLoad %half %start
        OpStore %result %loaded
        OpReturn
        OpFunctionEnd"#;
    let computed = stored
        .replace("OpCapability Shader", "OpCapability Shader\nOpCapability Float16")
        .replace("OpStore %result %loaded", "%twice = OpFAdd %half %loaded %loaded\nOpStore %result %twice");
    for (listing, is_named) in [(stored, false), (&computed, true)] {
        let project = assembled(listing);
        compile_validly(&project, "-g module.spv");
        assert_eq!(project.spirv_tool("spirv-dis", "out.spv").text().contains("%loaded = OpLoad"), is_named);
    }
}

#[test]
fn names_stay_text_and_lines_are_kept() {
    let project = assembled(&TANGLED.replace("\"start\"", "\"x; } void evil() { é\""));
    run(&project, "decompile -fentry-point=shade module.spv -o again.frag").bytes();
    project.spirv_tool("glslc", "again.frag -o again.spv").bytes();
    assert!(!String::from_utf8(project.read("again.frag")).unwrap().contains("evil()"));

    project.write("a.frag", WRITTEN);
    project.spirv_tool("glslc", "-g a.frag -o a.spv").bytes();
    project.compile("-g a.spv -o b.spv").bytes();
    let listing = project.spirv_tool("spirv-dis", "b.spv").text();
    let before_fract = listing[..listing.find(" Fract ").unwrap()].lines().rfind(|line| line.contains("OpLine"));
    assert!(listing.contains("OpString \"a.frag\"") && before_fract.unwrap().contains(" 7 "), "{listing}");
}

const OUTPUTS: &str = "#version 450
layout(location = 0) out dvec2 wide;
layout(location = 1) out Pair { vec3 first; float second; } pair;
layout(location = 4, xfb_offset = 0) out mat2 turn;
void main() { gl_Position = vec4(1); wide = dvec2(2); pair.first = vec3(3); pair.second = 4; turn = mat2(5); }";

#[test]
fn a_feedback_layout_shows_in_reflection_and_survives_a_round_trip() {
    let project = Project::new(&[("a.vert", OUTPUTS)]);
    let captured = |arguments: &str| {
        let interface: serde_json::Value =
            serde_json::from_str(&run(&project, &format!("reflect {arguments}")).text()).unwrap();
        let buffer = |it: &serde_json::Value| {
            let outputs = it["outputs"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| format!(" {}@{}", it["name"].as_str().unwrap(), it["offset"]));
            format!("{} by {}:{}", it["buffer"], it["stride"], outputs.collect::<String>())
        };
        interface["feedback"].as_array().unwrap().iter().map(buffer).collect::<Vec<_>>()
    };
    assert_eq!(captured("a.vert"), ["0 by 16: turn@0"]);
    let flag = "-ffeedback=2,wide,+4,Pair.first//gl_Position:32";
    let wanted = ["0 by 40: pair.second@0 wide@8 pair.first@28", "2 by 32: gl_Position@0"];
    project.compile(&format!("{flag} a.vert -o a.spv")).bytes();
    project.spirv_tool("spirv-val", "--target-env vulkan1.3 a.spv").bytes();
    run(&project, "decompile a.spv -o again.vert").bytes();
    project.spirv_tool("glslc", "again.vert -o again.spv").bytes();
    for input in [&format!("{flag} a.vert"), "a.spv", "again.vert", "again.spv"] {
        assert_eq!(captured(input), wanted, "{input}");
    }
    for (layout, cause) in [
        ("speed", "no output `speed`; the shader has `wide`"),
        ("wide,0", "`wide` is captured a second time"),
        ("pair.first/pair.second", "in buffer 1, `pair.second` is in a block that goes to another buffer"),
        ("wide:20", "the stride is 20, and must be a multiple of 8 from 16"),
        ("0/1/4//gl_Position", "at most 4"),
    ] {
        project.compile(&format!("-ffeedback={layout} a.vert")).fails(1, cause);
    }
}
