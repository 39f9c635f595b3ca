//! Modules.

use vulkiln_shader::settings::Capability;
use vulkiln_shader::{
    Compiler, DebugInfo, Diagnostics, MessageStyle, Module, NoIncludes, Options, Shader, Source, TargetEnv,
};

use crate::cases::Case;
use crate::{compile, disassemble, validate};

fn try_module(text: &str, uses: &[Module], options: &Options) -> Result<Module, Diagnostics> {
    Compiler::new().compile_module(Source::new("library.glsl", text).using(uses), options, &mut NoIncludes)
}

fn module(text: &str, uses: &[Module]) -> Module {
    try_module(text, uses, &Options::new()).unwrap()
}

fn try_link(name: &str, text: &str, uses: &[Module], options: &Options) -> Result<Shader, Diagnostics> {
    Compiler::new().compile(Source::new(name, text).using(uses), options, &mut NoIncludes)
}

/// The disassembly of a valid shader, whose text follows `#version`.
fn link(name: &str, text: &str, uses: &[Module], options: &Options) -> Option<String> {
    let shader = try_link(name, &format!("#version 460\n{text}"), uses, options).unwrap();
    validate(&shader, TargetEnv::Vulkan1_3).unwrap();
    disassemble(&shader)
}

fn errors(result: Result<impl std::fmt::Debug, Diagnostics>) -> String {
    result.unwrap_err().render(MessageStyle::Short)
}

/// The opcodes from the first function on.
fn opcodes(shader: &Shader) -> Vec<u32> {
    let words = shader.spirv();
    let starts = std::iter::successors(Some(5), |&start| Some(start + (words.get(start)? >> 16) as usize));
    starts.map_while(|start| Some(words.get(start)? & 0xFFFF)).skip_while(|&opcode| opcode != 54).collect()
}

/// A case's inputs and outputs become plain globals, and all but its modes moves to a module.
#[test]
fn a_case_in_a_module_gives_the_same_code() {
    let mut compared = 0;
    for case in Case::all("valid") {
        let (mut head, mut modes, mut body) = (String::new(), String::new(), String::new());
        for line in case.text.replace("void main()", "void entry()").split_inclusive('\n') {
            let declared = [" in ", " out "].into_iter().find_map(|word| line.split_once(word));
            match declared {
                _ if line.starts_with('#') && !line.starts_with("#define") => head += line,
                _ if line.starts_with("layout") && (line.ends_with(" in;\n") || line.ends_with(" out;\n")) => {
                    modes += line
                }
                Some((_, declaration)) if line.starts_with("layout(location") => body += declaration,
                _ => body += line,
            }
        }
        let (main, options) = ("void main() { entry(); }", case.options().target(TargetEnv::Vulkan1_4));
        let whole = compile(&case.name, &format!("{head}{modes}{body}{main}"), &options);
        let (Ok(whole), Ok(module)) = (whole, try_module(&format!("{head}{body}"), &[], &options)) else { continue };
        let (text, uses) = (format!("{head}{modes}{main}"), [module]);
        let link = |options| {
            try_link(&case.name, &text, &uses, options).unwrap_or_else(|errors| panic!("{}: {errors}", case.name))
        };
        assert_eq!(opcodes(&link(&options)), opcodes(&whole), "{}", case.name);
        let verdict = validate(&link(&options.clone().debug_info(DebugInfo::Variables)), TargetEnv::Vulkan1_4);
        assert_eq!(verdict, Ok(()), "{}", case.name);
        compared += 1;
    }
    assert!(compared >= 15, "only {compared} cases can be modules");
}

#[test]
fn only_what_is_called_is_linked() {
    let library = [module(
        "layout(binding = 3) uniform sampler2D wanted_image;
        layout(binding = 4) uniform sampler2D other_image;
        vec4 inner(vec2 uv) { return texture(wanted_image, uv); }
        vec4 wanted(vec2 uv) { return inner(uv) * 2.0; }
        vec4 wanted(float u) { return texture(other_image, vec2(u)); }
        vec4 other(vec2 uv) { return texture(other_image, uv); }",
        &[],
    )];
    let fragment = "layout(location = 0) out vec4 color; void main() { color = wanted(gl_FragCoord.xy); }";
    let Some(text) = link("a.frag", fragment, &library, &Options::new()) else { return };
    assert!(
        text.matches("OpFunctionEnd").count() == 3 && !text.contains("other") && text.contains("ImplicitLod"),
        "{text}"
    );
    // A stage without derivatives reads the base level.
    let text = link("a.vert", "void main() { gl_Position = wanted(vec2(0.5)); }", &library, &Options::new()).unwrap();
    assert!(text.contains("ExplicitLod") && !text.contains("ImplicitLod"), "{text}");
}

#[test]
fn what_two_modules_take_from_a_third_exists_once() {
    let base = module("struct Ray { vec3 start; }; int calls = 0; Ray make() { calls++; return Ray(vec3(1)); }", &[]);
    let left = module("Ray left() { return make(); }", std::slice::from_ref(&base));
    let right = module("float right(Ray ray) { calls++; return ray.start.x; }", std::slice::from_ref(&base));
    let text = "void main() { Ray ray = left(); gl_Position = vec4(right(ray), right(make()), calls, 1); }";
    let Some(text) = link("a.vert", text, &[left.clone(), right, base], &Options::new()) else { return };
    assert_eq!([" \"Ray\"", " \"calls\"", " \"make\""].map(|name| text.matches(name).count()), [1; 3], "{text}");
    let hidden = try_link("a.vert", "#version 460\nvoid main() { make(); }", &[left], &Options::new());
    assert_eq!(errors(hidden), "a.vert:2:15: error: there is no function named `make`\n");
}

