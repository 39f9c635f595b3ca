//! The limits on files and on the VM, at and far above. Those of the compiler and of scene files are with their tests.

use std::fs::File;
use std::path::Path;

use image::RgbImage;
use vulkiln::app::Asset;
use vulkiln::prelude::*;
use vulkiln::render::ColorTable;
use vulkiln::shader::registers::Subject;
use vulkiln::shader::{Compiler, NoIncludes, Options, Source};
use vulkiln::vm::Kernel;

use crate::support::files::Folder;
use crate::support::process::{Running, vulkiln};

#[track_caller]
fn assert_refused<T>(result: Result<T, impl ToString>, message: &str) {
    let error = result.err().expect("it should be refused").to_string();
    assert!(error.contains(message), "{error}");
}

/// A hundred gigabytes that take no room.
fn hollow(path: &Path) -> &Path {
    File::create(path).unwrap().set_len(100 << 30).unwrap();
    path
}

#[test]
fn files_that_are_too_large_or_never_end_are_not_read() {
    let folder = Folder::new();
    let path = folder.path().join("huge");
    for (path, causes) in
        [(hollow(&path), ["over 4096 MiB", "over 256 MiB", "over 8 MiB"]), (Path::new("/dev/zero"), ["not a file"; 3])]
    {
        assert_refused(Model::load(path), causes[0]);
        assert_refused(Image::load(path), causes[0]);
        assert_refused(Environment::load(path), causes[0]);
        assert_refused(Font::load(path), causes[0]);
        assert_refused(ColorTable::load(path), causes[1]);
        assert_refused(SceneFile::load(path), causes[2]);
    }
    hollow(&folder.path().join("huge.frag"));
    for command in ["compile", "decompile", "reflect", "test", "render --cpu -o out.png"] {
        let ended = Running::start(vulkiln(folder.path(), command).arg("huge.frag")).end();
        assert!(ended.status == Some(1) && ended.errors.contains(" MiB"), "{command}: {}", ended.errors);
    }
}

#[test]
fn the_side_of_a_picture() {
    let folder = Folder::new();
    let load = |width| {
        RgbImage::new(width, 1).save(folder.path().join("it.png")).unwrap();
        Image::load(folder.path().join("it.png"))
    };
    assert_eq!(load(16_384).unwrap().size(), [16_384, 1]);
    assert_refused(load(1_000_000), "each side must be 1 to 16384 pixels");

    folder.write("toy.frag", "void mainImage(out vec4 color, vec2 point) { color = vec4(1); }");
    let render =
        |size| Running::start(vulkiln(folder.path(), "render toy.frag --cpu -o out.png --size").arg(size)).end();
    assert_eq!([render("16384x1").status, render("1000000x1000000").status], [Some(0), Some(2)]);
}

#[test]
fn the_side_of_a_grading_table() {
    let folder = Folder::new();
    let load = |size| ColorTable::load(folder.write("it.cube", format!("LUT_3D_SIZE {size}\n")));
    assert_refused(load(256), "size 256 needs 16777216 entries");
    assert_refused(load(1_000_000), "256");
}

#[test]
fn the_uniforms_and_samplers_of_a_program() {
    let compile = |declarations: &str| {
        let (host, guest) =
            ("#version 450\nvoid user();\nvoid main() { user(); }", format!("{declarations} void user() {{}}"));
        let (host, guest) = (Source::new("host.frag", host), Source::new("user.glsl", &guest));
        Compiler::new().compile_hosted(host, guest, &Options::new(), &mut NoIncludes)
    };
    let samplers = |count| String::from_iter((0..count).map(|index| format!("uniform sampler2D s{index};")));
    compile(&format!("uniform vec4 values[1024]; {}", samplers(32))).unwrap();
    assert_refused(compile("uniform vec4 values[30000000];"), "16");
    assert_refused(compile(&samplers(10_000)), "32");
}

#[test]
fn a_run_on_the_cpu() {
    let run = |text: &str| -> Result<_> {
        let (text, options) = (format!("#version 450\n{text}"), Options::new().messages(true));
        let program = Compiler::new().compile_registers(
            Subject::stage(Source::new("it.comp", &text)),
            &options,
            &mut NoIncludes,
        )?;
        let kernel = Kernel::new(program);
        Ok(kernel.dispatch(&kernel.bindings(), [1; 3])?)
    };
    let workgroup = |size| run(&format!("layout(local_size_x = {size}, local_size_y = 64) in; void main() {{}}"));
    workgroup(64).unwrap();
    assert_refused(workgroup(1_000_000), "of 4096 invocations");

    let shared =
        |size| run(&format!("shared float all[{size}]; void main() {{ all[gl_LocalInvocationIndex] = 1.0; }}"));
    shared(260_000).unwrap();
    assert_refused(shared(100_000_000), "more than 262144 numbers");

    let passes = |count| run(&format!("shared uint sum; void main() {{ for (sum = 0; sum < {count}u; sum++) {{}} }}"));
    passes(4_190_000u32).unwrap();
    assert_refused(passes(4_000_000_000), "4194304");
}
