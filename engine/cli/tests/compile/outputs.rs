//! Where outputs go, and in what form.

use std::fs;
use std::process::Command;

use crate::{EMPTY_SHADER, Project, VULKILN};

#[test]
fn outputs_are_named_as_glslc_names_them() {
    for (arguments, names) in [
        ("in/a.vert", "a.spv"),
        ("in/a.vert -o x", "x"),
        ("-ox in/a.vert", "x"),
        ("-c -- in/a.vert", "a.vert.spv"),
        ("-S in/a.vert", "a.vert.spvasm"),
        ("-c in/a.vert in/b.frag.glsl in/É.FRAG", "a.vert.spv b.frag.spv É.FRAG.spv"),
        ("in/a.vert in/b.frag.glsl", "a.vert.spv b.frag.spv"),
        ("-c -fshader-stage=vert -x glsl in/c.hlsl", "c.spv"),
        ("-E in/a.vert", ""),
        ("-E in/a.vert -o x", "x"),
        ("-fsyntax-only in/a.vert", ""),
        ("-MD in/a.vert -o x", "x x.d"),
        ("-MD -c in/a.vert", "a.vert.spv a.vert.spv.d"),
        ("-M in/a.vert -o x", "x"),
    ] {
        let project =
            Project::new(&["in/a.vert", "in/b.frag.glsl", "in/É.FRAG", "in/c.hlsl"].map(|name| (name, EMPTY_SHADER)));
        project.compile(arguments).bytes();
        assert_eq!(project.listing(), names, "with {arguments}");
    }
}

#[test]
fn standard_input_and_output_give_the_same_module() {
    let project = Project::new(&[("a.vert", EMPTY_SHADER)]);
    project.compile("a.vert").bytes();
    project.spirv_tool("spirv-val", "--target-env vulkan1.0 a.spv").bytes();
    let piped =
        project.run(Command::new(VULKILN).args(["compile", "-fshader-stage=vertex", "-", "-o", "-"]), EMPTY_SHADER);
    assert_eq!(piped.bytes(), project.read("a.spv"));
}

#[test]
fn text_formats_hold_the_words_of_the_binary() {
    let project = Project::new(&[("a.vert", EMPTY_SHADER)]);
    let numbers = project.compile("a.vert -mfmt=num -o -").text();
    assert!(numbers.starts_with("0x07230203,0x00010000,"));
    let words = numbers.split(',').map(|word| u32::from_str_radix(&word.trim()[2..], 16).unwrap());
    assert_eq!(words.flat_map(u32::to_le_bytes).collect::<Vec<_>>(), project.compile("a.vert -mfmt=bin -o -").bytes());
    assert_eq!(project.compile("a.vert -mfmt=c -o -").text(), format!("{{{}}}\n", numbers.trim()));
}

#[test]
fn assembly_assembles_to_the_same_module() {
    let shader = r#"#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(constant_id = 0) const int shift = -3;
        layout(constant_id = 1) const float scale = 0.1;
        const ivec2 swapped = ivec2(shift, 2).yx;
        layout(binding = 0) buffer Data { float f[8]; double d; int64_t l; float16_t h[3]; int16_t s; int i; } data;
        layout(binding = 1) uniform sampler2D image;
        void main() { // "quotes", a \ and é
            data.f[0] = uintBitsToFloat(0xFF800000u); data.f[1] = uintBitsToFloat(0x7FC00001u);
            data.f[2] = uintBitsToFloat(3u); data.f[3] = -0.0; data.f[4] = 3.4028235e38; data.f[5] = sin(scale);
            data.f[6] = textureLodOffset(image, vec2(0.5), 1.0, ivec2(-1)).x;
            data.d = 0.1lf; data.l = -5000000000l; data.h[0] = -1.5hf; data.h[1] = 0.00001hf; data.s = -2s;
            switch (data.i) { case -1: data.i = swapped.x; break; default: data.i = shift * 2; }
        }"#;
    let project = Project::new(&[("a.comp", shader)]);
    project.compile("--target-env=vulkan1.2 -g a.comp -o direct.spv").bytes();
    project.compile("--target-env=vulkan1.2 -g a.comp -S -o a.spvasm").bytes();
    project.spirv_tool("spirv-as", "--target-env vulkan1.2 a.spvasm -o assembled.spv").bytes();
    // Assembling numbers the ids anew, so both are brought to one numbering.
    let canonical = |name: &str| {
        project.spirv_tool("spirv-dis", &format!("--raw-id {name} -o text")).bytes();
        project.spirv_tool("spirv-as", "--target-env vulkan1.2 text -o again.spv").bytes();
        project.spirv_tool("spirv-dis", "--no-header again.spv").text()
    };
    assert_eq!(canonical("assembled.spv"), canonical("direct.spv"));
}