#[test]
fn a_shaders_own_names_hide_a_modules_only_from_itself() {
    let library =
        module("const float K = 2.0; float f(float x) { return K * x; } float f(int x) { return f(3.0); }", &[]);
    let text =
        "const int K = 5; float f(float x) { return 7.0; } void main() { gl_Position = vec4(f(1.0), f(1), K, 0); }";
    let options = Options::new().optimization(vulkiln_shader::Optimization::Speed);
    let Some(text) = link("a.vert", text, &[library], &options) else { return };
    assert!(text.contains("OpConstantComposite %v4float %float_7 %float_6 %float_5 %float_0"), "{text}");
}

#[test]
fn a_function_is_held_to_the_stage_that_calls_it() {
    let library = [module(
        "shared uint total;
        float edge(float x) { return fwidth(x); }
        uint count() { barrier(); return total + gl_LocalInvocationIndex; }
        void place(vec4 position) { gl_Position = position; gl_PointSize = 1.0; }",
        &[],
    )];
    link("a.vert", "void main() { place(vec4(1)); }", &library, &Options::new());
    link("a.comp", "void main() { count(); }", &library, &Options::new());
    let refused = |name, call| {
        errors(try_link(name, &format!("#version 460\nvoid main() {{ {call}; }}"), &library, &Options::new()))
    };
    assert_eq!(
        refused("a.vert", "edge(1.0)"),
        "library.glsl:2:38: error: `fwidth` is not available in vertex shaders\n"
    );
    assert!(refused("a.frag", "count()").contains("`shared` is not available in fragment shaders"));
    assert!(refused("a.frag", "place(vec4(1))").contains("library.glsl:4:37: error: `gl_Position` is not available"));
}

#[test]
fn settings_and_capabilities_are_those_of_the_shader() {
    let library = [module(
        "float lanes[vulkiln_SubgroupSize * 2];
        float f() { return vulkiln_HasFloat64 ? float(double(lanes[1]) * 0.1lf) : gl_FragCoord.y / vulkiln_TargetSize.y; }",
        &[],
    )];
    let fragment = "layout(location = 0) out float color; void main() { color = f() + lanes[0]; }";
    let Some(open) = link("a.frag", fragment, &library, &Options::new()) else { return };
    assert!(open.contains("Float64") && open.contains("SpecId") && !open.contains("OpFSub"), "{open}");
    let options = Options::new().capability(Capability::Float64, 0).capability(Capability::SubgroupSize, 8);
    let folded = link("a.frag", fragment, &library, &options.flip_frag_y(true)).unwrap();
    assert!(
        !folded.contains("Float64") && !folded.contains("SpecId") && folded.contains("OpTypeArray %float %uint_16"),
        "{folded}"
    );
    assert!(folded.contains("OpFSub") && folded.matches(" Binding ").count() == 1, "{folded}");
}

#[test]
fn threads_share_a_module_and_get_the_same_words() {
    let library = [module("vec3 curve(vec3 x) { for (int i = 0; i < 3; i++) x = x * x + 0.5; return x; }", &[])];
    let text = "#version 460\nvoid main() { gl_Position.xyz = curve(vec3(gl_VertexIndex)); }";
    let words = || try_link("a.vert", text, &library, &Options::new()).unwrap().spirv().to_vec();
    let first = words();
    std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| (0..20).all(|_| words() == first)));
        assert!(threads.into_iter().all(|thread| thread.join().unwrap()));
    });
}

#[test]
fn a_deep_module_needs_no_stack_of_its_caller() {
    let library = [module(&format!("float f(float x) {{ return {}x; }}", "x + ".repeat(10_000)), &[])];
    let text = "#version 460\nvoid main() { gl_Position.x = f(gl_VertexIndex); }";
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    let linked = thread.spawn(move || try_link("a.vert", text, &library, &Options::new()).is_ok());
    assert!(linked.unwrap().join().unwrap());
}

#[test]
fn what_cannot_be_shared_is_refused() {
    for (text, message) in [
        ("layout(location = 0) in vec2 uv;", "1:30: error: a module cannot have inputs or outputs"),
        ("layout(early_fragment_tests) in;", "error: a module cannot set"),
        ("float f() { return 1.0; } float x = f();", "in a module a global's initialiser must be a constant"),
        ("void f(); void g() { f(); } void f() { g(); }", "GLSL has no recursion"),
    ] {
        let found = errors(try_module(text, &[], &Options::new()));
        assert!(found.contains(message), "{found}");
    }
    let older = try_link(
        "a.vert",
        "#version 460\nvoid main() {}",
        &[module("", &[])],
        &Options::new().target(TargetEnv::Vulkan1_0),
    );
    assert!(errors(older).contains("the module `library.glsl` is for SPIR-V 1.6, but this shader for 1.0"));
}