#[test]
fn preprocessed_text_compiles_to_the_same_module() {
    let shader = "#version 450\n#include <value.h>\nlayout(location = 0) out int c;\nvoid main() { c = -VALUE; }";
    let project = Project::new(&[("a.frag", shader), ("headers/value.h", "#define VALUE -A + B(2)\nconst int C = 1;")]);
    let flags = "-I headers -DA=C -D B(x)=x*3 -DGONE -UGONE";
    project.compile(&format!("{flags} -E a.frag -o b.frag")).bytes();
    assert!(String::from_utf8(project.read("b.frag")).unwrap().contains("c = - - C + 2 *3;"));
    assert_eq!(project.compile("b.frag -o -").bytes(), project.compile(&format!("{flags} a.frag -o -")).bytes());
}

#[test]
fn a_macro_with_no_value_is_empty_and_can_be_removed() {
    let project = Project::new(&[("a.glsl", "(A) (B)")]);
    assert_eq!(project.compile("-E -DA -DB=1 -U B a.glsl").text(), "() (B)\n");
}

#[test]
fn a_failed_compile_leaves_old_files_as_they_were() {
    let project = Project::new(&[("a.vert", "#version 450\nvoid main() { gone; }"), ("x", "old"), ("x.d", "rule")]);
    project.compile("a.vert -MD -o x").fails(1, "gone");
    assert_eq!((project.read("x"), project.read("x.d")), (b"old".into(), b"rule".into()));
    assert_eq!(project.listing(), "a.vert x x.d");
}

#[test]
fn sources_are_never_overwritten() {
    let project = Project::new(&[("a.vert", "#version 450\n#include \"a.h\""), ("a.h", "void main() {}")]);
    project.compile("a.vert -o ./a.vert").fails(1, "is also a source");
    project.compile("a.vert -o a.h").fails(1, "is also a source");
    assert_eq!(project.read("a.h"), b"void main() {}");
}

#[test]
fn many_files_are_all_built_and_reported_in_order() {
    let project = Project::new(&[]);
    let names: Vec<_> = (0..40).map(|number| format!("{number}.comp")).collect();
    let is_faulty = |number: usize| number.is_multiple_of(3);
    for (number, name) in names.iter().enumerate() {
        project.write(name, if is_faulty(number) { "#version 450\n#error no" } else { EMPTY_SHADER });
    }
    let outcome = project.compile(&format!("-c --message-format=short {}", names.join(" ")));
    let expected: String = names.iter().step_by(3).map(|name| format!("{name}:2:1: error: #error no\n")).collect();
    assert_eq!((outcome.status, outcome.errors), (1, expected));
    for (number, name) in names.iter().enumerate() {
        assert_eq!(project.path(&format!("{name}.spv")).exists(), !is_faulty(number));
    }
}

#[cfg(unix)]
#[test]
fn links_devices_and_permissions_are_respected() {
    let project = Project::new(&[("a.vert", EMPTY_SHADER), ("real", "old")]);
    std::os::unix::fs::symlink("real", project.path("link")).unwrap();
    project.compile("a.vert -o link").bytes();
    assert!(project.path("link").is_symlink());
    assert_eq!(project.read("real"), project.compile("a.vert -o /dev/stdout").bytes());
    project.compile("a.vert -o new").bytes();
    let permissions = |name| fs::metadata(project.path(name)).unwrap().permissions();
    assert_eq!(permissions("new"), permissions("a.vert"));
}
